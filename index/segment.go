package index

// A segment is an immutable container, named by its identity. docs/format.md gives its sections.

import (
	"errors"
	"sort"

	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

const segmentKind store.Kind = "segment"

// place is where a segment lies in its index.
type place struct {
	Start         uint64 // the position of its first token
	FirstDocument uint64 // the number, from 0, of the document that holds that token
}

// A Segment is a stretch of an index. It may be read only while its [View] may.
type Segment struct {
	place
	Words  *vocab.Table        // its own ids, by falling count after Boundary
	Tokens store.Array[uint32] // ids in Words
	Ends   store.Array[uint32] // the positions of its boundaries
	// TitleEnds is empty if no document here starts with its title. Otherwise it has an entry for each of
	// Ends and one more: the position before which that document's tokens are its title, or 0.
	TitleEnds store.Array[uint32]

	file        *store.File
	firstSource int
	marks       marks
	styles      styles
	postings    store.Array[byte]
	postingEnds store.Array[uint64]
}

// openSegments opens the segments that a manifest lists, and gives each its place.
func openSegments(dir string, entries []segmentEntry) (segments []*Segment, err error) {
	var next place
	for _, entry := range entries {
		s, err := openSegment(dir, entry)
		if err != nil {
			closeSegments(segments)
			return nil, err
		}
		s.place = next
		next = s.next()
		segments = append(segments, s)
	}
	return segments, nil
}

func closeSegments(segments []*Segment) (err error) {
	for _, s := range segments {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

func openSegment(dir string, entry segmentEntry) (*Segment, error) {
	f, err := store.Open(segmentPath(dir, entry.ID), segmentKind)
	if err != nil {
		return nil, err
	}
	s := &Segment{file: f, firstSource: entry.FirstSource}
	err = f.Use(func() error {
		f.Require(f.ID() == entry.ID, "it is not the segment that the manifest names")
		s.Words = vocab.Open(f, "words")
		s.Tokens, s.Ends = store.Get[uint32](f, "tokens"), store.Get[uint32](f, "ends")
		if f.Has("titles.ends") {
			s.TitleEnds = store.Get[uint32](f, "titles.ends")
		}
		s.marks = openMarks(f)
		s.styles = openStyles(f)
		s.postings = store.Get[byte](f, "postings")
		s.postingEnds = store.Get[uint64](f, "postings.ends")
		return nil
	})
	if err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

// next returns the place of the segment that follows s.
func (s *Segment) next() place {
	return place{s.Start + uint64(s.Tokens.Len()), s.FirstDocument + uint64(s.Ends.Len())}
}

// endsBefore returns how many of the segment's documents end before a position in it.
func (s *Segment) endsBefore(position uint32) int { return countBelow(s.Ends, uint64(position)) }

// countBelow returns how many elements of a rising array are below limit.
func countBelow(rising store.Array[uint32], limit uint64) int {
	return sort.Search(rising.Len(), func(i int) bool { return uint64(rising.At(i)) >= limit })
}
