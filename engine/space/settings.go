package space

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index/text"
)

// Limits on settings.
const (
	MaxDims          = 32768
	MaxReflectedDims = 4096
	MaxWindow        = 100 // words on each side
)

// Weights say how a count becomes the weight of a context's label.
type Weights string

const (
	Raw      Weights = train.Raw      // the count, as in the paper
	Log      Weights = train.Log      // log(1 + count)
	Entropy  Weights = train.Entropy  // log(1 + count), less for a word that is spread evenly
	PPMI     Weights = train.PPMI     // positive pointwise mutual information: max(0, log ratio)
	SoftPPMI Weights = train.SoftPPMI // log(1 + ratio/2), which keeps some weight where PPMI is cut to 0
)

// An Order says how much of word order a context keeps, by permuting its label.
type Order string

const (
	Unordered   Order = "none"
	ByDirection Order = train.ByDirection // left and right differ
	ByPosition  Order = train.ByPosition  // every slot of the window differs
)

// Settings say how a space is built. Start from a preset, such as [Default].
type Settings struct {
	Dims       int     `json:"dims"`
	NonZeros   float64 `json:"non_zeros"`   // in a label: even, and half of each sign
	VaryLabels bool    `json:"vary_labels"` // NonZeros is only the mean, and signs are random
	Seed       uint64  `json:"seed"`

	// Left and Right are the window's weights, nearest first, to four decimals.
	Left  []float64 `json:"left"`
	Right []float64 `json:"right"`
	// ByDocument makes documents the contexts. The window, the range for contexts and the sides are then ignored.
	ByDocument bool `json:"by_document"`
	// Baskets says that the order within a document means nothing. Its tokens are put in an
	// order that depends only on what they are, and each is also its own context.
	Baskets bool    `json:"baskets,omitempty"`
	Order   Order   `json:"order"`
	Weights Weights `json:"weights"`

	MinCount uint64 `json:"min_count"` // a rarer word has no row, and is no context
	MaxWords int    `json:"max_words"` // the commonest that get rows; 0 for all
	// A word is a context only if its count is in this range. MaxContext is for
	// each ten million words, and at least itself, if ScaleMaxContext is set; 0 is no limit.
	MinContext      uint64 `json:"min_context"`
	MaxContext      uint64 `json:"max_context"`
	ScaleMaxContext bool   `json:"scale_max_context"`

	// Thin subsamples: it keeps a token of a frequent word with probability √(Thin / the word's
	// share of the corpus), before windows are taken. 0 keeps all.
	// A word seen up to 200 times is never subsampled.
	Thin float64 `json:"thin"`

	// Rounds is how often the vectors are fed back as labels. With none, the
	// space is plain Random Indexing, and the rest of this group is ignored.
	Rounds int `json:"rounds"`
	// Core is how many of the commonest words the reflection learns from.
	Core int `json:"core"`
	// Power is what the singular values are raised to: 1 keeps them, 0 levels them.
	Power float64 `json:"power"`
	// Sides is the weight of a second view of a word, beside its window: the
	// common words right next to it, left and right apart.
	Sides float64 `json:"sides"`
	// Spelling is the weight of the words that share character n-grams with a word.
	// It is left out for the whitespace tokenizer, since ids have no spelling, unless SpellIDs is set.
	Spelling float64 `json:"spelling"`
	SpellIDs bool    `json:"spell_ids"`
	// Families is the weight of a word's other forms, which are then also one context.
	// They are found by their spelling, so without that there are none.
	Families float64 `json:"families,omitempty"`
	// Damping lowers the cosines of rare words, whose vectors are partly chance.
	Damping float64 `json:"damping,omitempty"`
	// CapRepeats counts only a few copies of text that is repeated very often, such as a footer.
	// Communities trains apart the parts of a corpus that share few words, such as its languages.
	// Neither applies to the whitespace tokenizer, whose tokens may be ids.
	CapRepeats  bool `json:"cap_repeats,omitempty"`
	Communities bool `json:"communities,omitempty"`
	// Plain makes the reflection a truncated singular value decomposition and
	// nothing more: rows are not scaled or centred, and no labels are mixed in.
	Plain bool `json:"plain"`

	// FloatRows is how many of the commonest words keep their float32 vectors, in a reflected space of up to 1,024
	// dimensions. The others have a byte a dimension, which moves a cosine by about 0.001. 0 keeps all.
	FloatRows int `json:"float_rows,omitempty"`

	Forms Forms `json:"forms"`
	// Only, if it is set, limits vectors to these forms. All words are contexts still.
	Only []string `json:"only,omitempty"`
}

