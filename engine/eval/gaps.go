package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Gaps are drawn from sentences of ordinary length, in tokens.
const (
	shortestSentence = 8
	longestSentence  = 35
)

// Content words are those of these ranks in the index: past the function words, and
// common enough that a corpus of some millions of words knows them.
const (
	firstContentRank = 200
	lastContentRank  = 30_000
)

// A Cloze is a gap with the token that stood in it.
type Cloze struct {
	expect.Gap
	Word   string
	Answer uint32 // its id in the index's lexicon
}

// GapOptions say how [DrawGaps] reads a text.
type GapOptions struct {
	Name     string // of the text, for messages
	Encoding string // as for [text.Decode]
	Gaps     int    // of each sort; 0 means 2,000
	Seed     uint64
}

// HeldOut is gaps from a text that an index does not hold.
type HeldOut struct {
	Words   []Cloze // whose answers are any words that the index has
	Content []Cloze // whose answers are content words
	// Coverage is the share of the sentences' words that the index has.
	Coverage float64
}

// DrawGaps draws gaps evenly from the words of a text's sentences of 8 to 35 tokens. A
// sentence does not run past a line. The memory does not grow with the text.
func DrawGaps(ctx context.Context, ix *index.Index, r io.Reader, opts GapOptions) (held HeldOut, err error) {
	if opts.Gaps < 0 {
		return held, fmt.Errorf("the number of gaps cannot be negative, as %d is", opts.Gaps)
	}
	random := rand.New(rand.NewPCG(opts.Seed, 0))
	words := reservoir{size: cmp.Or(opts.Gaps, 2000), random: random}
	content := words
	all := 0
	ngram, err := expect.NewNgram(ix, job.Options{})
	if err != nil {
		return held, err
	}
	err = ix.View(func(ix index.View) error {
		abbreviated, err := abbreviations(ctx, ngram, ix.Lexicon())
		if err != nil {
			return err
		}
		return text.ReadLines(r, opts.Name, opts.Encoding, func(_ int, line string) error {
			tokens, err := ix.Rules().Split(line)
			if err != nil {
				return err
			}
			ids := make([]uint32, len(tokens))
			for i, token := range tokens {
				if ids[i], err = commonestID(ngram, token); err != nil {
					return err
				}
			}
			for start, end := range sentences(tokens, func(i int) bool { return abbreviated(ids[i]) }) {
				sentence := tokens[start:end]
				for i, id := range ids[start:end] {
					if len(sentence) < shortestSentence || len(sentence) > longestSentence || !ix.Rules().IsWord(sentence[i]) {
						continue
					}
					all++
					if id != index.Boundary {
						words.offer(sentence, i, id)
					}
					if IsContent(id) {
						content.offer(sentence, i, id)
					}
				}
			}
			return ctx.Err()
		})
	})
	switch {
	case err != nil:
		return held, err
	case all == 0:
		return held, fmt.Errorf("%s has no sentence of %d to %d tokens: give running text, with no line break inside a sentence", opts.Name, shortestSentence, longestSentence)
	case words.offers == 0:
		return held, fmt.Errorf("%w: the index has no word of %s", ErrNoKnownWords, opts.Name)
	}
	return HeldOut{words.kept, content.kept, float64(words.offers) / float64(all)}, nil
}

// IsContent reports whether a lexicon id is that of a content word, by its rank.
func IsContent(id uint32) bool { return firstContentRank <= id && id <= lastContentRank }

// commonestID returns the first id that a token stands for, or the boundary's if the index lacks it.
func commonestID(m *expect.Ngram, token string) (uint32, error) {
	ids, err := m.Lookup(token)
	return append(ids, index.Boundary)[0], err
}

// abbreviations returns a test for the tokens whose full stop ends no sentence, by the index's counts. It lives inside Use.
func abbreviations(ctx context.Context, m *expect.Ngram, lexicon *index.Lexicon) (func(id uint32) bool, error) {
	stop, err := commonestID(m, ".")
	if err != nil {
		return nil, err
	}
	beforeStop, err := m.Expect(ctx, expect.Gap{Right: []string{"."}})
	return func(id uint32) bool {
		stops := 1 + float64(lexicon.Count(stop))*float64(beforeStop.At(id))
		return stop != index.Boundary && id != index.Boundary && expect.IsAbbreviation(lexicon.Word(id), lexicon.Count(id), uint64(stops))
	}, err
}

