package formats

// A hyphen at a line's end may have been put there to break a word, as in
// "for-tune", or be the word's own, as in "drawing-room". The words at the start
// of the same text decide where they can, and otherwise the word is joined.

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	softHyphens = "\u00ad¬" // only ever break a word; the second is what OCR programs write
	hyphens     = "-\u2010" + softHyphens
)

// A speller knows how the start of a wrapped text spells its words.
type speller struct {
	sample []proseLine
	known  map[string]bool // in lower case, once they are needed
	// atHyphens says that lines were broken only at spaces and at words' own hyphens.
	atHyphens bool
}

// join reports whether the word that ends text goes on in next, and how much of text to keep before that.
func (s *speller) join(text, next []byte) (kept int, joined bool) {
	last, size := utf8.DecodeLastRune(text)
	first, _ := utf8.DecodeRune(next)
	if isUnspaced(last) && isUnspaced(first) {
		return len(text), true
	}
	if !strings.ContainsRune(hyphens, last) {
		return 0, false
	}
	front, back, ok := brokenWord(text, next)
	return len(text) - size, ok && (strings.ContainsRune(softHyphens, last) || !s.ownsHyphen(front, back))
}

// brokenWord returns, in lower case, the letters before a hyphen that ends text, and
// those that start next. A capital after a small letter, as in Anglo-Saxon, starts another word.
func brokenWord(text, next []byte) (front, back string, ok bool) {
	hyphen, size := utf8.DecodeLastRune(text)
	text = text[:len(text)-size]
	last, _ := utf8.DecodeLastRune(text)
	first, _ := utf8.DecodeRune(next)
	if !strings.ContainsRune(hyphens, hyphen) || !isLetter(last) || !isLetter(first) || unicode.IsUpper(first) && !unicode.IsUpper(last) {
		return "", "", false
	}
	text = text[len(bytes.TrimRightFunc(text, inWord)):]
	next = next[:len(next)-len(bytes.TrimLeftFunc(next, inWord))]
	return strings.ToLower(string(text)), strings.ToLower(strings.Trim(string(next), "-")), true
}

func inWord(c rune) bool { return isLetter(c) || c == '-' }

// ownsHyphen reports whether front-back is spelled with its hyphen.
func (s *speller) ownsHyphen(front, back string) bool {
	if s.known == nil {
		s.learn()
	}
	suspended := back == "and" || back == "und" || back == "oder" // as in "pre- and post-war"
	return !s.known[front+back] && (suspended || s.atHyphens || s.isCompound(front, back))
}

// isCompound reports whether front-back was seen, has other hyphens, or is made of words that were seen.
func (s *speller) isCompound(front, back string) bool {
	const shortest = 4 // bytes; shorter words, such as "in" and "age", are also common syllables
	ofWords := s.known[front] && s.known[back] && min(len(front), len(back)) >= shortest
	return ofWords || s.known[front+"-"+back] || strings.Contains(front+back, "-")
}

func (s *speller) learn() {
	s.known = map[string]bool{}
	var broken [][2]string
	wasBroken := false
	for i, l := range s.sample {
		words := strings.FieldsFunc(strings.ToLower(string(l.text)), func(c rune) bool { return !inWord(c) })
		if wasBroken {
			words = words[1:]
		}
		wasBroken = false
		if i+1 < len(s.sample) {
			var front, back string
			if front, back, wasBroken = brokenWord(l.text, s.sample[i+1].text); wasBroken {
				broken = append(broken, [2]string{front, back})
				words = words[:max(len(words)-1, 0)]
			}
		}
		for _, word := range words {
			s.known[word] = true
		}
	}
	var plain, compounds int
	for _, parts := range broken {
		if s.known[parts[0]+parts[1]] {
			plain++
		} else if s.isCompound(parts[0], parts[1]) {
			compounds++
		}
	}
	// Compounds alone end few lines, and a typesetter's hyphens end many.
	s.atHyphens = compounds > max(plain, 1) && 20*len(broken) < len(s.sample)
	s.sample = nil
}
