package store

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

// A File is an open container. Goroutines may share it. Its sections may be
// read only inside [File.Use].
type File struct {
	path     string
	info     os.FileInfo
	data     mmap.MMap
	body     []byte // header and sections
	sums     []uint64
	verified []atomic.Uint64 // a bit for each block
	claimed  []atomic.Bool   // for each 64 blocks: a thread has begun on them
	sections []Section
	id       ID
	version  int
	refs     RefCount

	opening sync.Once
	direct  *os.File // as for a [PendingFile]
}

// KindOf returns the kind of the file at path.
func KindOf(path string) (Kind, error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readHeader(file)
}

// openRegular looks before it opens, since opening a pipe can block, and reading one uses it up.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: %w: it is a folder", path, ErrKind)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w: it is a pipe or a device, which cannot be mapped; save it as a file first", path, ErrKind)
	}
	return os.Open(path)
}

func readHeader(file *os.File) (Kind, error) {
	path := file.Name()
	header := make([]byte, 32)
	n, err := io.ReadFull(file, header)
	switch {
	case err == io.EOF:
		return "", fmt.Errorf("%s: %w: it is empty", path, ErrForeign)
	case err != nil && err != io.ErrUnexpectedEOF:
		return "", err
	case !HasMagic(header):
		return "", fmt.Errorf("%s: %w", path, ErrForeign)
	case n < len(header):
		return "", damaged(path, "it is cut short")
	case le.Uint64(header[24:]) != xxh3.Hash(header[:24]):
		return "", damaged(path, "its header fails its checksum")
	case le.Uint32(header[8:]) > Version:
		return "", fmt.Errorf("%s: %w: its format is version %d and this program reads up to %d; upgrade lexspace",
			path, ErrNewer, le.Uint32(header[8:]), Version)
	}
	return Kind(unpadded(header[12:24])), nil
}

// Open maps the file at path, which must be of the given kind.
func Open(path string, kind Kind) (*File, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	if found != kind {
		return nil, fmt.Errorf("%s: %w: it is a %s file, where a %s file is needed", path, ErrKind, found, kind)
	}
	f := &File{path: path}
	if f.info, err = file.Stat(); err != nil {
		return nil, err
	}
	if f.data, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	if err := fault.Guard(f.readContents); err != nil {
		f.data.Unmap()
		return nil, err
	}
	return f, nil
}

func (f *File) readContents() error {
	size := uint64(len(f.data))
	if size < headerSize+trailerSize || string(f.data[size-8:]) != endMagic {
		return f.Damaged("it is truncated, or its end was overwritten")
	}
	trailer := f.data[size-trailerSize:]
	bodySize, count := le.Uint64(trailer), le.Uint64(trailer[8:])
	blocks := (bodySize + blockSize - 1) / blockSize
	contents := bodySize + 8*blocks
	if bodySize < headerSize || bodySize > size || bodySize%alignment != 0 || count > size || contents+count*entrySize+trailerSize != size ||
		le.Uint64(trailer[32:]) != xxh3.Hash(f.data[contents:size-16]) {
		return f.Damaged("its table of contents fails its checksum")
	}
	for entry := range slices.Chunk(f.data[contents:size-trailerSize], entrySize) {
		offset, length := le.Uint64(entry[nameSize:]), le.Uint64(entry[nameSize+8:])
		if offset%alignment != 0 || offset > bodySize || length > bodySize-offset {
			return f.Damaged("a section lies outside the file")
		}
		f.sections = append(f.sections, Section{unpadded(entry[:nameSize]), int64(offset), int64(length)})
	}
	f.body = f.data[:bodySize]
	f.sums = offheap.Cast[uint64](f.data[bodySize:contents])
	f.verified = make([]atomic.Uint64, (blocks+63)/64)
	f.claimed = make([]atomic.Bool, len(f.verified))
	f.id = ID(trailer[16:32])
	f.version = int(le.Uint32(f.data[8:]))
	return nil
}

// Path returns the path that the file was opened by.
func (f *File) Path() string { return f.path }

// ID returns the file's identity.
func (f *File) ID() ID { return f.id }

// Version returns the version of the format that the file was written in.
func (f *File) Version() int { return f.version }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.info.Size() }

// Sections lists the file's sections.
func (f *File) Sections() []Section { return slices.Clone(f.sections) }

