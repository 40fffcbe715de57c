package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const cacheLine = 64

// An emitter writes one function at one vector width.
type emitter struct {
	*build.Context
	lanes  int             // float32s in a vector: 8 or 16
	tables map[string]bool // those already in the file
}

type (
	label    = operand.LabelRef
	memory   = operand.Mem
	register = reg.Register
	general  = reg.GPVirtual
	vector   = reg.VecVirtual
)

// wide reports whether the function is for AVX-512.
func (e *emitter) wide() bool { return e.lanes == 16 }

// size returns the bytes in a vector.
func (e *emitter) size() int { return 4 * e.lanes }

// vector returns a new full-width register.
func (e *emitter) vector() vector {
	if e.wide() {
		return e.ZMM()
	}
	return e.YMM()
}

// zeros returns n cleared vectors.
func (e *emitter) zeros(n int) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		v := e.vector()
		e.VXORPS(v, v, v)
		vectors[i] = v
	}
	return vectors
}

// load returns the vector at m.
func (e *emitter) load(m memory) vector {
	v := e.vector()
	e.VMOVUPS(m, v)
	return v
}

// broadcast returns a vector of copies of the 32 bits at m.
func (e *emitter) broadcast(m memory) vector {
	v := e.vector()
	e.VBROADCASTSS(m, v)
	return v
}

// constant returns a vector of copies of bits, which a file holds under name.
func (e *emitter) constant(name string, bits uint32) vector { return e.broadcast(e.table(name, bits)) }

// factor returns a vector of copies of a 32-bit argument. It does not use Load, whose
// MOVSS is an SSE instruction: one of those amid AVX code takes a Zen 3 about 100 ns.
func (e *emitter) factor(name string) vector {
	argument, err := e.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return e.broadcast(argument.Addr)
}

// eitherVNNI emits body twice for AVX-512, and runs the one that the argument byteDot asks for.
// The body must return.
func (e *emitter) eitherVNNI(body func(e *emitter, vnni bool)) {
	if e.wide() {
		vnni := e.Load(e.Param("byteDot"), e.GP8())
		e.TESTB(vnni, vnni)
		e.JEQ(label("plain"))
		body(e, true)
		e.Label("plain")
	}
	body(e, false)
}

// param loads an int or a pointer argument.
func (e *emitter) param(name string) register { return e.Load(e.Param(name), e.GP64()) }

// stride loads an argument that counts float32s, in bytes.
func (e *emitter) stride(name string) register {
	r := e.param(name)
	e.SHLQ(shift(2), r)
	return r
}

// base loads the address of a slice argument.
func (e *emitter) base(name string) register { return e.Load(e.Param(name).Base(), e.GP64()) }

// length loads the length of a slice argument.
func (e *emitter) length(name string) register { return e.Load(e.Param(name).Len(), e.GP64()) }

// local returns a place on the stack that holds a copy of r.
func (e *emitter) local(r register) memory {
	m := e.AllocLocal(8)
	e.MOVQ(r, m)
	return m
}

// counter returns a new register that holds zero.
func (e *emitter) counter() general {
	r := e.GP64()
	e.XORQ(r, r)
	return r
}

// clone returns a new register that holds a copy of r.
func (e *emitter) clone(r register) general {
	c := e.GP64()
	e.MOVQ(r, c)
	return c
}

// address returns a new register that holds the address of m.
func (e *emitter) address(m memory) general {
	r := e.GP64()
	e.LEAQ(m, r)
	return r
}

// word returns a new register that holds the uint32 at m.
func (e *emitter) word(m memory) general {
	r := e.GP64()
	e.MOVL(m, r.As32())
	return r
}

// ahead returns min(i+distance, n-1), an index that is safe to look ahead to.
func (e *emitter) ahead(i, n register, distance int) general {
	next, last := e.address(at(i, distance)), e.address(at(n, -1))
	e.CMPQ(next, last)
	e.CMOVQGT(last, next)
	return next
}

// repeat emits a loop that runs body, then adds step to i, until i reaches n.
// The body runs at least once.
func (e *emitter) repeat(name string, i, n register, step int, body func()) {
	e.Label(name)
	body()
	e.ADDQ(imm(step), i)
	e.CMPQ(i, n)
	e.JLT(label(name))
}

// blocks emits a loop over as many whole blocks of step, a power of two, as
// lie between i and n. It may run no times. i must be a multiple of step.
func (e *emitter) blocks(name string, i, n register, step int, body func()) {
	end := e.clone(n)
	e.ANDQ(imm(-step), end)
	e.CMPQ(i, end)
	e.JGE(label(name + "_done"))
	e.repeat(name, i, end, step, body)
	e.Label(name + "_done")
}

// table returns the address of read-only words, which a file holds once.
func (e *emitter) table(name string, words ...uint32) memory {
	if !e.tables[name] {
		e.tables[name] = true
		e.StaticGlobal(name)
		e.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, w := range words {
			e.AppendDatum(operand.U32(w))
		}
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
}

// leave returns from a function that has used vectors.
func (e *emitter) leave() {
	e.VZEROUPPER()
	e.RET()
}

// shift returns a one-byte immediate: a shift count or a lane number.
func shift(n uint8) operand.Constant { return operand.U8(n) }

// imm returns an immediate for arithmetic.
func imm(n int) operand.Constant { return operand.I32(n) }

// at addresses base+offset.
func at(base register, offset int) memory { return memory{Base: base, Disp: offset} }

// element addresses base+i*size.
func element(base, i register, size uint8) memory {
	return memory{Base: base, Index: i, Scale: size}
}
