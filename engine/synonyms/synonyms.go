// Package synonyms makes the rules of a search engine's synonym file.
//
// A word's neighbours in a space are not its synonyms: opposites, members of
// one list and parts of one name are as near. But writers put those side by
// side, as in "hot and cold", "from left to right" and "Hong Kong", whereas of
// two synonyms they choose one. So the corpus tells them apart, in any language
// and with no list of words.
package synonyms

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// The first three were chosen against WordNet's synonyms and antonyms, on half
// of the neighbouring pairs in 60M words of English.
const (
	// maxTogether is the share of their occurrences, beyond chance, in which synonyms may stand side by side.
	maxTogether = 0.004
	// maxListed is the share of their neighbours that they may stand beside. Members of a
	// list, such as metals or cities, stand beside most of theirs, though not beside each one.
	maxListed = 0.3
	// maxPrefix is the letters in a prefix that may negate, such as un, dis or не.
	maxPrefix = 3

	// minNeighbours are enough to tell a member of a list.
	minNeighbours = 10
	// The commonest words are grammar, and analysers that drop stop words refuse rules
	// with them. They are one in rowsPerFunctionWord of a small vocabulary.
	maxFunctionWords, rowsPerFunctionWord = 128, 200
)

// A Rule says that a search for Word should also find Synonyms, the nearest first.
type Rule struct {
	Word     string
	Synonyms []string
}

// A term is a row of the space that has neighbours or is one.
type term struct {
	word       string // as the space has it
	row        int
	neighbours []int32    // terms, the nearest first
	spellings  []spelling // the commonest first
	count      uint64     // in the index
}

// Find returns rules for the words that the query allows, the commonest first,
// in the spellings of the index. Two words are synonyms if each is among the
// other's q.Top nearest and the index shows nothing against it. The method and
// the accuracy are those of [space.Space.ThesaurusBy].
//
// With a nil index every neighbour counts, opposites included, and a space of
// stems is an error.
func Find(ctx context.Context, s *space.Space, ix *index.Index, method space.Method, q space.Query, opts job.Options) (rules []Rule, accuracy space.Accuracy, err error) {
	if err := q.Check(); err != nil {
		return nil, accuracy, err
	}
	var f space.Forms
	if settings := s.Info().Settings; settings != nil {
		f = settings.Forms
	}
	if ix == nil {
		return unfiltered(ctx, s, f, method, q, opts)
	}
	if err := s.CheckIndex(ix); err != nil {
		return nil, accuracy, err
	}
	top, _ := topk.Size(q.Top) // it has been checked
	q.Top = max(top, minNeighbours)
	e := new(evidence)
	if e.terms, accuracy, err = findTerms(ctx, s, method, q, opts); err != nil {
		return nil, accuracy, err
	}
	if err := ix.View(func(ix index.View) error { return e.gather(ctx, s, f, ix, opts) }); err != nil {
		return nil, accuracy, err
	}
	rules, err = e.rules(s, top)
	return rules, accuracy, err
}

// rules pairs the terms that are among each other's top nearest, if the evidence allows.
func (e *evidence) rules(s *space.Space, top int) (rules []Rule, err error) {
	terms := e.terms
	usable := make([]bool, len(terms))
	for i, t := range terms {
		if usable[i], err = isContent(s, t); err != nil {
			return nil, err
		}
	}
	nearest := func(t term) []int32 { return t.neighbours[:min(top, len(t.neighbours))] }
	for a, t := range terms {
		var others []string
		for _, b := range nearest(t) {
			if usable[a] && usable[b] && slices.Contains(nearest(terms[b]), int32(a)) && e.allows(int32(a), b) {
				others = append(others, terms[b].spellings[0].text)
			}
		}
		for _, spelling := range t.spellings {
			if others != nil {
				rules = append(rules, Rule{spelling.text, others})
			}
		}
	}
	return rules, nil
}

// isContent reports whether a term is in the index, and is neither a number nor made of function words.
func isContent(s *space.Space, t term) (bool, error) {
	functionWords := min(maxFunctionWords, s.Len()/rowsPerFunctionWord)
	if t.count == 0 || t.row < functionWords {
		return false, nil
	}
	spelling := t.spellings[0].text
	if first, _ := utf8.DecodeRuneInString(spelling); unicode.IsNumber(first) {
		return s.Rules().Tokenizer == text.Whitespace, nil // whose numbers may be ids
	}
	for word := range strings.FieldsSeq(spelling) {
		if row, known, err := s.Row(word); err != nil || !known || row >= functionWords {
			return true, err
		}
	}
	return false, nil
}

