package space

import (
	"context"
	"fmt"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/internal/why"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// A Reason is a context that two words share, with a corpus line for each.
type Reason struct {
	Context  string           `json:"context"`
	Score    float64          `json:"score"`
	Excerpts [2]index.Excerpt `json:"excerpts"` // each Match runs from the word to the context, or back
}

// CheckIndex returns an error unless the index's text was cut into tokens as
// the space's was. Tags make no difference, and imported vectors go with any index.
func (s *Space) CheckIndex(ix *index.Index) error {
	if err := s.Rules().Agree(ix.Rules()); err != nil && s.header.Settings != nil {
		return fmt.Errorf("%s and %s %w: build the space from the index", s.file.Path(), ix.Path(), err)
	}
	return nil
}

// Why returns, for each of others, the top contexts in the index that it
// shares with word, strongest first; a top of 0 means ten. A space without a window
// of its own is explained by five words on each side. The index's tags are ignored.
// The first call with an index reads its vocabulary, which the space then keeps.
func (s *Space) Why(ctx context.Context, ix *index.Index, word string, others []string, top int) (reasons [][]Reason, err error) {
	if top, err = topk.Size(top); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrQuery, err)
	}
	if err := s.CheckIndex(ix); err != nil {
		return nil, err
	}
	err = s.file.Use(func() error {
		forms := make([]string, 0, 1+len(others))
		for _, word := range append([]string{word}, others...) {
			row, known := s.findVector(word)
			if !known {
				return s.missing(word)
			}
			forms = append(forms, s.formIn(ix, row))
		}
		e, err := s.explainerOf(ctx, ix)
		if err != nil {
			return err
		}
		shared, err := e.Shared(ctx, forms[0], forms[1:], top)
		for _, contexts := range shared {
			list := make([]Reason, len(contexts))
			for i, c := range contexts {
				list[i] = Reason(c)
			}
			reasons = append(reasons, list)
		}
		return err
	})
	return reasons, err
}

// Explainable returns those of the words that [Space.Why] takes. It does not take a phrase,
// a word that the index lacks, or one with any but its commonest part of speech.
func (s *Space) Explainable(ctx context.Context, ix *index.Index, words []string) (taken []string, err error) {
	if err := s.CheckIndex(ix); err != nil {
		return nil, err
	}
	err = s.UseWith(ix, func() error {
		e, err := s.explainerOf(ctx, ix)
		if err != nil {
			return err
		}
		for _, word := range words {
			if row, known := s.findVector(word); known && e.Has(s.formIn(ix, row)) {
				taken = append(taken, word)
			}
		}
		return nil
	})
	return taken, err
}

// formIn returns the name that an index's explainer has for a row.
func (s *Space) formIn(ix *index.Index, row int) string {
	form := s.words.Word(uint32(row))
	if s.header.Settings == nil {
		return untagged(ix.Rules()).Normalize(form)
	}
	return form
}

func (s *Space) explainerOf(ctx context.Context, ix *index.Index) (_ *why.Explainer, err error) {
	s.explaining.Lock()
	defer s.explaining.Unlock()
	if s.explainer != nil && s.explainer.Index.Index == ix {
		return s.explainer, nil
	}
	formOf := s.formOf
	if ix.Rules().Tagged {
		formOf = func(token string) string {
			word, _ := text.SplitTag(token)
			return s.form(word)
		}
	}
	e, err := why.New(ctx, ix, formOf)
	if err != nil {
		return nil, err
	}
	if settings := s.header.Settings; settings != nil && !settings.ByDocument {
		e.Window = [2][]float64{settings.Left, settings.Right}
		e.MinCount, e.MaxCount = max(settings.MinCount, settings.MinContext), settings.maxContext(e.Words)
	}
	s.explainer = e
	return e, nil
}
