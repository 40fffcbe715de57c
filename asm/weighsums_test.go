package asm_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// longTally returns a tally of so many contexts, whose long row has begun.
func longTally(contexts int) *asm.Tally {
	window := asm.NewWindow([]asm.Tap{{Weight: 1, Limit: uint32(contexts - 1)}})
	tally := window.NewTally(make([]uint32, window.Room()), make([]uint32, window.Room()))
	tally.Start(1 << 20)
	return tally
}

func TestTallyWeigh(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1<<8, 30000) {
			first := 1 + t.rng.IntN(20)
			tally, factors := longTally(first+n), guarded(t, floats(t.rng, n))
			var wantWeights []float32
			var wantColumns []uint32
			var wantTotal uint64
			for i, factor := range factors {
				if sum := 1 + t.rng.Uint32N(asm.MaxWeight); t.rng.IntN(3) == 0 {
					tally.AddPairs([]asm.Pair{{Context: uint32(first + i), Weight: sum}})
					wantWeights, wantColumns, wantTotal = append(wantWeights, float32(sum)*factor), append(wantColumns, uint32(7+i)), wantTotal+uint64(sum)
				}
			}
			weights, columns := guarded(t, make([]float32, n)), guarded(t, make([]uint32, n))
			found, total := tally.Weigh(weights, columns, first, factors, 7)
			if left, _ := tally.Drain(); !slices.Equal(weights[:found], wantWeights) || !slices.Equal(columns[:found], wantColumns) || total != wantTotal || len(left) > 0 {
				t.Fatalf("%d contexts: got %v at %v, of %d, leaving %v; want %v at %v, of %d", n, weights[:found], columns[:found], total, left, wantWeights, wantColumns, wantTotal)
			}
		}
	})
	call := func(contexts, room, first int) func() {
		return func() {
			longTally(contexts).Weigh(make([]float32, room), make([]uint32, room), first, make([]float32, 16), 0)
		}
	}
	listed := func() {
		tally := longTally(17)
		tally.Start(0)
		tally.Weigh(make([]float32, 16), make([]uint32, 16), 1, make([]float32, 16), 0)
	}
	refuses(t, map[string]func(){"not scanned": listed, "short outputs": call(17, 15, 1), "past the contexts": call(17, 16, 2)})
}

// Carrying would make every later step slow.
func TestSmallSumsAreNotCarried(t *testing.T) {
	tally := longTally(10)
	tally.AddPairs([]asm.Pair{{Context: 3, Weight: 1000}})
	if tally.AddWindows([]uint32{3}, []uint32{0}, 1); !tally.Scanned() {
		t.Error("a sum of 1,001 was carried")
	}
}

func BenchmarkTallyWeigh(b *testing.B) {
	const n = 32768
	tally, weights, columns, factors := longTally(n), make([]float32, n), make([]uint32, n), make([]float32, n)
	rng := seeded(1)
	for _, contexts := range []int{n / 32, n / 2} {
		pairs := fill(contexts, func() asm.Pair { return asm.Pair{Context: uint32(rng.IntN(n)), Weight: 1} })
		measure(b, fmt.Sprint("contexts=", contexts), n, "element", func() {
			tally.AddPairs(pairs)
			tally.Weigh(weights, columns, 0, factors, 0)
		})
	}
}
