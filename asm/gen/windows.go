package main

const (
	// windowsAhead is the positions between a window's prefetch and its use. Random
	// reads of 256 MB took 5.5 ns each at 16 ahead, and 3.5 ns at 64.
	windowsAhead = 48
	sumBlock     = 16
	tapBytes     = 16
)

func init() {
	const shared = "(sums, stream, positions []uint32, count int, taps [][4]uint32, before, after int"
	define("windows",
		kernel{"countWindows", shared + ", fresh []uint32) int", []set{avx2, neon}, countWindows},
		kernel{"sumWindows", shared + ", share int) int", []set{avx2, neon}, sumWindows})
}

// A walk goes through positions. It keeps its bounds on the stack, for want of registers.
type walk struct {
	*emitter
	next                                    register
	stop, lastAhead, lowest, end, low, high memory
	firstTap, endTap                        memory
}

func newWalk(e *emitter) walk {
	minus := func(a, b register) register {
		e.SUBQ(b, a)
		return a
	}
	w := walk{emitter: e, next: e.base("positions")}
	w.stop = e.local(e.address(element(w.next, e.param("count"), 4)))
	w.lastAhead = e.local(e.address(element(w.next, e.length("positions"), 4).Offset(-4 * windowsAhead)))
	w.lowest, w.end = e.local(e.param("before")), e.local(minus(e.length("stream"), e.param("after")))
	w.low = e.local(minus(e.base("stream"), e.stride("before")))
	w.high = e.local(e.address(element(e.base("stream"), e.param("after"), 4)))
	taps := e.length("taps")
	e.SHLQ(shift(4), taps)
	e.ADDQ(e.base("taps"), taps)
	w.firstTap, w.endTap = e.local(e.base("taps")), e.local(taps)
	return w
}

// prefetch asks for the window of the position that is windowsAhead after the one at from, if there is one.
func (w walk) prefetch(from register) {
	w.CMPQ(from, w.lastAhead)
	w.JGE(label("prefetched"))
	later := w.word(at(from, 4*windowsAhead))
	for _, edge := range []memory{w.low, w.high} {
		w.PREFETCHT0(element(w.reload(edge), later, 4))
	}
	w.Label("prefetched")
}

// take returns the next position, if its window is inside the stream.
func (w walk) take() general {
	position := w.word(at(w.next, 0))
	w.CMPQ(position, w.lowest)
	w.JLT(label("refuse"))
	w.CMPQ(position, w.end)
	w.JGE(label("refuse"))
	w.ADDQ(imm(4), w.next)
	return position
}

func (w walk) reload(m memory) general {
	r := w.GP64()
	w.MOVQ(m, r)
	return r
}

// eachTap emits a loop over the taps, and gives body each one's address and offset.
func (w walk) eachTap(name string, body func(tap, offset general)) {
	tap := w.reload(w.firstTap)
	w.repeat(name, tap, w.reload(w.endTap), tapBytes, func() {
		offset := w.GP64()
		w.MOVLQSX(at(tap, 0), offset)
		body(tap, offset)
	})
}

// finish goes back to the label position while there are any left, and then emits last and returns n.
func (w walk) finish(n general, last func()) {
	w.CMPQ(w.next, w.stop)
	w.JLT(label("position"))
	last()
	w.Store(n, w.ReturnIndex(0))
	w.RET()
	w.Label("refuse")
	w.MOVQ(imm(-1), n)
	w.Store(n, w.ReturnIndex(0))
	w.RET()
}

// The contexts are listed and prefetched first, and counted afterwards. With a
// million contexts that takes a third less time than one loop.
func countWindows(e *emitter) {
	w := newWalk(e)
	sums := e.base("sums")
	fresh := e.base("fresh")
	n := e.counter()
	zero := e.counter()
	e.Label("position")
	w.prefetch(w.next)
	position := w.take()
	centre := e.address(element(e.base("stream"), position, 4))
	w.eachTap("tap", func(tap, offset general) {
		context := e.word(element(centre, offset, 4))
		e.CMPL(context.As32(), at(tap, 12))
		e.CMOVLCC(at(tap, 12), context.As32())
		e.ADDL(at(tap, 8), context.As32())
		e.MOVL(context.As32(), element(fresh, n, 4))
		e.PREFETCHT0(element(sums, context, 4))
		e.INCQ(n)
	})
	w.finish(n, func() {
		i := e.counter()
		e.Label("window")
		w.eachTap("add", func(tap, _ general) {
			context := e.word(element(fresh, i, 4))
			old, sum := e.word(element(sums, context, 4)), e.word(at(tap, 4))
			e.ADDL(old.As32(), sum.As32())
			e.MOVL(sum.As32(), element(sums, context, 4))
			e.TESTL(old.As32(), old.As32())
			e.CMOVQNE(zero, context)
			e.MOVL(context.As32(), element(fresh, i, 4))
			e.INCQ(i)
		})
		e.CMPQ(i, n)
		e.JLT(label("window"))
	})
}

// The prefetches for a later block are shared out among the taps. In one burst they would outnumber
// the misses that a core can track: a Zen 3 then stalls, and drops the last of them.
func sumWindows(e *emitter) {
	w := newWalk(e)
	sums, stream := e.base("sums"), e.base("stream")
	zero := e.counter()
	share := e.local(e.stride("share"))
	e.Label("position")
	fetched := e.clone(w.next)
	blockEnd := e.address(at(w.next, 4*sumBlock))
	e.Label("check")
	w.take()
	e.CMPQ(w.next, blockEnd)
	e.JLT(label("check"))
	w.eachTap("tap", func(tap, offset general) {
		end := w.reload(share)
		e.ADDQ(fetched, end)
		e.CMPQ(fetched, w.next)
		e.JGE(label("add"))
		e.repeat("prefetch", fetched, end, 4, func() { w.prefetch(fetched) })
		e.Label("add")
		values := e.address(element(stream, offset, 4))
		weight := e.word(at(tap, 4))
		limit := e.word(at(tap, 12))
		base := e.address(element(sums, e.word(at(tap, 8)), 4))
		for k := -sumBlock; k < 0; k++ {
			value := e.word(element(values, e.word(at(w.next, 4*k)), 4))
			e.CMPL(value.As32(), limit.As32())
			e.CMOVLCC(limit.As32(), value.As32())
			e.ADDL(weight.As32(), element(base, value, 4))
		}
	})
	w.finish(zero, func() {})
}
