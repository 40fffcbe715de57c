// Package matrix is the linear algebra of reflection: a sparse matrix in tiles,
// a dense one rounded to bytes, their product, and orthonormalisation.
// Every sum is exact or has a fixed order, so no result depends on the number of
// threads or on the kernel set.
package matrix

import (
	"context"
	"errors"
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Dense matrix has rows that are padded to whole panels.
type Dense struct {
	Rows, Cols int
	Data       []float32
}

// Padded returns cols rounded up to whole panels.
func Padded(cols int) int { return (cols + asm.PanelDims - 1) / asm.PanelDims * asm.PanelDims }

// NewDense returns a matrix of zeros that lives in arena.
func NewDense(arena *offheap.Arena, rows, cols int) Dense {
	return Dense{rows, cols, offheap.Alloc[float32](arena, rows*Padded(cols))}
}

// ReuseDense is [NewDense] for a matrix that is written, padding and all, before it is read.
func ReuseDense(arena *offheap.Arena, rows, cols int) Dense {
	return Dense{rows, cols, offheap.Reuse[float32](arena, rows*Padded(cols))}
}

// Stride returns the distance between rows.
func (d Dense) Stride() int { return Padded(d.Cols) }

// Row returns row i, without its padding.
func (d Dense) Row(i int) []float32 { return d.Data[i*d.Stride():][:d.Cols] }

// Wide returns row i with its padding, which kernels take faster than a ragged end.
func (d Dense) Wide(i int) []float32 { return d.Data[i*d.Stride():][:d.Stride()] }

// Slice returns the rows [lo, hi).
func (d Dense) Slice(lo, hi int) Dense {
	return Dense{hi - lo, d.Cols, d.Data[lo*d.Stride() : hi*d.Stride()]}
}

// scale multiplies d by a factor. If that is 0, d may hold anything.
func (d Dense) scale(factor float32) {
	if factor == 0 {
		clear(d.Data)
	} else {
		asm.Mix(d.Data, factor, d.Data, 0)
	}
}

// ColumnSquares returns the squared length of column j.
func (d Dense) ColumnSquares(j int) (sum float64) {
	for i := range d.Rows {
		x := float64(d.Row(i)[j])
		sum += x * x
	}
	return sum
}

// denseRows is how many rows one task of a dense product takes. It fixes the order of float sums.
const denseRows = 576

// kernelCols returns cols rounded up as [asm.MulAdd] needs.
func kernelCols(cols int) int { return (cols + 15) &^ 15 }

// Gram returns dᵀd. Short sums in float32 are added up in float64.
func (d Dense) Gram(ctx context.Context, threads int) (*mat.SymDense, error) {
	const block = 64 // columns; only the blocks on and above the diagonal are computed
	gram := mat.NewSymDense(d.Cols, nil)
	n := kernelCols(d.Cols)
	sums := gram.RawSymmetric().Data
	return gram, parallel.Ordered(ctx, threads, (d.Rows+denseRows-1)/denseRows,
		func(_, task int, part *[]float32) error {
			*part = append((*part)[:0], make([]float32, n*n)...)
			rows := d.Slice(task*denseRows, min(d.Rows, (task+1)*denseRows))
			for j := 0; j < n; j += block {
				width := min(block, n-j)
				asm.MulAdd((*part)[j:], n, rows.Data, 1, d.Stride(), rows.Data[j:], d.Stride(), j+width, width, rows.Rows)
			}
			return nil
		},
		func(_ int, part *[]float32) error {
			for i := range d.Cols {
				sum := sums[i*d.Cols:][i:d.Cols]
				for j, x := range (*part)[i*n:][i:d.Cols] {
					sum[j] += float64(x)
				}
			}
			return nil
		})
}

// Transform replaces d by d·t, for a square t.
func (d Dense) Transform(ctx context.Context, threads int, t *mat.Dense) error {
	return d.transform(ctx, threads, t, d.Cols)
}

// transform takes t in bands of so many rows, each of which must be zero to the left of its first row's diagonal.
func (d Dense) transform(ctx context.Context, threads int, t *mat.Dense, band int) error {
	factor := Dense{d.Cols, d.Cols, make([]float32, d.Cols*d.Stride())}
	for i := range d.Cols {
		for j, x := range t.RawRowView(i) {
			factor.Row(i)[j] = float32(x)
		}
	}
	copies := make([][]float32, threads)
	return parallel.Spans(ctx, threads, d.Rows, denseRows, func(worker, lo, hi int) {
		rows := d.Slice(lo, hi).Data
		copies[worker] = append(copies[worker][:0], rows...)
		clear(rows)
		for k := 0; k < d.Cols; k += band {
			asm.MulAdd(rows[k:], d.Stride(), copies[worker][k:], d.Stride(), 1, factor.Data[k*d.Stride()+k:], d.Stride(), hi-lo, kernelCols(d.Cols)-k, min(band, d.Cols-k))
		}
	})
}

// Orthonormalise makes d's columns orthonormal. A column that the earlier ones explain becomes zero.
func (d Dense) Orthonormalise(ctx context.Context, threads int) error {
	gram, err := d.Gram(ctx, threads)
	if err != nil {
		return err
	}
	return d.Orthogonalise(ctx, threads, gram, 1)
}

// negligible is about the share of a squared length that sums in float32 leave in doubt.
const negligible = 1e-5

// Orthogonalise is [Dense.Orthonormalise] to another length, by Gram-Schmidt on d's Gram matrix, which it spoils.
func (d Dense) Orthogonalise(ctx context.Context, threads int, gram *mat.SymDense, length float64) (err error) {
	const band = 96    // thinner ones would skip more of the triangle's zeros, but pass over d more often
	const zero = 1e-20 // a squared length whose inverse still suits a float32
	t, whole := gramSchmidt(gram, zero)
	if !whole {
		// Under raw counts, one direction can be so strong in every column that it hides the rest. A first pass with a raised
		// diagonal takes most of it off, and leaves each column at a length of up to 1. This is Fukaya et al.'s shifted Cholesky QR.
		for i := range d.Cols {
			gram.SetSym(i, i, (1+10*negligible)*gram.At(i, i))
		}
		t, _ = gramSchmidt(gram, zero)
		if err := d.transform(ctx, threads, t, band); err != nil {
			return err
		}
		if gram, err = d.Gram(ctx, threads); err != nil {
			return err
		}
		t, _ = gramSchmidt(gram, negligible)
	}
	t.Scale(length, t)
	return d.transform(ctx, threads, t, band)
}

// gramSchmidt returns the triangle that makes the columns with a Gram matrix orthonormal, and whether it keeps all that are not zero.
// It drops one if the square of what the earlier ones leave of it is negligible beside its own, or is under floor.
func gramSchmidt(gram *mat.SymDense, floor float64) (t *mat.Dense, whole bool) {
	// Gram = L·Lᵀ, and t is the transpose of L's inverse.
	n := gram.SymmetricDim()
	lower := mat.NewDense(n, n, nil)
	t = mat.NewDense(n, n, nil)
	whole = true
	for i := range n {
		row := lower.RawRowView(i)
		for j := range i {
			row[j] = (gram.At(j, i) - floats.Dot(row[:j], lower.RawRowView(j)[:j])) * t.At(j, j)
		}
		rest := gram.At(i, i) - floats.Dot(row[:i], row[:i])
		if rest <= negligible*gram.At(i, i) || rest < floor {
			whole = whole && gram.At(i, i) < floor
			continue
		}
		t.Set(i, i, 1/math.Sqrt(rest))
		for j := range i {
			t.Set(j, i, -floats.Dot(row[j:i], t.RawRowView(j)[j:i])*t.At(i, i))
		}
	}
	return t, whole
}

// Function returns the symmetric matrix that has the eigenvectors of s, and f
// of each of its eigenvalues, which f is given all at once in rising order.
// Unlike the eigenvectors themselves, it changes little when s does.
func Function(s *mat.SymDense, f func(values []float64)) (*mat.Dense, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(s, true) {
		return nil, errors.New("the singular values did not converge")
	}
	var vectors, scaled, result mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	f(values)
	scaled.Apply(func(_, j int, x float64) float64 { return x * values[j] }, &vectors)
	result.Mul(&scaled, vectors.T())
	return &result, nil
}
