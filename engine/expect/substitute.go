package expect

// A substitute should mean what the word meant, suit the words around it, and
// fit its gap. So its score adds three things:
//
//	similarity  its cosine with the word, in a word space
//	context     its cosine with the context: the sum of the other words' centred
//	            unit vectors, less for far and for frequent words
//	fit         log₂ of its probability in the gap over its share of the corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"github.com/viterin/vek/vek32"
)

const (
	// The weights, against 1 for similarity, were fitted on the trial set of SemEval-2007 task 10.
	contextWeight = 1.0
	fitWeight     = 0.11

	contextReach   = 50   // tokens on each side; a farther one would weigh under 2%
	frequentShare  = 1e-3 // a context word with this share of the corpus counts half
	centreWords    = 5000 // the commonest, whose mean is the centre
	nearCandidates = 30   // neighbours that Suggest ranks, at least; with 100, its top ten held less of the trial set's gold
)

// An Occurrence is a word in its context.
type Occurrence struct {
	Gap
	Word string `json:"word"`
}

// ParseOccurrence reads a text in which square brackets mark one word.
func ParseOccurrence(splitter text.Splitter, s string) (Occurrence, error) {
	if !strings.Contains(s, "[") {
		s = strings.NewReplacer("［", "[", "］", "]").Replace(s) // as Chinese and Japanese keyboards type them
	}
	before, rest, _ := strings.Cut(s, "[")
	word, after, closed := strings.Cut(rest, "]")
	word = strings.TrimSpace(word)
	if !closed || word == "" || strings.Count(s, "[") > 1 {
		return Occurrence{}, errors.New("mark exactly one word with square brackets, as in 'a [bright] child'")
	}
	gap, err := GapBetween(splitter, before, after)
	return Occurrence{gap, word}, err
}

// A Substitute is a word that may replace another, with its score and the parts of that.
type Substitute struct {
	Word             string  `json:"word"`
	Score            float64 `json:"score"`
	Similarity       float64 `json:"similarity"` // 0 if the space lacks either word
	Context          float64 `json:"context"`
	Fit              float64 `json:"fit"`   // in bits; the lowest of the other candidates' if the model has none
	Known            bool    `json:"known"` // to both the space and the model
	InSpace, InModel bool    `json:"-"`

	probability float32
}

// SpaceScore is the score that the word space gives by itself.
func (s Substitute) SpaceScore() float64 { return s.Similarity + contextWeight*s.Context }

// A Substituter combines a model's expectations with a word space. Goroutines may share it.
type Substituter struct {
	model  Model
	words  *dictionary
	space  *space.Space
	tokens float64 // in the index
	centre []float32
	tagged bool // the space's words have parts of speech
}

