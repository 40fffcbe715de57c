package main

func init() {
	const signature = "(weights []float32, columns, sums []uint32, factors []float32, firstColumn uint32) (n int, total uint64)"
	define("weighsums", kernel{"weighSums", signature, allSets, weighSums})
}

// The total is kept in 64-bit lanes: one vector adds pairs of sums as they lie, and
// another the odd sums alone, which at the end corrects their place value in the first.
func weighSums(e *emitter) {
	weights := e.base("weights")
	columns := e.base("columns")
	sums := e.base("sums")
	factors := e.base("factors")
	length := e.length("sums")
	i := e.counter()
	n := e.counter()
	orders := compactOrders(e)
	first := e.XMM()
	column := e.vector()
	zeros := e.zeros(3)
	e.VMOVD(e.Load(e.Param("firstColumn"), e.GP32()), first)
	e.VPBROADCASTD(first, column)
	e.VPADDD(e.table("lanes", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), column, column)
	step := e.broadcast(e.table("steps", 8, 16).Offset(e.lanes/2 - 4)) // the number of lanes
	zero, pairs, odd := zeros[0], zeros[1], zeros[2]

	e.repeat("block", i, length, e.lanes, func() {
		sum := e.load(element(sums, i, 4))
		weight := e.vector()
		kept := e.vector()
		mask := e.GP64()
		e.VMOVUPS(zero, element(sums, i, 4))
		e.VPADDQ(sum, pairs, pairs)
		e.VPSRLQ(shift(32), sum, weight)
		e.VPADDQ(weight, odd, odd)
		e.VCVTDQ2PS(sum, weight)
		e.VMULPS(element(factors, i, 4), weight, weight)
		if e.wide() {
			taken := e.K()
			e.VPTESTMD(sum, sum, taken)
			e.VCOMPRESSPS(weight, taken, weight)
			e.VMOVDQA32(column, kept)
			e.VPCOMPRESSD(kept, taken, kept)
			e.KMOVW(taken, mask.As32())
		} else {
			e.VPCMPGTD(zero, sum, sum)
			e.VMOVMSKPS(sum, mask.As32())
			e.VPMOVZXBD(element(orders, mask, 8), sum)
			e.VPERMPS(weight, sum, weight)
			e.VPERMD(column, sum, kept)
		}
		e.VMOVUPS(weight, element(weights, n, 4))
		e.VMOVUPS(kept, element(columns, n, 4))
		e.VPADDD(step, column, column)
		e.POPCNTQ(mask, mask)
		e.ADDQ(mask, n)
	})

	e.VPADDQ(odd, pairs, pairs)
	e.VPSLLQ(shift(32), odd, odd)
	e.VPSUBQ(odd, pairs, pairs)
	lanes := e.AllocLocal(e.size())
	total := e.counter()
	e.VMOVUPS(pairs, lanes)
	for offset := 0; offset < e.size(); offset += 8 {
		e.ADDQ(lanes.Offset(offset), total)
	}
	e.Store(n, e.ReturnIndex(0))
	e.Store(total, e.ReturnIndex(1))
	e.leave()
}
