package formats

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// maxZstdWindow is that of zstd --long=31, with which some public dumps are packed.
const maxZstdWindow = 1 << 31

// largeFile is the size from which a zstd decoder's goroutines repay their start. Tests lower it.
var largeFile int64 = 16 << 20

// A codec unpacks one compression format, joined streams included.
type codec struct {
	name string
	open func(*unpacker) (io.Reader, error)
}

// decoders are what one compressed file leaves for the next.
type decoders struct {
	gzip     *gzip.Reader
	zstd     *zstd.Decoder
	unpacked *bufio.Reader
	chunks   []byte // for a readAhead
}

// codecOf returns the codec of the data that starts with head, or nil.
func codecOf(head []byte) *codec {
	has := func(at int, magic string) bool { return len(head) > at && bytes.HasPrefix(head[at:], []byte(magic)) }
	switch {
	case has(0, "\x1f\x8b"):
		return &codec{"gzip", (*unpacker).openGzip}
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // a frame, or a skippable one
		return &codec{"zstd", (*unpacker).openZstd}
	case has(0, "\xfd7zXZ\x00"):
		return &codec{"xz", func(u *unpacker) (io.Reader, error) { return xz.NewReader(u.packed) }}
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17\x72\x45\x38\x50\x90")): // a block, or the end
		return &codec{"bzip2", func(u *unpacker) (io.Reader, error) { return bzip2.NewReader(u.packed), nil }}
	}
	return nil
}

func (u *unpacker) openGzip() (io.Reader, error) {
	if u.file.gzip == nil {
		u.file.gzip = new(gzip.Reader)
	}
	return u.file.gzip, u.file.gzip.Reset(u.packed)
}

func (u *unpacker) openZstd() (_ io.Reader, err error) {
	newDecoder := func(goroutines int) (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(goroutines), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	f := u.file
	decoder := f.zstd
	if !f.Trial && f.size >= largeFile {
		f.zstd = nil                 // so that there is only one window
		decoder, err = newDecoder(4) // the library's default, where there are cores
		u.release = decoder.Close
	} else if decoder == nil {
		decoder, err = newDecoder(1)
		f.zstd = decoder
	}
	if err != nil {
		return nil, err
	}
	return decoder, decoder.Reset(u.packed)
}

// fitWindow notes how much text the zstd data that starts with head keeps in
// memory, and refuses more than half of the budget.
func (f *File) fitWindow(head []byte) error {
	f.Memory = zstdWindow(head)
	if f.Memory > maxZstdWindow {
		return fmt.Errorf("its zstd window of %s is over the limit of 2 GiB; unpack it with zstd -d", humanize.IBytes(uint64(f.Memory)))
	}
	if f.size != UnknownSize {
		const tightest = 32 // a window is filled no further than there is text
		f.Memory = min(f.Memory, tightest*f.size)
	}
	if f.Memory > f.Budget/2 {
		return fmt.Errorf("its zstd window takes %s, over half of the memory budget; give Options.Memory=%dMiB or more, or pack it again without --long",
			humanize.IBytes(uint64(f.Memory)), f.Memory>>19+1)
	}
	return nil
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
