package sense

import (
	"context"
	"math"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

// An entry is what the index and the space know of a token.
type entry struct {
	token                string
	vector               []float32 // of length 1, or nil
	hash, stem           uint64
	share, logShare      float32 // of the corpus
	isWord, endsSentence bool
}

// lookUp returns the entries of tokens, inside the index's Use.
func (e *Engine) lookUp(ctx context.Context, tokens []string) (entries []*entry, err error) {
	entries = make([]*entry, len(tokens))
	for i, token := range tokens {
		if entries[i], err = e.entry(ctx, token); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// entriesAt returns the entries of the tokens at the positions [lo, hi), inside the index's Use.
// Most are among the commonest, which spares spelling them.
func (e *Engine) entriesAt(ctx context.Context, commonest []*entry, lo, hi uint64) ([]*entry, error) {
	ids := e.index.AppendTokens(nil, lo, hi)
	entries := make([]*entry, len(ids))
	for i, id := range ids {
		if int(id) < len(commonest) {
			entries[i] = commonest[id]
			continue
		}
		var err error
		if entries[i], err = e.entry(ctx, e.index.Lexicon().Word(id)); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// commonest returns the entries of up to n of the commonest tokens, by id, inside the index's Use.
func (e *Engine) commonest(ctx context.Context, n int) ([]*entry, error) {
	entries := make([]*entry, min(n, e.index.Lexicon().Len()))
	return entries, spans(ctx, e.threads, len(entries), 1024, func(_, lo, hi int) (err error) {
		for id := lo; id < hi && err == nil; id++ {
			entries[id], err = e.entry(ctx, e.index.Lexicon().Word(uint32(id)))
		}
		return err
	})
}

func (e *Engine) entry(ctx context.Context, token string) (*entry, error) {
	return e.entries.Try(ctx, token, func() (*entry, int, error) {
		t, err := e.newEntry(token)
		return t, 4*e.dims + len(token), err
	})
}

func (e *Engine) newEntry(token string) (*entry, error) {
	rules := e.index.Rules()
	word := e.index.Rules().Bare(token)
	t := &entry{token: token, hash: xxh3.HashString(word), isWord: rules.IsWord(token), endsSentence: word == "." || word == "?" || word == "!"}
	t.stem = t.hash
	if rules.Tokenizer != text.Whitespace {
		t.stem = xxh3.HashString(stem(word))
	}
	ids, err := e.ngram.Lookup(token)
	if err != nil {
		return nil, err
	}
	if len(ids) > 0 {
		t.share = e.ngram.Unigram()[ids[0]]
	}
	t.logShare = float32(math.Log(float64(t.share) + 1e-7)) // an unseen word counts as one in ten million
	for _, form := range []string{token, word, strings.TrimSuffix(word, "'s")} {
		if row, known, err := e.space.Row(form); err != nil {
			return nil, err
		} else if known {
			t.vector = make([]float32, e.dims)
			err = e.space.RowVector(t.vector[:e.space.Dims()], row)
			vec.Normalise(t.vector)
			return t, err
		}
	}
	return t, nil
}

// weight falls from 1 for rare words to a half for those with the given share, and is 0 for punctuation.
func (t *entry) weight(half float32) float32 {
	if !t.isWord {
		return 0
	}
	return half / (half + t.share)
}

// cosine returns the cosine of a token's vector with one of length 1, or 0 if it has none.
func (t *entry) cosine(unit []float32) float32 {
	if t.vector == nil {
		return 0
	}
	return asm.Dot(t.vector, unit)
}

// addTo adds a multiple of a token's vector to dst.
func (t *entry) addTo(dst []float32, weight float32) {
	if t.vector != nil {
		asm.Mix(dst, 1, t.vector, weight)
	}
}
