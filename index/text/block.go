package text

import (
	"bytes"
	"sort"

	"github.com/lexspace/lexspace/index/formats"
)

// blockSize keeps a block, its masks and its tokens within a core's own cache.
const blockSize = 256 << 10

// A Block is a stretch of a corpus in canonical form: UTF-8 in which a newline
// ends a document and nothing else does, and a vertical tab ends any other line.
// It may start or end inside a document, but never inside a token.
type Block struct {
	Text  []byte
	Marks []Mark // the first is at offset 0
}

// A Mark says where the text from Offset on came from. Up to the next mark,
// each document's end also ends a line of the source.
type Mark struct {
	Offset  int // in bytes; [Scanner.Encode] turns it into tokens
	Source  int // the index among the reader's sources
	Line    uint64
	Name    string // the document's own id, if its format has one
	Fields  formats.Values
	InTitle bool // the text is the title that opens a document
}

// mark notes that what is appended next comes from the given place.
func (b *Block) mark(m Mark) {
	m.Offset = len(b.Text)
	b.Marks = append(b.Marks, m)
}

// markAt returns the mark that could stand at an offset.
func (b *Block) markAt(offset int) Mark {
	m := b.Marks[sort.Search(len(b.Marks), func(i int) bool { return b.Marks[i].Offset > offset })-1]
	m.Line += uint64(bytes.Count(b.Text[m.Offset:offset], []byte{'\n'}))
	m.Offset = offset
	return m
}

// extend appends from.Text[lo:hi] to b, with its marks.
func (b *Block) extend(from *Block, lo, hi int) {
	if lo == hi {
		return
	}
	b.mark(from.markAt(lo))
	for _, m := range from.Marks {
		if lo < m.Offset && m.Offset < hi {
			m.Offset += len(b.Text) - lo
			b.Marks = append(b.Marks, m)
		}
	}
	b.Text = append(b.Text, from.Text[lo:hi]...)
}

func (b *Block) reset() { b.Text, b.Marks = b.Text[:0], b.Marks[:0] }
