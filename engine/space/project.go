package space

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// teacherRows is how many of the commonest words teach the spelling.
const teacherRows = 1 << rowBits

// A lesson is what the rest of the model is learned from.
type lesson struct {
	bands int // that hold the teachers
	runs  []sharedRun
}

// project puts every row through the basis, and finishes it. The lesson is nil if the model is complete.
func (b *builder) project(ctx context.Context, m *matrix.Sparse, t *tail, lesson *lesson, emit sink) error {
	var arena offheap.Arena
	defer arena.Recycle(b.opts)
	threads := b.opts.WorkersWith(8 * 4 * bandRows * b.Dims) // a band, its spelling and its entries, and two on their way out
	type scratch struct {
		buffer  []uint32
		speller speller
	}
	scratches := make([]scratch, threads)
	// fromContexts sets dst to the unit vectors that a band's contexts give.
	fromContexts := func(worker, band int, dst matrix.Dense) {
		buffer := &scratches[worker].buffer
		m.MulBand(dst, band, b.model.basis, buffer)
		if b.Plain {
			return
		}
		t.each(band, b.Dims, 0, buffer, func(row int, vector []float32, weight float32) {
			own := dst.Row(row - m.Cuts[band])
			asm.Mix(own, (1-weight)/max(length(own), 0.3), vector, weight)
		})
		for i := range dst.Rows {
			toUnit(dst.Wide(i))
		}
	}

	taught := 0
	var teachers matrix.Dense
	if lesson != nil {
		taught = lesson.bands
		teachers = matrix.ReuseDense(&arena, m.Cuts[taught], b.Dims)
		err := parallel.For(ctx, threads, taught, func(worker, band int) error {
			fromContexts(worker, band, teachers.Slice(m.Cuts[band], m.Cuts[band+1]))
			return nil
		})
		if err != nil {
			return err
		}
		b.model.mean = meanOf(teachers.Slice(0, min(teachers.Rows, b.Core)))
		err = parallel.Spans(ctx, threads, teachers.Rows, 1024, func(_, lo, hi int) { b.model.centre(teachers.Slice(lo, hi)) })
		if err == nil && b.Spelling > 0 {
			err = b.model.learnSpelling(ctx, threads, &b.arena, lesson.runs, teachers)
		}
		if err != nil {
			return err
		}
	}

	wanted, rooms := b.wanted(), make([]matrix.Dense, 2*threads)
	for i := range rooms {
		rooms[i] = matrix.ReuseDense(&arena, min(bandRows, len(b.words)), b.Dims)
	}
	return emit(threads, m.Cuts, func(worker, band int, add func([]float32)) {
		lo, hi := m.Cuts[band], m.Cuts[band+1]
		vectors, spelled := rooms[2*worker].Slice(0, hi-lo), rooms[2*worker+1].Slice(0, hi-lo)
		if band < taught {
			vectors = teachers.Slice(lo, hi)
		} else {
			fromContexts(worker, band, vectors)
			b.model.centre(vectors)
		}
		if b.Spelling > 0 {
			scratches[worker].speller.spell(spelled, b.model, b.words[lo:hi])
		}
		for i := range vectors.Rows {
			vector := vectors.Wide(i)
			if !wanted(lo + i) {
				clear(vector)
			} else if b.Spelling > 0 && length(vector) > 0 {
				asm.Mix(vector, 1, spelled.Wide(i), b.spellingWeight(vector, spelled.Wide(i)))
				toUnit(vector)
			}
			add(vector[:b.Dims])
		}
	})
}

// spellingWeight returns how much of spelled a word's unit vector takes. Runs
// that say little get little. And a word takes only as much as its contexts bear
// out, so ration is not drawn to the words in -ation.
func (b *builder) spellingWeight(vector, spelled []float32) float32 {
	const fullAgreement = 0.55 // a cosine
	size := length(spelled)
	trust := min(1, max(0, asm.Dot(vector, spelled))/(float32(fullAgreement*size)+1e-9))
	return float32(b.Spelling) * trust / (size + 0.5)
}

// toUnit scales a vector to length 1. One that is zero but for rounding
// becomes zero, and is reported as false.
func toUnit(vector []float32) bool {
	size := length(vector)
	if size < 1e-9 {
		clear(vector)
		return false
	}
	asm.Mix(vector, 1/size, vector, 0)
	return true
}

func meanOf(d matrix.Dense) []float32 {
	mean := make([]float32, d.Cols)
	for i := range d.Rows {
		asm.Mix(mean, 1, d.Row(i), 1/float32(d.Rows+1))
	}
	return mean
}

// centre takes the mean from the unit vectors in d, and scales them back to length 1.
func (m *model) centre(d matrix.Dense) {
	for i := 0; i < d.Rows && m.mean != nil; i++ {
		if row := d.Row(i); length(row) > 0 {
			asm.Mix(row, 1, m.mean, -1)
			toUnit(row)
		}
	}
}
