package offheap

// The first touch of a page costs the system a fault and a clearing, and on a
// virtual machine up to a millisecond a megabyte. So one stage of a job can leave
// its arrays for the next to write over.

import (
	"slices"
	"sync"
	"time"

	"github.com/lexspace/lexspace/index/job"
)

// spareTime is how long recycled memory waits for a taker.
const spareTime = 2 * time.Second

var spare struct {
	sync.Mutex
	pieces [][]byte
	size   int64
	timer  *time.Timer
}

// Recycle is [Arena.Free], but keeps for [Reuse] as much as the job's budget can spare.
func (a *Arena) Recycle(opts job.Options) {
	spare.Lock()
	defer spare.Unlock()
	most := min(opts.Budget()/2, opts.Budget()-512<<20)
	a.mapped = slices.DeleteFunc(a.mapped, func(memory []byte) bool {
		fits := canMoveMemory && spare.size+int64(len(memory)) <= most
		if fits {
			spare.pieces = append(spare.pieces, memory)
			spare.size += int64(len(memory))
		}
		return fits
	})
	a.Free()
	if spare.timer != nil {
		spare.timer.Reset(spareTime)
	} else if spare.size > 0 {
		spare.timer = time.AfterFunc(spareTime, freeSpare)
	}
}

func freeSpare() {
	spare.Lock()
	defer spare.Unlock()
	(&Arena{spare.pieces}).Free()
	spare.pieces, spare.size = nil, 0
}

// takeSpare returns the pieces that were recycled last, up to size bytes.
func takeSpare(size int) (pieces [][]byte) {
	spare.Lock()
	defer spare.Unlock()
	for last := len(spare.pieces) - 1; last >= 0 && size > 0; last-- {
		piece := spare.pieces[last]
		n := min(size, len(piece))
		spare.pieces[last] = piece[n:]
		if n == len(piece) {
			spare.pieces = slices.Delete(spare.pieces, last, last+1)
		}
		pieces = append(pieces, piece[:n])
		size -= n
		spare.size -= int64(n)
	}
	return pieces
}
