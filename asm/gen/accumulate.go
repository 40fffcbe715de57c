package main

import "fmt"

// The layout of an entry is in asm/accumulate.go.
const columnShift, levelShift = 3, 24

const (
	entriesAhead = 1024 // bytes between an entry's prefetch and its use
	// panelAhead is the entries between the prefetch of a panel's row and its use. A panel does not
	// stay in an L2 of 512 KB, and on a Zen 3 this takes an entry from 2.1 to 1.2 ns; 16 and 64 gain
	// less. AVX-512 goes without, as its cores have at least 1 MB.
	panelAhead = 32
	// A panel of up to cachedRows needs no prefetch. In one of wordRows, an entry's low 16 bits need no mask.
	cachedRows, wordRows = 2048, 1 << (16 - columnShift)
)

func init() {
	const signature = "(dst []float32, stride int, entries, ends []uint32, scales []float32, panel [][64]int8, steps *[64]float32, start uint32, byteDot bool)"
	define("accumulate", kernel{"accumulate", signature, allSets, accumulateAny})
}

// A loop is one version of the kernel.
type loop struct{ vnni, prefetch, masked bool }

// On AVX2 the kernel is limited by its number of instructions, so the usual panels have versions that need fewer.
func accumulateAny(e *emitter) {
	if e.wide() {
		e.eitherVNNI(func(e *emitter, vnni bool) { accumulate(e, loop{vnni: vnni, masked: true}) })
		return
	}
	rows := e.length("panel")
	e.CMPQ(rows, imm(cachedRows))
	e.JLE(label("cached"))
	e.CMPQ(rows, imm(wordRows))
	e.JNE(label("any"))
	accumulate(e, loop{prefetch: true})
	e.Label("cached")
	accumulate(e, loop{masked: true})
	e.Label("any")
	accumulate(e, loop{prefetch: true, masked: true})
}

// Two rounds of unpacking put the bytes that four panel rows have for one
// dimension side by side, to be multiplied by the four entries' levels.
func accumulate(e *emitter, l loop) {
	named := func(name string) string { return fmt.Sprintf("%s_%t_%t_%t", name, l.vnni, l.prefetch, l.masked) }
	dst := e.base("dst")
	stride := e.stride("stride")
	panel := e.base("panel")
	mask := e.length("panel")
	e.DECQ(mask)
	e.SHLQ(shift(columnShift), mask)
	entries := e.base("entries")
	rows := e.length("ends")
	i := e.GP64()
	r := e.counter()
	e.Load(e.Param("start"), i.As32())
	lastAhead := e.address(at(e.length("entries"), -panelAhead-3))
	topBytes, ones := e.constant("topBytes", 0x0f0b0703), e.constant("wordOnes", 0x00010001)

	panelRow := func(k int) memory { // of the kth entry from i
		place, entry := e.GP64(), element(entries, i, 4).Offset(4*k)
		if l.masked {
			e.MOVL(entry, place.As32())
			e.ANDL(mask.(general).As32(), place.As32())
		} else {
			e.MOVWLZX(entry, place.As32())
		}
		return element(panel, place, 8)
	}
	interleave := func(a, b vector, bytes bool) (low, high vector) {
		low, high = e.vector(), e.vector()
		if bytes {
			e.VPUNPCKLBW(b, a, low)
			e.VPUNPCKHBW(b, a, high)
		} else {
			e.VPUNPCKLWD(b, a, low)
			e.VPUNPCKHWD(b, a, high)
		}
		return low, high
	}
	addProducts := func(sum, values, levels vector) {
		if l.vnni {
			e.VPDPBUSD(values, levels, sum)
			return
		}
		e.VPMADDUBSW(values, levels, values)
		e.VPMADDWD(ones, values, values)
		e.VPADDD(values, sum, sum)
	}

	e.repeat(named("row"), r, rows, 1, func() {
		end := e.word(element(e.base("ends"), r, 4))
		e.CMPQ(i, end)
		e.JEQ(label(named("next_row")))
		for offset := 0; offset < 4*panelDims; offset += cacheLine {
			e.PREFETCHT0(element(dst, stride, 2).Offset(offset))
		}
		sums := e.zeros(panelDims / e.lanes) // four for each vector of a panel's row
		e.repeat(named("group"), i, end, 4, func() {
			e.PREFETCHT0(element(entries, i, 4).Offset(entriesAhead))
			if l.prefetch {
				e.CMPQ(i, lastAhead)
				e.JGE(label(named("prefetched")))
				for k := range 4 {
					e.PREFETCHT0(panelRow(panelAhead + k))
				}
				e.Label(named("prefetched"))
			}
			levels := e.vector()
			if e.wide() {
				e.VBROADCASTI32X4(element(entries, i, 4), levels)
			} else {
				e.VBROADCASTI128(element(entries, i, 4), levels)
			}
			e.VPSHUFB(topBytes, levels, levels)
			var taken [4]memory
			for k := range taken {
				taken[k] = panelRow(k)
			}
			for part := range panelDims / e.size() {
				row := func(k int) vector { return e.load(taken[k].Offset(part * e.size())) }
				abLow, abHigh := interleave(row(0), row(1), true)
				cdLow, cdHigh := interleave(row(2), row(3), true)
				for half, pairs := range [][2]vector{{abLow, cdLow}, {abHigh, cdHigh}} {
					low, high := interleave(pairs[0], pairs[1], false)
					addProducts(sums[4*part+2*half], low, levels)
					addProducts(sums[4*part+2*half+1], high, levels)
				}
			}
		})
		scale := e.broadcast(element(e.base("scales"), r, 4))
		steps := e.param("steps")
		for v, sum := range sums {
			offset := v/4*e.size() + v%4*cacheLine
			e.VCVTDQ2PS(sum, sum)
			e.VMULPS(scale, sum, sum)
			e.VMULPS(at(steps, offset), sum, sum)
			e.VADDPS(at(dst, offset), sum, sum)
			e.VMOVUPS(sum, at(dst, offset))
		}
		e.Label(named("next_row"))
		e.ADDQ(stride, dst)
	})
	e.leave()
}
