package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

func TestAnUncachedFileHasTheSameBytes(t *testing.T) {
	data := pattern(3*writeSize+12345, 1)
	write := func(uncached bool, piece int) *Writer {
		w, err := Create(tempPath(t), testKind)
		must(t, err)
		if t.Cleanup(w.Discard); uncached {
			w.Uncached()
		}
		w.Begin("data")
		for part := range slices.Chunk(data, piece) {
			_, err := w.Write(part)
			must(t, err)
		}
		if (w.direct != nil) != uncached {
			t.Errorf("uncached is %v, but the direct writer is %v", uncached, w.direct)
		}
		return w
	}
	read := func(w *Writer) []byte {
		must(t, w.Commit())
		file, err := os.ReadFile(w.path)
		must(t, err)
		return file
	}
	want := read(write(false, 1<<20))
	for _, piece := range []int{1000, 1<<20 + 1, len(data)} {
		if !bytes.Equal(read(write(true, piece)), want) {
			t.Errorf("in pieces of %d bytes, the file differs", piece)
		}
	}
	w := write(true, 1<<20)
	w.Discard()
	if left, _ := os.ReadDir(filepath.Dir(w.path)); len(left) > 0 {
		t.Errorf("a discarded pending left %v", left)
	}
}

func TestARefusedDirectWriteGoesThroughTheCache(t *testing.T) {
	var arena offheap.Arena
	defer arena.Free()
	data := offheap.Alloc[byte](&arena, 1<<20) // aligned
	copy(data, pattern(len(data), 2))
	for why, spoil := range map[string]func(*PendingFile) error{
		"the offset is not aligned": func(d *PendingFile) error { return d.writeDirectly([]byte("abc")) },
		"the file takes no write": func(d *PendingFile) (err error) {
			d.opening.Do(func() { d.direct, err = os.Open(d.Name()) })
			return err
		},
	} {
		pending := pendingOf(t, tempPath(t), "")
		must(t, spoil(pending))
		before := pending.Size()
		must(t, pending.writeDirectly(data))
		if got, _ := os.ReadFile(pending.Name()); !bytes.Equal(got[before:], data) || pending.Size() != int64(len(got)) {
			t.Errorf("when %s, the file has %d bytes, and its size is %d", why, len(got), pending.Size())
		}
	}
}

func TestScratchNoticesALostWrite(t *testing.T) {
	s, err := NewScratch(t.TempDir())
	must(t, err)
	defer s.Close()
	for _, size := range []int{400, 4 * leastDirect} {
		e, err := s.Append(offheap.Cast[uint32](pattern(size, 1)))
		must(t, err)
		_, err = s.WriteAt(make([]byte, size), e.offset)
		must(t, err)
		if _, err := s.Load(nil, e); !errors.Is(err, errLostWrite) {
			t.Errorf("%d lost bytes gave %v", size, err)
		}
	}
}

func TestScratchGivesBackWhatWasAppended(t *testing.T) {
	s, err := NewScratch(t.TempDir())
	must(t, err)
	defer s.Close()
	data, sizes := offheap.Cast[uint32](pattern(4<<20, 3)), []int{0, 1, 1023, 1024, leastDirect / 4, 100_001, 5, 300_000}
	list := func(i int) []uint32 { return data[i/len(sizes):][:sizes[i%len(sizes)]] } // the later ones are not aligned
	extents := make([]Extent, 2*len(sizes))
	must(t, parallel.For(t.Context(), 4, len(extents), func(_, i int) (err error) {
		extents[i], err = s.Append(list(i))
		return err
	}))
	must(t, parallel.For(t.Context(), 4, len(extents), func(_, i int) error {
		if got, err := s.Load(nil, extents[i]); err != nil || !slices.Equal(got, list(i)) {
			t.Errorf("list %d differs", i)
		}
		return nil
	}))
}
