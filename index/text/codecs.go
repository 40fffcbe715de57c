package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// maxZstdWindow is that of zstd --long=31, with which some public dumps are packed.
	maxZstdWindow = 1 << 31
)

// A codec unpacks one compression format, joined streams included.
type codec struct {
	name string
	open func(*unpacker, *bufio.Reader) (io.Reader, error)
}

// spares are what one compressed source leaves for the next, since making them
// costs more than reading a small file. They serve one source at a time.
type spares struct {
	gzip   *gzip.Reader
	zstd   *zstd.Decoder
	stages int // that zstd works in
	text   *bufio.Reader
	chunks [][]byte
}

func (s *spares) takeChunk() (data []byte) {
	if len(s.chunks) == 0 {
		return make([]byte, blockSize)
	}
	data, s.chunks = s.chunks[len(s.chunks)-1], s.chunks[:len(s.chunks)-1]
	return data
}

func (s *spares) keepChunk(data []byte) {
	if data != nil {
		s.chunks = append(s.chunks, data)
	}
}

// buffer returns a reader of r that can peek at a whole head.
func (s *spares) buffer(r io.Reader) *bufio.Reader {
	if s.text == nil {
		s.text = bufio.NewReaderSize(nil, headSize)
	}
	s.text.Reset(r)
	return s.text
}

// codecOf returns the codec of the data that starts with head, or nil.
func codecOf(head []byte) *codec {
	has := func(at int, magic string) bool { return len(head) > at && bytes.HasPrefix(head[at:], []byte(magic)) }
	switch {
	case has(0, "\x1f\x8b"):
		return &codec{"gzip", (*unpacker).openGzip}
	case has(0, zstdMagic), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // a frame, or a skippable one
		return &codec{"zstd", (*unpacker).openZstd}
	case has(0, "\xfd7zXZ\x00"):
		return &codec{"xz", func(_ *unpacker, r *bufio.Reader) (io.Reader, error) { return xz.NewReader(r) }}
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")): // a block, or the end
		return &codec{"bzip2", func(_ *unpacker, r *bufio.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }}
	}
	return nil
}

func (u *unpacker) openGzip(r *bufio.Reader) (io.Reader, error) {
	if u.gzip == nil {
		u.gzip = new(gzip.Reader)
	}
	return u.gzip, u.gzip.Reset(r)
}

func (u *unpacker) openZstd(r *bufio.Reader) (_ io.Reader, err error) {
	// In stages, the decoder parses a block before it copies its matches, so their cache
	// misses overlap. Beside the tokenisers that is faster even on one core.
	stages := 1
	if u.large {
		stages = min(max(runtime.GOMAXPROCS(0), 2), 4)
	}
	if u.stages != stages {
		u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(stages), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		u.stages = stages
	}
	// The decoder takes new memory whenever a window is larger than those before,
	// and a window is often just its frame's size. An empty frame with the next
	// power of two makes it take enough at once; what it does not use is never touched.
	head, _ := r.Peek(r.Buffered())
	log := bits.Len64(uint64(min(max(zstdWindow(head), zstd.MinWindowSize), maxZstdWindow) - 1))
	empty := append([]byte(zstdMagic), 0, byte(log-10)<<3, 1, 0, 0) // no flags, the window, and a last block of no bytes
	counted := &countingReader{Reader: r}
	u.position = counted.n.Load
	u.halt = func() { _ = u.zstd.Reset(nil) } // ends its goroutines, and fails only if it is closed
	return u.zstd, u.zstd.Reset(io.MultiReader(bytes.NewReader(empty), counted))
}

// A countingReader can be asked how far it is while another goroutine reads it.
type countingReader struct {
	io.Reader
	n atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.n.Add(int64(n))
	return n, err
}

// zstdWindow returns how much text the first frame in head keeps in memory, or 0 if there is none.
func zstdWindow(head []byte) int64 {
	for {
		var h zstd.Header
		rest, err := h.DecodeAndStrip(head)
		switch {
		case err != nil, h.Skippable && uint64(h.SkippableSize) > uint64(len(rest)):
			return 0
		case h.Skippable:
			head = rest[h.SkippableSize:]
		case h.SingleSegment:
			return int64(min(h.FrameContentSize, 1<<62))
		default:
			return int64(h.WindowSize)
		}
	}
}
