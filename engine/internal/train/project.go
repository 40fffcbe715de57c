package train

import (
	"context"
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// trainingRows is how many of the commonest words the spelling is learned from.
const trainingRows = 1 << rowBits

// TrainingRows returns how many of those the input has.
func (in Input) TrainingRows() int { return min(len(in.Words), trainingRows) }

// A projector turns weighted rows into vectors.
type projector struct {
	*trainer
	weights  *weighted
	tail     *tail
	model    *Model
	training matrix.Dense // the first rows' centred vectors, if the model was learned from them
}

// workers leaves each room for eight blocks of vectors: it works on two, reads their entries, and has output waiting.
func (p *projector) workers() int { return p.opts.WorkersWith(8 * 4 * blockRows * p.Dims) }

// project sets dst to the unit vectors that a block's contexts give.
func (p *projector) project(dst matrix.Dense, block int, scratch *[]uint32) error {
	if p.Projected != nil {
		p.loadProjected(dst, p.weights.all.Cuts[block], scratch)
		return nil
	}
	if err := p.weights.all.MulBlock(dst, 0, block, p.model.basis, scratch); err != nil || p.Plain {
		return err
	}
	err := p.tail.each(block, 0, scratch, func(row int, vector []float32, weight float32) {
		const faint = 0.3 // a shorter projection is mostly noise, and is not scaled up to length 1
		own := dst.Row(row - p.weights.all.Cuts[block])
		asm.Mix(own, (1-weight)/max(length(own), faint), vector, weight)
	})
	for i := range dst.Rows {
		toUnit(dst.Wide(i))
	}
	return err
}

// projectTrainingRows projects the commonest words, learns the core's mean vector, and centres them.
func (p *projector) projectTrainingRows(ctx context.Context, arena *offheap.Arena) error {
	cuts := p.weights.all.Cuts
	blocks := blocksFor(cuts, trainingRows)
	p.training = matrix.ReuseDense(arena, cuts[blocks], p.Dims)
	scratch := make([][]uint32, p.workers())
	err := parallel.For(ctx, p.workers(), blocks, func(worker, block int) error {
		return p.project(p.training.Slice(cuts[block], cuts[block+1]), block, &scratch[worker])
	})
	if err != nil {
		return err
	}
	p.model.mean = make([]float32, p.Dims)
	rows := min(p.training.Rows, p.Core)
	for i := range rows {
		asm.Mix(p.model.mean, 1, p.training.Row(i), 1/float32(rows+1)) // one more, so that a lone word keeps a vector
	}
	if p.Baskets { // popular items lie nearest to the mean, so adding it favours them
		asm.Mix(p.model.mean, -1, p.model.mean, 0)
	}
	return parallel.Spans(ctx, p.workers(), p.training.Rows, blockRows, func(_, lo, hi int) { p.model.centre(p.training.Slice(lo, hi)) })
}

// vectors returns the source of the finished vectors. Its buffers live in arena.
func (p *projector) vectors(arena *offheap.Arena) spacefile.Source {
	type buffers struct {
		projected, spelled matrix.Dense
		scratch            []uint32
		speller            speller
		label              Label
	}
	workers := make([]buffers, p.workers())
	for i := range workers {
		workers[i].projected = matrix.ReuseDense(arena, min(blockRows, len(p.Words)), p.Dims)
		workers[i].spelled = matrix.ReuseDense(arena, min(blockRows, len(p.Words)), p.Dims)
	}
	cuts := p.weights.all.Cuts
	evidence := p.familyCounts()
	fill := func(worker, block int, add func([]float32)) error {
		b := &workers[worker]
		lo, hi := cuts[block], cuts[block+1]
		vectors, spelled := b.projected.Slice(0, hi-lo), b.spelled.Slice(0, hi-lo)
		if hi <= p.training.Rows {
			vectors = p.training.Slice(lo, hi)
		} else {
			if err := p.project(vectors, block, &b.scratch); err != nil {
				return err
			}
			p.model.centre(vectors)
			p.addKin(vectors, spelled, lo, &b.speller.block)
		}
		if p.Spelling > 0 {
			b.speller.spell(spelled, p.model.spelling, p.Words[lo:hi])
		}
		for i := range vectors.Rows {
			vector := vectors.Wide(i)
			if !p.Wanted(lo + i) {
				clear(vector)
			} else if p.Spelling > 0 && length(vector) > 0 {
				p.addSpelling(vector, spelled.Wide(i), lo+i)
			}
			if p.Damping > 0 && length(vector) > 0 {
				p.damp(vector, lo+i, evidence[lo+i], &b.label)
			}
			add(vector[:p.Dims])
		}
		return nil
	}
	return spacefile.Source{Cuts: cuts, Workers: len(workers), Fill: fill}
}

// damp lowers all the cosines of a rare word's unit vector, by adding a label that is the word's alone.
// Otherwise, of the many rare words that once stood beside a word, the luckiest become its neighbours.
func (p *projector) damp(vector []float32, row int, evidence uint64, label *Label) {
	const rare = 20                // occurrences of its family; at a hundred times as many, damping is a tenth
	nonZeros := min(16, p.Dims&^1) // enough that two such labels hardly overlap
	label.Draw(p.Words[row], Labels{Dims: p.Dims, NonZeros: float64(nonZeros), Seed: ^p.Seed})
	weight := float32(p.Damping) * float32(math.Sqrt(float64(rare/(rare+float32(evidence))/float32(nonZeros))))
	for i := range label.Plus {
		vector[label.Plus[i]] += weight
		vector[label.Minus[i]] -= weight
	}
	toUnit(vector)
}

// centre takes the mean from the unit vectors in d, and scales them back to length 1.
func (m *Model) centre(d matrix.Dense) {
	for i := 0; i < d.Rows && len(m.mean) > 0; i++ {
		if row := d.Row(i); length(row) > 0 {
			asm.Mix(row, 1, m.mean, -1)
			toUnit(row)
		}
	}
}

// tiny is a length that is zero but for rounding.
const tiny = 1e-9

// toUnit scales a vector to length 1. A tiny one becomes zero, and is reported as false.
func toUnit(vector []float32) bool {
	size := length(vector)
	if size < tiny {
		clear(vector)
		return false
	}
	asm.Mix(vector, 1/size, vector, 0)
	return true
}

func length(vector []float32) float32 { return float32(vec.Length(vector)) }
