package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/zeebo/xxh3"
)

// A Writer streams sections into a new file. Its first error sticks, and is
// returned by every later Write and by Finish.
type Writer struct {
	*PendingFile
	size     int64
	partial  []byte // the start of a block, not yet summed or written
	sums     []uint64
	sections []Section
	err      error

	uncached bool
	direct   *directWriter // once the file has proved large
}

// Create is [Template.Create] with the zero template.
func Create(path string, kind Kind) (*Writer, error) { return Template{}.Create(path, kind) }

// Create starts a file that will appear at path when it is published.
// The caller must Discard it in the end, whether or not it was published.
func (t Template) Create(path string, kind Kind) (*Writer, error) {
	pending, err := t.CreatePending(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{PendingFile: pending}
	header := appendPadded(le.AppendUint32([]byte(magic), uint32(cmp.Or(t.Version, Version))), string(kind), kindSize)
	w.append(le.AppendUint64(header, xxh3.Hash(header)))
	return w, nil
}

// Begin starts a section, whose bytes are those of the following writes.
func (w *Writer) Begin(name string) {
	w.pad()
	w.sections = append(w.sections, Section{Name: name, Offset: w.size})
}

// Write adds p to the current section.
func (w *Writer) Write(p []byte) (int, error) {
	w.append(p)
	if w.err != nil {
		return 0, w.err
	}
	w.sections[len(w.sections)-1].Size += int64(len(p))
	return len(p), nil
}

// Put writes a whole section of numbers.
func Put[T offheap.Number](w *Writer, name string, values []T) {
	w.Begin(name)
	_, _ = w.Write(offheap.Bytes(values)) // the error sticks
}

// PutLarge is [Put] for a section that takes long enough to need cancelling.
func PutLarge[T offheap.Number](ctx context.Context, w *Writer, name string, values []T) error {
	w.Begin(name)
	for part := range slices.Chunk(offheap.Bytes(values), 16<<20) {
		if _, err := w.Write(part); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// PutJSON writes a section that holds v as JSON.
func (w *Writer) PutJSON(name string, v any) {
	data, err := json.Marshal(v)
	if w.err == nil {
		w.err = err
	}
	Put(w, name, data)
}

// Finish completes the file and returns its identity. It is still a pending file.
func (w *Writer) Finish() (ID, error) {
	w.pad()
	w.flush(w.partial)
	w.endDirect(w.err == nil)
	tail := append([]byte(nil), offheap.Bytes(w.sums)...)
	contents := len(tail)
	for _, s := range w.sections {
		tail = appendPadded(tail, s.Name, nameSize)
		tail = le.AppendUint64(le.AppendUint64(tail, uint64(s.Offset)), uint64(s.Size))
	}
	id := ID(xxh3.Hash128(tail).Bytes())
	tail = le.AppendUint64(le.AppendUint64(tail, uint64(w.size)), uint64(len(w.sections)))
	tail = append(tail, id[:]...)
	tail = append(le.AppendUint64(tail, xxh3.Hash(tail[contents:])), endMagic...)
	if w.err == nil {
		_, w.err = w.PendingFile.Write(tail)
	}
	return id, w.err
}

// Discard removes the pending file, if it has not been published.
func (w *Writer) Discard() {
	w.endDirect(false)
	w.PendingFile.Discard()
}

func (w *Writer) endDirect(wanted bool) {
	if w.direct != nil {
		w.err = cmp.Or(w.err, w.direct.close(wanted))
		w.direct = nil
	}
}

// Commit finishes the file and publishes it.
func (w *Writer) Commit() error {
	if _, err := w.Finish(); err != nil {
		return err
	}
	return w.Publish()
}

func (w *Writer) pad() {
	var zeros [alignment]byte
	w.append(zeros[:-w.size&(alignment-1)])
}

// append passes whole blocks to the file, copying only what is small or left over.
func (w *Writer) append(p []byte) {
	const batch = 16 * blockSize // the least that is worth a system call
	w.size += int64(len(p))
	if len(w.partial)+len(p) >= batch {
		fill := -len(w.partial) & (blockSize - 1)
		w.partial = append(w.partial, p[:fill]...)
		w.flush(w.partial)
		w.partial = w.partial[:0]
		p = p[fill:]
		whole := len(p) &^ (blockSize - 1)
		w.flush(p[:whole])
		p = p[whole:]
	}
	w.partial = append(w.partial, p...)
}

// flush sums and writes blocks, a cache-sized stretch at a time.
func (w *Writer) flush(p []byte) {
	for len(p) > 0 && w.err == nil {
		stretch := p[:min(len(p), 2<<20)]
		for at := 0; at < len(stretch); at += blockSize {
			w.sums = append(w.sums, xxh3.Hash(stretch[at:min(len(stretch), at+blockSize)]))
		}
		if w.direct != nil {
			w.err = w.direct.write(stretch)
		} else {
			_, w.err = w.PendingFile.Write(stretch)
		}
		if w.err == nil && w.uncached && w.direct == nil && w.written >= writeSize {
			w.direct, w.err = newDirectWriter(w.PendingFile)
		}
		p = p[len(stretch):]
	}
}
