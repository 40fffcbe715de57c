package expect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// A batch is large, since its gaps share one pass over the corpus, but bounded, like what is held for it.
const (
	batchGaps  = 8192
	batchBytes = 8 << 20

	budgetPerGap = 1 << 20 // a batch holds the counts of its gaps, so a small budget makes it smaller
)

// spareWorkers wait their turn with a later gap, so that one slow gap leaves no thread idle.
const spareWorkers = 8

// Each calls answer for every gap in parallel, with a model that is prepared
// for it, and passes the answers to use in order, one at a time. Only two
// answers for each thread, and 16 more, are held at once.
func Each[T any](ctx context.Context, m Model, gaps []Gap, opts job.Options,
	answer func(prepared Model, i int) (T, error), use func(i int, answer T) error) error {
	return m.Index().Use(func() error { return each(ctx, m, gaps, opts, answer, use) })
}

func each[T any](ctx context.Context, m Model, gaps []Gap, opts job.Options, answer func(Model, int) (T, error), use func(int, T) error) error {
	size := int(min(batchGaps, 1+opts.Budget()/budgetPerGap))
	for first := 0; first < len(gaps); first += size {
		batch := gaps[first:min(len(gaps), first+size)]
		prepared, err := Prepare(ctx, m, batch, opts)
		if err != nil {
			return err
		}
		turns := make(chan struct{}, opts.Workers())
		err = parallel.Ordered(ctx, cap(turns)+min(spareWorkers, (cap(turns)-1)*spareWorkers), len(batch),
			func(_, i int, slot *T) (err error) {
				turns <- struct{}{}
				defer func() { <-turns }()
				*slot, err = answer(prepared, first+i)
				return err
			},
			func(i int, slot *T) error { return use(first+i, *slot) })
		if err != nil {
			return err
		}
	}
	return nil
}

// A Batch is the gaps of some lines of a file.
type Batch struct {
	Gaps  []Gap
	Lines []int   // of each gap, from 1
	Bad   []error // of each line that has no gap or several, with the file's name and the line
}

// ReadGaps reads a file with one gap a line, skips blank lines, and passes it
// on in batches of bounded size. A bad line does not stop the reading.
func ReadGaps(r io.Reader, name, encoding string, splitter text.Splitter, use func(Batch) error) error {
	var (
		batch   Batch
		bytes   int
		stopped error
	)
	flush := func() error {
		if bytes > 0 {
			stopped = use(batch)
		}
		batch = Batch{}
		bytes = 0
		return stopped
	}
	err := text.ReadLines(r, name, encoding, func(number int, line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		if gap, err := ParseGap(splitter, line); err != nil {
			batch.Bad = append(batch.Bad, fmt.Errorf("%s:%d: %w", name, number, err))
		} else {
			batch.Gaps = append(batch.Gaps, gap)
			batch.Lines = append(batch.Lines, number)
		}
		bytes += len(line)
		if bytes >= batchBytes || len(batch.Gaps)+len(batch.Bad) == batchGaps {
			return flush()
		}
		return nil
	})
	if stopped != nil {
		return stopped // which is not the fault of a line
	}
	return errors.Join(flush(), err)
}

// inFlight counts the calls that share a model's threads.
type inFlight struct{ calls atomic.Int64 }

// enter returns a new call's share of the threads.
func (f *inFlight) enter(threads int) int { return max(1, threads/int(f.calls.Add(1))) }

func (f *inFlight) leave() { f.calls.Add(-1) }
