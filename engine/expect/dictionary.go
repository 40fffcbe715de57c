package expect

import (
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// unknown is the id of a token that the index does not have.
const unknown = math.MaxUint32

// A dictionary finds typed tokens in an index, and tells its words from its
// punctuation. It reads what it needs on first use, inside Use. Goroutines may share it.
type dictionary struct {
	ix       index.View
	taggings cache.Lazy[map[string][]uint32] // the rising ids of each word of a tagged index
	marks    cache.Lazy[[]atomic.Uint64]     // for 32 ids: a bit for each word, and isMarked
}

const isMarked = 1 << 32

func (d *dictionary) findTaggings() map[string][]uint32 {
	taggings := map[string][]uint32{}
	for id, token := range d.ix.Lexicon().Words() {
		if id != index.Boundary {
			word, _ := text.SplitTag(token)
			taggings[word] = append(taggings[word], uint32(id))
		}
	}
	return taggings
}

// dictionaryOf returns a model's dictionary, or a new one if it has none.
func dictionaryOf(m Model) *dictionary {
	switch m := m.(type) {
	case *Sentence:
		return m.words
	case *Ngram:
		return m.words
	case *Distance:
		return m.words
	}
	return &dictionary{ix: index.View{Index: m.Index()}}
}

// appendIDs appends the ids that a token stands for, the commonest first. In a
// tagged index, a word with no tag stands for that word with any.
func (d *dictionary) appendIDs(dst []uint32, token string) []uint32 {
	if d.ix.Rules().Tagged {
		if _, tag := text.SplitTag(token); tag == "" {
			return append(dst, d.taggings.Get(d.findTaggings)[token]...)
		}
	}
	if id, ok := d.ix.Lexicon().Find(token); ok && id != index.Boundary {
		return append(dst, id)
	}
	return dst
}

// find returns the commonest id that a token stands for, or unknown.
func (d *dictionary) find(token string) uint32 {
	var room [4]uint32
	return append(d.appendIDs(room[:0], token), unknown)[0]
}

func (d *dictionary) checkID(id uint32) error {
	if id == index.Boundary || uint64(id) >= uint64(d.ix.Lexicon().Len()) {
		return fmt.Errorf("no word has the id %d", id)
	}
	return nil
}

// localID returns a segment's own id for a lexicon id, or Boundary if it lacks the token.
func localID(ix index.View, segment int, id uint32) uint32 {
	if len(ix.Segments()) == 1 {
		return id
	}
	local, _ := ix.Segments()[segment].Words.Find(ix.Lexicon().Word(id))
	return local
}

// findAround writes the ids of the tokens on each side of a gap, the nearest
// first, and returns the parts of left and right that it filled.
func (d *dictionary) findAround(g Gap, left, right []uint32) (_, _ []uint32) {
	left, right = left[:min(len(left), len(g.Left))], right[:min(len(right), len(g.Right))]
	for i := range left {
		left[i] = d.find(g.Left[len(g.Left)-1-i])
	}
	for i := range right {
		right[i] = d.find(g.Right[i])
	}
	return left, right
}

// A listing is the tokens that results list.
type listing struct {
	ix          index.View
	marks       []atomic.Uint64
	punctuation bool
}

func (d *dictionary) listing(punctuation bool) listing {
	marks := d.marks.Get(func() []atomic.Uint64 { return make([]atomic.Uint64, d.ix.Lexicon().Len()/32+1) })
	return listing{d.ix, marks, punctuation}
}

func (l listing) has(id uint32) bool {
	return id != index.Boundary && (l.punctuation || l.words(id/32)>>(id%32)&1 == 1)
}

// below returns how many listed ids are below end, which is past the boundary's.
func (l listing) below(end uint32) (n int) {
	if l.punctuation {
		return int(end) - 1
	}
	for block := range end / 32 {
		n += bits.OnesCount32(l.words(block))
	}
	return n + bits.OnesCount32(l.words(end/32)&(1<<(end%32)-1))
}

// words returns a bit for each word among a block's 32 ids.
func (l listing) words(block uint32) uint32 {
	marks := l.marks[block].Load()
	if marks == 0 {
		lexicon := l.ix.Lexicon()
		rules := l.ix.Rules()
		for id := max(32*int(block), index.Boundary+1); id < min(32*int(block)+32, lexicon.Len()); id++ {
			if rules.IsWord(lexicon.Word(uint32(id))) {
				marks |= 1 << (id % 32)
			}
		}
		l.marks[block].Store(marks | isMarked)
	}
	return uint32(marks)
}
