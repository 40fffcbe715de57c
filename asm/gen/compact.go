package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	define("compact", kernel{"compact", "(indexes []uint16, values, row []float32) int", allSets, compact})
}

func compactOrders(e *emitter) general {
	return e.address(operand.NewDataAddr(operand.Symbol{Name: "·compactOrder"}, 0))
}

// AVX-512 compresses to a register, because compressing to memory is
// microcoded on Zen 4. AVX2 permutes by a row of the table compactOrder.
func compact(e *emitter) {
	const notEqual = operand.U8(4) // true for NaN
	indexes := e.base("indexes")
	values := e.base("values")
	row := e.base("row")
	length := e.length("row")
	zero := e.zeros(1)[0]
	i := e.counter()
	n := e.counter()

	// step writes the non-zeros of v at n, and returns their bit mask.
	var step func(v vector) general
	if e.wide() {
		positions := e.load(e.table("positions", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
		sixteen := e.broadcast(e.table("sixteen", 16))
		step = func(v vector) general {
			nonZero := e.K()
			mask := e.GP64()
			kept := e.vector()
			e.VCMPPS(notEqual, zero, v, nonZero)
			e.VCOMPRESSPS(v, nonZero, v)
			e.VMOVUPS(v, element(values, n, 4))
			e.VMOVDQA32(positions, kept) // merging into a fresh copy depends on no earlier step
			e.VPCOMPRESSD(kept, nonZero, kept)
			e.VPMOVDW(kept, kept.AsY())
			e.VMOVDQU(kept.AsY(), element(indexes, n, 2))
			e.VPADDD(sixteen, positions, positions)
			e.KMOVW(nonZero, mask.As32())
			return mask
		}
	} else {
		orders := compactOrders(e)
		first, eight := e.zeros(1)[0].AsX(), e.broadcast(e.table("eight", 0x00080008)).AsX()
		step = func(v vector) general {
			nonZero := e.vector()
			mask := e.GP64()
			order := e.vector()
			kept := e.XMM()
			e.VCMPPS(notEqual, zero, v, nonZero)
			e.VMOVMSKPS(nonZero, mask.As32())
			e.VPMOVZXBD(element(orders, mask, 8), order)
			e.VPERMPS(v, order, v)
			e.VMOVUPS(v, element(values, n, 4))
			e.VPMOVZXBW(element(orders, mask, 8), kept)
			e.VPADDW(first, kept, kept)
			e.VMOVDQU(kept, element(indexes, n, 2))
			e.VPADDW(eight, first, first)
			return mask
		}
	}

	e.repeat("block", i, length, 16, func() {
		for offset := 0; offset < 64; offset += e.size() {
			mask := step(e.load(element(row, i, 4).Offset(offset)))
			e.POPCNTQ(mask, mask)
			e.ADDQ(mask, n)
		}
	})
	e.Store(n, e.ReturnIndex(0))
	e.leave()
}
