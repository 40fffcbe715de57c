package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/asm/asmtest"
)

func TestMulAdd(t *testing.T) {
	eachTrial(t, func(t trial) {
		check := func(m, n, k int) {
			cStride, bStride := n+t.rng.IntN(3), n+t.rng.IntN(3)
			aRow, aCol := k+t.rng.IntN(3), 1
			if t.rng.IntN(2) == 0 {
				aRow, aCol = 1, m+t.rng.IntN(3)
			}
			a := guarded(t, wholes(t.rng, extent(m, aRow, extent(k, aCol, 1))))
			b, want := guarded(t, wholes(t.rng, extent(k, bStride, n))), wholes(t.rng, extent(m, cStride, n))
			c := guarded(t, want)
			asm.MulAdd(c, cStride, a, aRow, aCol, b, bStride, m, n, k)
			for i := range m {
				for p := range k {
					for j := range n {
						want[i*cStride+j] += a[i*aRow+p*aCol] * b[p*bStride+j]
					}
				}
			}
			if !slices.Equal(c, want) {
				t.Fatalf("m=%d n=%d k=%d, strides of A %d and %d: wrong product", m, n, k, aRow, aCol)
			}
		}
		for i, size := range lengths(1<<9, 577, 1160) {
			check(size, 16*(1+i%5), 3)
			check(9, 16*(1+i%5), size)
		}
		for n := 0; n <= 336; n += 16 {
			check(15, n, 5)
		}
	})
}

func TestMulAddRowsAreIndependent(t *testing.T) {
	const m, n, k = 15, 80, 300
	rng := seeded(1)
	a, b, before := floats(rng, m*k), floats(rng, k*n), floats(rng, m*n)
	asmtest.EachISA(t, func(t *testing.T) {
		together := slices.Clone(before)
		asm.MulAdd(together, n, a, k, 1, b, n, m, n, k)
		for first := range m {
			rest := slices.Clone(before[first*n:])
			asm.MulAdd(rest, n, a[first*k:], k, 1, b, n, m-first, n, k)
			if !sameBits(rest, together[first*n:]) {
				t.Errorf("rows differ without the first %d", first)
			}
		}
	})
}

// The first case rounds to a tie in float64, which a second rounding would break the wrong way.
func TestMulAddIsFusedInEverySet(t *testing.T) {
	eachTrial(t, func(t trial) {
		const m, n, k = 7, 16, 50
		c := slices.Repeat([]float32{1 + 0x1p-23}, n)
		asm.MulAdd(c, n, []float32{0x1p-24 + 0x1p-47}, 1, 1, slices.Repeat([]float32{1 - 0x1p-23}, n), n, 1, n, 1)
		a, b, got, want := floats(t.rng, m*k), floats(t.rng, k*n), make([]float32, m*n), make([]float32, m*n)
		asm.MulAdd(got, n, a, k, 1, b, n, m, n, k)
		underGo(t, func() { asm.MulAdd(want, n, a, k, 1, b, n, m, n, k) })
		if c[0] != 1+0x1p-23 || !sameBits(got, want) {
			t.Errorf("the tie gave %v; the products are %v, and %v in Go", c[0], got, want)
		}
	})
}

func TestMulAddWrapper(t *testing.T) {
	c, a, b := make([]float32, 32), make([]float32, 6), make([]float32, 48)
	refuses(t, map[string]func(){
		"odd n":           func() { asm.MulAdd(c, 16, a, 3, 1, b, 16, 2, 8, 3) },
		"negative m":      func() { asm.MulAdd(c, 16, a, 3, 1, b, 16, -2, 16, 3) },
		"short c":         func() { asm.MulAdd(c[1:], 16, a, 3, 1, b, 16, 2, 16, 3) },
		"short a":         func() { asm.MulAdd(c, 16, a[1:], 3, 1, b, 16, 2, 16, 3) },
		"short b":         func() { asm.MulAdd(c, 16, a, 3, 1, b[1:], 16, 2, 16, 3) },
		"negative stride": func() { asm.MulAdd(c, 16, a, 3, -1, b, 16, 2, 16, 3) },
		"huge stride":     func() { asm.MulAdd(c, 16, a, 3, math.MaxInt, b, 16, 2, 16, 3) },
		"rows overlap":    func() { asm.MulAdd(c, 8, a, 3, 1, b, 16, 2, 16, 3) },
	})
	staysOnStack(t, func() { asm.MulAdd(make([]float32, 16), 16, []float32{1}, 1, 1, make([]float32, 16), 16, 1, 16, 1) })
}

func BenchmarkMulAdd(b *testing.B) {
	const long, n = 512, 320
	rng := seeded(1)
	tall, square := floats(rng, long*n), floats(rng, n*n)
	c := make([]float32, long*n)
	const kiloflops = 2 * long * n * n / 1000
	measure(b, "product", kiloflops, "kflop", func() { asm.MulAdd(c, n, tall, n, 1, square, n, long, n, n) })
	measure(b, "gram", kiloflops, "kflop", func() { asm.MulAdd(c, n, tall, 1, n, tall, n, n, n, long) })
}
