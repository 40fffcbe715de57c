package search

// Finding the words that have a form means inverting the map to forms. In
// general that takes mapping the whole vocabulary once, and bucketing each word
// by its form's hash. An English stem all but begins its words, so those are
// bucketed by their first bytes instead, and only the few that begin right are
// ever stemmed.

import (
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

// buckets are the ids of a segment's words, grouped by a 16-bit key.
type buckets struct{ ids, starts []uint32 }

func (s buckets) at(key uint16) []uint32 { return s.ids[s.starts[key]:s.starts[int(key)+1]] }

func formKey(form string) uint16 { return uint16(xxh3.HashString(form)) }

func startKey[T string | []byte](word T) uint16 {
	if len(word) < 2 {
		return 0
	}
	return uint16(word[0])<<8 | uint16(word[1])
}

func (d *dictionary) fillBuckets() (all []buckets) {
	for _, s := range d.ix.Segments() {
		keys := make([]uint16, s.Words.Len())
		// The buckets outlive the query that first needs them, so it cannot cancel them.
		parallel.Each(job.Options{}.Workers(), len(keys), 4096, func(lo, hi int) {
			for id := lo; id < hi; id++ {
				if d.english {
					keys[id] = startKey(s.Words.Bytes(uint32(id)))
				} else {
					keys[id] = formKey(d.form(s.Words.Word(uint32(id))))
				}
			}
		})
		// A counting sort. Placing the ids moves each key's start down by one place, to where [buckets.at] reads it.
		ids := make([]uint32, len(keys))
		starts := make([]uint32, 1<<16+2)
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
	candidates := []string{form}
	for i, buckets := range d.buckets.Get(d.fillBuckets) {
		segment := d.ix.Segments()[i]
		if !d.english {
			candidates = appendStarting(candidates, segment, buckets.at(formKey(form)), "")
			continue
		}
		for _, start := range englishStarts(form) {
			candidates = appendStarting(candidates, segment, buckets.at(startKey(start)), start)
		}
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(token string) bool { return d.form(token) != form })
}

// appendStarting appends those of a segment's words that begin with start.
func appendStarting(dst []string, s *index.Segment, ids []uint32, start string) []string {
	for _, id := range ids {
		if token := s.Words.Bytes(id); len(token) >= len(start) && string(token[:len(start)]) == start {
			dst = append(dst, string(token))
		}
	}
	return dst
}

// englishStarts returns strings of two bytes or more, one of which begins each
// other word that has an English stem.
func englishStarts(stem string) []string {
	head, last := stem[:len(stem)-1], stem[len(stem)-1:]
	if head == "" { // only inflections come off so early
		return []string{stem + "e", stem + "i", stem + "s", stem + "'"}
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
