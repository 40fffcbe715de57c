// Command split measures how well the words that lexspace finds in Chinese or Japanese agree with a peer's.
//
//	go run ./bench/split corpus.txt split.txt
//
// The second file has the first one's lines, with spaces between the peer's words.
// Only Han characters and kana count, as other text is not split by a dictionary.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries"
)

// A span is where a word starts and ends, in the Han characters and kana of its line.
type span struct{ start, end int }

// spansOf returns the words of a line, and the places where they end.
func spansOf(tokens []string) (words, boundaries map[span]bool) {
	words, boundaries = map[span]bool{}, map[span]bool{}
	end := 0
	for _, token := range tokens {
		start := end
		for _, c := range (text.Rules{}).Normalize(token) {
			if unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana) {
				end++
			}
		}
		if end > start {
			words[span{start, end}] = true
			boundaries[span{end, end}] = true
		}
	}
	return words, boundaries
}

type agreement struct{ shared, all int }

func (a *agreement) add(ours, theirs map[span]bool) {
	a.all += len(ours) + len(theirs)
	for s := range ours {
		if theirs[s] {
			a.shared++
		}
	}
}

func (a agreement) f1() float64 { return 2 * float64(a.shared) / float64(a.all) }

func readLines(path string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: split CORPUS SPLIT")
	}
	corpus, split := readLines(os.Args[1]), readLines(os.Args[2])
	if len(corpus) != len(split) {
		log.Fatalf("the corpus has %d lines, but its split has %d", len(corpus), len(split))
	}
	var words, boundaries agreement
	for i, line := range corpus {
		ourWords, ourBoundaries := spansOf(text.Rules{}.Tokens(line))
		theirWords, theirBoundaries := spansOf(strings.Fields(split[i]))
		words.add(ourWords, theirWords)
		boundaries.add(ourBoundaries, theirBoundaries)
	}
	fmt.Printf("F1 of boundaries\t%.3f\nF1 of words\t%.3f\n", boundaries.f1(), words.f1())
}
