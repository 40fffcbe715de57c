package main

func init() {
	define("exp", kernel{"exp", "(values []float32, b float32, terms *[7]float32)", []set{avx2, avx512}, exponential})
}

// exponential follows expGo in asm/exp.go, lane by lane.
func exponential(e *emitter) {
	values := e.base("values")
	n := e.length("values")
	i := e.counter()
	b := e.factor("b")
	var terms [7]vector
	for k := range terms {
		terms[k] = e.broadcast(at(e.param("terms"), 4*k))
	}
	e.repeat("block", i, n, e.lanes, func() {
		f, whole, sum := e.vector(), e.vector(), e.vector()
		e.VADDPS(element(values, i, 4), b, f)
		e.VMAXPS(terms[0], f, f)
		e.VMULPS(terms[1], f, f)
		e.VADDPS(terms[2], f, f)
		e.VCVTTPS2DQ(f, whole)
		e.VCVTDQ2PS(whole, sum)
		e.VSUBPS(sum, f, f)
		e.VMOVUPS(terms[3], sum)
		for _, term := range terms[4:] {
			e.VMULPS(f, sum, sum)
			e.VADDPS(term, sum, sum)
		}
		e.VPSLLD(shift(23), whole, whole)
		e.VMULPS(whole, sum, sum)
		e.VMOVUPS(sum, element(values, i, 4))
	})
	e.leave()
}
