package index

// A segment's marks say where its text came from, and give its documents their ids, titles and fields.

import (
	"slices"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// marks are a segment's, as an array for each of their parts.
type marks struct {
	positions, sources store.Array[uint32]
	lines              store.Array[uint64]
	names              store.Array[byte]
	nameEnds           store.Array[uint64] // empty if no mark has a name
	fieldIDs           store.Array[uint32] // in fields; empty if no mark has any
	fields             *vocab.Table
	fieldNames         []string
}

func openMarks(f *store.File) marks {
	m := marks{
		positions: store.Get[uint32](f, "marks"),
		sources:   store.Get[uint32](f, "marks.sources"),
		lines:     store.Get[uint64](f, "marks.lines"),
		names:     store.Get[byte](f, "marks.names"),
		nameEnds:  store.Get[uint64](f, "marks.names.ends"),
	}
	if f.Has("fields") {
		m.fieldIDs = store.Get[uint32](f, "marks.fields")
		m.fields = vocab.Open(f, "fields")
		f.JSON("fields.names", &m.fieldNames)
	}
	return m
}

func (m *marks) len() int { return m.positions.Len() }

// name returns the document's own id at a mark, without copying it.
func (m *marks) name(i int) []byte {
	if m.nameEnds.Len() == 0 {
		return nil
	}
	ends := m.nameEnds.Slice(i, i+2)
	return m.names.Slice(int(ends[0]), int(ends[1]))
}

// mark returns the segment's mark with a given number.
func (s *Segment) mark(i int) text.Mark {
	m := text.Mark{
		Offset: int(s.marks.positions.At(i)),
		Source: s.firstSource + int(s.marks.sources.At(i)),
		Line:   s.marks.lines.At(i),
		Name:   string(s.marks.name(i)),
	}
	if s.marks.fields != nil {
		m.Fields = formats.Values(s.marks.fields.Word(s.marks.fieldIDs.At(i)))
	}
	return m
}

// markAt returns the last mark at or before a position in the segment.
func (s *Segment) markAt(position uint64) text.Mark {
	return s.mark(countBelow(s.marks.positions, position+1) - 1)
}

// fieldsAt returns the fields that were kept of the record at a position.
func (ix View) fieldsAt(position uint64) formats.Values {
	s := ix.segments[ix.SegmentAt(position)]
	return s.markAt(position - s.Start).Fields
}

// writeMarks stores the marks of the batch, whose blocks start at starts.
func (b *batch) writeMarks(w *store.Writer, starts []int) {
	n := 0
	for _, block := range b.blocks {
		n += len(block.marks)
	}
	var (
		positions, sources, fieldIDs = make([]uint32, 0, n), make([]uint32, 0, n), make([]uint32, 0, n)
		lines, nameEnds              = make([]uint64, 0, n), make([]uint64, 1, n+1)
		names                        []byte
		fields                       vocab.Union
	)
	for i, block := range b.blocks {
		for j, mark := range block.marks {
			if j > 0 && onlyEndsTitle(block.marks[j-1], mark) {
				continue
			}
			positions = append(positions, uint32(starts[i]+mark.Offset))
			sources = append(sources, uint32(mark.Source-b.firstSource()))
			lines = append(lines, mark.Line)
			names = append(names, mark.Name...)
			nameEnds = append(nameEnds, uint64(len(names)))
			fieldIDs = append(fieldIDs, fields.Add(string(mark.Fields), 1))
		}
	}
	if len(names) == 0 {
		nameEnds = nil
	}
	store.Put(w, "marks", positions)
	store.Put(w, "marks.sources", sources)
	store.Put(w, "marks.lines", lines)
	store.Put(w, "marks.names", names)
	store.Put(w, "marks.names.ends", nameEnds)
	if fieldNames := namesIn(fields.Words); len(fieldNames) > 0 {
		store.Put(w, "marks.fields", fieldIDs)
		vocab.New(fields.Words, fields.Counts).Write(w, "fields")
		w.PutJSON("fields.names", fieldNames)
	}
}

// onlyEndsTitle reports whether a mark says nothing but that the title, which the one before began, is over.
func onlyEndsTitle(before, m text.Mark) bool {
	m.Offset = before.Offset
	m.InTitle = true
	return m == before
}

// namesIn lists the fields that have a value in any of the records.
func namesIn(records []string) (names []string) {
	for _, record := range records {
		for name := range formats.Values(record).All() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// titleEnds returns the offsets in the block at which a title, or the block's part of one, ends.
func (b *encodedBlock) titleEnds() []uint32 {
	ends := b.heldTitleEnds
	for i, mark := range b.marks {
		end := len(b.tokens)
		if i+1 < len(b.marks) {
			end = b.marks[i+1].Offset
		}
		if mark.InTitle && end > mark.Offset {
			ends = append(ends, uint32(end))
		}
	}
	return ends
}

// writeTitles stores [Segment.TitleEnds], if the batch has a title. ends are its boundaries.
func (b *batch) writeTitles(w *store.Writer, starts []int, ends []uint32) {
	var titleEnds []uint32
	document := 0
	for i, block := range b.blocks {
		for _, end := range block.titleEnds() {
			if titleEnds == nil {
				titleEnds = make([]uint32, len(ends)+1)
			}
			end += uint32(starts[i])
			for document < len(ends) && ends[document] < end {
				document++
			}
			titleEnds[document] = end
		}
	}
	if titleEnds != nil {
		store.Put(w, "titles.ends", titleEnds)
	}
}

// marksPerCheck is how many marks are read between two looks at a context: well under a millisecond's worth.
const marksPerCheck = 1024

// markSpan returns the positions in the index that a mark covers.
func (s *Segment) markSpan(i int) (lo, hi uint64) {
	lo = s.Start + uint64(s.marks.positions.At(i))
	if i+1 == s.marks.len() {
		return lo, s.next().Start
	}
	return lo, s.Start + uint64(s.marks.positions.At(i+1))
}
