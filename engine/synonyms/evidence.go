package synonyms

// One pass over the index turns its tokens into terms, and counts the spellings
// of phrases and how often each pair of neighbours stands side by side.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	// reach is how many tokens apart two words stand side by side: as far as in "X, or the Y".
	reach = 4
	// spanTokens are read at a time. Pairs across a cut are not counted: four in a million.
	spanTokens = 1 << 20
	// rarestSpelling keeps misprints out of the rules: a spelling needs one in so many of its term's occurrences.
	rarestSpelling = 20

	none = -1 // the term of a token that has none
)

// A spelling is how the corpus writes a term.
type spelling struct {
	text  string
	count uint64
}

// A pair is two terms, the lower first.
type pair [2]int32

func pairOf(a, b int32) pair { return pair{min(a, b), max(a, b)} }

// A phrase is a term of several forms.
type phrase struct {
	forms []int32
	term  int32
}

type spelled struct {
	term int32
	text string
}

// evidence is what an index shows of the terms.
type evidence struct {
	terms    []term
	tokens   uint64
	together map[pair]*atomic.Uint64 // for each pair of neighbours
	paired   []uint64                // for each term, bit b%64 for each b that it is paired with, which spares most look-ups

	// By the index's ids:
	words  []string // without tags
	termOf []int32
	formOf []int32 // from 1, if the word is part of some phrase

	phrases map[[2]int32][]phrase // by their first two forms, the longest first
}

// gather reads the index.
func (e *evidence) gather(ctx context.Context, s *space.Space, f space.Forms, ix index.View, opts job.Options) error {
	e.tokens = ix.Len()
	e.listPairs()
	counts, err := e.mapWords(s, ix, e.listPhrases(f))
	if err != nil {
		return err
	}
	type worker struct {
		tokens  []uint32
		phrases map[spelled]uint64
	}
	workers := make([]worker, opts.Workers())
	for i := range workers {
		workers[i].phrases = map[spelled]uint64{}
	}
	meter := opts.Stage("reading the index", "tokens", int64(e.tokens))
	err = parallel.For(ctx, len(workers), int((e.tokens+spanTokens-1)/spanTokens), func(number, span int) error {
		w := &workers[number]
		first := uint64(span) * spanTokens
		w.tokens = ix.AppendTokens(w.tokens[:0], first, first+spanTokens)
		e.count(w.tokens, w.phrases)
		meter.Add(int64(len(w.tokens)))
		return nil
	})
	for _, w := range workers {
		for key, n := range w.phrases {
			counts[key] += n
		}
	}
	e.setSpellings(counts)
	return err
}

func (e *evidence) listPairs() {
	e.together = map[pair]*atomic.Uint64{}
	e.paired = make([]uint64, len(e.terms))
	for a, t := range e.terms {
		for _, b := range t.neighbours {
			e.together[pairOf(int32(a), b)] = new(atomic.Uint64)
			e.paired[a] |= 1 << (b % 64)
			e.paired[b] |= 1 << (a % 64)
		}
	}
}

// listPhrases sets the phrases, and returns the number of each form in them.
func (e *evidence) listPhrases(f space.Forms) map[string]int32 {
	numbers := map[string]int32{}
	e.phrases = map[[2]int32][]phrase{}
	for number, t := range e.terms {
		forms := parts(t.word, f)
		if len(forms) < 2 {
			continue
		}
		p := phrase{term: int32(number)}
		for _, form := range forms {
			numbers[form] = cmp.Or(numbers[form], int32(len(numbers)+1))
			p.forms = append(p.forms, numbers[form])
		}
		e.phrases[[2]int32(p.forms)] = append(e.phrases[[2]int32(p.forms)], p)
	}
	for _, list := range e.phrases {
		slices.SortStableFunc(list, func(a, b phrase) int { return len(b.forms) - len(a.forms) })
	}
	return numbers
}

// mapWords finds the term and the form of each word of the index, and returns the counts of those spellings.
func (e *evidence) mapWords(s *space.Space, ix index.View, forms map[string]int32) (map[spelled]uint64, error) {
	formMap, err := s.FormMap()
	if err != nil {
		return nil, err
	}
	lexicon := ix.Lexicon()
	e.words = lexicon.Words()
	e.termOf = slices.Repeat([]int32{none}, len(e.words))
	e.formOf = make([]int32, len(e.words))
	counts := map[spelled]uint64{}
	for id := int(index.Boundary) + 1; id < len(e.words); id++ {
		word := ix.Rules().Bare(e.words[id])
		e.words[id] = word
		row, known, err := s.Row(word)
		form := word
		if err == nil && formMap != nil && len(forms) > 0 {
			form, err = formMap(word)
		}
		if err != nil {
			return nil, err
		}
		e.formOf[id] = forms[form]
		if number, found := findRow(e.terms, row); known && found {
			e.termOf[id] = number
			counts[spelled{number, word}] += lexicon.Count(uint32(id))
		}
	}
	return counts, nil
}

// count adds a span's pairs to the evidence, and its phrases to the map.
func (e *evidence) count(tokens []uint32, phrases map[spelled]uint64) {
	var recent [reach]int32 // a ring of the last terms
	for i, step := 0, 0; i < len(tokens); step++ {
		if i == 0 || tokens[i] == index.Boundary {
			for j := range recent {
				recent[j] = none
			}
		}
		b, length := e.termAt(tokens[i:])
		if length > 1 {
			words := make([]string, length)
			for j := range words {
				words[j] = e.words[tokens[i+j]]
			}
			phrases[spelled{b, strings.Join(words, " ")}]++
		}
		for _, a := range recent {
			if a != none && b != none && e.paired[b]>>(a%64)&1 != 0 {
				if n := e.together[pairOf(a, b)]; n != nil {
					n.Add(1)
				}
			}
		}
		recent[step%reach] = b
		i += length
	}
}

// termAt returns the longest term that opens the tokens, and its length.
func (e *evidence) termAt(tokens []uint32) (term int32, length int) {
	if len(tokens) > 1 && e.formOf[tokens[0]] != 0 && e.formOf[tokens[1]] != 0 {
		for _, p := range e.phrases[[2]int32{e.formOf[tokens[0]], e.formOf[tokens[1]]}] {
			n := min(len(p.forms), len(tokens))
			if slices.EqualFunc(p.forms, tokens[:n], func(form int32, id uint32) bool { return e.formOf[id] == form }) {
				return p.term, n
			}
		}
	}
	return e.termOf[tokens[0]], 1
}

func (e *evidence) setSpellings(counts map[spelled]uint64) {
	for key, n := range counts {
		t := &e.terms[key.term]
		t.spellings = append(t.spellings, spelling{key.text, n})
		t.count += n
	}
	for i := range e.terms {
		t := &e.terms[i]
		slices.SortFunc(t.spellings, func(a, b spelling) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.text, b.text)) })
		for n := len(t.spellings); n > 1 && t.spellings[n-1].count*rarestSpelling < t.count; n-- {
			t.spellings = t.spellings[:n-1]
		}
	}
}
