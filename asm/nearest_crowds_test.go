package asm_test

import (
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func naiveCrowd(sets [][]uint64, position, least int) bool {
	has := func(set []uint64, i int) bool { return set[i/64]>>(i%64)&1 == 1 }
	here := false
	for _, set := range sets {
		here = here || has(set, position)
		for d := range 8 {
			if has(set, position-d) {
				least--
				break
			}
		}
	}
	return here && least <= 0
}

func TestCrowds(t *testing.T) {
	eachTrial(t, func(t trial) {
		for n := range 40 {
			from, least := 1+n%3, 2+n%2
			dst, sets := guarded(t, make([]uint64, asm.CrowdsStep*n)), make([][]uint64, 1+n%5)
			for k := range sets {
				sets[k] = guarded(t, make([]uint64, from+len(dst)))
				for i := range sets[k] {
					sets[k][i] = t.rng.Uint64() & t.rng.Uint64() & t.rng.Uint64()
				}
			}
			asm.Crowds(dst, sets, from, least)
			for i := range 64 * len(dst) {
				if got := dst[i/64]>>(i%64)&1 == 1; got != naiveCrowd(sets, 64*from+i, least) {
					t.Fatalf("%d of %d sets, position %d: got %v", least, len(sets), i, got)
				}
			}
		}
	})
}

func TestCrowdsWrapper(t *testing.T) {
	call := func(n, sets, from, least int) func() {
		set := make([]uint64, 5)
		return func() { asm.Crowds(make([]uint64, n), [][]uint64{set, set}[:sets], from, least) }
	}
	refuses(t, map[string]func(){
		"odd length":   call(3, 2, 1, 2),
		"no sets":      call(4, 0, 1, 2),
		"at the start": call(4, 2, 0, 2),
		"past the end": call(4, 2, 2, 2),
		"bad count":    call(4, 2, 1, 4),
	})
}
