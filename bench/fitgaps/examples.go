package main

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the text may quote Chinese or Japanese
)

// rivalsPerGap is about how many tokens stand in for the whole lexicon, in a sampled softmax.
const rivalsPerGap = 48

// An example is a gap's answer, and then a sample of its rivals.
type example struct {
	linear      int         // the number of the linear stage's features
	features    [][]float32 // of each token
	offsets     []float32   // the log of how many tokens each stands for
	shortlisted []bool
}

// A question is a gap with its answer.
type question struct {
	eval.Cloze
	content bool
}

// drawQuestions draws n gaps of the sorts that users give: content words in a sentence, as half, any
// token in a sentence, and any token with anything from no context to a page of it.
func drawQuestions(ctx context.Context, m *expect.Sentence, path string, n int) ([]question, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	held, err := eval.DrawGaps(ctx, m.Index(), bytes.NewReader(data), eval.GapOptions{Name: path, Gaps: n / 2})
	if err != nil {
		return nil, err
	}
	var questions []question
	for _, cloze := range held.Content {
		questions = append(questions, question{cloze, true})
	}
	random := rand.New(rand.NewPCG(2, 2))
	add := func(tokens []string, i int) {
		ids, failed := m.Ngram().Lookup(tokens[i])
		err = cmp.Or(err, failed)
		if len(ids) > 0 {
			questions = append(questions, question{Cloze: eval.Cloze{Gap: expect.GapAt(tokens, i), Answer: ids[0]}})
		}
	}
	all := m.Index().Rules().Tokens(strings.ReplaceAll(string(data), "\n", " "))
	side := func() int { return int(math.Pow(300, random.Float64())) - 1 }
	for i, cloze := range held.Words {
		if i%2 == 0 {
			tokens := slices.Concat(cloze.Left, []string{cloze.Word}, cloze.Right)
			add(tokens, random.IntN(len(tokens)))
		} else {
			at := random.IntN(len(all))
			first := max(0, at-side())
			add(all[first:min(len(all), at+1+side())], at-first)
		}
	}
	return questions, err
}

func readExamples(ctx context.Context, indexPath, textPath string, n int) (examples []example, err error) {
	ix, err := index.Open(indexPath)
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	m, err := expect.NewSentence(ix, job.Options{})
	if err != nil {
		return nil, err
	}
	questions, err := drawQuestions(ctx, m, textPath, n)
	if err != nil {
		return nil, err
	}
	gaps := make([]expect.Gap, len(questions))
	for i, q := range questions {
		gaps[i] = q.Gap
	}
	err = expect.Each(ctx, m, gaps, job.Options{},
		func(m expect.Model, i int) (example, error) {
			return newExample(ctx, m.(*expect.Sentence), questions[i], rand.New(rand.NewPCG(3, uint64(i))))
		},
		func(_ int, e example) error {
			if e.features != nil { // the gap has a clue
				examples = append(examples, e)
			}
			return nil
		})
	return examples, err
}

// newExample samples twice. Tokens that are not on the shortlist are drawn by their rank in
// the corpus, and then those and all on it are drawn by their first probability.
func newExample(ctx context.Context, m *expect.Sentence, q question, random *rand.Rand) (example, error) {
	chanceOf := func(id uint32) float64 { return min(1, 32/float64(id)) }
	var others []uint32
	for id := uint32(1); int(id) < min(1<<16, len(m.Ngram().Unigram())); id++ {
		if id == q.Answer || random.Float64() < chanceOf(id) {
			others = append(others, id)
		}
	}
	f, err := m.Features(ctx, q.Gap, others)
	if err != nil || f.Shortlisted == 0 {
		return example{}, err
	}
	e := example{linear: f.Linear}
	add := func(column int, standsFor float64) {
		features := slices.Concat(make([]float32, len(f.Values)), f.OfGap)
		for i, values := range f.Values {
			features[i] = values[column]
		}
		e.features = append(e.features, features)
		e.offsets = append(e.offsets, float32(math.Log(standsFor)))
		e.shortlisted = append(e.shortlisted, column < f.Shortlisted)
	}
	answer := slices.Index(f.IDs, q.Answer)
	if answer < 0 {
		answer = slices.Index(f.IDs, math.MaxUint32)
	}
	add(answer, 1)

	standsFor, interest := make([]float64, len(f.IDs)), make([]float64, len(f.IDs))
	var total float64
	for i, id := range f.IDs {
		if i == answer || q.content && !eval.IsContent(id) {
			continue
		}
		standsFor[i] = 1
		if i >= f.Shortlisted {
			standsFor[i] = 1 / chanceOf(id)
		}
		interest[i] = math.Pow(standsFor[i]*math.Exp(float64(f.Values[f.Linear][i])), 0.75) // flattened, since the network may disagree
		total += interest[i]
	}
	for i := range f.IDs {
		if chance := min(1, rivalsPerGap*interest[i]/total); random.Float64() < chance {
			add(i, standsFor[i]/chance)
		}
	}
	return e, nil
}
