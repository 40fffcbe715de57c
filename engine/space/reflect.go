package space

// Reflection feeds the vectors back as labels. With M the weighted counts, the
// words' vectors are M times the contexts' labels; the contexts' new labels are
// Mᵀ times the words' vectors; and so on, orthonormalising in between. That is
// shifted subspace iteration, started from the ternary labels, and it finds
// the directions that M's rows share. The basis is learned on a core of common
// words, and every word is then put through it in one last product.

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"gonum.org/v1/gonum/mat"
)

func (b *builder) reflected(ctx context.Context, w *weigher, emit sink) error {
	pile := matrix.NewPile(b.opts)
	defer pile.Close()
	coreRows := min(len(b.words), (b.Core+count.BatchRows-1)/count.BatchRows*count.BatchRows)
	if err := b.checkRoom(coreRows, w.columns); err != nil {
		return err
	}
	m, outside, err := b.weighRows(ctx, w, pile, coreRows)
	if err != nil {
		return err
	}
	t, err := b.weighTail(ctx, pile, m.Cuts, outside)
	if err != nil {
		return err
	}
	b.table.Close()
	if b.model != nil {
		if err := t.prepare(ctx, b, false); err != nil {
			return err
		}
		return b.project(ctx, m, t, nil, emit)
	}
	b.model = new(model)
	lesson := &lesson{bands: bandsFor(m.Cuts, teacherRows)}
	err = b.learnBasis(ctx, w.layout, m.Head(bandsFor(m.Cuts, coreRows)), func() (err error) {
		if b.Spelling > 0 {
			lesson.runs, err = groupRuns(ctx, b.opts.Workers(), b.words[:m.Cuts[lesson.bands]], func(row int) bool { return outside[row] != noContext })
		}
		return cmp.Or(err, t.prepare(ctx, b, true))
	})
	if err != nil {
		return err
	}
	if b.Plain {
		lesson = nil
	}
	return b.project(ctx, m, t, lesson, emit)
}

// checkRoom refuses a basis that cannot be learned within the budget. Its dense matrices are never spilled.
func (b *builder) checkRoom(rows, columns int) error {
	const allowed = 256 << 20 // under any budget
	shape := b.packedShape(rows+columns, b.Dims)
	levels, _ := shape.Sizes()
	if need := int64(levels + 4*shape.Rows*matrix.Padded(b.Dims)); b.model == nil && need > max(allowed, b.opts.Budget()/2) {
		return fmt.Errorf("learning %d dimensions from %d words and %d contexts needs a budget of %d MiB: raise Options.Memory, or lower Settings.Core or Settings.Dims",
			b.Dims, rows, columns, 2*need>>20+1)
	}
	return nil
}

// packedShape returns the shape of a product's dense side. Plain rows are not
// scaled, so their lengths differ by thousands of times, and a byte is too coarse.
func (s *Settings) packedShape(rows, cols int) matrix.Shape {
	return matrix.Shape{Rows: rows, Cols: cols, Panel: matrix.ShortPanel, Digits: 1 + 2*bit(s.Plain)}
}

