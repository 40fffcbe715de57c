// Package dictionary is where the tokenizer finds the splitters of Chinese and
// Japanese. Package dictionaries sets them, so only a program that imports it links their data.
package dictionary

import "fmt"

// A Splitter appends to ends the offset at which each word of text ends.
// The text is Han characters and kana, and is not empty. Goroutines may share a Splitter.
type Splitter func(ends []int, text []byte) ([]int, error)

// The splitters refuse until they are set.
var (
	Chinese  = notLinked("Chinese")
	Japanese = notLinked("Japanese")
)

func notLinked(language string) Splitter {
	return func([]int, []byte) ([]int, error) {
		const path = "github.com/lexspace/lexspace/index/text/dictionaries"
		return nil, fmt.Errorf("%s is split into words by a dictionary, which this program does not link: add import _ %q", language, path)
	}
}
