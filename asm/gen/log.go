package main

func init() {
	define("log", kernel{"log", "(values []float32, a, b float32, terms *[5]float32)", allSets, logarithm})
}

// logarithm follows logGo in asm/log.go, lane by lane.
func logarithm(e *emitter) {
	values := e.base("values")
	n := e.length("values")
	i := e.counter()
	a := e.factor("a")
	b := e.factor("b")
	one, mantissa := e.constant("one", 127<<23), e.constant("mantissa", 1<<23-1)
	var terms [5]vector
	for k := range terms {
		terms[k] = e.broadcast(at(e.param("terms"), 4*k))
	}
	e.repeat("block", i, n, e.lanes, func() {
		x, m, sum := e.vector(), e.vector(), e.vector()
		e.VMULPS(element(values, i, 4), a, x)
		e.VADDPS(b, x, x)
		e.VPMAXSD(one, x, x)
		e.VPSUBD(one, x, x)
		e.VANDPS(mantissa, x, m)
		e.VORPS(one, m, m)
		e.VSUBPS(one, m, m)
		e.VMULPS(terms[1], m, sum)
		for _, term := range terms[2:] {
			e.VADDPS(term, sum, sum)
			e.VMULPS(m, sum, sum)
		}
		e.VPSRLD(shift(23), x, x)
		e.VCVTDQ2PS(x, x)
		e.VMULPS(terms[0], x, x)
		e.VADDPS(sum, x, x)
		e.VMOVUPS(x, element(values, i, 4))
	})
	e.leave()
}
