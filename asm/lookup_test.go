package asm_test

import (
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestLookUp(t *testing.T) {
	eachTrial(t, func(t trial) {
		table := make([]asm.TokenEntry, 64)
		for i := range table {
			table[i].Key = asm.TokenKey{Lo: t.rng.Uint64(), Hi: t.rng.Uint64()}
			copy(table[i].IDs[:], fill(asm.EntryIDs, t.rng.Uint32))
			table[i].State.Store(asm.EntryReady + uint32(i%(asm.EntryIDs+1)))
		}
		for slot, state := range []uint32{0, 1, asm.EntryReady + asm.EntryIDs + 1} {
			table[slot].State.Store(state)
		}
		raw := new(asm.RawTokens)
		hit := make([]bool, len(raw.Keys))
		for i := range raw.Keys {
			slot := t.rng.IntN(len(table))
			key := table[slot].Key
			key.Lo ^= uint64(t.rng.IntN(50)/49) << t.rng.IntN(64)
			key.Hi ^= uint64(t.rng.IntN(50)/49) << t.rng.IntN(64)
			raw.Keys[i], raw.Slots[i] = key, uint32(slot+len(table)*t.rng.IntN(1000))
			hit[i] = slot > 2 && key == table[slot].Key
		}
		for lo := range raw.Keys {
			hi, room := min(lo+t.rng.IntN(40), len(raw.Keys)), t.rng.IntN(120)
			var want []uint32
			wantStop := lo
			for ; wantStop < hi && hit[wantStop] && asm.EntryIDs*(wantStop-lo+1) < room; wantStop++ {
				e := &table[int(raw.Slots[wantStop])%len(table)]
				want = append(want, e.IDs[:e.State.Load()-asm.EntryReady]...)
			}
			dst := guarded(t, make([]uint32, room))
			if n, stop := raw.LookUp(dst, lo, hi, table); stop != wantStop || !slices.Equal(dst[:n], want) {
				t.Fatalf("from %d: got %v and stopped at %d, want %v and %d", lo, dst[:n], stop, want, wantStop)
			}
		}
	})
}
