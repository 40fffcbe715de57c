package main

func init() {
	define("dot", kernel{"dot", "(a, b []float32) float32", allSets, dot})
}

// The order of additions is fixed: see asm/dot.go.
func dot(e *emitter) {
	a := e.base("a")
	b := e.base("b")
	n := e.length("a")
	product := func(v vector, i register, offset int) vector {
		e.VMOVUPS(element(a, i, 4).Offset(offset), v)
		e.VMULPS(element(b, i, 4).Offset(offset), v, v)
		return v
	}

	sums := e.zeros(32 / e.lanes)
	i := e.counter()
	e.blocks("by32", i, n, 32, func() {
		for v, sum := range sums {
			e.VADDPS(product(e.vector(), i, v*e.size()), sum, sum)
		}
	})
	for half := len(sums) / 2; half > 0; half /= 2 {
		for v := range half {
			e.VADDPS(sums[v+half], sums[v], sums[v])
		}
	}
	sum := sums[0].AsY()
	if e.wide() {
		upper := e.YMM()
		e.VEXTRACTF32X8(shift(1), sums[0], upper)
		e.VADDPS(upper, sum, sum)
	}
	e.blocks("by8", i, n, 8, func() { e.VADDPS(product(e.YMM(), i, 0), sum, sum) })

	const keep = 1<<32 - 1
	masks := e.address(e.table("tailMasks", 0, 0, 0, 0, 0, 0, 0, 0, keep, keep, keep, keep, keep, keep, keep, keep))
	last := product(e.YMM(), n, -32)
	e.SUBQ(i, n)
	e.VANDPS(element(masks, n, 4), last, last)
	e.VADDPS(last, sum, sum)

	low := sums[0].AsX()
	high := e.XMM()
	e.VEXTRACTF128(shift(1), sum, high)
	e.VADDPS(high, low, low)
	e.VMOVHLPS(low, low, high)
	e.VADDPS(high, low, low)
	e.VMOVSHDUP(low, high)
	e.VADDSS(high, low, low)
	e.VZEROUPPER()
	e.Store(low, e.ReturnIndex(0))
	e.RET()
}
