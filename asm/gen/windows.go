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
		kernel{"sumWindows", shared + ", share int, scratch *[512]uint32) int", []set{avx2, neon}, sumWindows})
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
func (w walk) prefetch(name string, from register) {
	w.CMPQ(from, w.lastAhead)
	w.JGE(label(name + "_prefetched"))
	later := w.word(at(from, 4*windowsAhead))
	for _, edge := range []memory{w.low, w.high} {
		w.PREFETCHT0(element(w.reload(edge), later, 4))
	}
	w.Label(name + "_prefetched")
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

// refusal emits the return for a window that lies outside the stream.
func (w walk) refusal() {
	w.Label("refuse")
	n := w.GP64()
	w.MOVQ(imm(-1), n)
	w.Store(n, w.ReturnIndex(0))
	w.leave()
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
	w.prefetch("position", w.next)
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
	e.CMPQ(w.next, w.stop)
	e.JLT(label("position"))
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
	e.Store(n, e.ReturnIndex(0))
	e.RET()
	w.refusal()
}

// A window of one or two vectors is first copied, and cut to the highest limit. Most taps
// then take two instructions a neighbour, not five. A narrower window does not repay the copy.
func sumWindows(e *emitter) {
	w := newWalk(e)
	extra := e.param("before") // values beyond the first vector
	e.ADDQ(e.param("after"), extra)
	e.SUBQ(imm(e.lanes-1), extra)
	e.CMPQ(extra, imm(e.lanes))
	e.JHI(label("in_place"))
	w.sumCopies(extra)
	e.Label("in_place")
	stream := e.base("stream")
	w.eachBlock("position", func() {}, func(tap, offset general) {
		values := e.address(element(stream, offset, 4))
		w.addBlock(tap, true, func(k int) memory { return element(values, e.word(at(w.next, 4*(k-sumBlock))), 4) })
	})
	w.refusal()
}

// sumCopies is sumWindows for a window of so many values more than a vector.
func (w walk) sumCopies(extra register) {
	const stride = 64 // bytes between the copies
	copies := w.address(at(w.param("scratch"), cacheLine-1))
	w.ANDQ(imm(-cacheLine), copies)
	highest := w.counter()
	w.eachTap("limit", func(tap, _ general) {
		w.CMPL(highest.As32(), at(tap, 12))
		w.CMOVLCS(at(tap, 12), highest.As32())
	})
	limit, before, second := w.local(highest), w.local(w.param("before")), w.local(extra)
	copyBlock := func() {
		limits := w.broadcast(limit)
		for half := range 2 {
			from, to := w.reload(w.low), w.clone(copies)
			if half == 1 {
				skip := w.reload(second)
				from, to = w.address(element(from, skip, 4)), w.address(element(to, skip, 4))
			}
			for k := range sumBlock {
				v := w.vector()
				w.VPMINUD(element(from, w.word(at(w.next, 4*(k-sumBlock))), 4), limits, v)
				w.VMOVDQU(v, at(to, stride*k))
			}
		}
	}
	w.eachBlock("copy", copyBlock, func(tap, offset general) {
		w.ADDQ(before, offset)
		value := func(k int) memory { return element(copies, offset, 4).Offset(stride * k) }
		w.CMPL(w.word(at(tap, 12)).As32(), limit)
		w.JNE(label("lower"))
		w.addBlock(tap, false, value)
		w.JMP(label("added"))
		w.Label("lower")
		w.addBlock(tap, true, value)
		w.Label("added")
	})
}

// eachBlock emits a loop over blocks of positions, which calls start for each, and then add for each tap. Then it returns.
//
// The prefetches for a later block are shared out among the taps. In one burst they would outnumber
// the misses that a core can track: a Zen 3 then stalls, and drops the last of them.
func (w walk) eachBlock(name string, start func(), add func(tap, offset general)) {
	share := w.local(w.stride("share"))
	w.Label(name)
	fetched := w.clone(w.next)
	blockEnd := w.address(at(w.next, 4*sumBlock))
	w.Label(name + "_check")
	w.take()
	w.CMPQ(w.next, blockEnd)
	w.JLT(label(name + "_check"))
	start()
	w.eachTap(name+"_tap", func(tap, offset general) {
		end := w.reload(share)
		w.ADDQ(fetched, end)
		w.CMPQ(fetched, w.next)
		w.JGE(label(name + "_add"))
		w.repeat(name+"_prefetch", fetched, end, 4, func() { w.prefetch(name, fetched) })
		w.Label(name + "_add")
		add(tap, offset)
	})
	w.CMPQ(w.next, w.stop)
	w.JLT(label(name))
	w.Store(w.counter(), w.ReturnIndex(0))
	w.leave()
}

// addBlock adds a tap's weight for each position of a block, whose value may need to be limited.
func (w walk) addBlock(tap general, limited bool, value func(k int) memory) {
	weight := w.word(at(tap, 4))
	limit := w.word(at(tap, 12))
	base := w.address(element(w.base("sums"), w.word(at(tap, 8)), 4))
	for k := range sumBlock {
		context := w.word(value(k))
		if limited {
			w.CMPL(context.As32(), limit.As32())
			w.CMOVLCC(limit.As32(), context.As32())
		}
		w.ADDL(weight.As32(), element(base, context, 4))
	}
}