// sentences yields where each sentence of a line's tokens starts and ends.
func sentences(tokens []string, abbreviated func(i int) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for i, token := range tokens {
			ends := expect.EndsSentence(token) && !(token[0] == '.' && i > 0 && abbreviated(i-1))
			if ends || i == len(tokens)-1 {
				if !yield(start, i+1) {
					return
				}
				start = i + 1
			}
		}
	}
}

// A reservoir keeps an even sample of what it is offered.
type reservoir struct {
	size, offers int
	kept         []Cloze
	random       *rand.Rand
}

func (r *reservoir) offer(sentence []string, i int, answer uint32) {
	r.offers++
	place := r.random.IntN(r.offers)
	if len(r.kept) < r.size {
		place = len(r.kept)
		r.kept = append(r.kept, Cloze{})
	}
	if place < r.size {
		own := make([]string, len(sentence)) // so that the line is not kept
		for j, token := range sentence {
			own[j] = strings.Clone(token)
		}
		r.kept[place] = Cloze{expect.GapAt(own, i), own[i], answer}
	}
}

// A GapScore says how well a model finds the words that were taken out of gaps.
// An answer that ties with others has its mean standing among them.
type GapScore struct {
	Gaps               int
	Top1, Top10        float64 // the shares of gaps whose answer ranks so high
	MeanReciprocalRank float64
	Perplexity         float64 // of the answer's share of the scores of all that compete
}

// Gaps scores a model on the two sorts of gap. An answer competes with all the index's
// words in the first, and with its content words in the second.
func Gaps(ctx context.Context, m expect.Model, held HeldOut, opts job.Options) (words, content GapScore, err error) {
	ix := m.Index()
	var allIDs, contentIDs []uint32
	err = ix.View(func(ix index.View) error {
		for id, token := range ix.Lexicon().Words() {
			if id != index.Boundary && ix.Rules().IsWord(token) {
				allIDs = append(allIDs, uint32(id))
				if IsContent(uint32(id)) {
					contentIDs = append(contentIDs, uint32(id))
				}
			}
		}
		return nil
	})
	if err != nil {
		return words, content, err
	}
	if words, err = scoreGaps(ctx, m, held.Words, allIDs, opts); err != nil {
		return words, content, err
	}
	content, err = scoreGaps(ctx, m, held.Content, contentIDs, opts)
	return words, content, err
}

func scoreGaps(ctx context.Context, m expect.Model, items []Cloze, rivals []uint32, opts job.Options) (total GapScore, err error) {
	gaps := make([]expect.Gap, len(items))
	for i, item := range items {
		gaps[i] = item.Gap
	}
	var buffers sync.Pool
	err = expect.Each(ctx, m, gaps, opts,
		func(m expect.Model, i int) (GapScore, error) {
			v, err := m.Expect(ctx, gaps[i])
			if err != nil {
				return GapScore{}, err
			}
			scores, ok := buffers.Get().(*[]float32)
			if !ok {
				scores = new(make([]float32, rivals[len(rivals)-1]+1))
			}
			defer buffers.Put(scores)
			v.Fill(*scores)
			return scoreGap(*scores, v.At(items[i].Answer), rivals), nil
		},
		func(_ int, s GapScore) error {
			share := 1 / float64(len(gaps))
			total.Top1 += share * s.Top1
			total.Top10 += share * s.Top10
			total.MeanReciprocalRank += share * s.MeanReciprocalRank
			total.Perplexity += share * math.Log(s.Perplexity)
			return nil
		})
	total.Gaps = len(gaps)
	total.Perplexity = math.Exp(total.Perplexity)
	return total, err
}

func scoreGap(scores []float32, own float32, rivals []uint32) GapScore {
	var sum float64
	var above, tied int // the answer is among the tied
	for _, id := range rivals {
		score := scores[id]
		sum += float64(score)
		if score > own {
			above++
		} else if score == own {
			tied++
		}
	}
	within := func(top int) float64 { return float64(min(tied, max(0, top-above))) / float64(tied) }
	s := GapScore{Top1: within(1), Top10: within(10), Perplexity: sum / float64(own)}
	for rank := above + 1; rank <= above+tied; rank++ {
		s.MeanReciprocalRank += 1 / float64(rank) / float64(tied)
	}
	return s
}
