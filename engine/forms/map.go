package forms

import (
	"strings"
	"unicode"
)

// A Map takes a word to its form, by the steps that are set, in the order of
// its fields. The zero value changes nothing. Goroutines may share it.
type Map struct {
	// Tagged says that a word may end in a slash and one of [Classes], which its form keeps.
	Tagged bool
	// Phrases says that the words of a phrase, joined by _, are mapped one by
	// one, unless the whole has a lemma.
	Phrases bool

	Lemma    func(word string) (lemma string, ok bool)
	Stop     func(word string) bool // is asked about the word and its lemma
	Stem     func(word string) string
	Truncate int // letters to keep, if not 0
}

// Stops reports whether a word, or its lemma, is a stop word.
func (m *Map) Stops(word string) bool {
	word, _ = m.split(word)
	lemma, _ := m.lemma(word)
	return m.stops(word, lemma)
}

// Form returns the form of a word, or "" for a stop word.
func (m *Map) Form(word string) string {
	word, class := m.split(word)
	form, listed := m.lemma(word)
	switch {
	case m.stops(word, form):
		return ""
	case m.Phrases && strings.Contains(form, Joiner):
		parts := strings.Split(form, Joiner)
		for i, part := range parts {
			if !listed {
				part, _ = m.lemma(part)
			}
			parts[i] = m.shorten(part)
		}
		form = strings.Join(parts, Joiner)
	default:
		form = m.shorten(form)
	}
	return JoinClass(form, class)
}

func (m *Map) split(token string) (word, class string) {
	if m.Tagged {
		return SplitClass(token)
	}
	return token, ""
}

func (m *Map) lemma(word string) (string, bool) {
	if m.Lemma != nil {
		if lemma, ok := m.Lemma(word); ok {
			return lemma, true
		}
	}
	return word, false
}

func (m *Map) stops(word, lemma string) bool {
	return m.Stop != nil && (m.Stop(word) || lemma != word && m.Stop(lemma))
}

func (m *Map) shorten(word string) string {
	if m.Stem != nil {
		word = m.Stem(word)
	}
	if m.Truncate > 0 {
		word = truncate(word, m.Truncate)
	}
	return word
}

// truncate keeps the first n characters, each with its combining marks.
func truncate(word string, n int) string {
	for at, c := range word {
		if at == 0 || !unicode.IsMark(c) {
			n--
		}
		if n < 0 {
			return word[:at]
		}
	}
	return word
}
