package index

import (
	"fmt"
	"sort"
	"strings"
)

// An Origin says where in the users' files a position came from.
type Origin struct {
	Source   string `json:"source"`
	Line     uint64 `json:"line"`
	Document uint64 `json:"document"`     // from 1, in input order
	Name     string `json:"id,omitempty"` // the document's own id, if its format has one
}

// String returns source:line, and the document's own id if it has one.
func (o Origin) String() string {
	if o.Name != "" {
		return fmt.Sprintf("%s:%d (%s)", o.Source, o.Line, o.Name)
	}
	return fmt.Sprintf("%s:%d", o.Source, o.Line)
}

// An Excerpt is a stretch of a document with its surroundings, rebuilt from the
// index: normalised tokens with a space between them.
type Excerpt struct {
	Origin
	Left  string `json:"left"`
	Match string `json:"match"`
	Right string `json:"right"`
}

// Excerpt returns the tokens at [position, position+length), with up to reach
// tokens of the same document on each side.
func (ix *Index) Excerpt(position uint64, length, reach int) (e Excerpt, err error) {
	if position >= ix.Len() || length < 0 || reach < 0 {
		return e, fmt.Errorf("no excerpt of %d tokens at position %d in an index of %d", length, position, ix.Len())
	}
	err = ix.View(func(ix View) error {
		e.Origin = ix.Origin(position)
		lo, hi := ix.DocumentSpan(e.Document - 1)
		end := min(hi, position+uint64(length))
		e.Left = ix.join(position-min(position-lo, uint64(reach)), position)
		e.Match, e.Right = ix.join(position, end), ix.join(end, min(hi, end+uint64(reach)))
		return nil
	})
	return e, err
}

func (ix View) join(lo, hi uint64) string {
	var text strings.Builder
	for position := lo; position < hi; position++ {
		if position > lo {
			text.WriteByte(' ')
		}
		s := ix.segments[ix.SegmentAt(position)]
		text.Write(s.Words.Bytes(s.Tokens.At(int(position - s.Start))))
	}
	return text.String()
}

// Origin returns where a position below [Index.Len] came from.
func (ix View) Origin(position uint64) Origin {
	s := ix.segments[ix.SegmentAt(position)]
	local := position - s.Start
	mark := s.mark(countBelow(s.marks, local+1) - 1)
	ended := s.endsBefore(uint32(local))
	return Origin{
		Source:   ix.manifest.names.Word(uint32(mark.Source)),
		Line:     mark.Line + uint64(ended-s.endsBefore(uint32(mark.Offset))),
		Document: s.FirstDocument + uint64(ended) + 1,
		Name:     mark.Name,
	}
}

// DocumentSpan returns the positions [lo, hi) of a document's tokens.
// Documents count from 0 here, and the document's Boundary is at hi.
func (ix View) DocumentSpan(document uint64) (lo, hi uint64) {
	if document > 0 {
		lo = ix.documentEnd(document-1) + 1
	}
	return lo, ix.documentEnd(document)
}

func (ix View) documentEnd(document uint64) uint64 {
	s := ix.segments[sort.Search(len(ix.segments), func(i int) bool { return ix.segments[i].FirstDocument > document })-1]
	return s.Start + uint64(s.Ends.At(int(document-s.FirstDocument)))
}
