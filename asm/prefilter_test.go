package asm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// units returns unit vectors: uniform, of equal magnitudes (the largest sums), and with one spike.
func units(rng *rand.Rand, n, dims int) [][]float32 {
	return fill(n, func() []float32 {
		v := floats(rng, dims)
		switch sign := float32(2*rng.IntN(2) - 1); rng.IntN(6) {
		case 0:
			v = slices.Repeat([]float32{sign}, dims)
		case 1:
			v[rng.IntN(dims)] = 20 * sign
		}
		length := float32(math.Sqrt(float64(asm.Dot(v, v))))
		for i := range v {
			v[i] /= length
		}
		return v
	})
}

func tileOf(rows [][]float32) []uint32 {
	tile := make([]uint32, asm.TileRows*asm.QuantisedWords(len(rows[0])))
	for r, row := range rows {
		asm.SetTileRow(tile, r, asm.AppendQuantised(nil, row, float32(math.Sqrt(float64(asm.Dot(row, row))))))
	}
	return tile
}

// roundingReach bounds how far rounding to 64 steps a side can move a vector.
func roundingReach(v []float32) float32 {
	return max(slices.Max(v), -slices.Min(v)) / 128 * float32(math.Sqrt(float64(len(v))))
}

func TestPrefilterKeepsWhatReachesTheFloorAndDropsWhatIsFar(t *testing.T) {
	check := func(t trial) {
		for _, dims := range lengths(256, 300, 5000) {
			if dims == 0 {
				continue
			}
			rows, queries := units(t.rng, asm.TileRows, dims), units(t.rng, 1+dims%29, dims)
			zero := t.rng.IntN(len(rows))
			clear(rows[zero])
			var p asm.Probes
			p.Reset(dims)
			floors := make([]float32, len(queries))
			for i, query := range queries {
				floors[i] = asm.Dot(query, rows[t.rng.IntN(len(rows))]) // exactly on a row
				p.Add(query)
				p.SetFloor(i, floors[i])
			}
			masks := guarded(t, fill(len(queries), t.rng.Uint64))
			p.Prefilter(masks, guarded(t, tileOf(rows)))
			for i, query := range queries {
				for r, row := range rows {
					cosine, kept := asm.Dot(query, row), masks[i]>>r&1 == 1
					q, e := roundingReach(query), roundingReach(row)/1.9
					far := r == zero || cosine < floors[i]-2*(e+q*(1+e))-3*asm.CosineError(dims)
					if kept && far || !kept && r != zero && cosine >= floors[i] {
						t.Fatalf("%d dims, query %d, row %d: cosine %v, floor %v, kept %v", dims, i, r, cosine, floors[i], kept)
					}
				}
			}
		}
	}
	eachTrial(t, check)
	asm.WithoutByteDot(func() { eachTrial(t, check) })
}

// Saved files depend on these bits.
func TestQuantisedRowIsPinned(t *testing.T) {
	got := asm.AppendQuantised(nil, []float32{127, -127, 0.25, 1.75, -3}, 2)
	want := []uint32{0x828001ff, 0x8080807d, math.Float32bits(0.5), math.Float32bits(float32(math.Sqrt(0.125)) / 2)}
	if !slices.Equal(got, want) {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestPrefilterWrapper(t *testing.T) {
	var p asm.Probes
	p.Reset(8)
	p.Add(units(seeded(1), 1, 8)[0])
	refuses(t, map[string]func(){
		"no dimensions": func() { new(asm.Probes).Reset(0) },
		"short query":   func() { p.Add(make([]float32, 7)) },
		"short tile":    func() { p.Prefilter(make([]uint64, 1), make([]uint32, 255)) },
		"extra mask":    func() { p.Prefilter(make([]uint64, 2), make([]uint32, 256)) },
		"row 64":        func() { asm.SetTileRow(make([]uint32, 256), 64, make([]uint32, 4)) },
	})
	staysOnStack(t, func() { p.Prefilter(make([]uint64, 1), make([]uint32, 256)) })
}

func BenchmarkPrefilter(b *testing.B) {
	const dims = 300
	tile := tileOf(units(seeded(1), asm.TileRows, dims))
	for _, n := range []int{1, 240} {
		var p asm.Probes
		p.Reset(dims)
		for _, query := range units(seeded(2), n, dims) {
			p.Add(query)
		}
		masks := make([]uint64, n)
		measure(b, fmt.Sprint("queries=", n), n*asm.TileRows, "pair", func() { p.Prefilter(masks, tile) })
	}
}

func BenchmarkAppendQuantised(b *testing.B) {
	row, dst := units(seeded(1), 1, 300)[0], make([]uint32, 0, 128)
	for b.Loop() {
		asm.AppendQuantised(dst, row, 1)
	}
}
