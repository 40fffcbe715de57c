package asm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// sparseRows returns rows of the given numbers of groups.
func sparseRows(rng *rand.Rand, groups []int) (entries, ends []uint32) {
	for _, n := range groups {
		for range n * asm.EntryGroup {
			entries = append(entries, asm.PackEntry(rng.Uint32N(asm.MaxColumns), min(rng.Uint32N(160), asm.MaxLevel)))
		}
		ends = append(ends, uint32(len(entries)))
	}
	return entries, ends
}

// randomPanel has many extreme levels, which would show a sum that saturates.
func randomPanel(rng *rand.Rand, rows int) []asm.PanelRow {
	return fill(rows, func() asm.PanelRow {
		return asm.PanelRow(fill(asm.PanelDims, func() int8 { return int8(min(max(rng.IntN(400)-200, -128), 127)) }))
	})
}

func TestAccumulate(t *testing.T) {
	check := func(t trial) {
		manyRows := fill(17000, func() int { return t.rng.IntN(12) / 10 })
		for i, groups := range [][]int{nil, {0}, {1}, {2}, {0, 0, 3, 0}, lengths(1<<10, 5000), manyRows} {
			stride, panel := asm.PanelDims+t.rng.IntN(4), guarded(t, randomPanel(t.rng, []int{1, 4, 64, 8192, 2048, 8192, 16384}[i]))
			entries, ends := sparseRows(t.rng, groups)
			want, scales, steps := floats(t.rng, extent(len(ends), stride, asm.PanelDims)), floats(t.rng, len(ends)), floats(t.rng, asm.PanelDims)
			dst := guarded(t, want)
			asm.Accumulate(dst, stride, guarded(t, entries), guarded(t, ends), guarded(t, scales), panel, (*panelValues)(steps))
			for r, end := range ends {
				for d, step := range steps {
					sum := 0
					for _, e := range entries[int(end)-groups[r]*asm.EntryGroup : end] {
						column, level := asm.UnpackEntry(e)
						sum += int(level) * levelOf(&panel[int(column)%len(panel)], d)
					}
					want[r*stride+d] += float32(float32(float32(sum)*scales[r]) * step)
				}
			}
			if !slices.Equal(dst, want) {
				t.Fatalf("case %d: wrong product", i)
			}
		}
	}
	eachTrial(t, check)
	asm.WithoutByteDot(func() { eachTrial(t, check) })
}

func TestAccumulateWrapper(t *testing.T) {
	panel, dst, entries, scales := make([]asm.PanelRow, 4), make([]float32, 128), make([]uint32, 8), make([]float32, 2)
	call := func(stride, panelRows int, ends ...uint32) func() {
		return func() { asm.Accumulate(dst, stride, entries, ends, scales, panel[:panelRows], new(panelValues)) }
	}
	refuses(t, map[string]func(){
		"no panel":        call(64, 0, 4),
		"odd panel":       call(64, 3, 4),
		"short dst":       call(65, 4, 4, 8),
		"short scales":    call(0, 4, 0, 4, 8),
		"negative stride": call(-64, 4, 4, 8),
		"ends decrease":   call(64, 4, 8, 4),
		"part of a group": call(64, 4, 3),
		"too few entries": call(64, 4, 4, 12),
	})
	staysOnStack(t, call(64, 4, 4, 8))
}

func BenchmarkAccumulate(b *testing.B) {
	const stride = 320
	rng := seeded(1)
	for _, size := range [][2]int{{8192, 8}, {8192, 32}, {8192, 1000}, {1024, 100}} {
		panel, mean := randomPanel(rng, size[0]), size[1]
		entries, ends := sparseRows(rng, fill(400_000/mean, func() int { return rng.IntN(2*mean/asm.EntryGroup + 1) }))
		dst, scales := make([]float32, len(ends)*stride), make([]float32, len(ends))
		measure(b, fmt.Sprint("panel=", len(panel), "/entries=", mean), len(entries), "entry", func() { asm.Accumulate(dst, stride, entries, ends, scales, panel, new(panelValues)) })
	}
}
