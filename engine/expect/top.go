package expect

import (
	"bytes"
	"cmp"
	"math"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// A topWords keeps the best of the words that it is offered, each once. Nearly every offer
// costs one comparison, and a word's bytes are read only if it passes. It lives inside Use.
type topWords struct {
	floor float32 // a score below it cannot win

	lexicon        *index.Lexicon
	rules          text.Rules
	punctuation    bool
	commonestFirst bool                  // among ties, which otherwise go by their bytes
	heap           topk.Heap[Filler]     // without their words
	order          func(a, b Filler) int // compare, bound once so that a reset allocates nothing
}

// reset empties t for a query whose Top is resolved.
func (t *topWords) reset(ix index.View, q Query) *topWords {
	t.floor = float32(math.Inf(-1))
	t.lexicon = ix.Lexicon()
	t.rules = ix.Rules()
	t.punctuation = q.Punctuation
	if t.order == nil {
		t.order = t.compare
	}
	t.heap.Reset(q.Top, t.order)
	return t
}

func (t *topWords) compare(a, b Filler) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	if t.commonestFirst {
		return cmp.Compare(a.ID, b.ID)
	}
	return bytes.Compare(t.lexicon.Bytes(a.ID), t.lexicon.Bytes(b.ID))
}

func (t *topWords) offer(id uint32, score float32) {
	if score >= t.floor && id != index.Boundary && (t.punctuation || t.rules.IsWord(string(t.lexicon.Bytes(id)))) {
		t.heap.Offer(Filler{ID: id, Score: score})
		if worst, full := t.heap.Worst(); full {
			t.floor = worst.Score
		}
	}
}

// fillers returns the winners, the best first.
func (t *topWords) fillers() []Filler {
	best := t.heap.Sorted()
	for i := range best {
		best[i].Word = t.lexicon.Word(best[i].ID)
	}
	return best
}
