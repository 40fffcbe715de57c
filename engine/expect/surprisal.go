package expect

import (
	"context"
	"io"
	"math"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A Surprise says how unexpected a token is in the gap that it would leave.
type Surprise struct {
	Line     int    `json:"line"`     // from 1
	Position int    `json:"position"` // among the line's tokens, from 1
	Word     string `json:"word"`
	// Rank is one more than the number of words with a higher score. It and Bits
	// are 0 if the index does not have the token, or the model gives it no score.
	Rank int `json:"rank,omitempty"`
	// Bits is -log₂ of the token's share of all scores, punctuation's included.
	Bits float64 `json:"bits"`
}

// SurprisalOptions say how [Surprisal] reads a text.
type SurprisalOptions struct {
	job.Options
	Name        string // of the text, for messages
	Encoding    string // as for [text.Decode]
	Punctuation bool   // also report punctuation, and let it take up ranks
}

// Surprisal reports on each word of a text in order. Each line is a context of
// its own, and the work is done in batches, so the text may be any length.
func Surprisal(ctx context.Context, m Model, r io.Reader, opts SurprisalOptions, use func(Surprise) error) error {
	ix := m.Index()
	return ix.Use(func() error {
		var (
			rules   = ix.Rules()
			words   = dictionaryOf(m)
			ranked  = words.listing(opts.Punctuation)
			gaps    []Gap
			pending []Surprise
			stopped error
		)
		flush := func() error {
			stopped = Each(ctx, m, gaps, opts.Options,
				func(m Model, i int) (s Surprise, err error) {
					s = pending[i]
					if id := words.find(s.Word); id != unknown {
						err = s.measure(ctx, m, gaps[i], id, ranked)
					}
					return s, err
				},
				func(_ int, s Surprise) error { return use(s) })
			gaps, pending = gaps[:0], pending[:0]
			return stopped
		}
		err := text.ReadLines(r, opts.Name, opts.Encoding, func(number int, line string) error {
			tokens, err := ix.Split(line)
			if err != nil {
				return err
			}
			for i, token := range tokens {
				if opts.Punctuation || rules.IsWord(token) {
					gaps = append(gaps, GapAt(tokens, i))
					pending = append(pending, Surprise{Line: number, Position: i + 1, Word: token})
				}
				if len(gaps) == batchGaps && flush() != nil {
					return stopped
				}
			}
			return nil
		})
		if stopped != nil || flush() != nil {
			return stopped
		}
		return err
	})
}

// measure sets the rank and bits of the token with the given id.
func (s *Surprise) measure(ctx context.Context, m Model, gap Gap, id uint32, ranked listing) error {
	set := func(score float32, sum float64, count func(floor float32, ranked listing) int) {
		if score > 0 {
			s.Rank = 1 + count(math.Nextafter32(score, math.MaxFloat32), ranked)
			s.Bits = max(0, math.Log2(sum/float64(score)))
		}
	}
	size := ranked.ix.Lexicon().Len()
	setFrom := func(v Vector) {
		set(v.At(id), v.sum(), func(floor float32, ranked listing) (n int) {
			v.scan(size, &floor, func(id uint32, _ float32) {
				if ranked.has(id) {
					n++
				}
			})
			return n
		})
	}
	switch m := m.(type) { // these need not make the whole vector
	case *Ngram:
		return m.withMix(ctx, gap, func(x *mix) { set(x.at(id), 1, x.count) })
	case *Sentence:
		return m.withScores(ctx, gap, func(s *scorer) error {
			v := s.vector()
			if v.At(id) <= s.ceiling {
				s.orderRunnersUp()
				v = s.vector()
			}
			setFrom(v)
			return nil
		})
	}
	v, err := checkedVector(ctx, m, gap, size)
	if err == nil {
		setFrom(v)
	}
	return err
}
