package concordance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
)

// A Corpus is an index, or a part of one.
type Corpus struct {
	Index *index.Index
	Part  *index.Selection // nil for all of it
}

// tokenCounts returns how often each lexicon id occurs in a part, which may be nil. The slice is read-only.
func tokenCounts(ctx context.Context, ix index.View, part *index.Selection) ([]uint64, error) {
	if part == nil {
		return ix.Lexicon().Counts(), nil
	}
	counts := make([]uint64, ix.Lexicon().Len())
	if part.Len() > ix.Documents()/2 { // the rest is likely to be less to read
		rest, err := tokenCounts(ctx, ix, part.Rest())
		for id, all := range ix.Lexicon().Counts() {
			counts[id] = all - rest[id]
		}
		return counts, err
	}
	return counts, part.Scan(ctx, func(tokens []uint32) error {
		for _, id := range tokens {
			counts[id]++
		}
		return nil
	})
}

// A census is the counts of a corpus's words.
type census struct {
	*index.Lexicon
	counts []uint64 // by id; 0 for what is not listed
	total  float64
}

// read calls use with the corpus's census, which has punctuation only if that is asked for.
func (c Corpus) read(ctx context.Context, punctuation bool, use func(census) error) error {
	return c.Index.View(func(ix index.View) error {
		counts, err := tokenCounts(ctx, ix, c.Part)
		if err != nil {
			return err
		}
		all := census{Lexicon: ix.Lexicon(), counts: make([]uint64, len(counts))}
		for id, count := range counts {
			if id%wordsPerCheck == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if count > 0 && id != index.Boundary && (punctuation || ix.Rules().IsWord(string(all.Bytes(uint32(id))))) {
				all.counts[id] = count
				all.total += float64(count)
			}
		}
		return use(all)
	})
}

// WordOptions say which words [Frequencies] and [Keywords] list.
type WordOptions struct {
	Top         int    // 0 means 10, and [math.MaxInt] all
	MinCount    uint64 // times that a word must occur
	Punctuation bool   // also count and list punctuation
}

// A Frequency says how often a word occurs.
type Frequency struct {
	Word       string  `json:"word"`
	Count      uint64  `json:"count"`
	PerMillion float64 `json:"per_million"`
}

// Frequencies returns a corpus's words, by falling count and then by their bytes.
func Frequencies(ctx context.Context, c Corpus, o WordOptions) ([]Frequency, error) {
	top, err := topk.Size(o.Top)
	if err != nil {
		return nil, err
	}
	var best topk.Heap[Frequency]
	best.Reset(top, func(a, b Frequency) int { return compareForms(Form{a.Word, a.Count}, Form{b.Word, b.Count}) })
	err = c.read(ctx, o.Punctuation, func(words census) error {
		for id, count := range words.counts {
			if worst, _ := best.Worst(); count >= max(1, o.MinCount, worst.Count) {
				best.Offer(Frequency{words.Word(uint32(id)), count, 1e6 * float64(count) / words.total})
			}
		}
		return nil
	})
	return best.Sorted(), err
}

// A Keyword is a word that is commoner in one corpus than in another.
type Keyword struct {
	Word     string  `json:"word"`
	Count    uint64  `json:"count"`
	Against  uint64  `json:"against" doc:"Its count in the other corpus."`
	LogRatio float64 `json:"log_ratio" doc:"Log2 of the ratio of its two shares, in which a count of 0 is taken for 0.5."`
	Score    float64 `json:"score" doc:"The log-likelihood ratio G²."`
}

// Keywords returns the words that have a larger share of a corpus than of another, by falling score and then by their bytes.
func Keywords(ctx context.Context, c, against Corpus, o WordOptions) ([]Keyword, error) {
	top, err := topk.Size(o.Top)
	if err != nil {
		return nil, err
	}
	if a, b := c.Index.Rules(), against.Index.Rules(); a != b {
		err := cmp.Or(a.Agree(b), fmt.Errorf("were tokenised differently (%v, and %v)", a, b))
		return nil, fmt.Errorf("%s and %s %w: index them alike", c.Index.Path(), against.Index.Path(), err)
	}
	var best topk.Heap[Keyword]
	best.Reset(top, func(a, b Keyword) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Word, b.Word)) })
	err = c.read(ctx, o.Punctuation, func(ours census) error {
		return against.read(ctx, o.Punctuation, func(theirs census) error {
			if ours.total == 0 || theirs.total == 0 {
				return fmt.Errorf("one of the corpora is empty: they have %.0f and %.0f words", ours.total, theirs.total)
			}
			for id, count := range ours.counts {
				if id%wordsPerCheck == 0 && ctx.Err() != nil {
					return ctx.Err()
				}
				if count < max(1, o.MinCount) {
					continue
				}
				if k := ours.compare(uint32(id), theirs); k.Score > 0 {
					best.Offer(k)
				}
			}
			return nil
		})
	})
	return best.Sorted(), err
}

// compare returns a word as a keyword. Its score is 0 unless its share is larger than in other.
func (c census) compare(id uint32, other census) Keyword {
	k := Keyword{Word: c.Word(id), Count: c.counts[id]}
	if other.Lexicon == c.Lexicon {
		k.Against = other.counts[id]
	} else if id, ok := other.Find(k.Word); ok {
		k.Against = other.counts[id]
	}
	ours, theirs := float64(k.Count), float64(k.Against)
	k.LogRatio = math.Log2(ours * other.total / (max(theirs, 0.5) * c.total))
	if ours*other.total > theirs*c.total {
		k.Score = logLikelihood(ours, c.total, ours+theirs, c.total+other.total)
	}
	return k
}
