package count

// A run is the counts of a part of a corpus, row after row. It is counted through the
// widest window that a reader may ask for, so that one run serves them all.
//
// A row is one or more records, and a record is its row's number, the lengths of two lists, and those lists.
// tallied.go and windows.go have the two kinds.

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
)

// A Run is saved counts. It serves only while its file is in use.
type Run struct {
	runHeader
	words   store.Array[uint32]
	ends    []uint64 // where each batch starts in words, and the last one ends
	lengths []uint64 // as in [Table]
	shift   uint32   // what its documents' numbers lack
}

type runHeader struct {
	Taps        []asm.Tap `json:"taps"`
	ContextBits uint      `json:"context_bits"`
	Continues   bool      `json:"continues"`
}

// OpenRun finds what [Save] stored.
func OpenRun(f *store.File, prefix string) Run {
	r := Run{
		words: store.Get[uint32](f, prefix+"counts"),
		ends:  store.Get[uint64](f, prefix+"counts.ends").All(),
	}
	f.JSON(prefix+"counts.header", &r.runHeader)
	if f.Has(prefix + "counts.lengths") {
		r.lengths = store.Get[uint64](f, prefix+"counts.lengths").All()
	}
	return r
}

// between returns the words of the batches [lo, hi).
func (r *Run) between(lo, hi int) store.Array[uint32] {
	return r.words.Part(int(r.ends[lo]), int(r.ends[hi]))
}

// wideTaps returns the plan's taps, with all but the sides telling every row apart.
func (p *Plan) wideTaps() []asm.Tap {
	taps := slices.Clone(p.Taps)
	window := taps[p.Sides:]
	var bases []uint32
	for _, tap := range window {
		bases = append(bases, tap.Base)
	}
	bases = slices.Compact(slices.Sorted(slices.Values(bases)))
	limit := uint32(FirstRow + len(p.Counts))
	for i, tap := range window {
		window[i].Base = bases[0] + uint32(slices.Index(bases, tap.Base))*(limit+1)
		window[i].Limit = limit
	}
	return taps
}

// writeRun stores all that the table holds as one run.
func (t *Table) writeRun(ctx context.Context, w *store.Writer, prefix string) error {
	t.saving = true
	header := runHeader{Taps: t.plan.wideTaps(), Continues: t.continues}
	if err := t.prepare(ctx, header.Taps); err != nil {
		return err
	}
	worth := t.worthSaving()
	header.ContextBits = uint(min(bits.Len(uint(len(worth))), 31))
	cursors, free := t.Cursors(t.Readers(0))
	defer free()
	ends := make([]uint64, 1, len(t.Batches))
	encode := func(worker, batch int, words *[]uint32) error {
		c := cursors[worker]
		c.prepare()
		*words = (*words)[:0]
		ahead := t.positions(t.Batches[batch], t.Batches[batch+1])
		for row := t.Batches[batch]; row < t.Batches[batch+1]; row++ {
			n := len(t.positions(row, row+1))
			switch {
			case !t.wants(row):
			case n <= MaxWindows && t.merger == nil && len(header.Taps) > 0:
				*words = c.appendWindows(*words, row, ahead, n)
			default:
				c.count(batch, row, ahead, n)
				*words = appendTallied(*words, row, c.tally, worth, header.ContextBits)
			}
			ahead = ahead[n:]
		}
		return nil
	}
	write := func(batch int, words *[]uint32) error {
		ends = append(ends, ends[batch]+uint64(len(*words)))
		_, err := w.Write(offheap.Bytes(*words))
		return err
	}
	w.Begin(prefix + "counts")
	if err := parallel.Ordered(ctx, len(cursors), len(t.Batches)-1, encode, write); err != nil {
		return err
	}
	store.Put(w, prefix+"counts.ends", ends)
	w.PutJSON(prefix+"counts.header", header)
	return nil
}

// recordHead is the number of words before a record's lists.
const recordHead = 3

// ofWindows marks the first length of a record that holds windows.
const ofWindows = 1 << 31

// addRecords adds a row's records to the tally, passes over those of earlier rows, and returns the rest.
func (c *Cursor) addRecords(r *Run, words []uint32, row int) []uint32 {
	for len(words) > 0 && int(words[0]) <= row {
		first := words[recordHead:][:words[1]&^ofWindows]
		second := words[recordHead+len(first):][:words[2]]
		switch {
		case int(words[0]) < row:
		case words[1]&ofWindows != 0:
			c.holdWindows(first, second)
		default:
			c.addHeldWindows()
			c.addTallied(r, first, offheap.Cast[pair](second))
		}
		words = words[recordHead+len(first)+len(second):]
	}
	return words
}

const spillKind store.Kind = "spill"

func spillPrefix(run int) string { return fmt.Sprint(run, ".") }

// spillStretch moves the stretch's counts to a temporary file.
func (t *Table) spillStretch(ctx context.Context, run int) (err error) {
	if t.spill == nil {
		path := filepath.Join(cmp.Or(t.opts.TempDir, os.TempDir()), "(temporary file)")
		if t.spill, err = store.Private().Create(path, spillKind); err != nil {
			return err
		}
		t.spill.Uncached()
	}
	defer t.freeStretch()
	return t.writeRun(ctx, t.spill, spillPrefix(run))
}

// openSpill makes so many spilled runs a part of the table.
func (t *Table) openSpill(n int) (err error) {
	if n == 0 {
		return nil
	}
	if _, err := t.spill.Finish(); err != nil {
		return err
	}
	if t.spilled, err = store.Open(t.spill.Name(), spillKind); err != nil {
		return err
	}
	runs := make([]Run, n)
	for i := range runs {
		runs[i] = OpenRun(t.spilled, spillPrefix(i))
	}
	t.merger = newMerger(runs, t.opts)
	return nil
}
