package main

func init() {
	define("nearest_crowds", kernel{"crowds", "(dst []uint64, sets [][]uint64, from, least int)", []set{avx2, neon}, crowds})
}

// The counts of 256 positions stay in registers while the sets go by.
func crowds(e *emitter) {
	const sliceSize = 24
	dst := e.base("dst")
	n := e.length("dst")
	sets := e.base("sets")
	end := e.length("sets")
	from := e.param("from")
	least := e.param("least")
	i := e.counter()
	e.IMUL3Q(imm(sliceSize), end, end)

	e.repeat("block", i, n, 4, func() {
		counts, k := e.zeros(4), e.counter() // here, and near one, two and three
		e.repeat("set", k, end, sliceSize, func() {
			set := e.GP64()
			moved := e.vector()
			e.MOVQ(element(sets, k, 1), set)
			near, carried := e.load(element(set, from, 8)), e.load(element(set, from, 8).Offset(-8))
			e.VPOR(near, counts[0], counts[0])
			e.VPSRLQ(shift(57), carried, carried)
			for _, by := range []uint8{1, 2, 4} {
				e.VPSLLQ(shift(by), near, moved)
				e.VPOR(moved, near, near)
				e.VPSRLQ(shift(by), carried, moved)
				e.VPOR(moved, carried, carried)
			}
			e.VPOR(carried, near, near)
			for c := 3; c > 1; c-- {
				e.VPAND(near, counts[c-1], moved)
				e.VPOR(moved, counts[c], counts[c])
			}
			e.VPOR(near, counts[1], counts[1])
		})
		e.CMPQ(least, imm(2))
		e.JNE(label("store"))
		e.VMOVDQA(counts[2], counts[3])
		e.Label("store")
		e.VPAND(counts[0], counts[3], counts[3])
		e.VMOVDQU(counts[3], element(dst, i, 8))
		e.ADDQ(imm(4), from)
	})
	e.leave()
}
