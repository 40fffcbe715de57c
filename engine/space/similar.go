package space

import (
	"context"
	"slices"
)

// A Neighbour is a word and its cosine with a query. Lists of neighbours are
// exact, unless a call says otherwise, and in order of falling cosine and then of the words' bytes.
type Neighbour struct {
	Row    int     `json:"-"`
	Word   string  `json:"word"`
	Cosine float32 `json:"cosine"`
}

// An Answer is the neighbours of a text, or the reason why it has no vector.
type Answer struct {
	Text       string      `json:"text"`
	Source     Source      `json:"source,omitempty"`
	Neighbours []Neighbour `json:"neighbours"`
	Err        error       `json:"-"`
}

// Similar returns the words nearest to a word or a phrase, its own words left
// out. An unknown word's error wraps a [*vocab.UnknownError].
func (s *Space) Similar(ctx context.Context, text string, q Query) ([]Neighbour, error) {
	return s.AppendSimilar(ctx, nil, text, q)
}

// AppendSimilar is [Space.Similar], appending to dst. Once warm, it allocates
// nothing for a known word in normal form, on one thread and with no lists of words.
func (s *Space) AppendSimilar(ctx context.Context, dst []Neighbour, text string, q Query) ([]Neighbour, error) {
	return s.appendNearest(ctx, dst, q, func(t *target) error {
		_, err := s.locate(t, text, q.Guess)
		return err
	})
}

// appendNearest appends the neighbours of the target that place fills in.
func (s *Space) appendNearest(ctx context.Context, dst []Neighbour, q Query, place func(*target) error) ([]Neighbour, error) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	err := s.file.Use(func() (err error) {
		if b.filter, err = s.newFilter(q); err != nil {
			return err
		}
		if err := place(&b.emptyTargets(1)[0]); err != nil {
			return err
		}
		if err := b.scan(ctx, s, &b.filter, q.workers()); err != nil {
			return err
		}
		dst = s.appendNeighbours(dst, b.hits[0])
		return nil
	})
	return dst, err
}

// SimilarEach answers [Space.Similar] for several texts, which share the
// reading of the rows. A text with no vector does not stop the others.
func (s *Space) SimilarEach(ctx context.Context, texts []string, q Query) ([]Answer, error) {
	answers := make([]Answer, len(texts))
	err := s.useFilter(q, func(f *filter) error {
		return s.search(ctx, len(texts), f, q.workers(),
			func(i int, t *target) {
				answers[i].Text = texts[i]
				answers[i].Source, answers[i].Err = s.locate(t, texts[i], q.Guess)
			},
			func(i int, hits []hit) error {
				answers[i].Neighbours = s.appendNeighbours([]Neighbour{}, hits)
				return nil
			})
	})
	if err != nil {
		return nil, err
	}
	return answers, nil
}

func (s *Space) useFilter(q Query, use func(*filter) error) error {
	return s.file.Use(func() error {
		f, err := s.newFilter(q)
		if err != nil {
			return err
		}
		return use(&f)
	})
}

func (s *Space) appendNeighbours(dst []Neighbour, hits []hit) []Neighbour {
	dst = slices.Grow(dst, len(hits))
	for _, h := range hits {
		dst = append(dst, Neighbour{int(h.row), s.strings.Word(s.words, h.row), h.cosine})
	}
	return dst
}
