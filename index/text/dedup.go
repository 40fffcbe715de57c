package text

// Whether a document is a repeat is known only at its end, so the part of it
// that has been read is held back: in memory at first, then in a temporary
// file. A repeat is overwritten with spaces, which leaves every mark true.

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"math"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

// dedup empties the documents that were seen before.
type dedup struct {
	all   documents
	seen  *hashSet
	notes *Notes

	held  blockQueue // the start of a document
	block Block      // what follows that
	ended int        // the length of the part of block in which documents end, if that is still to be passed on
	err   error      // nil or io.EOF, as came with block

	hash    xxh3.Hasher // of the current document
	hasText bool
	spaced  bool // a space is due before its next byte
	buffer  []byte
}

func (d *dedup) fill(b *Block, size int) error {
	if d.ended == 0 {
		d.block.reset()
		if d.err = d.all.fill(&d.block, size); d.err != nil && d.err != io.EOF {
			return d.err
		}
		d.ended = bytes.LastIndexByte(d.block.Text, '\n') + 1
		if err := d.blankRepeats(); err != nil {
			return err
		}
	}
	if d.ended > 0 && d.held.len() > 0 {
		return d.held.pop(b)
	}
	b.extend(&d.block, 0, d.ended)
	var rest Block
	rest.extend(&d.block, d.ended, len(d.block.Text))
	d.add(rest.Text)
	d.ended = 0
	if err := d.held.push(rest); err != nil {
		return err
	}
	return d.err
}

// blankRepeats judges the documents that end in the block.
func (d *dedup) blankRepeats() (err error) {
	first := true
	for document := range bytes.Lines(d.block.Text[:d.ended]) {
		d.add(document)
		repeated := false
		if d.hasText {
			if repeated, err = d.seen.add(d.hash.Sum128()); err != nil {
				return err
			}
		}
		if repeated {
			for i := range len(document) - 1 {
				document[i] = ' '
			}
			d.notes.repeats++
			if first {
				d.held.clear()
			}
		}
		d.hash.Reset()
		d.hasText, d.spaced, first = false, false, false
	}
	return nil
}

// add hashes more of the current document, with one space between its runs, so
// that line ends and wrapping make no difference.
func (d *dedup) add(text []byte) {
	d.buffer = offheap.Resize(d.buffer, len(text)+2)
	out, n := d.buffer, 0
	afterRun := 0 // 1 if out ends in a run, which a space would then follow
	if d.spaced {
		out[0], n = ' ', 1
	} else if d.hasText {
		afterRun = 1
	}
	for at := 0; at < len(text); at++ {
		for ; afterRun == 1 && at+8 < len(text) && isSinglySpaced(text[at:]); at += 8 {
			*(*[8]byte)(out[n:]) = [8]byte(text[at:])
			n += 8
		}
		c, inRun := text[at], 1
		if c == ' ' || c-'\t' <= '\r'-'\t' {
			c, inRun = ' ', 0
		}
		out[n] = c
		n += inRun | afterRun
		afterRun = inRun
	}
	d.spaced = n > 0 && out[n-1] == ' '
	if d.spaced {
		n--
	}
	d.hasText = d.hasText || n > 0
	d.hash.Write(out[:n])
}

// isSinglySpaced reports whether the first eight bytes of text have no control
// character, and no two spaces together among them and the ninth.
func isSinglySpaced(text []byte) bool {
	const each = 0x0101010101010101
	below := func(eight []byte, limit uint64) uint64 { // has the top bit of each byte that is
		word := binary.LittleEndian.Uint64(eight)
		return ^(word&(0x7f*each) + (0x80-limit)*each | word) & (0x80 * each)
	}
	return below(text, ' ')|below(text, ' '+1)&below(text[1:], ' '+1) == 0
}

// queueMemory is how much text a blockQueue keeps in memory.
const queueMemory = 4 << 20

// A blockQueue is filled with blocks and then emptied, in turns.
type blockQueue struct {
	blocks []Block
	size   int

	scratch func() (*store.Scratch, error)
	file    *store.Scratch
	spilled int
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func (q *blockQueue) len() int { return len(q.blocks) + q.spilled }

func (q *blockQueue) clear() { *q = blockQueue{scratch: q.scratch, file: q.file} }

func (q *blockQueue) push(b Block) (err error) {
	if len(b.Text) == 0 {
		return nil
	}
	q.size += len(b.Text)
	if q.size <= queueMemory {
		q.blocks = append(q.blocks, b)
		return nil
	}
	if q.file == nil {
		if q.file, err = q.scratch(); err != nil {
			return err
		}
	}
	q.spilled++
	if q.spilled == 1 {
		q.encoder = gob.NewEncoder(io.NewOffsetWriter(q.file, 0))
		q.decoder = gob.NewDecoder(io.NewSectionReader(q.file, 0, math.MaxInt64))
	}
	return q.encoder.Encode(b)
}

// pop moves the first block to the end of b.
func (q *blockQueue) pop(b *Block) (err error) {
	var first Block
	if len(q.blocks) > 0 {
		first, q.blocks = q.blocks[0], q.blocks[1:]
	} else {
		q.spilled--
		err = q.decoder.Decode(&first)
	}
	b.extend(&first, 0, len(first.Text))
	if q.len() == 0 {
		q.clear()
	}
	return err
}
