package text

// An index needs its blocks in order, yet unpacking and parsing on one thread cannot keep many
// others busy. So sources are grouped into runs, by their sizes alone, and the next few runs are
// read at once, each into a queue. No block spans two runs, so none depends on the number of threads.

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/plumbing/fault"
)

// aheadShare of a reader's budget is for the runs that are read ahead.
const aheadShare = 8

// leastRun is the fewest bytes of text that repay a goroutine and its decoders. Tests lower it.
var leastRun int64 = 4 << 20

// runs are what a reader that reads ahead has still to give out.
type runs struct {
	waiting []*run
	atOnce  int // that are read ahead, or 0
	depth   int // of a queue
	spare   sync.Pool

	ctx     context.Context
	cancel  func()
	failure error
	reading sync.WaitGroup
}

// A run is the sources [from, to), with their own reader once that is needed.
type run struct {
	from, to int
	reader   *Reader
	queue    chan *step // nil unless it is read ahead
	before   int64      // raw bytes of the sources before it
}

// A step is what one call of a run's reader gave, and how far it had then come.
type step struct {
	block   Block
	err     error
	digests []Digest
	offset  int64
}

// ReadAhead lets a reader of all its sources work on up to n of them at once. It must come before the
// first Next. It lowers the budget and may move the cuts between blocks, but alike for every n.
func (r *Reader) ReadAhead(n int) {
	const leastMemory = 16 << 20 // of a run, beside its decoder: buffers, and a queue that is worth having
	isStream := func(s Source) bool { return s.Path == "" }
	isSlow := func(s Source) bool { return s.packed || s.layout != Plain || s.Size < leastRun }
	if r.format.Dedup || slices.ContainsFunc(r.sources, isStream) || !slices.ContainsFunc(r.sources, isSlow) {
		return
	}
	all := new(runs)
	var size, decoder int64
	from := 0
	for i, source := range r.sources {
		decoder = max(decoder, source.memory)
		size += source.TextSize()
		if size >= leastRun || i == len(r.sources)-1 {
			all.waiting = append(all.waiting, &run{from: from, to: i + 1})
			from, size = i+1, 0
		}
	}
	if len(all.waiting) == 1 {
		return
	}
	room := r.Budget / aheadShare
	r.Budget -= room
	if n = min(n, len(all.waiting), int(room/(decoder+leastMemory))); n > 1 {
		const blockMemory = 4 * blockSize // with marks and spare room, and garbage that waits for the collector
		all.atOnce = n
		all.depth = int((room/int64(n) - decoder) / blockMemory)
		r.opener.Threads /= n
	}
	all.ctx, all.cancel = context.WithCancel(r.ctx)
	all.spare.New = func() any { return new(step) }
	r.runs = all
}

// nextOfRuns is [Reader.Next] after [Reader.ReadAhead].
func (r *Reader) nextOfRuns(b *Block) error {
	all := r.runs
	for len(all.waiting) > 0 {
		for _, run := range all.waiting[:min(len(all.waiting), max(1, all.atOnce))] {
			if run.reader == nil {
				r.begin(run)
			}
		}
		first := all.waiting[0]
		s := all.take(first)
		if s.err != nil {
			all.failure = cmp.Or(all.failure, s.err)
			all.cancel() // its goroutine has ended, so no later call may wait for it
			return all.failure
		}
		r.Digests = append(r.Digests, s.digests[r.next()-first.from:]...)
		r.finished = first.before + s.offset
		*b, s.block = s.block, *b
		all.spare.Put(s)
		if r.next() == first.to {
			r.end(first)
		}
		if len(b.Text) > 0 {
			return nil
		}
	}
	return io.EOF
}

// begin gives a run its reader, and starts that if runs are read ahead.
func (r *Reader) begin(run *run) {
	all := r.runs
	run.reader = &Reader{
		BlockSize: r.BlockSize, Unpacked: map[int][16]byte{}, Unhashed: r.Unhashed, Notes: r.Notes,
		ctx: all.ctx, sources: r.sources, from: run.from, to: run.to, format: r.format, opener: r.opener,
	}
	if all.atOnce == 0 {
		return
	}
	run.queue = make(chan *step, all.depth)
	all.reading.Go(func() {
		for more := true; more; {
			s := all.read(run)
			more = s.err == nil && !run.reader.Done()
			select {
			case run.queue <- s:
			case <-all.ctx.Done():
				return
			}
		}
	})
}

// end drops the first run, which has been given out whole.
func (r *Reader) end(first *run) {
	for i, hash := range first.reader.Unpacked {
		r.Unpacked[first.from+i] = hash
	}
	all := r.runs
	all.waiting[0] = nil
	all.waiting = all.waiting[1:]
	if len(all.waiting) > 0 {
		all.waiting[0].before = r.finished
	}
}

// read takes a run's next step. At its end the block may be empty.
func (all *runs) read(run *run) *step {
	s := all.spare.Get().(*step)
	if s.err = fault.Guard(func() error { return run.reader.Next(&s.block) }); s.err == io.EOF {
		s.err = nil
	}
	s.digests, s.offset = run.reader.Digests, run.reader.Offset()
	return s
}

// take returns a run's next step, from its queue if it has one.
func (all *runs) take(run *run) *step {
	if run.queue == nil {
		return all.read(run)
	}
	select {
	case s := <-run.queue:
		return s
	case <-all.ctx.Done():
		return &step{err: all.ctx.Err()}
	}
}

// close stops the reading, and releases the sources that are open.
func (all *runs) close() {
	all.cancel()
	all.reading.Wait()
	for _, run := range all.waiting {
		if run.reader != nil {
			run.reader.Close()
		}
	}
	all.waiting = nil
}
