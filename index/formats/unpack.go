package formats

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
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
	release func() // ends the decoder's goroutines
	ahead   *readAhead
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
	if f.unpacked == nil {
		f.unpacked = bufio.NewReaderSize(nil, headSize)
	}
	f.unpacked.Reset(f.unpacker)
	if !f.Trial && len(head) >= headSize {
		if f.chunks == nil {
			f.chunks = make([]byte, chunksAhead*chunkSize)
		}
		f.unpacker.ahead = startReadAhead(f.unpacker, f.chunks)
		f.unpacked.Reset(f.unpacker.ahead)
	}
	return peek(f.unpacked, headSize)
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
	if n > 0 && u.file.HashUnpacked {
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
	u.damageAt = u.file.raw.size.Load() - int64(u.packed.Buffered())
	return io.EOF
}

// stop waits until the raw bytes are no longer in use.
func (u *unpacker) stop() {
	if u.ahead != nil {
		u.ahead.stop()
		u.ahead = nil
	}
	u.release()
}

// A chunk is as large as a block of text, and a few of them even out the threads' demand.
const chunkSize, chunksAhead = 256 << 10, 8

// A readAhead unpacks on a goroutine of its own. Blocks are read under a lock that
// the tokenising threads share, so a large file is unpacked ahead of them.
type readAhead struct {
	ready   chan chunk
	free    chan []byte
	resting atomic.Bool // the goroutine is between chunks
	current chunk
	unread  []byte
}

type chunk struct {
	data   []byte
	offset int64 // raw bytes behind it
	err    error
}

func startReadAhead(u *unpacker, buffer []byte) *readAhead {
	a := &readAhead{ready: make(chan chunk, chunksAhead), free: make(chan []byte, chunksAhead)}
	for data := range slices.Chunk(buffer, chunkSize) {
		a.free <- data
	}
	go func() {
		defer close(a.ready)
		for data := range a.free {
			a.resting.Store(false)
			n, err := readFull(u, data)
			a.resting.Store(true)
			a.ready <- chunk{data[:n], u.file.raw.size.Load(), err}
			if err != nil {
				return
			}
		}
	}()
	return a
}

func (a *readAhead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.free <- a.current.data
		}
		// A goroutine that is woken on a busy core waits there until its waker stops,
		// which would be when no chunk is left for any thread.
		if len(a.ready) <= chunksAhead/2 && a.resting.Load() {
			runtime.Gosched()
		}
		a.current = <-a.ready
		a.unread = a.current.data
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// stop waits for the goroutine to end.
func (a *readAhead) stop() {
	close(a.free)
	for range a.ready {
	}
}