// findTerms returns the terms in the order of their rows.
func findTerms(ctx context.Context, s *space.Space, method space.Method, q space.Query, opts job.Options) (terms []term, accuracy space.Accuracy, err error) {
	row := -1
	accuracy, err = s.ThesaurusBy(ctx, method, q, opts, func(word string, nearest []space.Neighbour) (err error) {
		// Space.Row would stem a stem again, so the word is looked for among the rows that follow.
		for found := ""; found != word && err == nil; {
			row++
			found, _, err = s.Word(row)
		}
		t := term{word: word, row: row}
		for _, n := range nearest {
			t.neighbours = append(t.neighbours, int32(n.Row))
		}
		terms = append(terms, t)
		return err
	})
	for _, t := range terms {
		for i, row := range t.neighbours {
			t.neighbours[i], _ = findRow(terms, int(row)) // a word that may be a neighbour has an entry
		}
	}
	return terms, accuracy, err
}

func findRow(terms []term, row int) (number int32, found bool) {
	i, found := slices.BinarySearchFunc(terms, row, func(t term, row int) int { return t.row - row })
	return int32(i), found
}

// allows reports whether nothing speaks against two neighbours being synonyms.
func (e *evidence) allows(a, b int32) bool {
	if e.standTogether(a, b) || differByPrefix(e.terms[a].spellings[0].text, e.terms[b].spellings[0].text) {
		return false
	}
	beside := 0
	for _, p := range []pair{{a, b}, {b, a}} {
		neighbours := e.terms[p[0]].neighbours
		for _, other := range neighbours[:min(minNeighbours, len(neighbours))] {
			if !e.standTogether(p[0], other) {
				continue
			}
			// "increase" stands beside "decrease", which also rules out "decreases".
			if differByEnding(e.terms[other].spellings[0].text, e.terms[p[1]].spellings[0].text) {
				return false
			}
			beside++
		}
	}
	return float64(beside) <= maxListed*2*minNeighbours
}

// standTogether reports whether two neighbours are side by side too often for
// synonyms. Chance explains its mean, two standard deviations, and one stray case.
func (e *evidence) standTogether(a, b int32) bool {
	product := float64(e.terms[a].count) * float64(e.terms[b].count)
	chance := 2 * reach * product / float64(e.tokens)
	excess := float64(e.together[pairOf(a, b)].Load()) - chance - 2*math.Sqrt(chance) - 1
	return excess > maxTogether*math.Sqrt(product)
}

// differByPrefix catches opposites such as "aware" and "unaware", which seldom stand together.
func differByPrefix(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	prefix, found := strings.CutSuffix(a, b)
	return found && utf8.RuneCountInString(strings.TrimRight(prefix, "- ")) <= maxPrefix
}

// differByEnding reports whether two words agree up to the last letter of the shorter, as "decrease" and "decreasing" do.
func differByEnding(a, b string) bool {
	const minStem = 4 // bytes; shorter words agree by chance
	if len(a) < len(b) {
		a, b = b, a
	}
	_, last := utf8.DecodeLastRuneInString(b)
	return len(b) >= minStem && strings.HasPrefix(a, b[:max(minStem, len(b)-last)])
}

// unfiltered makes a rule of all the neighbours of each word.
func unfiltered(ctx context.Context, s *space.Space, f space.Forms, method space.Method, q space.Query, opts job.Options) (rules []Rule, accuracy space.Accuracy, err error) {
	if f.Stem != "" || f.Truncate > 0 {
		return nil, accuracy, ErrNeedsIndex
	}
	spell := func(word string) string { return strings.Join(parts(word, f), " ") }
	accuracy, err = s.ThesaurusBy(ctx, method, q, opts, func(word string, nearest []space.Neighbour) error {
		rule := Rule{Word: spell(word)}
		for _, n := range nearest {
			if other := spell(n.Word); other != rule.Word && !slices.Contains(rule.Synonyms, other) {
				rule.Synonyms = append(rule.Synonyms, other)
			}
		}
		if rule.Synonyms != nil {
			rules = append(rules, rule)
		}
		return nil
	})
	return rules, accuracy, err
}

// ErrNeedsIndex is the error for a space of stems without an index.
var ErrNeedsIndex = errors.New("the space holds stems, and only an index has their spellings")

// parts returns the forms in a word of the space: several in a phrase, and without its part of speech.
func parts(word string, f space.Forms) []string {
	if f.POS {
		word, _ = forms.SplitClass(word)
	}
	if f.PhrasePasses > 0 {
		return strings.Split(word, forms.Joiner)
	}
	return []string{word}
}
