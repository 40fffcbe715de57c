package train

// Reflection feeds the vectors back as labels. With M the weighted counts, the
// words' vectors are M times the contexts' labels; the contexts' new labels are
// Mᵀ times the words' vectors; and so on, orthonormalising in between. That is
// shifted subspace iteration, started from the ternary labels, and it finds
// the directions that M's rows share: M ≈ UΣVᵀ, its truncated singular value
// decomposition. The basis is learned on a core of common words.

import (
	"context"
	"math"

	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"gonum.org/v1/gonum/mat"
)

const (
	// With about as many directions as words, levelling them would make all words unlike.
	wordsPerDirection, fewestDirections = 20, 16

	// Taking a constant from every eigenvalue widens the ratio of those that are
	// wanted to the rest, which saves a round. Under half of the least that is
	// wanted, it cannot lift any other above them.
	shiftShare = 0.41

	// Below this many words, the spectrum is flat and converges slowly. One more round then gains
	// the default up to 2 points of Spearman, and 1 where it has damping but no families, as on split text.
	smallCorpus = 20_000_000

	// A trace of the labels, of this length, keeps apart words that the basis cannot tell from each other.
	labelTrace = 0.1
)

// basisShape returns the shape of a product's dense side. Plain rows are not
// scaled, so their lengths differ by thousands of times, and a byte is too coarse.
func (p *Plan) basisShape(rows, cols int) matrix.Shape {
	return matrix.Shape{Rows: rows, Cols: cols, Stripe: matrix.ShortStripe, Digits: 1 + 2*bit(p.Plain)}
}

// reflect returns the contexts' labels after the last round: VΣ, times some rotation. They live in arena.
func (t *trainer) reflect(ctx context.Context, w *weighted, arena *offheap.Arena) (contexts matrix.Dense, err error) {
	threads, core := t.opts.Workers(), w.core
	rounds := t.Rounds + bit(t.Total < smallCorpus && (t.Families > 0 || t.Damping > 0 && !t.Baskets))
	rank := min(t.Dims, core.Rows(), core.Cols)
	if !t.Plain {
		rank = min(rank, max(fewestDirections, core.Rows()/wordsPerDirection))
	} else if rank == min(core.Rows(), core.Cols) { // every direction is kept, so there are none to choose
		rounds = 1
	}
	meter := t.opts.Stage("reflecting", "products", int64(2*rounds))
	var scratch offheap.Arena
	defer scratch.Recycle(t.opts)
	words := matrix.ReuseDense(&scratch, core.Rows(), rank)
	contexts = matrix.ReuseDense(arena, core.Cols, rank)
	parallel.Each(threads, contexts.Rows, blockRows, func(lo, hi int) { clear(contexts.Slice(lo, hi).Data) })
	wordsShape := t.basisShape(words.Rows, rank)
	wordsShape.Stripe = matrix.PatchStripe
	packedWords := matrix.NewPacked(&scratch, wordsShape)
	packedContexts := matrix.NewPacked(&scratch, t.basisShape(contexts.Rows, rank))
	factor := func(d matrix.Dense, scales []float32, packed matrix.Packed) (matrix.Factor, error) {
		if t.Plain && t.ByDocument && core.Cols > core.Rows() { // many short documents
			return matrix.Floats{Dense: d, Scales: scales}, nil
		}
		return packed, packed.Set(ctx, threads, d, scales)
	}
	t.addLabels(w.layout, contexts, 1)
	for i := range contexts.Rows { // labels sum to zero, so alone they would miss one direction
		contexts.Row(i)[i%rank]++
	}

	for round := range rounds {
		// words = M·contexts - shift × words
		var shift float32
		if round > 0 {
			shift = float32(shiftShare * contexts.ColumnSquares(rank-1))
		}
		f, err := factor(contexts, nil, packedContexts)
		if err != nil {
			return contexts, err
		}
		if err := core.Heaviest(1).Mul(ctx, threads, words, -shift, f); err != nil {
			return contexts, err
		}
		t.families.poolRows(words)
		meter.Add(1)
		if round == 0 && rank == core.Rows() { // the words span it all
			clear(words.Data)
			for i := range rank {
				words.Row(i)[i] = 1
			}
		}
		if err := words.Orthonormalise(ctx, threads); err != nil {
			return contexts, err
		}

		// contexts = Mᵀ·words
		if f, err = factor(words, core.Scales, packedWords); err != nil {
			return contexts, err
		}
		if err := core.Heaviest(1+bit(round == rounds-1)).MulTransposed(ctx, threads, contexts, f); err != nil {
			return contexts, err
		}
		meter.Add(1)
	}
	return contexts, nil
}

// level turns VΣ, whose Gram matrix is given, into the basis VΣ^(power-1). Each of the core's rows
// then becomes UΣ^power, of about length 1. Directions below the numerical rank are dropped.
func (t *trainer) level(ctx context.Context, contexts matrix.Dense, gram *mat.SymDense, rows int) error {
	if energy := gram.Trace(); t.Plain && t.Power == 1 && energy > 0 { // any rotation of V serves, so no eigenvectors are needed
		return contexts.Orthogonalise(ctx, t.opts.Workers(), gram, math.Sqrt(float64(rows)/energy))
	}
	levelling, err := matrix.Function(gram, func(squares []float64) {
		floor := 1e-5 * squares[len(squares)-1] // about what sums in float32 leave
		if t.Plain {
			floor /= 100 // raw counts have a far steeper spectrum, and small values are not raised
		}
		var energy float64
		for _, square := range squares {
			if square > floor {
				energy += math.Pow(square, t.Power)
			}
		}
		for i, square := range squares {
			squares[i] = 0
			if square > floor {
				squares[i] = math.Pow(square, t.Power/2-1) * math.Sqrt(float64(rows)/energy)
			}
		}
	})
	if err != nil {
		return err
	}
	return contexts.Transform(ctx, t.opts.Workers(), levelling)
}

// finishBasis packs the contexts' levelled labels in arena.
func (t *trainer) finishBasis(ctx context.Context, l *layout, contexts matrix.Dense, arena *offheap.Arena) (matrix.Packed, error) {
	basis := contexts
	if contexts.Cols < t.Dims {
		basis = matrix.NewDense(arena, contexts.Rows, t.Dims)
		for i := range basis.Rows {
			copy(basis.Row(i), contexts.Row(i))
		}
	}
	if !t.Plain {
		weight := labelTrace / math.Sqrt(t.NonZeros*(1+float64(t.Sides*t.Sides)))
		t.addLabels(l, basis, float32(weight))
	}
	packed := matrix.NewPacked(arena, t.basisShape(basis.Rows, t.Dims))
	return packed, packed.Set(ctx, t.opts.Workers(), basis, nil)
}

// addLabels adds weight times its context's label to each row of a matrix over the core's columns.
// The forms of a family share a row, and all add their labels to it, so it takes one thread.
func (t *trainer) addLabels(l *layout, d matrix.Dense, weight float32) {
	var label Label
	for _, g := range l.groups {
		l.eachColumn(g, func(name, column int) {
			label.Draw(l.name(name), t.Labels)
			label.rotate(g.slot, t.Dims)
			row := d.Row(column)
			for _, position := range label.Plus {
				row[int(position)%d.Cols] += weight
			}
			for _, position := range label.Minus {
				row[int(position)%d.Cols] -= weight
			}
		})
	}
}
