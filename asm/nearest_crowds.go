// Where several words stand close together is found from a bit set of each one's
// positions. A set is widened by three shifts, so that it covers the 8 positions
// from each copy on, and the widened sets are counted with AND and OR.

package asm

import "math/bits"

// CrowdsStep is what the length of the output of [Crowds] must be a multiple of.
const CrowdsStep = 4

// Crowds sets each bit of dst that is set in one of sets, and at which at least
// least of them, 2 or 3, have a bit among the last 8. Element i of dst stands for
// element from+i of each set. Element from-1 is read too.
func Crowds(dst []uint64, sets [][]uint64, from, least int) {
	if least != 2 && least != 3 || len(sets) == 0 || len(dst)%CrowdsStep != 0 {
		panic("asm.Crowds: bad count, number of sets or length")
	}
	for _, set := range sets {
		if from < 1 || from > len(set)-len(dst) {
			panic("asm.Crowds: a set is too short")
		}
	}
	if len(dst) > 0 {
		crowdsKernel(dst, sets, from, least)
	}
}

func crowdsGo(dst []uint64, sets [][]uint64, from, least int) {
	for i := range dst {
		var some, one, two, three uint64
		for _, set := range sets {
			here := set[from+i]
			near := here | here<<1
			near |= near << 2
			near |= near<<4 | (1<<bits.Len64(set[from+i-1]>>57) - 1)
			some |= here
			three |= two & near
			two |= one & near
			one |= near
		}
		if least == 2 {
			three = two
		}
		dst[i] = some & three
	}
}
