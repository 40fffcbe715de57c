package asm_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestWindowCount(t *testing.T) {
	eachTrial(t, func(t trial) {
		const beyondAScan = 33 << 10
		for _, n := range lengths(1<<10, 40000) {
			heaviest := uint32(1) << (27 * t.rng.IntN(2)) // the heavy ones overflow 32 bits
			far, long := t.rng.Uint32N(2)*beyondAScan, t.rng.IntN(2) == 0
			reach := 1 + t.rng.Int32N(9) // windows of under one vector, and of over two
			taps := fill(1+t.rng.IntN(9), func() asm.Tap {
				return asm.Tap{Offset: t.rng.Int32N(2*reach+1) - reach, Weight: 1 + t.rng.Uint32N(heaviest), Base: t.rng.Uint32N(2)*far + t.rng.Uint32N(20), Limit: 1 + t.rng.Uint32N(50)}
			})
			stream := guarded(t, fill(60+2*int(reach), func() uint32 { return []uint32{1<<32 - 1, t.rng.Uint32N(60), t.rng.Uint32N(5)}[t.rng.IntN(3)] }))
			positions := guarded(t, fill(n+t.rng.IntN(60), func() uint32 { return uint32(reach) + t.rng.Uint32N(60) }))
			want, order := map[uint32]uint64{}, []uint32{}
			add := func(context uint32, weight uint64) {
				if context > 0 {
					if want[context] == 0 {
						order = append(order, context)
					}
					want[context] += weight
				}
			}
			for _, position := range positions[:n] {
				for _, tap := range taps {
					add(tap.Base+min(stream[int32(position)+tap.Offset], tap.Limit), uint64(tap.Weight))
				}
			}
			window, last := asm.NewWindow(taps), taps[0].Base+taps[0].Limit
			tally := window.NewTally(guarded(t, make([]uint32, window.Room())), guarded(t, make([]uint32, window.Room())))
			tally.AddWindows(stream, positions, min(n, 3))
			tally.Drain()
			if tally.Start(0); long {
				tally.Start(1 << 20)
			}
			tally.AddWindows(stream, positions, n)
			tally.AddPairs(slices.Repeat([]asm.Pair{{Context: last, Weight: asm.MaxWeight}}, 3))
			add(last, 3*asm.MaxWeight)
			if long {
				slices.Sort(order)
			}
			got := map[uint32]uint64{}
			seen, counts := tally.Drain()
			for i, context := range seen {
				got[context] = counts[i]
			}
			if !maps.Equal(got, want) || !slices.Equal(seen, order) {
				t.Fatalf("%d positions: got %v in order %v, want %v in order %v", n, got, seen, want, order)
			}
		}
	})
}

func TestWindowWrapper(t *testing.T) {
	window, stream := asm.NewWindow([]asm.Tap{{Offset: -1, Weight: 1, Limit: 4}, {Offset: 1, Weight: 1, Limit: 4}}), []uint32{0, 1, 2}
	count := func(room int, position uint32, n int) func() {
		return func() {
			tally := window.NewTally(make([]uint32, room), make([]uint32, room))
			tally.Start(1 << 20)
			tally.AddWindows(stream, append(slices.Repeat([]uint32{1}, n-1), position), n)
		}
	}
	refuses(t, map[string]func(){
		"no taps":                      func() { asm.NewWindow(nil) },
		"too many contexts":            func() { asm.NewWindow([]asm.Tap{{Weight: 1, Base: 1 << 31, Limit: 1 << 31}}) },
		"no weight":                    func() { asm.NewWindow([]asm.Tap{{Offset: 1}}) },
		"short arrays":                 count(5, 1, 1),
		"before the stream":            count(window.Room(), 0, 1),
		"after the stream":             count(window.Room(), 2, 1),
		"before the stream, in blocks": count(window.Room(), 0, 32),
		"after the stream, in blocks":  count(window.Room(), 2, 32),
	})
}

func BenchmarkWindowCount(b *testing.B) {
	const words, positions = 200_000, 1 << 18
	rng := seeded(1)
	stream := fill(1<<25, func() uint32 { return rng.Uint32N(1 + rng.Uint32N(1+rng.Uint32N(words))) })
	at := fill(positions, func() uint32 { return 8 + rng.Uint32N(uint32(len(stream)-16)) })
	for _, c := range []struct {
		name    string
		reach   int32
		limit   uint32
		windows uint64
	}{{"2+2/listed", 2, words, 0}, {"7+7/summed", 7, 24576, positions}} {
		var taps []asm.Tap
		for d := range c.reach {
			taps = append(taps, asm.Tap{Offset: -d - 1, Weight: 1, Limit: c.limit}, asm.Tap{Offset: d + 1, Weight: 1, Limit: c.limit})
		}
		window := asm.NewWindow(taps)
		tally := window.NewTally(make([]uint32, window.Room()), make([]uint32, window.Room()))
		measure(b, c.name, positions, "window", func() {
			tally.Start(c.windows)
			tally.AddWindows(stream, at, positions)
			tally.Drain()
		})
	}
}
