package search

// A profile is what a passage is about: the words that set it apart, and the
// sum of their vectors. It is read from the token stream when a query needs it.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/internal/vec"
)

const (
	profileWords = 48 // on Cranfield, 64 gain nothing
	vectorWords  = 32 // of those; each costs a row of the space, at a random place in its file
)

type profile struct {
	descriptors []descriptor // weightiest first; the weights have unit length
	vector      []float32    // of unit length, or nil
}

// A descriptor is a form with a weight. Its word is the passage's commonest of that form.
type descriptor struct {
	word   *word
	weight float32
}

func byWeight(a, b descriptor) int {
	if a.weight != b.weight {
		return cmp.Compare(b.weight, a.weight)
	}
	return strings.Compare(a.word.form, b.word.form)
}

func byRarity(words []*word) []descriptor {
	descriptors := make([]descriptor, len(words))
	for i, w := range words {
		descriptors[i] = descriptor{w, w.rarity}
	}
	return descriptors
}

// described returns the part of a document that it is described by: enough for a long novel, and read at once.
func (r *request) described(document uint64) span { return r.spanOf(document).first(1 << 20) }

func (r *request) profile(passage span) *profile {
	return r.profiles.Get(keyed[span]{passage, r.plain}, func() (*profile, int) {
		p := &profile{descriptors: r.descriptors(passage, profileWords)}
		p.vector = r.vectorOf(p.descriptors[:min(len(p.descriptors), vectorWords)])
		return p, 96*len(p.descriptors) + 4*len(p.vector)
	})
}

// descriptors returns a passage's top forms by log(1 + count) × rarity, scaled to unit length.
func (r *request) descriptors(passage span, top int) []descriptor {
	work := borrow()
	defer work.release()
	descriptors := r.countWords(work, passage)
	if r.terms.formOf != nil {
		descriptors = mergeForms(work, descriptors)
	}
	for i, d := range descriptors {
		if d.weight == 1 { // as most are
			descriptors[i].weight = math.Ln2 * d.word.rarity
		} else {
			descriptors[i].weight = float32(math.Log(1+float64(d.weight))) * d.word.rarity
		}
	}
	descriptors = slices.Clone(topk.Of(descriptors, top, byWeight))
	var squares float32
	for _, d := range descriptors {
		squares += float32(d.weight * d.weight)
	}
	for i := range descriptors {
		descriptors[i].weight /= float32(math.Sqrt(float64(squares)))
	}
	return descriptors
}

// countWords returns each word of a passage that has a form, weighted by its count. They live in work.
func (r *request) countWords(work *scratch, passage span) []descriptor {
	words := work.words[:0]
	first, last := r.ix.SegmentAt(passage.lo), r.ix.SegmentAt(passage.hi)
	for i := first; i <= last; i++ {
		segment := r.ix.Segments()[i]
		lo, hi := passage.within(segment)
		ids, counts := work.distinct(segment.Tokens.Slice(int(lo), int(hi)), segment.Words.Len())
		words = r.terms.appendWords(words, i, ids, counts)
	}
	work.words = words
	if first == last {
		return words
	}
	work.numbers.reset(len(words)) // a word has an id in each segment
	merged := words[:0]
	for _, d := range words {
		if place := work.numbers.of(d.word.text, d.word.textHash); *place == 0 {
			merged = append(merged, d)
			*place = int32(len(merged))
		} else {
			merged[*place-1].weight += d.weight
		}
	}
	return merged
}

// mergeForms adds up, in place, the counts of words that share a form. The commonest stands for them.
func mergeForms(work *scratch, words []descriptor) []descriptor {
	work.numbers.reset(len(words))
	merged := words[:0]
	most := zeros(&work.floats, len(words)) // the count of each one's word
	for _, w := range words {
		place := work.numbers.of(w.word.form, w.word.formHash)
		if *place == 0 {
			merged = append(merged, descriptor{})
			*place = int32(len(merged))
		}
		d, most := &merged[*place-1], &most[*place-1]
		d.weight += w.weight
		if w.weight > *most || w.weight == *most && w.word.text < d.word.text {
			d.word, *most = w.word, w.weight
		}
	}
	return merged
}

// vectorOf returns the direction of the weighted sum of the words' unit vectors, or nil.
func (r *request) vectorOf(words []descriptor) []float32 {
	if r.space == nil || len(words) == 0 {
		return nil
	}
	work := borrow()
	defer work.release()
	sum := make([]float32, r.space.Dims())
	vector := zeros(&work.floats, len(sum))
	for _, d := range words {
		if row := r.rowOf(d.word); row >= 0 {
			raise(r.space.RowVector(vector, row))
			addUnit(sum, vector, d.weight)
		}
	}
	if !vec.Normalise(sum) {
		return nil
	}
	return sum
}

// rowOf returns a word's row in the space, which is negative if it has no vector.
func (r *request) rowOf(w *word) int {
	if w.row.Load() == 0 {
		row, known, err := r.space.Row(r.ix.Rules().Bare(w.text))
		raise(err)
		if !known {
			row = -2 // stored as -1, since 0 means that it is not yet known
		}
		w.row.Store(int64(row) + 1)
	}
	return int(w.row.Load()) - 1
}

// addUnit adds vector, scaled to a length, to sum. The vector may be zero.
func addUnit(sum, vector []float32, length float32) {
	if scale := float64(length) / vec.Length(vector); scale > 0 && scale <= math.MaxFloat32 {
		asm.Mix(sum, 1, vector, float32(scale))
	}
}
