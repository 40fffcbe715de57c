package sense

// A model is a container of kind "senses", which docs/format-senses.md specifies.
// Examples are kept as text, and their vectors are made again for tagging. That
// is a fiftieth of the size, and lets a tag quote the examples behind it.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/index/store"
)

// Kind is the kind of container that holds a model.
const Kind store.Kind = "senses"

// recipe numbers the views and the kernel, without which weights mean nothing.
// Any change to either needs a new number, and the old ones stay in recipes.
const recipe = 2

// A Classifier is a way to choose a sense.
type Classifier string

// The classifiers. All but Ridge are those of Washtell's paper.
const (
	Ridge        Classifier = "ridge"  // kernel ridge regression over many views; the default
	CosMax       Classifier = "cosmax" // the sense of the nearest example by cosine
	EucMax       Classifier = "eucmax" // the sense of the nearest example by Euclidean distance
	CosOr        Classifier = "cosor"  // the probabilistic OR of each sense's squared cosines
	MostFrequent Classifier = "mfs"    // the most frequent sense
)

// Vectors name what the paper's classifiers compare.
type Vectors string

// The kinds of vector.
const (
	Ngram          Vectors = "ngram"           // expectation vectors of the n-gram model; the default
	NgramRatio     Vectors = "ngram-ratio"     // their positive log-ratios to the unigram
	Distance       Vectors = "distance"        // expectation vectors of the paper's model
	DistanceExcess Vectors = "distance-excess" // how far their scores exceed those of words as frequent
	FirstOrder     Vectors = "first-order"     // counts of the context's words
	SecondOrder    Vectors = "second-order"    // the sum of their word vectors (Schütze, 1998)
)

// Settings say how to train. The zero value is the default.
type Settings struct {
	Classifier Classifier `json:"classifier"`
	Vectors    Vectors    `json:"vectors,omitempty"` // only for CosMax, EucMax and CosOr
}

// Canonical checks s, and returns it with its defaults filled in.
func (s Settings) Canonical() (Settings, error) {
	s.Classifier = cmp.Or(s.Classifier, Ridge)
	switch s.Classifier {
	case Ridge, MostFrequent:
		if s.Vectors != "" {
			return s, fmt.Errorf("the classifier %s takes no choice of vectors: use cosmax, eucmax or cosor", s.Classifier)
		}
	case CosMax, EucMax, CosOr:
		s.Vectors = cmp.Or(s.Vectors, Ngram)
		if !slices.Contains([]Vectors{Ngram, NgramRatio, Distance, DistanceExcess, FirstOrder, SecondOrder}, s.Vectors) {
			return s, fmt.Errorf("unknown vectors %q: use ngram, ngram-ratio, distance, distance-excess, first-order or second-order", s.Vectors)
		}
	default:
		return s, fmt.Errorf("unknown classifier %q: use ridge, cosmax, eucmax, cosor or mfs", s.Classifier)
	}
	return s, nil
}

// Info describes a model.
type Info struct {
	Settings
	Recipe    int      `json:"recipe"`
	Index     store.ID `json:"index"`
	Space     store.ID `json:"space"`
	Induced   bool     `json:"induced"` // its senses are clusters, not people's labels
	Words     int      `json:"words"`
	Senses    int      `json:"senses"`
	Instances int      `json:"instances"` // that it was trained on
}

// A Model tells the senses of some words apart. It never changes, holds no
// file open, and goroutines may share it.
type Model struct {
	info  Info
	words []*wordModel // by name
}

type wordModel struct {
	Word     string     `json:"word"`
	Stems    []string   `json:"stems"`  // of its heads
	Senses   []string   `json:"senses"` // by falling count, then by their bytes
	Counts   []int      `json:"counts"`
	Examples []Instance `json:"examples"`
	weights  []float32  // of each example, sense by sense
}

// Info returns the model's settings and sizes.
func (m *Model) Info() Info { return m.info }

// Save writes the model to path, where it appears only once it is whole.
func (m *Model) Save(path string) error {
	w, err := store.Create(path, Kind)
	if err != nil {
		return err
	}
	defer w.Discard()
	w.PutJSON("header", m.info)
	w.PutJSON("words", m.words)
	var weights []float32
	for _, word := range m.words {
		weights = append(weights, word.weights...)
	}
	store.Put(w, "weights", weights)
	return w.Commit()
}

// Load reads the model at path.
func Load(path string) (*Model, error) {
	f, err := store.Open(path, Kind)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m := new(Model)
	err = f.Use(func() error {
		f.JSON("header", &m.info)
		if recipes[m.info.Recipe] == nil {
			return fmt.Errorf("%s was trained by another version of lexspace (recipe %d, not %d): train it again", path, m.info.Recipe, recipe)
		}
		settings, err := m.info.Canonical()
		f.Require(err == nil && settings == m.info.Settings, "its settings are impossible")
		f.JSON("words", &m.words)
		weights := slices.Clone(store.Get[float32](f, "weights").All())
		for _, w := range m.words {
			f.Require(w != nil && len(w.Senses) > 0 && len(w.Counts) == len(w.Senses) && len(w.Examples) > 0, "a word has no sense or no example")
			for _, in := range w.Examples {
				f.Require(!slices.Contains(w.labels(in), -1), "an example has a sense that its word lacks")
			}
			if m.info.Classifier == Ridge {
				n := len(w.Senses) * len(w.Examples)
				f.Require(n <= len(weights), "a word has too few weights")
				w.weights, weights = weights[:n], weights[n:]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}
