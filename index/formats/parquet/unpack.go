package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// largePage is the size from which a page is unpacked as it is read. Most writers
// aim at pages of 1 MiB. Tests lower it.
var largePage int64 = 4 << 20

// An unpacker unpacks one page at a time.
type unpacker struct {
	codec            format.CompressionCodec
	packed, unpacked []byte
}

// unpack returns a reader of the bytes that a page holds. After a failure there are none, which its parser reports.
func (u *unpacker) unpack(page *io.SectionReader, size int) *io.LimitedReader {
	r, err := u.open(page, size)
	if err != nil {
		size = 0
	}
	return &io.LimitedReader{R: r, N: int64(size)}
}

func (u *unpacker) open(page *io.SectionReader, size int) (io.Reader, error) {
	if int64(size) >= largePage {
		in := bufio.NewReaderSize(page, pieceSize)
		switch u.codec {
		case format.Uncompressed:
			return in, nil
		case format.Gzip:
			return gzip.NewReader(in)
		case format.Zstd:
			return zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		case format.Snappy:
			_, err := binary.ReadUvarint(in) // the size
			return &snappyReader{in: in, page: page}, err
		}
	}
	var err error
	if u.packed, err = appendBytes(u.packed[:0], &io.LimitedReader{R: page, N: page.Size()}, int(page.Size())); err != nil {
		return nil, err
	}
	u.unpacked, err = parquet.LookupCompressionCodec(u.codec).Decode(slices.Grow(u.unpacked[:0], size), u.packed)
	return bytes.NewReader(u.unpacked), err
}

// snappyReach is how far back a copy with an offset of one or two bytes can reach.
const snappyReach = 64 << 10

// pieceSize is packed bytes. It exceeds any literal of an encoder that works in blocks of snappyReach.
const pieceSize = 4 * snappyReach

// A snappyReader unpacks a Snappy block in pieces, which the library cannot do. A
// block is a list of literals and of copies from earlier text. So some of that
// list, after a literal of the text that its copies can reach, is a block too.
type snappyReader struct {
	in     *bufio.Reader
	page   *io.SectionReader
	piece  []byte
	text   []byte // the end of what has been unpacked
	unread []byte
	done   int // bytes unpacked
}

func (s *snappyReader) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.unpackPiece(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *snappyReader) unpackPiece() (err error) {
	list, _ := s.in.Peek(pieceSize)
	length, size := wholeElements(list)
	if length == 0 {
		return s.unpackRest()
	}
	history := s.text[max(0, len(s.text)-snappyReach):]
	s.piece = binary.AppendUvarint(s.piece[:0], uint64(len(history)+size))
	if len(history) > 0 {
		const literalWithTwoByteLength = 61 << 2
		s.piece = binary.LittleEndian.AppendUint16(append(s.piece, literalWithTwoByteLength), uint16(len(history)-1))
		s.piece = append(s.piece, history...)
	}
	s.piece = append(s.piece, list[:length]...)
	if s.text, err = snappy.Decode(s.text[:cap(s.text)], s.piece); err != nil {
		return err
	}
	s.unread = s.text[len(history):]
	s.done += size
	_, err = s.in.Discard(length)
	return err
}

// unpackRest unpacks the whole page, for one that cannot go on in pieces.
// Google's encoder, which DuckDB and Arrow use, never writes such a page.
func (s *snappyReader) unpackRest() error {
	packed := make([]byte, s.page.Size())
	if _, err := s.page.ReadAt(packed, 0); err != nil {
		return err
	}
	text, err := snappy.Decode(nil, packed)
	if err != nil || len(text) <= s.done {
		return errGroup
	}
	s.unread, s.done = text[s.done:], len(text)
	return nil
}

// wholeElements returns the length of the whole elements at the start of list, up
// to any copy that may be out of reach, and the size of the text that they make.
func wholeElements(list []byte) (length, size int) {
	for length < len(list) {
		tag := int(list[length])
		stored, made := 3, 1+tag>>2 // as for a copy with an offset of two bytes
		switch extra := made - 60; {
		case tag&3 == 1:
			stored, made = 2, 4+tag>>2&7
		case tag&3 == 3:
			return length, size
		case tag&3 == 0 && extra <= 0:
			stored = 1 + made
		case tag&3 == 0:
			var number [8]byte
			copy(number[:extra], list[length+1:])
			made = 1 + int(binary.LittleEndian.Uint64(number[:]))
			stored = 1 + extra + made
		}
		if length+stored > len(list) {
			break
		}
		length += stored
		size += made
	}
	return length, size
}
