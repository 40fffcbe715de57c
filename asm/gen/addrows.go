package main

import "fmt"

const rowsAhead = 8 // ids between a row's prefetch and its use

func init() {
	define("addrows", kernel{"addRows", "(dst, matrix []float32, stride int, ids []uint32, weights []float32)", allSets, addRows})
}

func addRows(e *emitter) {
	j := e.counter()
	n := e.length("ids")
	for _, count := range []int{4, 1} {
		name := fmt.Sprint("rows", count)
		e.blocks(name, j, n, count, func() { addRowGroup(e, name, count, j) })
	}
	e.leave()
}

// addRowGroup adds count rows, from the jth, a cache line at a time, and then
// in narrower steps. Arguments are loaded again as needed, to save registers.
func addRowGroup(e *emitter, name string, count int, j register) {
	row := func(i register, offset int) register {
		r := e.word(element(e.base("ids"), i, 4).Offset(4 * offset))
		e.IMULQ(e.param("stride"), r)
		return e.address(element(e.base("matrix"), r, 4))
	}
	var rows, later []register
	var weights []vector
	for r := range count {
		later = append(later, row(e.ahead(j, e.length("ids"), rowsAhead+r), 0))
	}
	for r := range count {
		rows = append(rows, row(j, r))
		weights = append(weights, e.broadcast(element(e.base("weights"), j, 4).Offset(4*r)))
	}

	dst := e.base("dst")
	i := e.counter()
	prefetch := func(i register, offset int) {
		for _, row := range later {
			e.PREFETCHT0(element(row, i, 4).Offset(offset))
		}
	}
	add := func(lanes, offset int) {
		move, mulAdd := e.VMOVUPS, e.VFMADD231PS
		if lanes == 1 {
			move, mulAdd = e.VMOVSS, e.VFMADD231SS
		}
		sum := narrow(e.vector(), lanes)
		move(element(dst, i, 4).Offset(offset), sum)
		for r, row := range rows {
			// A load of its own: QEMU 7.2 reads past a scalar multiply-add's operand.
			x := narrow(e.vector(), lanes)
			move(element(row, i, 4).Offset(offset), x)
			mulAdd(x, narrow(weights[r], lanes), sum)
		}
		move(sum, element(dst, i, 4).Offset(offset))
	}
	e.blocks(name+"_by16", i, e.length("dst"), 16, func() {
		prefetch(i, 0)
		for offset := 0; offset < cacheLine; offset += e.size() {
			add(e.lanes, offset)
		}
	})
	// What is left of an unaligned row may lie on two more lines.
	prefetch(i, 0)
	prefetch(e.length("dst"), -4)
	for _, lanes := range []int{8, 4, 1} {
		e.blocks(fmt.Sprint(name, "_by", lanes), i, e.length("dst"), lanes, func() { add(lanes, 0) })
	}
}

// narrow returns the least part of v that has the given number of lanes.
func narrow(v vector, lanes int) register {
	switch lanes {
	case 16:
		return v
	case 8:
		return v.AsY()
	}
	return v.AsX()
}
