package main

func init() {
	define("mix", kernel{"mix", "(dst []float32, a float32, src []float32, b float32)", allSets, mix})
}

func mix(e *emitter) {
	dst := e.base("dst")
	src := e.base("src")
	n := e.length("dst")
	i := e.counter()
	a, b := e.factor("a"), e.factor("b")
	e.repeat("block", i, n, e.lanes, func() {
		x, y := e.vector(), e.vector()
		e.VMULPS(element(dst, i, 4), a, x)
		e.VMULPS(element(src, i, 4), b, y)
		e.VADDPS(y, x, x)
		e.VMOVUPS(x, element(dst, i, 4))
	})
	e.leave()
}
