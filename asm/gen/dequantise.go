package main

func init() {
	define("dequantise", kernel{"dequantise", "(dst []float32, row []uint32, stride int, step float32)", []set{avx2, neon}, dequantise})
}

// The loop waits for its loads of a word each, so wider vectors would gain nothing.
func dequantise(e *emitter) {
	dst := e.base("dst")
	row := e.base("row")
	n := e.length("dst")
	stride := e.stride("stride")
	i := e.counter()
	step, bias := e.factor("step"), e.constant("levelBias", 128)
	e.repeat("block", i, n, e.lanes, func() {
		levels, x := e.XMM(), e.vector()
		e.VMOVD(at(row, 0), levels)
		e.VPINSRD(shift(1), element(row, stride, 1), levels, levels)
		e.LEAQ(element(row, stride, 2), row)
		e.VPMOVZXBD(levels, x)
		e.VPSUBD(bias, x, x)
		e.VCVTDQ2PS(x, x)
		e.VMULPS(step, x, x)
		e.VMOVUPS(x, element(dst, i, 4))
	})
	e.leave()
}
