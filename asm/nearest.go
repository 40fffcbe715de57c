// How far a position is from the nearest copy of a word takes a scalar loop a
// branch for every neighbour. Here eight adjacent positions share a vector. On
// x86, comparing the word with the 16 tokens that they span gives two bytes, and
// a table has all eight closenesses for each. On NEON, their neighbours at one
// distance are one unaligned load: going outwards, a lane stays set once it has
// met the word, and the number of steps for which it is set is the closeness.

package asm

import (
	"math"
	"math/bits"
)

const (
	// NearestSpan is how many adjacent positions a start stands for in [Nearest],
	// and how far each of them looks.
	NearestSpan = 8
	// NearestBase is the number of closenesses that a word can have, from 0 for none in reach.
	NearestBase = NearestSpan + 1

	nearestWords = 10   // 9^10 fits 32 bits
	nearestBatch = 4096 // keeps a call short
	nearestAhead = 24   // starts between a prefetch and its use; asm/gen and NEON repeat it
)

// nearestRows has the closeness of a word to each position of a span: for step -1
// and 1, for copies in the span and in the 8 tokens beside it, and for each set of those.
//
//lint:ignore U1000 only assembly reads it
var nearestRows = func() (table [2][2][256][NearestSpan]uint8) {
	for side, step := range []int{-1, 1} {
		for half := range table[side] {
			rows := &table[side][half]
			for set := 1; set < len(rows); set++ {
				rows[set] = rows[set&(set-1)]
				place := step*half*NearestSpan + bits.TrailingZeros(uint(set))
				for i, known := range rows[set] {
					if d := step * (place - i); 1 <= d && d <= NearestSpan {
						rows[set][i] = max(known, uint8(NearestBase-d))
					}
				}
			}
		}
	}
	return table
}()

// Nearest describes the 8 positions from each of starts on. For each it writes
// its token to heads, and to states a number in base 9 with a digit for each of
// 1 to 10 words, the last word's being the lowest.
//
// A digit is 9-d for the least d from 1 to 8 such that the word stands at
// position+step*d, with no token 0 there or nearer, and is otherwise 0.
// step is 1 or -1. Every span needs 8 more tokens on that side, and no word may be 2^32-1.
func Nearest(heads, states, tokens, starts, words []uint32, step int) {
	if step != 1 && step != -1 || len(words) < 1 || len(words) > nearestWords {
		panic("asm.Nearest: bad step or number of words")
	}
	if min(len(heads), len(states)) < NearestSpan*len(starts) {
		panic("asm.Nearest: an output is too short")
	}
	for _, word := range words {
		if word == math.MaxUint32 {
			panic("asm.Nearest: a word is reserved")
		}
	}
	before := int64(NearestSpan * (1 - step) / 2)
	choices := uint64(max(0, len(tokens)-2*NearestSpan+1))
	for _, start := range starts {
		if uint64(int64(start)-before) >= choices {
			panic("asm.Nearest: a span is too near an end")
		}
	}
	Prefetch(tokens, starts[:min(len(starts), nearestAhead)])
	for i := 0; i < len(starts); i += nearestBatch {
		nearestKernel(heads[NearestSpan*i:], states[NearestSpan*i:], tokens, starts[i:min(len(starts), i+nearestBatch)], words, step)
	}
}

// nearestGo takes one or more starts.
func nearestGo(heads, states, tokens, starts, words []uint32, step int) {
	for i, start := range starts {
		span := states[NearestSpan*i:][:NearestSpan]
		copy(heads[NearestSpan*i:], tokens[start:][:NearestSpan])
		clear(span)
		// Walk towards the span from its farthest neighbour, so a nearer copy replaces a farther one.
		first := (NearestSpan - 1) * (1 + step) / 2
		for _, word := range words {
			var closeness uint32
			for at, n := first+step*NearestSpan, 1; n < 2*NearestSpan; at, n = at-step, n+1 {
				token := tokens[int(start)+at]
				closeness = max(closeness, 1) - 1
				if token == word {
					closeness = NearestSpan
				}
				if token == 0 {
					closeness = 0
				}
				if n >= NearestSpan {
					span[at-step] = span[at-step]*NearestBase + closeness
				}
			}
		}
	}
}