// learnBasis sets the model's basis from the core's rows. It calls meanwhile
// during its one step that takes a single thread.
func (b *builder) learnBasis(ctx context.Context, l *layout, core *matrix.Sparse, meanwhile func() error) error {
	threads, meter := b.opts.Workers(), b.opts.Stage("reflecting", "products", int64(2*b.Rounds))
	pile := matrix.NewPile(b.opts)
	defer pile.Close()
	transposed, err := core.Heaviest(2).Transpose(ctx, threads, pile)
	if err != nil {
		return err
	}
	var arena, rounds offheap.Arena // the second holds what only the rounds need
	defer arena.Recycle(b.opts)
	defer rounds.Recycle(b.opts)
	rank := min(b.Dims, core.Rows(), core.Cols)
	if !b.Plain {
		// With about as many directions as words, levelling them would make all words unlike.
		rank = min(rank, max(16, core.Rows()/20))
	}
	words, contexts := matrix.ReuseDense(&rounds, core.Rows(), rank), matrix.NewDense(&arena, core.Cols, rank)
	packedWords, packedContexts := matrix.NewPacked(&rounds, b.packedShape(words.Rows, rank)), matrix.NewPacked(&rounds, b.packedShape(contexts.Rows, rank))
	if err := b.addLabels(ctx, l, contexts, 1); err != nil {
		return err
	}
	for i := range contexts.Rows { // labels sum to zero, so alone they would miss one direction
		contexts.Row(i)[i%rank]++
	}
	for round := range b.Rounds {
		// Taking a constant from every eigenvalue widens the ratio of those that are
		// wanted to the rest, which saves a round. Under half of the least that is
		// wanted, it cannot lift any other above them.
		var shift float32
		if round > 0 {
			shift = float32(0.41 * contexts.ColumnSquares(rank-1))
		}
		err := inTurn(
			func() error { return packedContexts.Set(ctx, threads, contexts, nil) },
			func() error { return core.Heaviest(1).Mul(ctx, threads, words, -shift, packedContexts) },
			func() error {
				if meter.Add(1); round == 0 && rank == core.Rows() { // the words span it all
					clear(words.Data)
					for i := range rank {
						words.Row(i)[i] = 1
					}
				}
				return words.Orthonormalise(ctx, threads)
			},
			func() error { return packedWords.Set(ctx, threads, words, core.Scales) },
			func() error {
				return transposed.Heaviest(1+bit(round == b.Rounds-1)).Mul(ctx, threads, contexts, 0, packedWords)
			})
		if err != nil {
			return err
		}
		meter.Add(1)
	}
	rounds.Recycle(b.opts)

	// contexts is now VΣ, turned. The basis is VΣ^(power-1), so that a row becomes UΣ^power.
	gram, err := contexts.Gram(ctx, threads)
	if err != nil {
		return err
	}
	var scaling *mat.Dense
	err = parallel.For(ctx, threads, 2, func(_, task int) (err error) {
		if task == 1 {
			return meanwhile()
		}
		scaling, err = matrix.Function(gram, func(squares []float64) { b.rescale(squares, core.Rows()) })
		return err
	})
	if err == nil {
		err = contexts.Transform(ctx, threads, scaling)
	}
	if err != nil {
		return err
	}
	basis := contexts
	if rank < b.Dims {
		basis = matrix.NewDense(&arena, core.Cols, b.Dims)
		for i := range basis.Rows {
			copy(basis.Row(i), contexts.Row(i))
		}
	}
	if !b.Plain {
		// A trace of the labels keeps apart words that the basis cannot tell from each other.
		if err := b.addLabels(ctx, l, basis, float32(0.1/math.Sqrt(b.NonZeros*(1+float64(b.Sides*b.Sides))))); err != nil {
			return err
		}
	}
	b.model.basis = matrix.NewPacked(&b.arena, b.packedShape(basis.Rows, b.Dims))
	return b.model.basis.Set(ctx, threads, basis, nil)
}

// rescale replaces the squared singular values by the factors that turn VΣ into
// the basis, under which a row of the core has about length 1. Directions
// below the numerical rank are dropped.
func (b *builder) rescale(squares []float64, rows int) {
	floor, energy := 1e-5*squares[len(squares)-1], 0.0
	if b.Plain {
		floor /= 100 // raw counts have a far steeper spectrum, and small values are not raised
	}
	for _, square := range squares {
		if square > floor {
			energy += math.Pow(square, b.Power)
		}
	}
	for i, square := range squares {
		if squares[i] = 0; square > floor {
			squares[i] = math.Pow(square, b.Power/2-1) * math.Sqrt(float64(rows)/energy)
		}
	}
}

// addLabels adds weight times its context's label to each row of a matrix over the core's columns.
func (b *builder) addLabels(ctx context.Context, l *layout, d matrix.Dense, weight float32) error {
	_, nameOf := b.names()
	for _, g := range l.groups {
		err := parallel.Spans(ctx, b.opts.Workers(), g.names, 1024, func(_, lo, hi int) {
			var drawn label
			l.eachColumn(g, lo, hi, func(name, column int) {
				drawn.draw(nameOf(name), b.Settings)
				for range g.slot {
					drawn.rotate(b.Dims)
				}
				row := d.Row(column)
				for _, position := range drawn.plus {
					row[int(position)%d.Cols] += weight
				}
				for _, position := range drawn.minus {
					row[int(position)%d.Cols] -= weight
				}
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
