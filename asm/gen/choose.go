package main

func init() {
	define("choose", kernel{"choose", "(entries, columns []uint32, weights []float32, rule *[5]uint32) int", allSets, choose})
}

// A value is in a range if, less the range's start, it is below the range's
// size. AVX2 compares only with signs, so there both sides have theirs flipped.
func choose(e *emitter) {
	entries := e.base("entries")
	columns := e.base("columns")
	weights := e.base("weights")
	length := e.length("weights")
	i := e.counter()
	n := e.counter()
	orders := compactOrders(e)
	var rule [5]vector
	for k := range rule {
		rule[k] = e.broadcast(at(e.param("rule"), 4*k))
		if k < 4 && !e.wide() {
			e.VPXOR(e.constant("sign", 1<<31), rule[k], rule[k])
		}
	}
	e.repeat("block", i, length, e.lanes, func() {
		column, weight := e.load(element(columns, i, 4)), e.load(element(weights, i, 4))
		a := e.vector()
		b := e.vector()
		mask := e.GP64()
		e.VPSUBD(rule[0], column, a)
		e.VPSUBD(rule[2], weight, b)
		e.VMULPS(rule[4], weight, weight)
		e.VCVTPS2DQ(weight, weight)
		e.VPSLLD(shift(levelShift), weight, weight)
		e.VPSLLD(shift(columnShift), column, column)
		e.VORPS(weight, column, column)
		if e.wide() {
			const below = 1
			kept := e.K()
			e.VPCMPUD(shift(below), rule[1], a, kept)
			e.VPCMPUD(shift(below), rule[3], b, kept, kept)
			e.VPCOMPRESSD(column, kept, column)
			e.KMOVW(kept, mask.As32())
		} else {
			e.VPCMPGTD(a, rule[1], a)
			e.VPCMPGTD(b, rule[3], b)
			e.VPAND(a, b, a)
			e.VMOVMSKPS(a, mask.As32())
			e.VPMOVZXBD(element(orders, mask, 8), a)
			e.VPERMD(column, a, column)
		}
		e.VMOVUPS(column, element(entries, n, 4))
		e.POPCNTQ(mask, mask)
		e.ADDQ(mask, n)
	})
	e.Store(n, e.ReturnIndex(0))
	e.leave()
}
