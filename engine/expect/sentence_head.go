package expect

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

const (
	// headTokens is how many tokens are scored one by one. With the tail
	// their ids fit 16 bits, and their scores stay in L2.
	headTokens = 1<<16 - 1

	levels       = 256 // of frequency, so that what depends only on that is looked up
	levelsPerNat = 12  // the last level is a share of 6e-10

	endings        = 256 // classes of a word's last two letters, which stand in for its inflection
	functionTokens = 128 // the commonest, whose endings tell nothing: they are all of class 0

	// Two words are forms of one if they begin with the same formStem letters or more, and
	// neither goes on for more than formEnding: tunes and tuned, chop and chopped.
	formStem   = 4
	formEnding = 3
	maxForms   = 2 // each costs a row
)

// A head is the commonest tokens of a lexicon. All the others, the tail, are scored
// together as one more token, whose id is the first of theirs. It never changes.
type head struct {
	tail         uint32    // that id
	shares       []float32 // of the corpus, by id up to tail's
	logShares    []float32
	level        []uint8
	ending       []uint8
	endingShares [endings]float32

	byStem cache.Lazy[map[string][]uint32]
	forms  []atomic.Uint64 // by id, once known: 1, and then 16 bits for each of its other forms
}

// newHead runs inside Use.
func newHead(ix index.View, unigram *background, size int) *head {
	size = min(size, len(unigram.values))
	h := &head{tail: uint32(size), shares: make([]float32, size+1), level: make([]uint8, size+1), ending: make([]uint8, size+1)}
	h.forms = make([]atomic.Uint64, size)
	copy(h.shares, unigram.values)
	var tailShare float64
	for _, share := range unigram.values[size:] {
		tailShare += float64(share)
	}
	h.shares[size] = float32(tailShare)
	h.logShares = slices.Clone(h.shares)
	logShares(h.logShares)
	for id, logShare := range h.logShares {
		h.level[id] = levelOf(logShare)
		if functionTokens < id && id < size {
			h.ending[id] = endingOf(ix.Lexicon().Bytes(uint32(id)))
		}
		h.endingShares[h.ending[id]] += h.shares[id]
	}
	return h
}

// logShares replaces shares by their logarithms, down to -27.7, which stands for 0.
func logShares(shares []float32) {
	const bits = 40 // asm.Log gives 0 below 1, so the shares are first scaled by 2^bits
	asm.Log(shares, 1<<bits, 0)
	for i := range shares {
		shares[i] -= bits * math.Ln2
	}
}

func levelOf(logShare float32) uint8 {
	return uint8(min(levels-1, max(0, 0.5-float32(levelsPerNat*logShare))))
}

// levelShares is the share of the corpus that each level stands for.
var levelShares = func() (shares [levels]float32) {
	for level := range shares {
		shares[level] = exp(-float32(level) / levelsPerNat)
	}
	return shares
}()

func endingOf(word []byte) uint8 {
	last, size := utf8.DecodeLastRune(word)
	before, _ := utf8.DecodeLastRune(word[:len(word)-size])
	return uint8(1 + uint32(31*before+last)%(endings-1))
}

// otherForms returns the head's words that look most like forms of a token, inside Use.
func (h *head) otherForms(ix index.View, token string) []uint32 {
	if ix.Rules().Tokenizer == text.Whitespace { // its tokens may be ids
		return nil
	}
	lexicon := ix.Lexicon()
	byStem := h.byStem.Get(func() map[string][]uint32 {
		byStem := map[string][]uint32{}
		for id := uint32(functionTokens); id < h.tail; id++ {
			if stem := stemOf(lexicon.Word(id)); stem != "" {
				byStem[stem] = append(byStem[stem], id)
			}
		}
		return byStem
	})
	type form struct {
		id     uint32
		shared int // bytes
	}
	var forms []form
	for _, id := range byStem[stemOf(token)] {
		word := lexicon.Bytes(id)
		n := 0
		for n < min(len(word), len(token)) && word[n] == token[n] {
			n++
		}
		if string(word) != token && max(utf8.RuneCount(word[n:]), utf8.RuneCountInString(token[n:])) <= formEnding {
			forms = append(forms, form{id, n})
		}
	}
	var ids []uint32
	for _, f := range topk.Of(forms, maxForms, func(a, b form) int { return cmp.Or(b.shared-a.shared, cmp.Compare(a.id, b.id)) }) {
		ids = append(ids, f.id)
	}
	return ids
}

// formsOf is otherForms for a word of the head. A form that it lacks is the boundary.
func (h *head) formsOf(ix index.View, id uint32) (forms [maxForms]uint16) {
	packed := h.forms[id].Load()
	if packed == 0 {
		packed = 1
		for i, form := range h.otherForms(ix, ix.Lexicon().Word(id)) {
			packed |= uint64(form) << (16 + 16*i)
		}
		h.forms[id].Store(packed)
	}
	for i := range forms {
		forms[i] = uint16(packed >> (16 + 16*i))
	}
	return forms
}

// stemOf returns a word's first formStem letters, or "" if it does not begin with so many.
func stemOf(word string) string {
	rest := word
	for range formStem {
		r, size := utf8.DecodeRuneInString(rest)
		if !unicode.IsLetter(r) && !unicode.IsMark(r) {
			return ""
		}
		rest = rest[size:]
	}
	return strings.TrimSuffix(word, rest)
}
