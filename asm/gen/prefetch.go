package main

func init() {
	define("prefetch", kernel{"prefetch", "(base *byte, size int, indexes []uint32)", []set{avx2, neon}, prefetch})
}

func prefetch(e *emitter) {
	base, size := e.param("base"), e.param("size")
	indexes := e.base("indexes")
	n := e.length("indexes")
	i := e.counter()
	e.repeat("index", i, n, 1, func() {
		index := e.word(element(indexes, i, 4))
		e.IMULQ(size, index)
		e.PREFETCHT0(element(base, index, 1))
	})
	e.RET()
}
