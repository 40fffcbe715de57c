// Package zipf makes text for tests and benchmarks. Its words follow Zipf's law,
// and its vocabulary keeps growing as that of real text does: some 600,000
// distinct words in 60 million, and 2.6 million in 600 million. Each sentence has a
// topic that favours some words, so that there is meaning to be learned.
package zipf

import (
	"bufio"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
)

// Topics is the number of topics. The word of rank r belongs to topic r % Topics.
const Topics = 50

// Word returns the word of a rank from 0. Commoner words are shorter.
func Word(rank uint64) string { return string(appendWord(nil, rank)) }

func appendWord(dst []byte, rank uint64) []byte {
	const consonants, vowels = "bcdfghklmnprstvz", "aeiou"
	for rank++; rank > 0; rank /= 80 {
		rank--
		dst = append(dst, consonants[rank%16], vowels[rank%5])
	}
	return dst
}

// rank draws from a law with exponent 1 up to a knee, and 1.6 after it.
func rank(random *rand.Rand) uint64 {
	const knee = 10_000 // a rank
	const tail = 0.085  // the share of tokens beyond it
	if u := random.Float64(); u > tail {
		return uint64(math.Pow(knee+1, (u-tail)/(1-tail)) - 1)
	}
	return uint64(min(knee*math.Pow(1-random.Float64(), -1/0.6), 1e12))
}

// Write writes so many words, in sentences, with about 200 to a line.
func Write(w io.Writer, words int, seed uint64) error {
	out := bufio.NewWriterSize(w, 64<<10)
	random := rand.New(rand.NewPCG(seed, 0))
	var sentence []byte
	for words > 0 {
		topic := random.Uint64N(Topics)
		length := min(words, 5+random.IntN(30))
		sentence, words = sentence[:0], words-length
		for i := range length {
			r := rank(random)
			if r >= Topics && random.IntN(2) == 0 {
				r += topic - r%Topics
			}
			sentence = appendWord(sentence, r)
			if i == length-1 {
				sentence = append(sentence, '.')
			} else if random.IntN(16) == 0 {
				sentence = append(sentence, ',')
			}
			sentence = append(sentence, ' ')
		}
		sentence[0] -= 'a' - 'A'
		if words == 0 || random.IntN(10) == 0 {
			sentence[len(sentence)-1] = '\n'
		}
		out.Write(sentence) // Flush reports the error
	}
	return out.Flush()
}

// WriteFile is [Write] to a new file, which it leaves on disk.
func WriteFile(path string, words int, seed uint64) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(Write(f, words, seed), f.Sync(), f.Close())
}

// Text returns what Write writes.
func Text(words int, seed uint64) string {
	var text strings.Builder
	_ = Write(&text, words, seed) // a Builder does not fail
	return text.String()
}
