package asm_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// runBatch returns random text, with one byte in so many a space, and its mask.
func runBatch(rng *rand.Rand, sparseness int) (text, mask []byte) {
	text = fill(asm.RunBatch+64, func() byte { return []byte{' ', byte(33 + rng.IntN(223))}[min(1, rng.IntN(sparseness))] })
	mask = make([]byte, len(text)/8)
	for i, c := range text {
		if c == ' ' {
			mask[i/8] |= 1 << (i % 8)
		}
	}
	return text[:asm.RunBatch+16], mask
}

func TestRunsKey(t *testing.T) {
	eachTrial(t, func(t trial) {
		runs := &guarded(t, make([]asm.Runs, 1))[0]
		for _, n := range lengths(512, asm.RunBatch) {
			text, mask := runBatch(t.rng, 2+n%20)
			copy(runs.Starts[:], fill(n, func() uint16 { return uint16(min(asm.RunBatch-1, t.rng.IntN(asm.RunBatch+50))) }))
			long := runs.Key(n, (*[asm.RunBatch + 16]byte)(guarded(t, text)), (*[asm.RunBatch/8 + 8]byte)(guarded(t, mask)), nil, 40)
			var wantLong []uint16
			for i, start := range runs.Starts[:n] {
				var padded [16]byte
				run, _, _ := bytes.Cut(text[start:][:16], []byte{' '})
				if padded[15] = byte(len(run)); len(run) > asm.ShortRun {
					wantLong = append(wantLong, uint16(i))
				} else {
					copy(padded[:], run)
				}
				want := asm.RunKey{Lo: binary.LittleEndian.Uint64(padded[:]), Hi: binary.LittleEndian.Uint64(padded[8:])}
				if runs.Keys[i] != want || runs.Slots[i] != asm.SlotOfRun(want, 40) {
					t.Fatalf("run %q has key %x and slot %d", run, runs.Keys[i], runs.Slots[i])
				}
			}
			if !slices.Equal(runs.Long[:long], wantLong) {
				t.Fatalf("long runs are %v, want %v", runs.Long[:long], wantLong)
			}
		}
	})
	refuses(t, map[string]func(){"too many": func() { new(asm.Runs).Key(asm.RunBatch+1, nil, nil, nil, 40) }})
}

func BenchmarkRunsKey(b *testing.B) {
	const n = asm.RunBatch / 6
	runs := new(asm.Runs)
	text, mask := runBatch(seeded(1), 6)
	for i := range n {
		runs.Starts[i] = uint16(6 * i)
	}
	table := slices.Repeat([]uint64{1}, 4<<10) // a prefetch of a page that was never touched is slow
	measure(b, "english", n, "run", func() { runs.Key(n, (*[asm.RunBatch + 16]byte)(text), (*[asm.RunBatch/8 + 8]byte)(mask), table, 54) })
}