// Has reports whether the file has the named section.
func (f *File) Has(name string) bool { return f.find(name) >= 0 }

func (f *File) find(name string) int {
	return slices.IndexFunc(f.sections, func(s Section) bool { return s.Name == name })
}

// Use calls read with the file held open. Damage, a mapping fault, and a file
// that was overwritten meanwhile all become errors.
func (f *File) Use(read func() error) error {
	return f.refs.Do(func() error {
		f.AssertUnchanged()
		defer f.AssertUnchanged()
		return read()
	})
}

// AssertUnchanged fails the enclosing guard if another file's bytes have been written over f.
func (f *File) AssertUnchanged() {
	if ID(f.data[len(f.data)-trailerSize+16:]) != f.id {
		fault.Raise(fmt.Errorf("%s was overwritten while it was open: open it again", f.path))
	}
}

// Close waits for calls in flight, and unmaps the file.
func (f *File) Close() error {
	return f.refs.Close(func() error {
		if f.direct != nil {
			f.direct.Close()
		}
		return f.data.Unmap()
	})
}

// JSON decodes the named section into v. It must run inside [File.Use].
func (f *File) JSON(name string, v any) {
	if err := json.Unmarshal(Get[byte](f, name).All(), v); err != nil {
		fault.Raise(f.Damaged("section %q: %v", name, err))
	}
}

// Check verifies every byte of the file.
func (f *File) Check(ctx context.Context, opts job.Options) error {
	return f.Use(func() error {
		f.verifySums()
		return parallel.Spans(ctx, opts.Workers(), len(f.body), checkSpan, func(_, lo, hi int) {
			f.verifyAnew(lo, hi)
			f.evict(lo, hi)
		})
	})
}

// checkSpan is how much is kept resident while a whole file is read.
const checkSpan = 4 << 20

func (f *File) verifySums() {
	f.Require(ID(xxh3.Hash128(f.data[len(f.body):len(f.data)-trailerSize]).Bytes()) == f.id, "its checksums do not match its identity")
}

// verifyAnew is verify, also for the blocks that have passed before.
func (f *File) verifyAnew(lo, hi int) {
	for block := lo / blockSize; block*blockSize < hi; block++ {
		f.verifyBlock(block)
	}
}

// verify makes sure of the bytes [lo, hi).
func (f *File) verify(lo, hi int) {
	if block := uint(lo) / blockSize; lo < hi && block == uint(hi)/blockSize && f.isVerified(block) {
		return
	}
	// Threads that want one long stretch take turns at its groups of blocks, or each would hash them all.
	const group = 64 * blockSize
	for i := (lo + group - 1) / group; i < hi/group; i++ {
		if !f.claimed[i].Load() && !f.claimed[i].Swap(true) {
			f.verifyEach(i*group, (i+1)*group)
		}
	}
	f.verifyEach(lo, hi)
}

func (f *File) isVerified(block uint) bool { return f.verified[block/64].Load()>>(block%64)&1 != 0 }

func (f *File) verifyEach(lo, hi int) {
	for block := uint(lo) / blockSize; block*blockSize < uint(hi); block++ {
		switch bits := f.verified[block/64].Load(); {
		case bits == 1<<64-1:
			block |= 63
		case bits>>(block%64)&1 == 0:
			f.verifyBlock(int(block))
		}
	}
}

func (f *File) verifyBlock(block int) {
	at := block * blockSize
	if xxh3.Hash(f.body[at:min(len(f.body), at+blockSize)]) != f.sums[block] {
		fault.Raise(f.Damaged("the block at byte %d fails its checksum", at))
	}
	f.verified[block/64].Or(1 << (block % 64))
}

func (f *File) evict(lo, hi int) { evict(f.body[lo&^(os.Getpagesize()-1) : hi]) }

// Damaged returns an error that says what is wrong with the file, and the remedy.
func (f *File) Damaged(format string, args ...any) error {
	return damaged(f.path, fmt.Sprintf(format, args...))
}

// Require fails the enclosing guard unless ok, calling the file damaged.
// It is for what checksums cannot show: sections that contradict each other.
func (f *File) Require(ok bool, what string) {
	if !ok {
		fault.Raise(f.Damaged("%s", what))
	}
}

func damaged(path, what string) error {
	return fmt.Errorf("%s: %w: %s; restore it from a copy or build it again", path, ErrDamaged, what)
}