// RI2001 returns the settings of Karlgren and Sahlgren (2001).
func RI2001() Settings {
	return Settings{
		Dims: 1800, NonZeros: 8, Seed: 1,
		Left: []float64{1, 0.5}, Right: []float64{1, 0.5}, Order: Unordered, Weights: Raw,
		MinCount: 3, MaxContext: 14000, ScaleMaxContext: true,
		Core: 16384, Power: 0.1, // in case Rounds is raised
	}
}

// floatRows covers most of any text. A float32 row lies in one piece, so it is the quicker to look up.
const floatRows = 1 << 15

// Default returns the settings that give the best vectors.
func Default() Settings {
	s := Settings{
		Dims: 300, NonZeros: 8, Seed: 1, Order: Unordered, Weights: SoftPPMI, MinCount: 3,
		Thin: 0.0001, Rounds: 2, Core: 20480, Power: 0.05, Sides: 0.62, Spelling: 0.65,
		Families: 1, Damping: 0.6, CapRepeats: true, Communities: true, FloatRows: floatRows,
	}
	s.Left, s.Right = s.WindowWeights(6), s.WindowWeights(6)
	return s
}

// Baskets returns the settings for lines of item ids in no order, such as purchases.
// An item's neighbours are then what goes with it, the popular first.
func Baskets() Settings {
	flat := slices.Repeat([]float64{1}, 10)
	return Settings{
		Dims: 300, NonZeros: 8, Seed: 1, Left: flat, Right: flat, Baskets: true, Order: Unordered, Weights: Log, MinCount: 3,
		Rounds: 3, Core: 16384, Power: 1, Damping: 1, FloatRows: floatRows,
	}
}

// LSA returns the paper's point of comparison, latent semantic analysis with 600
// factors: of raw counts, or normalised by logarithm and entropy.
func LSA(normalised bool) Settings {
	s := Settings{
		Dims: 600, NonZeros: 8, Seed: 1, ByDocument: true, Order: Unordered, Weights: Raw, MinCount: 3,
		Rounds: 4, Core: 1 << 16, Power: 1, Plain: true,
	}
	if normalised {
		s.Weights = Entropy
	}
	return s
}

// Preset returns the settings with the given name: default, ri2001, baskets, lsa or lsa-raw.
func Preset(name string) (Settings, error) {
	switch name {
	case "default":
		return Default(), nil
	case "ri2001":
		return RI2001(), nil
	case "baskets":
		return Baskets(), nil
	case "lsa", "lsa-raw":
		return LSA(name == "lsa"), nil
	}
	return Settings{}, fmt.Errorf("unknown preset %q: use default, ri2001, baskets, lsa or lsa-raw", name)
}

// effective clears the fields that other fields leave with no effect.
func (s Settings) effective() Settings {
	if s.ByDocument {
		s.Left, s.Right, s.Sides, s.Communities = nil, nil, 0, false
		s.MinContext, s.MaxContext, s.ScaleMaxContext = 0, 0, false
	}
	if s.Rounds == 0 {
		s.Core, s.Power, s.Sides, s.Spelling, s.Damping = 0, 0, 0, 0, 0
		s.SpellIDs, s.Plain, s.CapRepeats, s.Communities = false, false, false, false
	}
	if s.Rounds == 0 || s.Dims > maxQuantisedDims {
		s.FloatRows = 0
	}
	if s.Spelling == 0 {
		s.Families = 0
	}
	s.Forms = s.Forms.spelledOut()
	return s
}

// forTokens clears what is meant only for words, if a tokenizer's tokens may be ids.
func (s Settings) forTokens(tokenizer text.Tokenizer) Settings {
	if tokenizer == text.Whitespace {
		s.CapRepeats, s.Communities = false, false
		if !s.SpellIDs {
			s.Spelling = 0
		}
	}
	return s
}

// plan returns what training needs, for a reference corpus of so many words.
func (s Settings) plan(words uint64) train.Plan {
	return train.Plan{
		Labels: train.Labels{Dims: s.Dims, NonZeros: s.NonZeros, Vary: s.VaryLabels, Seed: s.Seed},
		Left:   s.Left, Right: s.Right, ByDocument: s.ByDocument, Order: string(s.Order), Weights: string(s.Weights),
		MinContext: s.MinContext, MaxContext: s.maxContext(words), Subsample: s.Thin,
		Rounds: s.Rounds, Core: s.Core, Power: s.Power, Sides: s.Sides, Spelling: s.Spelling, Families: s.Families, Damping: s.Damping, Plain: s.Plain, Baskets: s.Baskets,
	}
}

