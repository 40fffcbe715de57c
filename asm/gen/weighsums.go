package main

func init() {
	const signature = "(weights []float32, columns, sums []uint32, factors []float32, firstColumn uint32) (n int, total uint64)"
	define("weighsums", kernel{"weighSums", signature, allSets, weighSums})
}

// weighSpan is the sums whose vectors are listed at once. The list lies on the stack.
const weighSpan = 1024

// Most vectors of most rows are all zero, in no order that can be predicted. So those that are not are listed first.
//
// The total is kept in 64-bit lanes: one vector adds pairs of sums as they lie, and
// another the odd sums alone, which at the end corrects their place value in the first.
func weighSums(e *emitter) {
	weights := e.base("weights")
	columns := e.base("columns")
	sums := e.base("sums")
	factors := e.base("factors")
	length := e.local(e.length("sums"))
	list := e.AllocLocal(4 * weighSpan / e.lanes)
	listed := func(k register) memory { return list.Idx(k, 4) }
	next := e.counter()
	n := e.counter()
	orders := compactOrders(e)
	first := e.factor("firstColumn")
	zeros := e.zeros(3)
	zero, pairs, odd := zeros[0], zeros[1], zeros[2]

	e.Label("span")
	end := e.address(at(next, weighSpan))
	e.CMPQ(end, length)
	e.CMOVQGT(length, end)
	found := e.counter()
	e.repeat("list", next, end, e.lanes, func() {
		mask := e.GP32()
		if e.wide() {
			taken := e.K()
			e.VPCMPGTD(zero, e.load(element(sums, next, 4)), taken)
			e.KMOVW(taken, mask)
		} else {
			sum := e.load(element(sums, next, 4))
			e.VPCMPGTD(zero, sum, sum)
			e.VMOVMSKPS(sum, mask)
		}
		e.MOVL(next.As32(), listed(found))
		e.NEGL(mask) // carries unless it is 0
		e.ADCQ(imm(0), found)
	})
	e.TESTQ(found, found)
	e.JEQ(label("weighed"))
	k := e.counter()
	e.repeat("weigh", k, found, 1, func() {
		i := e.word(listed(k))
		sum := e.load(element(sums, i, 4))
		weight := e.vector()
		order := e.vector()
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
			e.VMOVUPS(e.table("lanes", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), order)
			e.VPCOMPRESSD(order, taken, order)
			e.KMOVW(taken, mask.As32())
		} else {
			e.VPCMPGTD(zero, sum, sum)
			e.VMOVMSKPS(sum, mask.As32())
			e.VPMOVZXBD(element(orders, mask, 8), order)
			e.VPERMPS(weight, order, weight)
		}
		e.VPADDD(e.broadcast(listed(k)), order, order)
		e.VPADDD(first, order, order)
		e.VMOVUPS(weight, element(weights, n, 4))
		e.VMOVUPS(order, element(columns, n, 4))
		e.POPCNTQ(mask, mask)
		e.ADDQ(mask, n)
	})
	e.Label("weighed")
	e.CMPQ(next, length)
	e.JLT(label("span"))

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
