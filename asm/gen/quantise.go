package main

func init() {
	define("quantise", kernel{"quantise", "(row []uint32, rests, values []float32, perStep float32)", []set{avx2, neon}, quantise})
}

// Rows are short and often ragged, so a block is one AVX2 vector.
func quantise(e *emitter) {
	row := e.base("row")
	rests := e.base("rests")
	values := e.base("values")
	n := e.length("values")
	i := e.counter()
	perStep, bias := e.factor("perStep"), e.constant("levelBias", 128)
	e.repeat("block", i, n, e.lanes, func() {
		steps, level, taken, packed := e.vector(), e.vector(), e.vector(), e.XMM()
		e.VMULPS(element(values, i, 4), perStep, steps)
		e.VCVTPS2DQ(steps, level)
		e.VCVTDQ2PS(level, taken)
		e.VSUBPS(taken, steps, steps)
		e.VMOVUPS(steps, element(rests, i, 4))
		e.VPADDD(bias, level, level)
		e.VEXTRACTI128(shift(1), level, packed)
		e.VPACKSSDW(packed, level.AsX(), packed)
		e.VPACKUSWB(packed, packed, packed)
		e.VMOVQ(packed, element(row, i, 1))
	})
	e.leave()
}