// WindowWeights returns the usual weights for a window of size words on a side.
// With raw counts they are the paper's, which halve at each step, but for its
// 1, 0.1, 0.1, 0.1. Otherwise they are distance^-0.75, to two decimals.
func (s Settings) WindowWeights(size int) []float64 {
	if s.Weights == Raw && size == 4 {
		return []float64{1, 0.1, 0.1, 0.1}
	}
	weights := make([]float64, size)
	for i := range weights {
		weight := math.Round(100*math.Pow(float64(i+1), -0.75)) / 100
		if s.Weights == Raw {
			weight = math.Ldexp(1, -i)
		}
		weights[i] = max(math.Round(weight*train.WeightScale), 1) / train.WeightScale
	}
	return weights
}

// ErrSettings is wrapped by the errors of [Settings.Check].
var ErrSettings = errors.New("impossible settings")

// Check reports settings that are out of range or contradict each other.
func (s Settings) Check() error {
	s = s.effective()
	window := slices.Concat(s.Left, s.Right)
	badWeight := func(w float64) bool { return !(w == 0 || 1/train.WeightScale <= w && w <= 1000) }
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{s.Dims < 2 || s.Dims > MaxDims, fmt.Sprintf("the dimensions must be from 2 to %d, not %d", MaxDims, s.Dims)},
		{!(s.NonZeros >= 1 && s.NonZeros <= float64(min(s.Dims, 256))), fmt.Sprintf("a label's non-zeros must be from 2 to 256, and no more than its %d dimensions, not %g", s.Dims, s.NonZeros)},
		{!s.VaryLabels && math.Mod(s.NonZeros, 2) != 0, fmt.Sprintf("a label's non-zeros must be even, half of each sign, not %g, unless they vary", s.NonZeros)},
		{max(len(s.Left), len(s.Right)) > MaxWindow, fmt.Sprintf("the window may have at most %d words on a side", MaxWindow)},
		{slices.ContainsFunc(window, badWeight), "a window weight must be 0, or from 0.0001 to 1000"},
		{!s.ByDocument && !slices.ContainsFunc(window, func(w float64) bool { return w > 0 }), "the window is empty: it needs a weight above 0"},
		{!slices.Contains([]Order{Unordered, ByDirection, ByPosition}, s.Order), fmt.Sprintf("unknown word order %q: use none, direction or position", s.Order)},
		{s.ByDocument && s.Order != Unordered, "documents as contexts have no word order"},
		{s.Baskets && (s.Order != Unordered || s.Sides > 0), "baskets have no word order, and no sides"},
		{!slices.Contains([]Weights{Raw, Log, Entropy, PPMI, SoftPPMI}, s.Weights), fmt.Sprintf("unknown weights %q: use raw, log, entropy, ppmi or soft-ppmi", s.Weights)},
		{!(0 <= s.Thin && s.Thin <= 1), "thinning must be a share from 0 to 1"},
		{s.Rounds < 0 || s.Rounds > 100, "the rounds of reflection must be from 0 to 100"},
		{s.Rounds > 0 && (s.Core < 2 || s.Core > 1<<20), "the core must have from 2 to 1,048,576 words"},
		{s.Rounds > 0 && s.Dims > MaxReflectedDims, fmt.Sprintf("a reflected space may have at most %d dimensions, not %d", MaxReflectedDims, s.Dims)},
		{!(0 <= s.Power && s.Power <= 2), "the power must be from 0 to 2"},
		{!(0 <= s.Sides && s.Sides <= 100 && 0 <= s.Spelling && s.Spelling <= 100 && 0 <= s.Families && s.Families <= 100 && 0 <= s.Damping && s.Damping <= 100), "the weights of sides, spelling, families and damping must be from 0 to 100"},
		{s.Plain && s.Spelling > 0, "a plain decomposition, as in LSA, has no spelling"},
		{s.MinCount < 1, "the minimum count must be 1 or more"},
		{s.FloatRows < 0, "the number of float32 rows cannot be negative"},
		{s.MaxWords < 0, "the cap on the vocabulary cannot be negative"},
		{s.MaxContext > 0 && !s.ScaleMaxContext && s.MaxContext < max(s.MinCount, s.MinContext), fmt.Sprintf("no word could be a context: its count must be at least %d and at most %d", max(s.MinCount, s.MinContext), s.MaxContext)},
	} {
		if rule.broken {
			return fmt.Errorf("%w: %s", ErrSettings, rule.message)
		}
	}
	if err := s.Forms.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrSettings, err)
	}
	return nil
}

// maxContext returns the highest count of a context in a corpus of so many words.
func (s Settings) maxContext(words uint64) uint64 {
	switch {
	case s.MaxContext == 0:
		return math.MaxUint64
	case s.ScaleMaxContext:
		return max(s.MaxContext, uint64(float64(s.MaxContext)*float64(words)/1e7))
	}
	return s.MaxContext
}
