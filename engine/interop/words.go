package interop

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
)

// A reading is a table on its way in, with the place of each word.
type reading struct {
	Table
	name   string // of the file that holds the words
	binary bool   // the places are offsets, not lines
	places []int64
}

func (t *reading) add(word string, place int64) {
	t.Words = append(t.Words, word)
	t.places = append(t.places, place)
}

func (t *reading) place(row int) string {
	if t.binary {
		return fmt.Sprintf("%s: byte %d", t.name, t.places[row])
	}
	return fmt.Sprintf("%s:%d", t.name, t.places[row])
}

// decodeWords converts words that are in another encoding. Without its name,
// it refuses a file where they outnumber the other words beyond ASCII. Fewer
// are what word2vec leaves when it cuts a long word.
func (t *reading) decodeWords(encoding string) (err error) {
	first := slices.IndexFunc(t.Words, func(word string) bool { return !utf8.ValidString(word) })
	if first < 0 {
		return nil
	}
	var valid, invalid int
	for i, word := range t.Words {
		switch {
		case !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }):
		case encoding != "":
			if t.Words[i], err = decodeWord(word, encoding); err != nil {
				return err
			}
		case utf8.ValidString(word):
			valid++
		default:
			invalid++
		}
	}
	if invalid > valid {
		return fmt.Errorf("%s: the word %s is not UTF-8: name the words' encoding, as in ReadOptions.Encoding=latin1, or give ReadOptions.Encoding=utf-8 to leave such words out", t.place(first), show(t.Words[first]))
	}
	return nil
}

func decodeWord(word, encoding string) (string, error) {
	r, err := text.Decode(strings.NewReader(word), encoding)
	if err != nil {
		return "", err
	}
	decoded, err := io.ReadAll(r)
	return string(decoded), err
}

// dropOddRows leaves out the words that are repeated, as gensim does, and those that no format can hold.
func (t *reading) dropOddRows(f Format) {
	warn := func(row int, problem string) {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s: the word %s %s", t.place(row), show(t.Words[row]), problem))
	}
	rowOf := make(map[string]int, len(t.Words))
	kept := 0
	for row, word := range t.Words {
		if earlier, repeated := rowOf[word]; repeated {
			warn(row, "is left out: it was already at "+t.place(earlier))
			continue
		}
		if why := Npy.cannotHold(word, row+1); why != "" {
			warn(row, "is left out: "+why)
			continue
		}
		if f != Npy && strings.ContainsFunc(word, isBlank) {
			warn(row, "has a space, so only npy can export it")
		}
		rowOf[word] = row
		t.Words[kept] = word
		copy(t.Values[kept*t.Dims:], t.Values[row*t.Dims:][:t.Dims])
		kept++
	}
	t.Words = t.Words[:kept]
	t.Values = t.Values[:kept*t.Dims]
}

// show quotes the start of a word or a line, with a question mark for bytes that are not UTF-8.
func show(s string) string { return fmt.Sprintf("%.60q", strings.ToValidUTF8(s, "?")) }
