package text

// A file may be ASCII for a long way before its encoding shows, and a crawl may
// have a few garbled documents that should not stop the run. So each source's
// bytes beyond ASCII are counted as it is tokenised, and it is judged at its end.
// The counts are sums over its blocks, so threads cannot change the verdict.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/index/formats"
	"golang.org/x/text/encoding"
)

// manyInvalid is the number of invalid bytes from which they may be more than strays.
const manyInvalid = 16

const strayBytes = "a byte that is not UTF-8 was read as a space; if the file has another encoding, name it with Format.Encoding"

// A Census counts what a source holds beyond ASCII.
type Census struct {
	Valid     int    `json:"valid"`      // characters
	Invalid   int    `json:"invalid"`    // bytes
	FirstLine uint64 `json:"first_line"` // that has an invalid byte
}

// countBlock adds a block to the census of its sources. The caller says whether it is all valid.
func (n *Notes) countBlock(b *Block, valid bool) {
	if n == nil {
		return
	}
	start := 0
	for i, m := range b.Marks {
		end := len(b.Text)
		if i+1 < len(b.Marks) {
			if b.Marks[i+1].Source == m.Source {
				continue
			}
			end = b.Marks[i+1].Offset
		}
		var c Census
		text := b.Text[start:end]
		if !valid {
			sound := bytes.ToValidUTF8(text, nil)
			c.Invalid = len(text) - len(sound)
			first := 0
			for first < len(sound) && text[first] == sound[first] {
				first++
			}
			c.FirstLine = b.markAt(start + first).Line
			text = sound
		}
		c.Valid = countLeadBytes(text)
		n.addCensus(m.Source, c)
		start = end
	}
}

func (n *Notes) addCensus(source int, c Census) {
	if c.Valid+c.Invalid == 0 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	sum := n.Census[source]
	if c.Invalid > 0 && (sum.Invalid == 0 || c.FirstLine < sum.FirstLine) {
		sum.FirstLine = c.FirstLine
	}
	sum.Valid += c.Valid
	sum.Invalid += c.Invalid
	n.Census[source] = sum
}

// CheckEncoding judges the sources that have been read to their end, and refuses one whose
// invalid bytes show another encoding. Every block that was read must have been encoded.
func (r *Reader) CheckEncoding() error {
	named := r.format.Encoding
	enc, _ := formats.LookupEncoding(named)
	for _, source := range slices.Sorted(maps.Keys(r.Notes.Census)) {
		c := r.Notes.Census[source]
		where := formats.Place(r.sources[source].Name, c.FirstLine)
		switch {
		case source < r.from || source >= r.next():
		case c.Invalid == 0:
			delete(r.Notes.Census, source)
		case c.Invalid < manyInvalid || c.Invalid <= c.Valid:
		case named == "":
			return fmt.Errorf("%s: the text is not UTF-8; name its encoding, as in Format.Encoding=latin1, or give Format.Encoding=utf-8 if these %d bytes are only strays", where, c.Invalid)
		case enc != encoding.Nop:
			return fmt.Errorf("%s: the text is not %s; name its true encoding with Format.Encoding", where, named)
		}
	}
	return nil
}

// countLeadBytes counts the bytes that start with two ones: in valid UTF-8, the characters beyond ASCII.
func countLeadBytes(s []byte) (n int) {
	leads := func(eight []byte) uint64 {
		word := binary.LittleEndian.Uint64(eight)
		return word & (word << 1) & 0x8080808080808080
	}
	for ; len(s) >= 32; s = s[32:] {
		n += bits.OnesCount64(leads(s) | leads(s[8:])>>1 | leads(s[16:])>>2 | leads(s[24:])>>3)
	}
	for _, c := range s {
		if c >= 0xc0 {
			n++
		}
	}
	return n
}
