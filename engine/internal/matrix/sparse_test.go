package matrix

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"gonum.org/v1/gonum/mat"
)

// Both products are compared with float64, across stripes, layers, digits and the spill's file.
func TestProductsEqualTheNaiveOnes(t *testing.T) {
	const rows, cols, dims = ShortStripe + 300, ShortStripe + 77, 70
	type entry struct {
		row, column int
		weight      float64
	}
	for digits, memory := range map[int]int64{1: 1 << 30, 3: 1000} {
		random, spill := rand.New(rand.NewPCG(1, 2)), NewSpillBuffer(job.Options{Memory: memory, TempDir: t.TempDir()})
		defer spill.Close()
		shape := func(rows int) Shape { return Shape{rows, dims, ShortStripe, digits} }
		s := NewSparse(spill, slices.Insert(Cuts(rows, PatchStripe), 1, 100), cols, 2)
		var entries []entry
		for block := range len(s.Cuts) - 1 {
			var b Block
			b.Reset(s.Cuts[block+1]-s.Cuts[block], 2, shape(cols))
			for row := s.Cuts[block]; row < s.Cuts[block+1]; row++ {
				// The heaviest weight is level 127, so that none is rounded.
				part := Part{Hi: cols, Scale: float32(1 + row%3), Rising: row%2 == 0}
				part.Floors = []float32{63.5 * part.Scale, 9.5 * part.Scale}
				for column, weight := random.IntN(2000), 127; column < cols; column, weight = column+1+random.IntN(700), random.IntN(128) {
					part.Columns, part.Weights = append(part.Columns, uint32(column)), append(part.Weights, float32(weight))
					entries = append(entries, entry{row, column, float64(weight)})
				}
				b.AddRow(part)
			}
			s.SetBlock(block, &b)
		}
		for depth, least := range map[int]float64{1: 64, 2: 10} {
			for _, transposed := range []bool{false, true} {
				from, scales, to := shape(cols), []float32(nil), rows
				multiply := func(dst Dense, f Factor) error { return s.Heaviest(depth).Mul(t.Context(), 3, dst, 2, f) }
				start := 1000.0 // what stays of dst
				if transposed {
					from, scales, to = Shape{rows, dims, PatchStripe, digits}, s.Scales, cols
					multiply = func(dst Dense, f Factor) error { return s.Heaviest(depth).MulTransposed(t.Context(), 3, dst, f) }
					start = 0
				}
				dense, dst, want := NewDense(nil, from.Rows, dims), NewDense(nil, to, dims), mat.NewDense(to, dims, nil)
				for i := range dense.Data {
					dense.Data[i] = float32(random.NormFloat64())
				}
				for i := range dst.Data {
					dst.Data[i] = 500
				}
				for _, e := range entries {
					to, from := e.row, e.column
					if transposed {
						to, from = from, to
					}
					for d := 0; d < dims && e.weight >= least; d++ {
						want.Set(to, d, want.At(to, d)+e.weight*float64(1+e.row%3)*float64(dense.Row(from)[d]))
					}
				}
				packed := NewPacked(nil, from)
				exact := Dense{dst.Rows, dims, slices.Clone(dst.Data)}
				err := errors.Join(packed.Set(t.Context(), 3, dense, scales), multiply(dst, packed), multiply(exact, Floats{dense, scales}))
				if err != nil {
					t.Fatal(err)
				}
				for got, allowed := range map[*Dense]float64{&dst: 0.02 / math.Pow(100, float64(digits-1)), &exact: 2e-6} {
					var missed float64
					for i := range got.Rows {
						for d, x := range got.Row(i) {
							missed += math.Pow(float64(x)-start-want.At(i, d), 2)
						}
					}
					if miss := math.Sqrt(missed) / mat.Norm(want, 2); !(miss < allowed) {
						t.Errorf("%d digits, %d layers, transposed %v, in floats %v: the relative error is %g", digits, depth, transposed, got == &exact, miss)
					}
				}
			}
		}
	}
}
