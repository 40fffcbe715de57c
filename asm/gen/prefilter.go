package main

import "fmt"

func init() {
	define("prefilter", kernel{"prefilter", "(masks []uint64, tile, probes []uint32, levels int, byteDot bool)", allSets, prefilter})
}

// The layout of tiles and probes is in asm/prefilter.go.
const (
	tileRows  = 64
	tileWord  = 4 * tileRows // bytes in one word of every row
	probeTail = 16           // bytes
)

// Queries go in blocks that fill the registers: six by the whole tile on
// AVX-512, and four by a quarter of it on AVX2. Those left over go one at a
// time. That is how a single query runs, so there the loop also prefetches.
func prefilter(e *emitter) { e.eitherVNNI(prefilterAll) }

func prefilterAll(e *emitter, vnni bool) {
	s := prefilterer{emitter: e, vnni: vnni, masks: e.base("masks"), tile: e.base("tile"), probes: e.base("probes")}
	s.stride = e.address(at(e.stride("levels"), probeTail))
	if !vnni {
		s.ones = e.constant("wordOnes", 0x00010001)
	}
	left := e.length("masks")
	blocks := []struct{ queries, rows int }{{4, 16}, {1, tileRows}}
	if e.wide() {
		blocks[0].queries, blocks[0].rows = 6, tileRows
	}
	for _, b := range blocks {
		name := fmt.Sprintf("by%d_%t", b.queries, vnni)
		e.Label(name)
		e.CMPQ(left, imm(b.queries))
		e.JLT(label(name + "_done"))
		for first := 0; first < tileRows; first += b.rows {
			s.block(fmt.Sprint(name, "_row", first), b.queries, first, b.rows)
		}
		for range b.queries {
			e.ADDQ(s.stride, s.probes)
		}
		e.ADDQ(imm(8*b.queries), s.masks)
		e.SUBQ(imm(b.queries), left)
		e.JMP(label(name))
		e.Label(name + "_done")
	}
	e.leave()
}

type prefilterer struct {
	*emitter
	vnni                        bool
	masks, tile, probes, stride register
	ones                        vector
}

// block writes the mask bits of some rows, from first on, for the next queries.
func (s prefilterer) block(name string, queries, first, rows int) {
	pointers := []register{s.clone(s.probes)} // one serves three queries
	if queries > 3 {
		pointers = append(pointers, s.address(element(s.probes, s.stride, 2)))
		s.ADDQ(s.stride, pointers[1])
	}
	probe := func(q, offset int) memory {
		m := at(pointers[q/3], offset)
		if q%3 > 0 {
			m = m.Idx(s.stride, uint8(q%3))
		}
		return m
	}
	sums := make([][]vector, queries)
	for q := range sums {
		sums[q] = s.zeros(rows / s.lanes)
	}
	cursor := s.address(at(s.tile, 4*first))
	left := s.param("levels")

	s.Label(name)
	if queries == 1 {
		x := s.broadcast(probe(0, 0))
		for v, sum := range sums[0] {
			if v*s.size()%cacheLine == 0 {
				s.PREFETCHT0(at(cursor, 4096+v*s.size()))
			}
			s.addProducts(sum, s.load(at(cursor, v*s.size())), x)
		}
	} else {
		var levels []vector
		for v := range sums[0] {
			levels = append(levels, s.load(at(cursor, v*s.size())))
		}
		for q := range sums {
			x := s.broadcast(probe(q, 0))
			for v, sum := range sums[q] {
				s.addProducts(sum, levels[v], x)
			}
		}
	}
	for _, p := range pointers {
		s.ADDQ(imm(4), p)
	}
	s.ADDQ(imm(tileWord), cursor)
	s.DECQ(left)
	s.JNE(label(name))

	const atLeast = 0x1d
	for q := range sums {
		offset := s.broadcast(probe(q, 0))
		step := s.broadcast(probe(q, 4))
		floor := s.broadcast(probe(q, 8))
		for v, sum := range sums[q] {
			s.VPADDD(offset, sum, sum)
			s.VCVTDQ2PS(sum, sum)
			s.VMULPS(at(cursor, v*s.size()), sum, sum)
			s.VFMADD213PS(at(cursor, tileWord+v*s.size()), step, sum)
			mask := at(s.masks, 8*q+(first+v*s.lanes)/8)
			if s.wide() {
				k := s.K()
				s.VCMPPS(shift(atLeast), floor, sum, k)
				s.KMOVW(k, mask)
			} else {
				bits := s.GP32()
				s.VCMPPS(shift(atLeast), floor, sum, sum)
				s.VMOVMSKPS(sum, bits)
				s.MOVB(bits.As8(), mask)
			}
		}
	}
}

// addProducts adds to each lane of sum four products of unsigned and signed bytes.
func (s prefilterer) addProducts(sum, unsigned, signed vector) {
	if s.vnni {
		s.VPDPBUSD(signed, unsigned, sum)
		return
	}
	products := s.vector()
	s.VPMADDUBSW(signed, unsigned, products)
	s.VPMADDWD(s.ones, products, products)
	s.VPADDD(products, sum, sum)
}
