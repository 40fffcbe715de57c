package asm_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// tokenBatch returns random text, with one byte in so many a space, and its mask.
func tokenBatch(rng *rand.Rand, sparseness int) (text, mask []byte) {
	text = fill(asm.TokenBatch+64, func() byte { return []byte{' ', byte(33 + rng.IntN(223))}[min(1, rng.IntN(sparseness))] })
	mask = make([]byte, len(text)/8)
	for i, c := range text {
		if c == ' ' {
			mask[i/8] |= 1 << (i % 8)
		}
	}
	return text[:asm.TokenBatch+16], mask
}

func TestRunsKey(t *testing.T) {
	eachTrial(t, func(t trial) {
		tokens := &guarded(t, make([]asm.RawTokens, 1))[0]
		for _, n := range lengths(512, asm.TokenBatch) {
			text, mask := tokenBatch(t.rng, 2+n%20)
			copy(tokens.Starts[:], fill(n, func() uint16 { return uint16(min(asm.TokenBatch-1, t.rng.IntN(asm.TokenBatch+50))) }))
			long := tokens.Key(n, (*[asm.TokenBatch + 16]byte)(guarded(t, text)), (*[asm.TokenBatch/8 + 8]byte)(guarded(t, mask)), nil, 40)
			var wantLong []uint16
			for i, start := range tokens.Starts[:n] {
				var padded [16]byte
				token, _, _ := bytes.Cut(text[start:][:16], []byte{' '})
				token = text[start:][:max(len(token), 1)]
				if padded[15] = byte(len(token)); len(token) > asm.ShortToken {
					wantLong = append(wantLong, uint16(i))
				} else {
					copy(padded[:], token)
				}
				want := asm.TokenKey{Lo: binary.LittleEndian.Uint64(padded[:]), Hi: binary.LittleEndian.Uint64(padded[8:])}
				if tokens.Keys[i] != want || tokens.Slots[i] != asm.SlotOfToken(want, 40) {
					t.Fatalf("token %q has key %x and slot %d", token, tokens.Keys[i], tokens.Slots[i])
				}
			}
			if !slices.Equal(tokens.Long[:long], wantLong) {
				t.Fatalf("long tokens are %v, want %v", tokens.Long[:long], wantLong)
			}
		}
	})
	refuses(t, map[string]func(){"too many": func() { new(asm.RawTokens).Key(asm.TokenBatch+1, nil, nil, nil, 40) }})
}

func BenchmarkRunsKey(b *testing.B) {
	const n = asm.TokenBatch / 6
	tokens := new(asm.RawTokens)
	text, mask := tokenBatch(seeded(1), 6)
	for i := range n {
		tokens.Starts[i] = uint16(6 * i)
	}
	table := slices.Repeat([]uint64{1}, 4<<10) // a prefetch of a page that was never touched is slow
	measure(b, "english", n, "token", func() {
		tokens.Key(n, (*[asm.TokenBatch + 16]byte)(text), (*[asm.TokenBatch/8 + 8]byte)(mask), table, 54)
	})
}
