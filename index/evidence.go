package index

import (
	"fmt"
	"sort"
	"strings"

	"github.com/lexspace/lexspace/index/formats"
)

// An Origin says where in the users' files a position came from.
type Origin struct {
	Source   string `json:"source"`
	Line     uint64 `json:"line"`
	Document uint64 `json:"document"`     // from 1, in input order
	Name     string `json:"id,omitempty"` // the document's own id, if its format has one
	Title    string `json:"title,omitempty"`
}

// String returns source:line, and the document's own id if it has one.
func (o Origin) String() string {
	if o.Name != "" {
		return fmt.Sprintf("%s:%d (%s)", o.Source, o.Line, o.Name)
	}
	return fmt.Sprintf("%s:%d", o.Source, o.Line)
}

// Excerpt returns the tokens at [position, position+length), with up to reach
// tokens of the same document on each side.
func (ix *Index) Excerpt(position uint64, length, reach int) (e Excerpt, err error) {
	if position >= ix.Len() || length < 0 || reach < 0 {
		return e, fmt.Errorf("no excerpt of %d tokens at position %d in an index of %d", length, position, ix.Len())
	}
	err = ix.View(func(ix View) error {
		origin := ix.Origin(position)
		lo, hi := ix.DocumentSpan(origin.Document - 1)
		end := min(hi, position+uint64(length))
		first := position - min(position-lo, uint64(reach))
		passage := ix.Passage(first, min(hi, end+min(hi, uint64(reach))))
		e = passage.excerpt(int(position-first), int(end-first))
		e.Origin = origin
		e.Token = position - lo
		return nil
	})
	return e, err
}

// Origin returns where a position below [Index.Len] came from.
func (ix View) Origin(position uint64) Origin {
	s := ix.segments[ix.SegmentAt(position)]
	local := position - s.Start
	mark := s.markAt(local)
	ended := s.endsBefore(uint32(local))
	document := s.FirstDocument + uint64(ended)
	return Origin{
		Source:   ix.manifest.names.Word(uint32(mark.Source)),
		Line:     mark.Line + uint64(ended-s.endsBefore(uint32(mark.Offset))),
		Document: document + 1,
		Name:     mark.Name,
		Title:    ix.title(document, mark.Fields),
	}
}

// title returns the title that was kept among a document's fields, or else the one that it starts with.
func (ix View) title(document uint64, fields formats.Values) string {
	if kept := fields.Get(formats.Title); kept != nil {
		return strings.Join(kept, " ")
	}
	const longestTitle = 100 // tokens; a field called title may hold anything
	lo, hi := ix.TitleSpan(document)
	return ix.Passage(lo, min(hi, lo+longestTitle)).Text
}

// TokenAt returns the token at a position below [Index.Len], without copying it. A boundary's is empty.
func (ix View) TokenAt(position uint64) []byte {
	s := ix.segments[ix.SegmentAt(position)]
	return s.Words.Bytes(s.Tokens.At(int(position - s.Start)))
}

// DocumentAt returns the document, from 0, that holds a position below [Index.Len].
func (ix View) DocumentAt(position uint64) uint64 {
	s := ix.segments[ix.SegmentAt(position)]
	return s.FirstDocument + uint64(s.endsBefore(uint32(position-s.Start)))
}

// TitleSpan returns the positions [lo, hi) of the title that a document, from 0, starts with. They are equal if it has none.
func (ix View) TitleSpan(document uint64) (lo, hi uint64) {
	lo, _ = ix.DocumentSpan(document)
	hi = lo
	for _, s := range ix.segments[ix.SegmentAt(lo):] { // a segment may end inside a title
		if s.Start > hi || s.TitleEnds.Len() == 0 {
			break
		}
		hi = max(hi, s.Start+uint64(s.TitleEnds.At(int(document-s.FirstDocument))))
	}
	return lo, hi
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
