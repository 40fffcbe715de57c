package space

import (
	"bytes"
	"slices"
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
	if weight(stem) < shortestStem || max(weight(endings[0]), weight(endings[1])) > longestEnding {
		return false
	}
	return s.rules.Get(endings, func() (bool, int) { return s.isRule(endings), 64 })
}

// isRule reports whether common words with one ending often have a twin with the other.
func (s *Space) isRule(endings [2]string) bool {
	const rows = 30_000
	const sureStem = 4               // letters
	const fewest, leastShare = 3, 20 // twins, and one in so many of the words with the rarer ending
	var have, twins [2]int
	for row := range min(s.Len(), rows) {
		word := s.words.Bytes(uint32(row))
		for i, ending := range endings {
			if stem, ok := bytes.CutSuffix(word, []byte(ending)); ok && utf8.RuneCount(stem) >= sureStem {
				have[i]++
				if _, ok := s.words.Find(string(stem) + endings[1-i]); ok {
					twins[i]++
				}
			}
		}
	}
	rarer := 0
	if have[1] < have[0] {
		rarer = 1
	}
	return twins[rarer] >= min(fewest, 1+s.Len()/1000) && twins[rarer]*leastShare >= have[rarer]
}