// NewSubstituter returns a substituter. The model's scores should be
// proportional to probabilities, as those of [Sentence] are. A space whose text
// was tokenised differently from the index's is refused.
func NewSubstituter(m Model, s *space.Space) (*Substituter, error) {
	ix := m.Index()
	if err := s.CheckIndex(ix); err != nil {
		return nil, err
	}
	sub := &Substituter{model: m, words: dictionaryOf(m), space: s, tokens: float64(ix.Info().Tokens), centre: make([]float32, s.Dims())}
	if settings := s.Info().Settings; settings != nil {
		sub.tagged = settings.Forms.POS
	}
	err := ix.View(func(ix index.View) error {
		lexicon := ix.Lexicon()
		vector := make([]float32, s.Dims())
		total := 0.0
		for id := uint32(index.Boundary + 1); int(id) < min(lexicon.Len(), centreWords); id++ {
			if known, err := sub.unitVector(vector, lexicon.Word(id)); err != nil {
				return err
			} else if known {
				count := float64(lexicon.Count(id))
				total += count
				addScaledDifference(sub.centre, float32(count/total), vector, sub.centre)
			}
		}
		if total == 0 {
			return fmt.Errorf("the space has none of the common words of %s: they must be of one language", ix.Path())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sub, nil
}

// addScaledDifference adds weight × (a - b) to sum, and overwrites a.
func addScaledDifference(sum []float32, weight float32, a, b []float32) {
	vek32.Sub_Inplace(a, b)
	asm.Mix(sum, 1, a, weight)
}

// bare returns a word without the tag that it may have from the index or the space.
func (s *Substituter) bare(word string) string {
	if s.tagged || s.model.Index().Rules().Tagged {
		word, _ = text.SplitTag(word)
	}
	return word
}

// inSpace returns a word as the space knows it: with its tag, or else without.
func (s *Substituter) inSpace(word string) string {
	if bare := s.bare(word); bare != word {
		if _, known, _ := s.space.Row(word); !known { // an error comes again when the word is used
			return bare
		}
	}
	return word
}

// find returns the id of a word in the index: with its tag, or else without.
func (s *Substituter) find(word string) uint32 {
	rules := s.model.Index().Rules()
	if id := s.words.find(rules.Normalize(word)); id != unknown {
		return id
	}
	return s.words.find(rules.Normalize(s.bare(word)))
}

// unitVector writes a word's direction to dst, or zeros if the space does not know it.
func (s *Substituter) unitVector(dst []float32, word string) (known bool, err error) {
	row, known, err := s.space.Row(s.inSpace(word))
	clear(dst)
	if known {
		err = s.space.RowVector(dst, row)
		vec.Normalise(dst)
	}
	return known, err
}

// Suggest returns the best substitutes among the word's nearest neighbours in the space, less
// the half that is least likely in the gap. Those that seem to be forms of the word itself are left
// out, and so are the words right beside it, which would score well only for being its context.
func (s *Substituter) Suggest(ctx context.Context, o Occurrence, q space.Query) (best []Substitute, err error) {
	err = s.use(func() error {
		best, err = s.suggest(ctx, o, q)
		return err
	})
	return best, err
}

// use holds the space and the index open during f.
func (s *Substituter) use(f func() error) error { return s.space.UseWith(s.model.Index(), f) }

func (s *Substituter) suggest(ctx context.Context, o Occurrence, q space.Query) ([]Substitute, error) {
	top, err := topk.Size(q.Top)
	if err != nil {
		return nil, err
	}
	top = min(top, s.space.Len())
	rules := s.model.Index().Rules()
	q.Top = max(nearCandidates, 3*top)
	q.HideForms = q.HideForms || rules.Tokenizer != text.Whitespace // whose tokens may be ids
	nearest, err := s.space.Similar(ctx, s.inSpace(o.Word), q)
	if err != nil {
		return nil, err
	}
	beside := slices.Concat(o.Left[max(0, len(o.Left)-maxOrder):], o.Right[:min(len(o.Right), maxOrder)])
	for i, token := range beside {
		beside[i] = s.bare(token)
	}
	beside = append(beside, rules.Normalize(s.bare(o.Word))) // which the space may have in another letter case or class
	var candidates []string
	for _, n := range nearest {
		if !slices.Contains(beside, rules.Normalize(s.bare(n.Word))) {
			candidates = append(candidates, n.Word)
		}
	}
	scored, err := s.score(ctx, s.model, o, candidates)
	likely := topk.Of(scored, max(top, q.Top/2), func(a, b Substitute) int {
		return cmp.Or(cmp.Compare(b.probability, a.probability), cmp.Compare(a.Word, b.Word))
	})
	return topk.Of(likely, top, bestSubstituteFirst), err
}

// bestSubstituteFirst puts those that the space lacks last.
func bestSubstituteFirst(a, b Substitute) int {
	if a.InSpace && !b.InSpace {
		return -1
	} else if b.InSpace && !a.InSpace {
		return 1
	}
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Word, b.Word))
}

// Rank returns the candidates by falling score, and then by their bytes, but
// those that the space lacks last. The space must know the word.
func (s *Substituter) Rank(ctx context.Context, o Occurrence, candidates []string) (scored []Substitute, err error) {
	err = s.use(func() error {
		if err := s.space.Vector(make([]float32, s.space.Dims()), s.inSpace(o.Word)); err != nil {
			return err
		}
		scored, err = s.score(ctx, s.model, o, candidates)
		return err
	})
	slices.SortFunc(scored, bestSubstituteFirst)
	return scored, err
}

// ScoreAll scores candidates[i] for each occurrences[i], and keeps their order.
// Where the space lacks the word itself, context and fit decide alone.
func (s *Substituter) ScoreAll(ctx context.Context, occurrences []Occurrence, candidates [][]string, opts job.Options) ([][]Substitute, error) {
	if len(candidates) != len(occurrences) {
		return nil, fmt.Errorf("%d lists of candidates for %d occurrences", len(candidates), len(occurrences))
	}
	gaps := make([]Gap, len(occurrences))
	for i, o := range occurrences {
		gaps[i] = o.Gap
	}
	all := make([][]Substitute, len(occurrences))
	return all, s.use(func() error {
		return Each(ctx, s.model, gaps, opts,
			func(m Model, i int) ([]Substitute, error) { return s.score(ctx, m, occurrences[i], candidates[i]) },
			func(i int, scored []Substitute) error {
				all[i] = scored
				return nil
			})
	})
}

// score runs inside [Substituter.use].
func (s *Substituter) score(ctx context.Context, m Model, o Occurrence, candidates []string) ([]Substitute, error) {
	scored := make([]Substitute, len(candidates))
	lexicon := s.words.ix.Lexicon()
	expected, err := checkedVector(ctx, m, o.Gap, lexicon.Len())
	if err != nil {
		return nil, err
	}
	around, err := s.contextVector(lexicon, o.Gap)
	if err != nil {
		return nil, err
	}
	word, vector := make([]float32, len(around)), make([]float32, len(around))
	wordKnown, err := s.unitVector(word, o.Word)
	if err != nil {
		return nil, err
	}
	sum := expected.sum()
	unfit := math.Inf(1)
	lowest := unfit
	for i, candidate := range candidates {
		known, err := s.unitVector(vector, candidate)
		if err != nil {
			return nil, err
		}
		fit := unfit
		var probability float32
		if id := s.find(candidate); id != unknown && expected.At(id) > 0 {
			probability = expected.At(id)
			fit = math.Log2(float64(probability) / sum * s.tokens / float64(lexicon.Count(id)))
		}
		lowest = min(lowest, fit)
		scored[i] = Substitute{
			Word: candidate, Similarity: float64(asm.Dot(vector, word)), Context: float64(asm.Dot(vector, around)),
			Fit: fit, Known: wordKnown && known && fit != unfit, InSpace: known, InModel: fit != unfit, probability: probability,
		}
	}
	if lowest == unfit {
		lowest = 0
	}
	for i := range scored {
		c := &scored[i]
		if c.Fit == unfit {
			c.Fit = lowest
		}
		c.Score = c.SpaceScore() + fitWeight*c.Fit
	}
	return scored, nil
}

func (s *Substituter) contextVector(lexicon *index.Lexicon, gap Gap) ([]float32, error) {
	sum, vector := make([]float32, len(s.centre)), make([]float32, len(s.centre))
	left, right := s.words.findAround(gap, make([]uint32, contextReach), make([]uint32, contextReach))
	for _, side := range [][]uint32{left, right} {
		for i, id := range side {
			if id == unknown {
				continue
			}
			if known, err := s.unitVector(vector, lexicon.Word(id)); err != nil {
				return nil, err
			} else if known {
				weight := float32(frequentShare / (frequentShare + float64(lexicon.Count(id))/s.tokens) / float64(i+1))
				addScaledDifference(sum, weight, vector, s.centre)
			}
		}
	}
	vec.Normalise(sum)
	return sum, nil
}

// Coverage returns the share of the substitutes that are known.
func Coverage(scored [][]Substitute) float64 {
	known, all := 0, 0
	for _, list := range scored {
		for _, s := range list {
			all++
			if s.Known {
				known++
			}
		}
	}
	return float64(known) / float64(max(1, all))
}
