package expect

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

// sampleSize is the most occurrences of a context word that are read, evenly spread.
// Each is a cache miss, and they are a third of a gap's time.
const sampleSize = 8192

// A span is the offsets [from, to] from a word, other than 0.
type span struct{ from, to int }

// A neighbourhood is the tokens in a span around each sampled occurrence of a word.
type neighbourhood struct {
	word uint32
	span
}

// sample returns up to sampleSize positions of a word, for each segment. They do not depend on the cuts.
func (m *Sentence) sample(word uint32) [][]uint32 {
	return m.cache.Get(word, func() (any, int) {
		count := m.ix.Lexicon().Count(word)
		step := int((count + sampleSize - 1) / sampleSize)
		all := make([]uint32, 0, min(count, sampleSize))
		bySegment := make([][]uint32, len(m.ix.Segments()))
		next := 0 // in the coming batch
		var buffer [1024]uint32
		for number, s := range m.ix.Segments() {
			first := len(all)
			if own := localID(m.ix, number, word); own != index.Boundary {
				for batch := range s.Postings(own).Batches(buffer[:]) {
					for ; next < len(batch); next += step {
						all = append(all, batch[next])
					}
					next -= len(batch)
				}
			}
			bySegment[number] = all[first:]
		}
		return bySegment, 4*cap(all) + 24*len(bySegment)
	}).([][]uint32)
}

// findNeighbours gives their rows to the clues of one word. It reads the word's sample at most
// once for them all. streams are as [ngramShared.streams] gives them.
func (m *Sentence) findNeighbours(ctx context.Context, clues []*clue, streams [][]uint32) error {
	var wanted span
	for _, c := range clues {
		if _, cached := m.cache.Peek(c.neighbourhood); !cached {
			wanted = span{min(wanted.from, c.from), max(wanted.to, c.to)}
		}
	}
	counter := pooled[rowCounter](&m.rowCounters)
	counter.held = span{}
	for i, c := range clues {
		// Clues that share a row are added up together, so the sharing must not depend on what the cache keeps.
		if i > 0 && c.neighbourhood == clues[i-1].neighbourhood {
			c.row = clues[i-1].row
			continue
		}
		r, err := m.cache.Try(ctx, c.neighbourhood, func() (any, int, error) {
			if c.from < counter.held.from || c.to > counter.held.to {
				counter.read(m, c.word, span{min(wanted.from, c.from), max(wanted.to, c.to)}, streams) // it may have been evicted since
			}
			r := counter.count(c.neighbourhood, m.head.tail)
			return r, r.size(), nil
		})
		if err != nil {
			return err
		}
		c.row = r.(*row)
	}
	m.rowCounters.Put(counter)
	return nil
}

// A rowCounter is one goroutine's scratch for counting neighbourhoods. A word's
// windows are copied side by side and cut at their documents' ends, and a kernel counts them.
type rowCounter struct {
	held    span     // of each window, with the word itself
	windows []uint32 // of lexicon ids
	centres []uint32 // the word's places in them

	tallies    map[span]*asm.Tally
	sums, seen []uint32 // which they share
}

// prefetchAhead is how many windows are asked for at once. The cache cannot have many more misses under way.
const prefetchAhead = 16

func (c *rowCounter) read(m *Sentence, word uint32, held span, streams [][]uint32) {
	before := -held.from
	width := before + 1 + held.to
	n := int(min(sampleSize, m.ix.Lexicon().Count(word)))
	c.held = held
	c.windows = offheap.Resize(c.windows, n*width)
	c.centres = c.centres[:0]
	for segment, positions := range m.sample(word) {
		s := m.ix.Segments()[segment]
		stream := streams[segment]
		global := m.ix.Lexicon().FromSegment(segment)
		for i, position := range positions {
			if i%prefetchAhead == 0 && stream != nil {
				prefetchWindows(stream, positions[min(len(positions), i+prefetchAhead):min(len(positions), i+2*prefetchAhead)], held)
			}
			window := c.windows[len(c.centres)*width:][:width]
			c.centres = append(c.centres, uint32(len(c.centres)*width+before))
			if first := int(position) - before; first < 0 || first+width > len(stream) {
				readAround(window, m.ix, s.Start+uint64(position), before)
			} else {
				copy(window, stream[first:])
				for j := 0; global != nil && j < width; j++ {
					window[j] = global[window[j]]
				}
			}
		}
	}
	c.windows = c.windows[:len(c.centres)*width]
	c.cut(before, width)
}

func prefetchWindows(stream, positions []uint32, s span) {
	const lineTokens = 16                // in a cache line
	var places [3 * prefetchAhead]uint32 // a window is on three cache lines at most
	n := 0
	for _, position := range positions {
		for offset := s.from; offset < s.to+lineTokens; offset += lineTokens {
			places[n] = position + uint32(min(offset, s.to))
			n++
		}
	}
	asm.Prefetch(stream, places[:n])
}

// cut turns what lies beyond a boundary into boundaries. Most windows have none, and a kernel
// passes over those: an id has the bits of a tiny float, so only a boundary is 0.
func (c *rowCounter) cut(before, width int) {
	for at := 0; at < len(c.windows); at += width {
		found := vek32.Find(offheap.Cast[float32](c.windows[at:]), 0)
		if found < 0 {
			return
		}
		at += found / width * width
		window := c.windows[at:][:width]
		lo, hi := documentAround(window, before)
		clear(window[:lo])
		clear(window[hi:])
	}
}

// count returns the row of a span of the windows.
func (c *rowCounter) count(n neighbourhood, tail uint32) *row {
	s := n.span
	tally := c.tallies[s]
	if tally == nil {
		var taps []asm.Tap
		for offset := s.from; offset <= s.to; offset++ {
			if offset != 0 {
				taps = append(taps, asm.Tap{Offset: int32(offset), Weight: 1, Limit: tail})
			}
		}
		w := asm.NewWindow(taps)
		if c.tallies == nil {
			c.tallies = map[span]*asm.Tally{}
			c.sums, c.seen = make([]uint32, w.Room()), make([]uint32, w.Room())
		}
		tally = w.NewTally(c.sums, c.seen)
		c.tallies[s] = tally
	}
	tally.Start(uint64(len(c.centres)))
	tally.AddWindows(c.windows, c.centres, len(c.centres))
	ids, counts := tally.Drain()
	r := &row{cells: make([]cell, 0, len(ids))}
	var total uint64
	for i, id := range ids {
		if id == n.word && id < tail {
			r.own = logCount(counts[i])
		} else {
			r.cells = append(r.cells, cell{uint16(id), logCount(counts[i])})
		}
		total += counts[i]
	}
	r.total = float32(total)
	return r
}

// readAround fills a window with lexicon ids, so that a position is at window[centre].
// It reads across cuts. Beyond the ends of the index there are boundaries.
func readAround(window []uint32, ix index.View, position uint64, centre int) []uint32 {
	clear(window)
	before := min(position, uint64(centre))
	ix.AppendTokens(window[:centre-int(before)], position-before, position+uint64(len(window)-centre))
	return window
}

// documentAround returns the part [lo, hi) of a window that is in the same document as window[centre].
func documentAround(window []uint32, centre int) (lo, hi int) {
	lo, hi = centre, centre+1
	for lo > 0 && window[lo-1] != index.Boundary {
		lo--
	}
	for hi < len(window) && window[hi] != index.Boundary {
		hi++
	}
	return lo, hi
}
