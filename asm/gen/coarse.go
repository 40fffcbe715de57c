package main

import "fmt"

func init() {
	define("coarse", kernel{"coarse", "(masks []uint64, scores []float32, tile, queries []uint32, levels int)", []set{avx2, neon}, coarse})
}

// A pass takes four queries by a quarter of the tile, two words at a time. The layout is in asm/coarse.go.
func coarse(e *emitter) {
	const block, passRows, tailBytes = 4, 16, 16
	masks, scores, tile, queries := e.base("masks"), e.base("scores"), e.base("tile"), e.base("queries")
	stride := e.address(at(e.stride("levels"), tailBytes))
	left := e.length("masks")

	e.Label("block")
	for first := 0; first < tileRows; first += passRows {
		pairs := []register{e.clone(queries), e.address(element(queries, stride, 2))}
		query := func(q, offset int) memory {
			if q%2 == 1 {
				return at(pairs[q/2], offset).Idx(stride, 1)
			}
			return at(pairs[q/2], offset)
		}
		var sums [block][]vector
		for q := range sums {
			sums[q] = e.zeros(passRows / e.lanes)
		}
		cursor := e.address(at(tile, 4*first))
		words := e.param("levels")

		name := fmt.Sprint("row", first)
		e.Label(name)
		for word := range 2 {
			rows := []vector{e.load(at(cursor, word*tileWord)), e.load(at(cursor, word*tileWord+e.size()))}
			for q := range sums {
				x := e.broadcast(query(q, 4*word))
				for v, sum := range sums[q] {
					products := e.vector()
					e.VPMADDUBSW(rows[v], x, products)
					e.VPADDW(products, sum, sum)
				}
			}
		}
		for _, p := range pairs {
			e.ADDQ(imm(8), p)
		}
		e.ADDQ(imm(2*tileWord), cursor)
		e.SUBQ(imm(2), words)
		e.JNE(label(name))

		const atLeast = 0x1d
		ones := e.constant("wordOnes", 0x00010001)
		for q := range sums {
			step, floor := e.broadcast(query(q, 0)), e.broadcast(query(q, 8))
			for v, sum := range sums[q] {
				row := first + v*e.lanes
				steps, bits := e.vector(), e.GP32()
				e.VPMADDWD(ones, sum, sum)
				e.VPADDD(at(cursor, tileWord+v*e.size()), sum, sum)
				e.VPSLLD(shift(16), sum, sum)
				e.VCVTDQ2PS(sum, sum)
				e.VMULPS(at(cursor, v*e.size()), step, steps)
				e.VMULPS(steps, sum, sum)
				e.VMOVUPS(sum, at(scores, q*tileWord+4*row))
				e.VCMPPS(shift(atLeast), floor, sum, sum)
				e.VMOVMSKPS(sum, bits)
				e.MOVB(bits.As8(), at(masks, 8*q+row/8))
			}
		}
	}
	e.LEAQ(element(queries, stride, block), queries)
	e.ADDQ(imm(8*block), masks)
	e.ADDQ(imm(block*tileWord), scores)
	e.SUBQ(imm(block), left)
	e.JNE(label("block"))
	e.leave()
}
