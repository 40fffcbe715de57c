package space

// Spelling can say three things of an unknown word: that it is a slip for a known one, that it is
// made of known parts, or nothing. Character n-grams alone would always find some likeness, such as covid's to provide.

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	commonRows = 50_000 // rarer words are seldom mistyped, and so many that they match anything by chance
	// In a shorter word, a wrong, missing or extra letter makes another word too often.
	// Only swapped and doubled letters are taken for slips there.
	shortestSlip = 6
	shortestPart = 5 // letters that a word must share with a known one; 4 if they are all of one that begins it
)

// guess writes the unit vector that a form's spelling suggests to dst, and reports whether it suggests any.
func (s *Space) guess(dst []float32, form string) bool {
	if s.header.Settings == nil || s.header.Settings.Spelling == 0 {
		return false
	}
	letters := []rune(form)
	slip, madeOfParts := -1, false
	for row := range min(s.Len(), commonRows) {
		known := string(s.words.Bytes(uint32(row)))
		madeOfParts = madeOfParts || sharesPart(form, known)
		if gap := len(known) - len(form); max(gap, -gap) > utf8.UTFMax || s.norm(row) == 0 {
			continue
		}
		// A likely slip beats a commoner word's unlikely one.
		if edited, likely := oneEdit(letters, []rune(known)); likely {
			slip = row
			break
		} else if edited && slip < 0 && len(letters) >= shortestSlip {
			slip = row
		}
	}
	if slip >= 0 {
		s.unit(dst, slip)
		return true
	}
	var strongest float32
	spelled := make([]float32, len(dst))
	for community := 0; madeOfParts && community < max(1, len(s.header.Communities)); community++ {
		if strength := s.model(community).Spell(spelled, form); strength > strongest {
			strongest = strength
			copy(dst, spelled)
		}
	}
	return strongest > 0
}

// oneEdit reports whether one letter's change, loss or gain, or a swap of two, turns a into b.
// It is likely if it is a swap or a doubling, after the first letter.
func oneEdit(a, b []rune) (edited, likely bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(a) && a[at] == b[at] {
		at++
	}
	switch rest := len(a) - at; {
	case at == 0 || len(b) > len(a)+1:
		return false, false
	case len(b) > len(a):
		edited = slices.Equal(a[at:], b[at+1:])
		return edited, edited && b[at] == b[at-1]
	case rest > 1 && a[at] == b[at+1] && a[at+1] == b[at] && slices.Equal(a[at+2:], b[at+2:]):
		return true, true
	default:
		return rest > 0 && slices.Equal(a[at+1:], b[at+1:]), false
	}
}

// sharesPart reports whether a word starts as a known one does, or ends in it.
func sharesPart(word, known string) bool {
	stem := commonStem(word, known)
	return weight(stem) >= shortestPart || stem == known && weight(stem) >= shortestPart-1 ||
		strings.HasSuffix(word, known) && weight(known) >= shortestPart
}

// commonStem returns the letters that two words start with.
func commonStem(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return a[:n]
}

// weight counts letters. A Han character or a Hangul syllable says as much as three.
func weight(part string) (letters int) {
	for _, c := range part {
		letters++
		if c >= utf8.RuneSelf && unicode.In(c, unicode.Han, unicode.Hangul) {
			letters += 2
		}
	}
	return letters
}
