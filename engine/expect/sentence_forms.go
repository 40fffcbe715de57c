package expect

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

// The sentence model has no space to ask which words are forms of one, and its weights were fitted to this rough rule.
const (
	// Two words are forms of one if they begin with the same formStem letters or more, and
	// neither goes on for more than formEnding: tunes and tuned, chop and chopped.
	formStem   = 4
	formEnding = 3
	maxForms   = 2 // each costs a row
)

// A stemTable chains the head's words by a hash of their stems.
type stemTable struct {
	words       []string
	first, next []uint16 // ids; 0 ends a chain
}

func newStemTable(lexicon *index.Lexicon, size int) *stemTable {
	t := &stemTable{make([]string, size), make([]uint16, size), make([]uint16, size)}
	for id := functionTokens; id < size; id++ {
		t.words[id] = lexicon.Word(uint32(id))
		if stem := stemOf(t.words[id]); stem != "" {
			first := t.bucket(stem)
			t.next[id] = *first
			*first = uint16(id)
		}
	}
	return t
}

func (t *stemTable) bucket(stem string) *uint16 {
	return &t.first[xxh3.HashString(stem)%uint64(len(t.first))]
}

// otherForms returns the head's words that look most like forms of a token, inside Use.
func (h *head) otherForms(ix index.View, token string) []uint32 {
	stem := stemOf(token)
	if stem == "" || ix.Rules().Tokenizer == text.Whitespace { // its tokens may be ids
		return nil
	}
	t := h.stems.Get(func() *stemTable { return newStemTable(ix.Lexicon(), int(h.tail)) })
	type form struct {
		id     uint32
		shared int // bytes
	}
	var forms []form
	for id := *t.bucket(stem); id != 0; id = t.next[id] {
		word := t.words[id]
		n := 0
		for n < min(len(word), len(token)) && word[n] == token[n] {
			n++
		}
		if n >= len(stem) && word != token && max(utf8.RuneCountInString(word[n:]), utf8.RuneCountInString(token[n:])) <= formEnding {
			forms = append(forms, form{uint32(id), n})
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
