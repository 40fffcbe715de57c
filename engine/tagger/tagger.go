// Package tagger finds English parts of speech, with the averaged perceptron of
// github.com/jdkato/prose.
//
// That model was trained on the Universal Dependencies English Web Treebank and
// is licensed CC BY-SA 4.0. No other package of the library imports this one,
// so a program holds the model only if it asks for it.
package tagger

// The library spells out and hashes twenty features for each word, and adds their weights one by
// one. Here one look-up finds all of a word's features, and a kernel adds their rows of weights.
// It adds them in the library's order, so the tags are the same.

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/viterin/vek/vek32"
)

// English is a [github.com/lexspace/lexspace/engine/forms.Tagger]. It loads its
// model on first use. Goroutines may share it.
type English struct{}

var english = sync.OnceValues(load)

// reach is how many words on each side are features of a word.
const reach = 2

// Tag returns the Penn Treebank tag of each token of a sentence, which may be in lower case.
func (English) Tag(sentence []string) ([]string, error) {
	m, err := english()
	if err != nil {
		return nil, fmt.Errorf("loading the English tagger: %w", err)
	}
	tags := make([]string, len(sentence))
	tokens := append(make([]*token, 0, 128), m.start[:]...) // most sentences then stay on the stack
	for _, word := range sentence {
		tokens = append(tokens, m.token(word))
	}
	tokens = append(tokens, m.end[:]...)
	scores := make([]float32, width)
	last, beforeLast := m.startTags[0], m.startTags[1]
	for i := range tags {
		t := tokens[reach+i]
		tag := t.fixed
		if tag == nil {
			tag = m.predict(scores, (*[2*reach + 1]*token)(tokens[i:]), last, beforeLast)
		}
		tags[i] = tag.name
		last, beforeLast = tag, last
	}
	return tags, nil
}

var ones = slices.Repeat([]float32{1}, kinds) // a weight for each feature

// predict returns the tag with the highest score for the middle token of a window, and of equal ones the first.
func (m *model) predict(scores []float32, window *[2*reach + 1]*token, last, beforeLast *tag) *tag {
	t := window[reach]
	features := t.rows
	features[lastTag] = last.rows[lastTag]
	features[tagBeforeLast] = beforeLast.rows[tagBeforeLast]
	features[bothTags] = beforeLast.tagBeforeTags.row(last)
	features[tagAndWord] = t.wordAfterTags.row(last)
	features[tagAndSuffix] = t.suffixAfterTags.row(last)
	features[wordBeforeLast] = window[0].rows[wordBeforeLast]
	features[lastWord] = window[1].rows[lastWord]
	features[lastSuffix] = window[1].rows[lastSuffix]
	features[nextWord] = window[3].rows[nextWord]
	features[nextSuffix] = window[3].rows[nextSuffix]
	features[wordAfterNext] = window[4].rows[wordAfterNext]
	clear(scores)
	asm.AddRows(scores, m.weights, width, features[:], ones)
	scores = scores[:len(m.classes)]
	return m.classes[slices.Index(scores, vek32.Max(scores))]
}
