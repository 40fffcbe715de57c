package text

// A file may be ASCII for a long way before its encoding shows, and a crawl may
// have a few garbled documents that should not stop the run. So each source's
// bytes beyond ASCII are counted as it is tokenised, and it is judged at its end.
// The counts are sums over its blocks, so threads cannot change the verdict.

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/formats"
	"golang.org/x/text/encoding"
)

// manyInvalid is the number of invalid bytes from which they may be more than strays.
const manyInvalid = 16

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
		if valid {
			c.Valid = countLeadBytes(b.Text[start:end])
		} else {
			var first int
			if c.Valid, c.Invalid, first = countNonASCII(b.Text[start:end]); c.Invalid > 0 {
				c.FirstLine = b.markAt(start + first).Line
			}
		}
		n.AddCensus(m.Source, c)
		start = end
	}
}

// AddCensus adds to the census of a source.
func (n *Notes) AddCensus(source int, c Census) {
	if c == (Census{}) {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	sum := n.census[source]
	if c.Invalid > 0 && (sum.Invalid == 0 || c.FirstLine < sum.FirstLine) {
		sum.FirstLine = c.FirstLine
	}
	sum.Valid += c.Valid
	sum.Invalid += c.Invalid
	n.census[source] = sum
}

// Census returns the counts so far of a source that is not yet judged.
func (n *Notes) Census(source int) Census {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.census[source]
}

// CheckEncoding judges the sources that have been read to their end. It notes stray
// invalid bytes, and refuses a source in which they show another encoding.
// Every block that was read must have been encoded.
func (r *Reader) CheckEncoding() error {
	for _, source := range slices.Sorted(maps.Keys(r.Notes.census)) {
		if source >= len(r.Digests) {
			break
		}
		c := r.Notes.census[source]
		if c.Invalid >= manyInvalid && c.Invalid > c.Valid {
			where := formats.Place(r.sources[source].Name, c.FirstLine)
			if r.format.Encoding == "" {
				return fmt.Errorf("%s: the text is not UTF-8; name its encoding, as in Format.Encoding=latin1, or give Format.Encoding=utf-8 if these %d bytes are only strays", where, c.Invalid)
			}
			if enc, _ := formats.LookupEncoding(r.format.Encoding); enc != encoding.Nop {
				return fmt.Errorf("%s: the text is not %s; name its true encoding with Format.Encoding", where, r.format.Encoding)
			}
		}
		if c.Invalid > 0 {
			r.Notes.add(source, c.FirstLine, c.Invalid, "a byte that is not UTF-8 was read as a space; if the file has another encoding, name it with Format.Encoding")
		}
		delete(r.Notes.census, source)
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

// countNonASCII counts the valid multi-byte characters and the invalid bytes
// in s, and returns the offset of the first invalid one.
func countNonASCII(s []byte) (valid, invalid, first int) {
	for at := 0; at < len(s); {
		c, size := utf8.DecodeRune(s[at:])
		if size > 1 {
			valid++
		} else if c == utf8.RuneError {
			if invalid == 0 {
				first = at
			}
			invalid++
		}
		at += size
	}
	return valid, invalid, first
}
