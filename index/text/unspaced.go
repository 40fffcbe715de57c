package text

// Chinese and Japanese put no spaces between words, so a dictionary finds them.
// Which one is decided from the run alone, a sentence or what lies between two
// spaces: the same run then gives the same words in any file, on any thread.
// A stretch is a part of a run that is all Han characters and kana.

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text/internal/dictionary"
)

type script uint8

const (
	spaced script = iota // all the others, and punctuation
	han
	hiragana
	katakana
)

// scriptOf goes by blocks, not by Unicode's tables, which are slower and grow from release to release.
func scriptOf(c rune) script {
	switch {
	case c < '々':
		return spaced
	case 0x4e00 <= c && c <= 0x9fff, 0x3400 <= c && c <= 0x4dbf, c <= '〇':
		return han
	case 0x20000 <= c && c < 0x2f800, 0x30000 <= c && c <= 0x3ffff: // those between fold to others
		return han
	case 'ぁ' <= c && c <= 'ゖ', c == 'ゝ', c == 'ゞ':
		return hiragana
	case 'ァ' <= c && c <= 'ヺ', 'ー' <= c && c <= 'ヾ', 'ㇰ' <= c && c <= 'ㇿ':
		return katakana
	}
	return spaced
}

// A scriptCount holds the number of characters in each script.
type scriptCount [katakana + 1]int

func countScripts(text []byte) (n scriptCount) {
	for _, c := range string(text) {
		n[scriptOf(c)]++
	}
	return n
}

func (n scriptCount) kana() int { return n[hiragana] + n[katakana] }

// These bound what is taken for a name, in characters. They are wide enough that
// 60 million words of English Wikipedia and novels never load the Japanese dictionary.
const (
	longestHanName       = 2  // 東京. Three or four are as often a phrase between two Latin words.
	longestMixedName     = 4  // 巻き寿司, not counting katakana
	longestHiraganaName  = 6  // おかあさん
	longestBracketedName = 16 // (国民の祝日に関する法律), as spaced text gives a name's own spelling
)

// isName reports whether a run looks like a name or a single word, such as strays
// into spaced text, and not like prose. A name needs no dictionary.
func isName(run []byte, n scriptCount) bool {
	var short bool
	switch {
	case n[han]+n[hiragana] == 0:
		return true
	case run[0] == '(' && n[han]+n.kana() <= longestBracketedName:
		short = true
	case n.kana() == 0:
		short = n[han] <= longestHanName
	case n[han]+n[katakana] == 0:
		short = n[hiragana] <= longestHiraganaName
	default:
		const particles = "のをがはにでともへ"
		short = n[han]+n[hiragana] <= longestMixedName && !bytes.ContainsAny(run, particles)
	}
	return short && !bytes.ContainsAny(run, "、。，！？；」")
}

// splitName is the [dictionary.Splitter] of names. It only parts katakana from the rest.
func splitName(ends []int, stretch []byte) ([]int, error) {
	inKatakana := false
	for at, c := range string(stretch) {
		if c != 'ー' && inKatakana != (scriptOf(c) == katakana) { // that mark lengthens any vowel
			inKatakana = !inKatakana
			if at > 0 {
				ends = append(ends, at)
			}
		}
	}
	return append(ends, len(stretch)), nil
}

// splitMixed cuts a run, in which stretches may alternate with other scripts.
func (s *splitter) splitMixed(run []byte, emit func(token []byte)) {
	n := countScripts(run)
	if n[han]+n.kana() == 0 {
		s.splitSpaced(run, emit)
		return
	}
	name := isName(run, n)
	// Japanese prose is about half kana. Far fewer are a name that Chinese quotes.
	japanese := 4*n.kana() >= n[han]
	for len(run) > 0 {
		start, end, hasKana := firstStretch(run)
		s.splitSpaced(run[:start], emit)
		stretch := run[start:end]
		run = run[end:]

		var err error
		switch {
		case len(stretch) == 0:
			return
		case !name && (japanese || hasKana):
			s.ends, err = dictionary.Japanese(s.ends[:0], stretch)
		case s.count != nil:
			s.ends, err = knownSplit(stretch, hasKana, s.count)
		case name:
			s.ends, err = splitName(s.ends[:0], stretch)
		default:
			s.ends, err = dictionary.Chinese(s.ends[:0], stretch)
		}
		if err != nil {
			s.err = err
			s.ends = []int{len(stretch)}
		}
		from := 0
		for _, to := range s.ends {
			emit(stretch[from:to])
			from = to
		}
	}
}

// firstStretch finds the first stretch in run, which is empty if there is none.
// It is cut at longestSentence, which bounds a dictionary's memory.
func firstStretch(run []byte) (start, end int, hasKana bool) {
	for end < len(run) && end-start < longestSentence {
		c, size := utf8.DecodeRune(run[end:])
		script := scriptOf(c)
		if script == spaced && start < end {
			break
		}
		end += size
		if script == spaced {
			start = end
		}
		hasKana = hasKana || script >= hiragana
	}
	return start, end, hasKana
}

// knownSplit splits a stretch of a query that is too short to show how the
// corpus would have had it: in Chinese prose, in Japanese prose, or as a name.
// The language of the vocabulary comes first, and the others must fit it better.
func knownSplit(stretch []byte, hasKana bool, count func(word string) uint64) ([]int, error) {
	japanese := count("の") + count("に") + count("は") + count("を")
	chinese := count("的") + count("了") + count("是") + count("在")
	try := func(split dictionary.Splitter) fit { return fitOf(split, stretch, count) }

	var best fit
	switch {
	case hasKana:
		best = try(dictionary.Japanese)
	case japanese > chinese:
		best = try(dictionary.Japanese).or(try(dictionary.Chinese))
	default:
		best = try(dictionary.Chinese)
		if japanese > 0 || best.unknown > 0 { // which spares a Chinese corpus the larger dictionary
			best = best.or(try(dictionary.Japanese))
		}
	}
	name := try(splitName)
	if best.err != nil && name.unknown > 0 && !isName(stretch, countScripts(stretch)) {
		return nil, best.err
	}
	return best.or(name).ends, nil
}

// A fit says how well a vocabulary knows a split.
type fit struct {
	ends    []int
	err     error
	unknown int    // bytes in the words that it lacks
	rarest  uint64 // the least count of a word
}

func fitOf(split dictionary.Splitter, stretch []byte, count func(word string) uint64) fit {
	ends, err := split(nil, stretch)
	if err != nil {
		return fit{err: err, unknown: math.MaxInt}
	}
	f := fit{ends: ends, rarest: math.MaxUint64}
	from := 0
	for _, to := range ends {
		n := count(string(stretch[from:to]))
		if n == 0 {
			f.unknown += to - from
		}
		f.rarest = min(f.rarest, n)
		from = to
	}
	return f
}

// or returns f, unless other is better known, or is as well known in fewer words.
func (f fit) or(other fit) fit {
	// Parts are commoner than their whole. But a whole that is this much rarer only
	// stood alone in a heading or two, and the prose has it in parts.
	const muchRarer = 16
	fewerWords := other.unknown == 0 && len(other.ends) < len(f.ends) && other.rarest >= f.rarest/muchRarer
	if other.unknown < f.unknown || fewerWords {
		return other
	}
	return f
}
