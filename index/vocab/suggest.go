package vocab

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// An UnknownError is the error for a word that a vocabulary does not have.
type UnknownError struct {
	Word        string
	Suggestions []string // known words that are spelled much like it, best first
}

func (e *UnknownError) Error() string {
	if len(e.Suggestions) == 0 {
		return fmt.Sprintf("unknown word %q", e.Word)
	}
	return fmt.Sprintf("unknown word %q: did you mean %s?", e.Word, strings.Join(e.Suggestions, ", "))
}

// Unknown returns the error for word, suggesting the three words within two
// edits of it that are nearest and then commonest. A swap of two adjacent letters, if it is all, is one edit.
func (t *Table) Unknown(word string) *UnknownError {
	const longest = 64 // bytes; anything longer is no slip of the finger
	type candidate struct {
		word  string
		edits int
	}
	var near []candidate
	length := utf8.RuneCountInString(word)
	letters := letterSet(word)
	allowed := min(2, length/2)
	swaps := map[string]bool{}
	for i := 1; i < length && len(word) <= longest; i++ {
		swapped := []rune(word)
		swapped[i-1], swapped[i] = swapped[i], swapped[i-1]
		swaps[string(swapped)] = true
	}
	for id := uint32(0); int(id) < t.Len() && len(word) <= longest; id++ {
		known := t.Bytes(id)
		if len(known) == 0 || len(known) > 2*longest {
			continue
		}
		other := string(known)
		if gap := utf8.RuneCountInString(other) - length; max(gap, -gap) > allowed || !letters.within(letterSet(other), 2*allowed) {
			continue
		}
		edits := levenshtein.ComputeDistance(word, other)
		if swaps[other] {
			edits = min(edits, 1)
		}
		if edits <= allowed {
			near = append(near, candidate{other, edits})
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(a.edits, b.edits) })
	e := &UnknownError{Word: word}
	for _, c := range near[:min(3, len(near))] {
		e.Suggestions = append(e.Suggestions, c.word)
	}
	return e
}

// A letterMask has a bit for each letter of a word. One edit changes at most
// two bits, which rules out most words without computing a distance.
type letterMask uint64

func letterSet(word string) (set letterMask) {
	for _, r := range word {
		set |= 1 << (r % 64)
	}
	return set
}

func (a letterMask) within(b letterMask, changes int) bool {
	return bits.OnesCount64(uint64(a^b)) <= changes
}
