package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	const signature = "(keys *[1024]struct{ Lo, Hi uint64 }, slots *[1024]uint32, long *[1024]uint16, starts []uint16, text *[1040]byte, spaces *[136]byte, table *uint64, shift uint64) int"
	define("tokenkeys", kernel{"tokenKeys", signature, []set{avx2, neon}, tokenKeys})
}

// The loop is scalar. What it seldom needs, or needs only as an operand, is on the stack.
func tokenKeys(e *emitter) {
	constant := func(value uint64) memory {
		r := e.GP64()
		e.MOVQ(operand.U64(value), r)
		return e.local(r)
	}
	mixer, spreader := constant(0xc2b2ae3d27d4eb4f), constant(0x9e3779b97f4a7c15)
	table := e.local(e.param("table"))
	slotShift := e.local(e.param("shift"))
	count := e.local(e.length("starts"))
	long := e.local(e.param("long"))
	keys := e.param("keys")
	slots := e.param("slots")
	starts := e.base("starts")
	text := e.param("text")
	spaces := e.param("spaces")
	masks := e.address(operand.NewDataAddr(operand.Symbol{Name: "·tokenMasks"}, 0))
	i := e.counter()
	next := e.GP64()
	e.MOVQ(long, next)

	e.Label("token")
	start, length, low, high := e.GP64(), e.GP64(), e.GP64(), e.GP64()
	e.MOVWLZX(element(starts, i, 2), start.As32())
	e.ANDL(imm(1023), start.As32())
	e.MOVL(start.As32(), length.As32())
	e.SHRL(shift(3), length.As32())
	e.MOVL(element(spaces, length, 1), length.As32())
	e.MOVL(start.As32(), reg.ECX)
	e.ANDL(imm(7), reg.ECX)
	e.SHRL(reg.CL, length.As32())
	e.ORL(imm(1<<16), length.As32())
	e.TZCNTL(length.As32(), length.As32()) // BSF on a CPU without it, and the same here
	e.CMPL(length.As32(), imm(1))
	e.ADCL(imm(0), length.As32()) // at least 1
	e.MOVQ(element(text, start, 1), low)
	e.MOVQ(element(text, start, 1).Offset(8), high)
	e.LEAQ(element(length, length, 1), start)
	e.ANDQ(element(masks, start, 8), low)
	e.ANDQ(element(masks, start, 8).Offset(8), high)
	e.CMPL(length.As32(), imm(16))
	e.JEQ(label("long"))
	e.Label("listed")
	e.SHLQ(shift(56), length)
	e.ORQ(length, high)
	e.MOVQ(low, at(keys, 0))
	e.MOVQ(high, at(keys, 8))
	e.IMULQ(mixer, high)
	e.XORQ(low, high)
	e.SHRQ(shift(29), low)
	e.XORQ(low, high)
	e.IMULQ(spreader, high)
	e.MOVQ(slotShift, reg.RCX)
	e.SHRQ(reg.CL, high)
	e.MOVL(high.As32(), element(slots, i, 4))
	e.SHLQ(shift(5), high)
	e.ADDQ(table, high)
	e.PREFETCHT0(at(high, 0))
	e.ADDQ(imm(16), keys)
	e.INCQ(i)
	e.CMPQ(i, count)
	e.JLT(label("token"))
	e.SUBQ(long, next)
	e.SHRQ(shift(1), next)
	e.Store(next, e.ReturnIndex(0))
	e.RET()

	e.Label("long")
	e.MOVW(i.As16(), at(next, 0))
	e.ADDQ(imm(2), next)
	e.JMP(label("listed"))
}
