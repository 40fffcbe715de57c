package space

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// areForms reports whether two rows are forms of one word: they differ only in
// their endings, and many of the space's common words differ in the same way.
// It needs only the words, so it serves every space.
func (s *Space) areForms(a, b int) bool {
	const shortestStem, longestEnding = 3, 5 // letters
	x, y := s.words.Bytes(uint32(a)), s.words.Bytes(uint32(b))
	if len(x) < shortestStem || !bytes.HasPrefix(y, x[:shortestStem]) {
		return false
	}
	stem := commonStem(string(x), string(y))
	endings := [2]string{string(x[len(stem):]), string(y[len(stem):])}
	slices.Sort(endings[:])
	letters := func(ending string) int { // without a part of speech
		ending, _, _ = strings.Cut(ending, "/")
		return weight(ending)
	}
	if weight(stem) < shortestStem || max(letters(endings[0]), letters(endings[1])) > longestEnding {
		return false
	}
	return s.rules.Get(endings, func() (bool, int) { return s.isRule(endings), 64 })
}

// isRule reports whether common words with one ending often have a twin with the other.
func (s *Space) isRule(endings [2]string) bool {
	const fewest, leastShare = 3, 20 // twins, and one in so many of the words with the rarer ending
	rarer, other := endings[0], endings[1]
	words := s.endingIn(rarer)
	if others := s.endingIn(other); len(others) < len(words) {
		rarer, other = other, rarer
		words = others
	}
	twins := 0
	for _, entry := range words {
		word := s.words.Bytes(uint32(entry))
		if _, ok := s.words.Find(string(word[:len(word)-len(rarer)]) + other); ok {
			twins++
		}
	}
	return twins >= min(fewest, 1+s.Len()/1000) && twins*leastShare >= len(words)
}

const sureStem = 4 // letters; shorter stems are often shared by chance

// endingIn returns the entries of [Space.byEnding] whose words are a sure stem and an ending.
func (s *Space) endingIn(ending string) (entries []uint64) {
	all := s.byEnding()
	if ending == "" {
		return all
	}
	first := lastBytes([]byte(ending))
	last := first | math.MaxUint64>>(8*min(len(ending), 4))
	at, _ := slices.BinarySearch(all, first)
	for ; at < len(all) && all[at] <= last; at++ {
		if stem, ok := bytes.CutSuffix(s.words.Bytes(uint32(all[at])), []byte(ending)); ok && utf8.RuneCount(stem) >= sureStem {
			entries = append(entries, all[at])
		}
	}
	return entries
}

// byEnding returns the common words that are as long as a sure stem, sorted. Each is its last bytes above its row.
func (s *Space) byEnding() []uint64 {
	const rows = 30_000
	return s.endings.Get(0, func() (entries []uint64, size int) {
		for row := range uint32(min(s.Len(), rows)) {
			if word := s.words.Bytes(row); utf8.RuneCount(word) >= sureStem {
				entries = append(entries, lastBytes(word)|uint64(row))
			}
		}
		slices.Sort(entries)
		return entries, 0
	})
}

// lastBytes returns up to four of a word's bytes, backwards from the top of a number.
func lastBytes(word []byte) (key uint64) {
	for i := range min(len(word), 4) {
		key |= uint64(word[len(word)-1-i]) << (56 - 8*i)
	}
	return key
}
