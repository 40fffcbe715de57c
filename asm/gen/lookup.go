package main

func init() {
	const signature = "(dst []uint32, keys []struct{ Lo, Hi uint64 }, slots []uint32, table *byte, mask uint32) (n, found int)"
	define("lookup", kernel{"lookUp", signature, []set{avx2, neon}, lookUp})
}

// The layout of an entry is in asm/lookup.go. Its state is read first, and x86 keeps loads in order.
func lookUp(e *emitter) {
	const entryIDs, entryReady = 3, 2
	dst := e.base("dst")
	keys := e.base("keys")
	slots := e.base("slots")
	table := e.param("table")
	mask := e.Load(e.Param("mask"), e.GP32())
	end := e.length("keys")
	e.SHLQ(shift(2), end)
	i := e.counter() // four for each token
	n := e.counter()
	e.repeat("token", i, end, 4, func() {
		place := e.word(element(slots, i, 1))
		e.ANDL(mask, place.As32())
		e.SHLQ(shift(5), place)
		entry := element(table, place, 1)
		count := e.word(entry.Offset(28))
		e.SUBL(imm(entryReady), count.As32())
		e.CMPL(count.As32(), imm(entryIDs))
		e.JHI(label("done"))
		v := e.XMM()
		e.VMOVDQU(element(keys, i, 4), v)
		e.VPXOR(entry, v, v)
		e.VPTEST(v, v)
		e.JNE(label("done"))
		e.VMOVDQU(entry.Offset(16), v)
		e.VMOVDQU(v, element(dst, n, 4))
		e.ADDQ(count, n)
	})
	e.Label("done")
	e.SHRQ(shift(2), i)
	e.Store(n, e.ReturnIndex(0))
	e.Store(i, e.ReturnIndex(1))
	e.RET()
}
