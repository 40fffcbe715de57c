package search

// Finding the words that have a form means inverting the map to forms. Stemming a whole
// vocabulary would cost a query more than all else. But a stem all but begins its words,
// so those are bucketed by how they begin, and only the few that begin right are ever stemmed.

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"
)

// buckets are the ids of a segment's words, grouped by the [startKey] of their outlines.
type buckets struct{ ids, starts []uint32 }

// letterBits of a byte tell apart the letters of an alphabet.
const letterBits = 5

// startKey packs the first three bytes of an outline.
func startKey[T string | []byte](outline T) (key uint16) {
	const mask = 1<<letterBits - 1
	if len(outline) >= 3 { // as nearly all are
		return uint16(outline[0]&mask)<<(2*letterBits) | uint16(outline[1]&mask)<<letterBits | uint16(outline[2]&mask)
	}
	for i := range 3 {
		key <<= letterBits
		if i < len(outline) {
			key |= uint16(outline[i] & mask)
		}
	}
	return key
}

// near returns the words whose outlines may begin with start or, if that is one byte, may be it.
func (s buckets) near(start string) []uint32 {
	lo := int(startKey(start))
	hi := lo + 1
	if len(start) == 2 {
		hi = lo + 1<<letterBits
	}
	return s.ids[s.starts[lo]:s.starts[hi]]
}

// An outline is a cheap spelling of words, by which those of a form can be found.
type outline struct {
	of func(buffer, word []byte) []byte // buffer is empty, and may be used for the result
	// starts returns strings, one of which begins the outline of each word of a form, or is all of it if that is one byte.
	starts func(form string) []string
}

// formOutline suits any map to forms, but applies it to every word.
func formOutline(formOf func(string) string) outline {
	hash := func(dst []byte, form string) []byte {
		return binary.BigEndian.AppendUint32(dst, uint32(xxh3.HashString(form)))
	}
	return outline{
		func(buffer, word []byte) []byte { return hash(buffer, formOf(string(word))) },
		func(form string) []string { return []string{string(hash(nil, form))} },
	}
}

var (
	englishOutline = outline{func(_, word []byte) []byte { return word }, englishStarts}
	letterOutline  = outline{appendLetters, func(stem string) []string { return []string{string(letterStart(stem))} }}
)

// appendLetters appends a byte for each letter of a word. It leaves out what stemmers change
// inside one: accents (Häuser), doubled letters (maan) and an elided word before it (l'eau).
func appendLetters(dst, word []byte) []byte {
	for i, c := range string(word) {
		if c >= utf8.RuneSelf {
			if parts := norm.NFD.Properties(word[i:]).Decomposition(); parts != nil {
				c, _ = utf8.DecodeRune(parts)
			}
		}
		if (c == '\'' || c == '’') && 0 < i && i <= len("qu") {
			dst = dst[:0]
		} else if len(dst) == 0 || dst[len(dst)-1] != byte(c) {
			dst = append(dst, byte(c))
		}
	}
	return dst
}

// letterStart returns a stem's letters but the last, which a stemmer may have written. A short stem keeps all, or too many words would begin so.
func letterStart(stem string) []byte {
	const short = 4
	letters := appendLetters(nil, []byte(stem))
	if len(letters) > short {
		return letters[:len(letters)-1]
	}
	return letters
}

// keepingStarts returns a stemmer that leaves alone the few words that [letterOutline] could not find from their stems.
func keepingStarts(stemmer func(string) string) func(string) string {
	return func(word string) string {
		stem := stemmer(word)
		if start := letterStart(stem); len(start) < 2 || !bytes.HasPrefix(appendLetters(nil, []byte(word)), start) {
			return word
		}
		return stem
	}
}

// outlines returns a function that gives the outline of a segment's word, until it is called again.
func (d *dictionary) outlines(s *index.Segment) func(id uint32) []byte {
	const wordBytes = 64 // room for nearly any
	buffer := make([]byte, 0, wordBytes)
	spelling := s.Words.Verified()
	tagged := d.ix.Rules().Tagged
	return func(id uint32) []byte {
		word := spelling(id)
		if tagged {
			word = word[:len(d.ix.Rules().Bare(string(word)))]
		}
		return d.outline.of(buffer, word)
	}
}

func (d *dictionary) fillBuckets() (all []buckets) {
	for _, s := range d.ix.Segments() {
		keys := make([]uint16, s.Words.Len())
		// The buckets outlive the query that first needs them, so it cannot cancel them.
		parallel.Each(d.threads, len(keys), 4096, func(lo, hi int) {
			outlineOf := d.outlines(s)
			for id := lo; id < hi; id++ {
				keys[id] = startKey(outlineOf(uint32(id)))
			}
		})
		// A counting sort. Placing the ids moves each key's start down by one place, to where [buckets.near] reads it.
		ids := make([]uint32, len(keys))
		starts := make([]uint32, 1<<(3*letterBits)+2)
		for _, key := range keys {
			starts[int(key)+2]++
		}
		for i := 2; i < len(starts); i++ {
			starts[i] += starts[i-1]
		}
		for id, key := range keys {
			next := &starts[int(key)+1]
			ids[*next] = uint32(id)
			*next++
		}
		all = append(all, buckets{ids, starts})
	}
	return all
}

// spellings returns distinct words that have a form, among them all that the index has.
func (d *dictionary) spellings(form string) []string {
	if d.formOf == nil {
		return []string{form}
	}
	var candidates []string
	starts := d.outline.starts(form)
	for i, buckets := range d.buckets.Get(d.fillBuckets) {
		segment := d.ix.Segments()[i]
		outlineOf := d.outlines(segment)
		for _, start := range starts {
			for _, id := range buckets.near(start) {
				if bytes.HasPrefix(outlineOf(id), []byte(start)) {
					candidates = append(candidates, segment.Words.Word(id))
				}
			}
		}
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(token string) bool { return d.form(token) != form })
}

// englishStarts is exact for the English stemmer.
func englishStarts(stem string) []string {
	head, last := stem[:len(stem)-1], stem[len(stem)-1:]
	if head == "" { // only inflections come off so early
		return []string{stem, stem + "e", stem + "i", stem + "s", stem + "'"}
	}
	starts := []string{stem}
	// The stemmer may write the last letter: hoping, happy, nobility, skies.
	for _, was := range []string{"ea", "ei", "eo", "ey", "iy", "li", "yi"} {
		if was[:1] == last {
			starts = append(starts, head+was[1:])
		}
	}
	if len(stem) == 3 && strings.HasSuffix(stem, "ie") {
		starts = append(starts, stem[:1]+"ying")
	}
	return starts
}
