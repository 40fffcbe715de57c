package formats

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/zeebo/xxh3"
)

// An unpacker reads compressed data. Where the data is cut off or damaged it
// ends as if it were whole, and keeps the reason. A failed checksum is an error,
// since it condemns text that has been passed on.
type unpacker struct {
	file    *File
	codec   *codec
	packed  *bufio.Reader
	stream  io.Reader
	release func() // ends the decoder's goroutines, if it has any
	err     error

	hash     *xxh3.Hasher // of what has been unpacked, if that is wanted and there is any
	damage   error
	damageAt int64 // in raw bytes
}

// unpack returns a reader of what packed holds, and the start of that, given packed's own start.
func (f *File) unpack(codec *codec, packed *bufio.Reader, head []byte) (*bufio.Reader, []byte, error) {
	if err := f.fitWindow(head); err != nil {
		return nil, nil, err
	}
	f.unpacker = &unpacker{file: f, codec: codec, packed: packed, release: func() {}}
	return peek(&f.unpackedBuffer, f.unpacker)
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.err != nil {
		return 0, u.err
	}
	if u.stream == nil {
		if u.stream, err = u.codec.open(u); err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
	}
	if err == nil {
		n, err = u.stream.Read(p)
	}
	if n > 0 && !u.file.Unhashed {
		if u.hash == nil {
			u.hash = xxh3.New()
		}
		u.hash.Write(p[:n])
	}
	if err != nil {
		u.release()
		u.err = u.explain(err)
	}
	return n, u.err
}

// explain returns what a decoder's error means for the reading.
func (u *unpacker) explain(err error) error {
	switch {
	case err == io.EOF:
		return err
	case u.file.raw.err != nil:
		return u.file.raw.err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrUnknownDictionary):
		return errors.New("the zstd data needs a dictionary, or a window of over 2 GiB; unpack it with zstd -d")
	case errors.Is(err, zstd.ErrCRCMismatch), strings.Contains(err.Error(), "checksum"): // xz and bzip2 have no value for it
		return fmt.Errorf("the %s data fails its checksum, so some of the text before here is wrong; fetch it again, or leave it out", u.codec.name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		u.damage = fmt.Errorf("the %s data is cut off", u.codec.name)
	default:
		u.damage = fmt.Errorf("the %s data is damaged", u.codec.name)
	}
	u.damageAt = u.file.Offset() - int64(u.packed.Buffered())
	return io.EOF
}

// finish reports any damage, which is at a line, and returns the hash of the text.
func (u *unpacker) finish(line uint64) (hash [16]byte, err error) {
	if u.hash != nil {
		hash = u.hash.Sum128().Bytes()
	}
	if u.damage != nil && u.damageAt < u.file.Offset()/2 {
		err = u.file.ErrorAt(line, fmt.Errorf("%w, and most of the file lies beyond that; fetch it again, or leave it out", u.damage))
	} else if u.damage != nil {
		u.file.notes.Note(line, u.damage.Error()+"; the text up to there was read")
	}
	return hash, err
}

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
	gzip           *gzip.Reader
	zstd           *zstd.Decoder
	zstdGoroutines int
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
	f, goroutines := u.file, 1
	if !f.Trial && f.size >= largeFile && f.Threads > 2 { // two threads do better to take turns at decoding
		goroutines = 4 // the library's default, where there are cores
	}
	if f.zstdGoroutines != goroutines {
		f.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(goroutines), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		f.zstdGoroutines = goroutines
	}
	u.release = func() { _ = f.zstd.Reset(nil) } // which fails only if it is closed
	return f.zstd, f.zstd.Reset(u.packed)
}

// fitWindow notes how much text the zstd data that starts with head keeps in
// memory, and refuses more than half of the budget.
func (f *File) fitWindow(head []byte) error {
	f.Memory = min(zstdWindow(head), maxZstdWindow) // the decoder refuses more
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
