package text

// Blocks are read under a lock that the tokenising threads share, so a large
// compressed source is unpacked ahead of them, in a goroutine of its own.

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"
)

const chunksAhead = 8

// largeFile is the size from which a decoder may have goroutines of its own. Tests lower it.
var largeFile int64 = 16 << 20

// An unpacker reads compressed data. Where the data is cut off or damaged it
// ends as if it were whole, and keeps the reason. A failed checksum is an error,
// since it condemns text that has been passed on.
type unpacker struct {
	offset int64 // raw bytes behind what was read
	damage error
	hash   *xxh3.Hasher // of what has been unpacked, if that is wanted and there is any

	current     chunk
	unread      []byte
	produce     func(buffer []byte) chunk
	ready, free chan chunk  // nil unless a goroutine works ahead
	resting     atomic.Bool // that goroutine is between chunks

	*spares
	large    bool
	position func() int64 // the raw bytes that the decoder has taken
	halt     func()       // keeps it from taking more
}

type chunk struct {
	data        []byte
	offset      int64
	err, damage error
}

// unpack returns a reader of what packed holds, or nil if it is not compressed.
func (in *input) unpack(packed *bufio.Reader, head []byte) *unpacker {
	codec := codecOf(head)
	if codec == nil {
		return nil
	}
	var stream io.Reader
	u := &unpacker{spares: in.spares, large: !in.trial && in.Size >= largeFile, halt: func() {}}
	u.position = func() int64 { return in.raw.size - int64(packed.Buffered()) }
	u.produce = func(buffer []byte) (c chunk) {
		if stream == nil {
			if stream, c.err = codec.open(u, packed); c.err == io.EOF {
				c.err = io.ErrUnexpectedEOF
			}
		}
		if c.err == nil {
			if c.data, c.err = readFull(stream, buffer); len(c.data) > 0 && in.hashesText {
				if u.hash == nil {
					u.hash = xxh3.New()
				}
				u.hash.Write(c.data)
			}
		}
		if c.offset = u.position(); c.err != nil {
			u.halt()
		}
		switch {
		case c.err == nil || c.err == io.EOF:
		case in.raw.err != nil:
			c.err = in.raw.err
		case errors.Is(c.err, zstd.ErrWindowSizeExceeded), errors.Is(c.err, zstd.ErrUnknownDictionary):
			c.err = fmt.Errorf("the zstd data cannot be read (%w); unpack it with zstd -d", c.err)
		case errors.Is(c.err, io.ErrUnexpectedEOF):
			c.err, c.damage = io.EOF, fmt.Errorf("the %s data is cut off", codec.name)
		case errors.Is(c.err, zstd.ErrCRCMismatch), strings.Contains(c.err.Error(), "checksum"): // xz and bzip2 have no value for it
			c.err = fmt.Errorf("the %s data is damaged (%v), so some of the text before here is wrong; fetch it again, or leave it out", codec.name, c.err)
		default:
			c.err, c.damage = io.EOF, fmt.Errorf("the %s data is damaged (%v)", codec.name, c.err)
		}
		return c
	}
	if !in.trial && len(head) >= headSize {
		u.workAhead()
	}
	return u
}

func (u *unpacker) workAhead() {
	ready, free := make(chan chunk, chunksAhead+1), make(chan chunk, chunksAhead+1)
	for range chunksAhead {
		free <- chunk{}
	}
	u.ready, u.free = ready, free
	go func() {
		defer close(ready)
		for c := range free {
			u.resting.Store(false)
			c = u.refill(c, blockSize)
			u.resting.Store(true)
			if ready <- c; c.err != nil {
				return
			}
		}
	}()
}

func (u *unpacker) refill(old chunk, size int) chunk {
	if old.data == nil {
		old.data = u.takeChunk()
	}
	return u.produce(old.data[:size])
}

func (u *unpacker) Read(p []byte) (int, error) {
	for len(u.unread) == 0 {
		if u.current.err != nil {
			return 0, u.current.err
		}
		if u.ready == nil {
			u.current = u.refill(u.current, headSize/4)
		} else {
			// A goroutine that is woken on a busy core waits there until its waker stops,
			// which would be when no chunk is left for any thread.
			if u.free <- u.current; len(u.ready) <= chunksAhead/2 && u.resting.Load() {
				runtime.Gosched()
			}
			u.current = <-u.ready
		}
		u.unread, u.offset, u.damage = u.current.data, u.current.offset, u.current.damage
	}
	n := copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}

// stop waits until the raw bytes are no longer in use, and gives back the chunks.
func (u *unpacker) stop() {
	if u.ready != nil {
		close(u.free)
		for _, chunks := range []chan chunk{u.ready, u.free} {
			for c := range chunks {
				u.keepChunk(c.data)
			}
		}
		u.ready = nil
	}
	u.halt()
	u.keepChunk(u.current.data)
	u.current, u.unread = chunk{err: io.EOF}, nil
}

// readFull fills buffer from r, and returns the part that was filled. Unlike
// [io.ReadFull] it passes on r's own error, so that an end and a cut differ.
func readFull(r io.Reader, buffer []byte) (_ []byte, err error) {
	filled := 0
	for filled < len(buffer) && err == nil {
		var n int
		n, err = r.Read(buffer[filled:])
		filled += n
	}
	return buffer[:filled], err
}
