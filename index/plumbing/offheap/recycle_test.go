package offheap

import (
	"flag"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func TestRecycledArraysNeverOverlap(t *testing.T) {
	t.Cleanup(freeSpare)
	rapid.Check(t, func(t *rapid.T) {
		var arenas [3]Arena
		var arrays [3][][]byte
		opts := job.Options{Memory: 512<<20 + 8*hugePage}
		for step := range byte(12) {
			i := rapid.IntRange(0, 2).Draw(t, "arena")
			size := rapid.IntRange(1, 3*hugePage).Draw(t, "size")
			switch rapid.IntRange(0, 2).Draw(t, "action") {
			case 0:
				arenas[i].Recycle(opts)
				arrays[i] = nil
			case 1:
				arrays[i] = append(arrays[i], Reuse[byte](&arenas[i], size))
			case 2:
				if arrays[i] = append(arrays[i], Alloc[byte](&arenas[i], size)); arrays[i][len(arrays[i])-1][0] != 0 {
					t.Fatalf("step %d: a new array is not zero", step)
				}
			}
			for pass := range 2 { // mark every array, and then look for the marks
				for mark, array := range slices.Concat(arrays[:]...) {
					for at := 0; at < len(array); at += hugePage {
						if pass == 0 {
							array[at] = byte(mark + 1)
						} else if array[at] != byte(mark+1) {
							t.Fatalf("step %d: two arrays overlap", step)
						}
					}
				}
			}
			if spare.size > 8*hugePage {
				t.Fatalf("%d bytes are kept, past the budget's share", spare.size)
			}
		}
		for i := range arenas {
			arenas[i].Free()
		}
	})
}

func TestTrimKeepsTheStartOfAnArray(t *testing.T) {
	for _, size := range []int{0, 1, hugePage, hugePage + 1, 3 * hugePage} {
		var arena Arena
		array := Alloc[byte](&arena, 3*hugePage)
		arena.Trim(size)
		clear(array[:size]) // faults if too much was freed
		if held := len(slices.Concat(arena.mapped...)); held >= size+hugePage {
			t.Errorf("%d bytes are held for %d", held, size)
		}
		arena.Free()
	}
}
