package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	define("nearest", kernel{"nearest", "(heads, states, tokens, starts, words []uint32, step int)", []set{avx2, neon}, nearest})
}

// A span is one 256-bit vector, so AVX-512 runs the same code. Where a word stands
// in the span and in the 8 tokens beside it makes two bytes, which choose rows of
// the table nearestRows.
func nearest(e *emitter) {
	const (
		span  = 8          // NearestSpan
		ahead = 24         // nearestAhead
		half  = 256 * span // bytes of the table for one mask
	)
	heads, states, tokens := e.base("heads"), e.base("states"), e.base("tokens")
	starts := e.base("starts")
	n := e.length("starts")
	words := e.base("words")
	wordCount := e.length("words")
	step := e.stride("step")
	beside := e.address(element(tokens, step, span))
	rows := e.address(operand.NewDataAddr(operand.Symbol{Name: "·nearestRows"}, 2*half))
	e.SARQ(shift(63), step)
	e.ANDQ(imm(-2*half), step)
	e.ADDQ(step, rows)
	zero := e.zeros(1)[0]
	i := e.counter()

	e.repeat("span", i, n, 1, func() {
		coming := e.word(element(starts, e.ahead(i, n, ahead), 4))
		for _, base := range []register{tokens, beside} {
			e.PREFETCHT0(element(base, coming, 4))
			e.PREFETCHT0(element(base, coming, 4).Offset(4*span - 1))
		}

		start := e.word(element(starts, i, 4))
		own, others := e.load(element(tokens, start, 4)), e.load(element(beside, start, 4))
		e.VMOVDQU(own, at(heads, 0))
		closeness := func(word vector) register {
			hit := e.vector()
			mask := e.GP64()
			row := e.XMM()
			e.VPCMPEQD(word, others, hit)
			e.VMOVMSKPS(hit, mask.As32())
			e.VMOVQ(element(rows, mask, 8).Offset(half), row)
			e.VPCMPEQD(word, own, hit)
			e.VMOVMSKPS(hit, mask.As32())
			e.VPMAXUB(element(rows, mask, 8), row, row) // the upper half is not used
			return row
		}

		stop := closeness(zero)
		state := e.zeros(1)[0]
		k := e.counter()
		e.repeat("word", k, wordCount, 1, func() {
			row := closeness(e.broadcast(element(words, k, 4)))
			nearer := e.XMM()
			digit := e.vector()
			eight := e.vector()
			e.VPCMPGTB(stop, row, nearer)
			e.VPAND(nearer, row, row)
			e.VPMOVZXBD(row, digit)
			e.VPSLLD(shift(3), state, eight)
			e.VPADDD(digit, state, state)
			e.VPADDD(eight, state, state)
		})
		e.VMOVDQU(state, at(states, 0))
		e.ADDQ(imm(4*span), heads)
		e.ADDQ(imm(4*span), states)
	})
	e.leave()
}
