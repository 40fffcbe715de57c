// Package sample makes the benchmarks' inputs from a corpus. The same text gives the same queries.
package sample

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
)

// A Passage is a word with the words on each side of it.
type Passage struct{ Left, Word, Right string }

// With returns the passage with something else in place of its word.
func (p Passage) With(middle string) string { return p.Left + " " + middle + " " + p.Right }

var (
	plainWord = regexp.MustCompile(`^\p{Ll}+$`)
	// plainText means nothing special in a gap, a pattern or an option.
	plainText = regexp.MustCompile(`^\pL[\pL\pM .,;']*$`)
)

// Passages returns up to n passages from random places in a text, with width words on each
// side. Their own words are distinct, and like those that users ask about: neither rare nor among the commonest.
func Passages(text []byte, n, width int) ([]Passage, error) {
	const (
		minCount  = 10
		wordBytes = 32  // read for each word of a passage
		tries     = 100 // for each passage
	)
	counts := map[string]int{}
	total := 0
	for word := range strings.FieldsSeq(string(text)) {
		counts[word]++
		total++
	}
	maxCount := max(3*minCount, total/1000)
	random := rand.New(rand.NewPCG(1, 0))
	var passages []Passage
	for try := 0; try < tries*n && len(passages) < n && len(text) > 0; try++ {
		rest := text[random.IntN(len(text)):]
		words := bytes.Fields(rest[:min(len(rest), wordBytes*(2*width+1))])
		if len(words) < 2*width+3 { // the first and the last may be cut
			continue
		}
		join := func(lo, hi int) string { return string(bytes.Join(words[1+lo:1+hi], []byte(" "))) }
		p := Passage{join(0, width), join(width, width+1), join(width+1, 2*width+1)}
		if count := counts[p.Word]; minCount <= count && count <= maxCount && plainWord.MatchString(p.Word) && plainText.MatchString(p.With(p.Word)) {
			passages = append(passages, p)
			delete(counts, p.Word)
		}
	}
	if len(passages) == 0 {
		return nil, errors.New("the text has too few repeated words to ask about")
	}
	return passages, nil
}

// Split copies a text for a peer, with a space between the pieces that split finds in each line.
func Split(to, from string, split func(line string) []string) error {
	corpus, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	var out []byte
	for line := range bytes.Lines(corpus) {
		out = fmt.Appendln(out, strings.Join(split(string(line)), " "))
	}
	return os.WriteFile(to, out, 0o666)
}
