package store

import (
	"os"
	"runtime"
	"unsafe"

	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// leastDirect is the fewest bytes that repay a wait for the disk.
const leastDirect = 16 << 10

// transfer reads or writes whole pages: around the system's file cache if they start
// at one in memory, as Go's large arrays do. What is small goes the usual way. So does
// what is refused, for file systems differ in what they take and in how they say no.
func (d *PendingFile) transfer(move func(*os.File, []byte, int64) (int, error), data []byte, offset int64) error {
	if len(data) >= leastDirect && uintptr(unsafe.Pointer(&data[0]))%blockSize == 0 {
		d.opening.Do(func() { d.direct = openDirect(d.Name(), os.O_RDWR) })
		if d.direct != nil {
			done, _ := move(d.direct, data, offset) // a real failure comes again below
			data, offset = data[done:], offset+int64(done)
		}
	}
	_, err := move(d.file, data, offset)
	return err
}

// writeDirectly is [PendingFile.Write] by [PendingFile.transfer].
func (d *PendingFile) writeDirectly(p []byte) error {
	err := d.transfer((*os.File).WriteAt, p, d.written)
	d.advance(len(p))
	return WriteError(d.path, err)
}

// writeSize is the bytes that the disk is given at once: enough to keep its queue full.
const writeSize = 8 << 20

// A directWriter passes whole blocks to a pending file around the system's file cache.
// That spares a copy and the fresh pages to copy into, which on a virtual machine
// took eight times as long as the disk. One buffer is written while the other fills.
type directWriter struct {
	pending       *PendingFile
	arena         offheap.Arena
	filling, full []byte
	done          chan error // holds the result of the last write
}

// Uncached says that the file will not be read whole soon, so the rest of it need not stay in memory.
func (w *Writer) Uncached() { w.uncached = true }

func newDirectWriter(pending *PendingFile) (*directWriter, error) {
	d := &directWriter{pending: pending, done: make(chan error, 1)}
	d.done <- nil
	return d, fault.Guard(func() error {
		buffers := offheap.Alloc[byte](&d.arena, 2*writeSize) // aligned to pages
		d.filling, d.full = buffers[:0:writeSize], buffers[writeSize:writeSize]
		return nil
	})
}

func (d *directWriter) write(p []byte) error {
	for len(p) > 0 {
		n := min(len(p), writeSize-len(d.filling))
		d.filling = append(d.filling, p[:n]...)
		p = p[n:]
		if len(d.filling) < writeSize {
			break
		}
		if err := <-d.done; err != nil {
			d.done <- err
			return err
		}
		d.filling, d.full = d.full[:0], d.filling
		go func(full []byte) { d.done <- d.pending.writeDirectly(full) }(d.full)
		runtime.Gosched() // the write starts now, though all threads are busy
	}
	return nil
}

// close waits for the write in flight, and writes the rest if it is wanted.
func (d *directWriter) close(wanted bool) error {
	defer d.arena.Free()
	err := <-d.done
	if err == nil && wanted {
		_, err = d.pending.Write(d.filling)
	}
	return err
}
