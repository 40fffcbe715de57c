package count

// A run is the counts of a part of a corpus, row after row. It is counted through the
// widest window that a reader may ask for, so that one run serves them all.
//
// A row that has counts starts with its number, and with how many words each of its two lists has. The first has a
// word for each context: the context in the low bits, and its count in the rest. Where that does not
// fit, the count there is 1, and the second list has the remainder, as pairs.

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

// worthSaving returns a 1 for each of the window's contexts that a reader may need.
func (t *Table) worthSaving() []uint8 {
	worth := make([]uint8, t.window.Room())
	done := map[uint32]bool{}
	for i, tap := range t.taps {
		all := i < t.plan.Sides || t.plan.IsContext == nil
		for value := uint32(FirstRow); value <= tap.Limit && !done[tap.Base]; value++ {
			if all || value < tap.Limit && t.plan.IsContext(int(value-FirstRow)) {
				worth[tap.Base+value] = 1
			}
		}
		done[tap.Base] = true
	}
	return worth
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
		*words = (*words)[:0]
		return cursors[worker].Read(ctx, t.Batches[batch], t.Batches[batch+1], func(row int, tally *asm.Tally) {
			if contexts, counts := tally.Drain(); len(contexts) > 0 {
				*words = appendRow(*words, row, contexts, counts, worth, header.ContextBits)
			}
		})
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

// rowHead is the number of words before a row's lists.
const rowHead = 3

// appendRow appends a row of a run.
func appendRow(dst []uint32, row int, contexts []uint32, counts []uint64, worth []uint8, contextBits uint) []uint32 {
	contextBits %= 32 // spares the shifts a check
	most := uint64(1)<<(32-contextBits) - 1
	start := len(dst)
	dst = slices.Grow(dst, rowHead+len(contexts))
	small := dst[start+rowHead : start+rowHead+len(contexts)]
	n, large := 0, 0
	for i, count := range counts[:len(contexts)] {
		context := contexts[i]
		if count > most { // these move to the front, for the second list
			contexts[large], counts[large] = context, count-1
			large += int(worth[context])
			count = 1
		}
		small[n] = context | uint32(count)<<contextBits
		n += int(worth[context]) // a branch would be mispredicted
	}
	dst = dst[:start+rowHead+n]
	for i, count := range counts[:large] {
		for ; count > 0; count -= min(count, asm.MaxWeight) {
			dst = append(dst, contexts[i], uint32(min(count, asm.MaxWeight)))
		}
	}
	dst[start], dst[start+1], dst[start+2] = uint32(row), uint32(n), uint32(len(dst)-start-rowHead-n)
	return dst
}

// addRun adds a row of a run to the tally.
func (c *Cursor) addRun(r *Run, small []uint32, large []pair) {
	rename := c.table.merger.rename
	contextBits, shift := r.ContextBits%32, r.shift
	mask := uint32(1)<<contextBits - 1
	for words := range slices.Chunk(small, len(c.pairs)) {
		pairs := c.pairs[:len(words)]
		if rename == nil {
			for i, word := range words {
				pairs[i] = pair{Context: word&mask + shift, Weight: word >> contextBits}
			}
		} else {
			for i, word := range words {
				pairs[i] = pair{Context: rename[word&mask], Weight: word >> contextBits}
			}
		}
		c.tally.AddPairs(pairs)
	}
	for some := range slices.Chunk(large, len(c.pairs)) {
		for i, p := range some {
			c.pairs[i] = pair{Context: p.Context + shift, Weight: p.Weight}
			if rename != nil {
				c.pairs[i].Context = rename[p.Context]
			}
		}
		c.tally.AddPairs(c.pairs[:len(some)])
	}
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
