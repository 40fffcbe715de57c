package asm_test

import (
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestScanText(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1 << 17) {
			text := guarded(t, fill(n, func() byte { return byte(t.rng.IntN(256) >> (3 * t.rng.IntN(2))) }))
			words := (n + 63) / 64
			spaces, newlines := guarded(t, fill(words, t.rng.Uint64)), guarded(t, fill(words, t.rng.Uint64))
			closers := guarded(t, fill(words, t.rng.Uint64))
			asm.ScanText(spaces, newlines, closers, text)
			for i := range 64 * words {
				c := byte(' ')
				if i < n {
					c = text[i]
				}
				space, newline := spaces[i/64]>>(i%64)&1 == 1, newlines[i/64]>>(i%64)&1 == 1
				if space != (c == ' ' || '\t' <= c && c <= '\r') || newline != (c == '\n') {
					t.Fatalf("byte %d of %d, %#x: space %v, newline %v", i, n, c, space, newline)
				}
				if closer := closers[i/64]>>(i%64)&1 == 1; closer != (strings.IndexByte(asm.Closers, c) >= 0) {
					t.Fatalf("byte %d of %d, %#x: closer %v", i, n, c, closer)
				}
			}
		}
	})
}

func TestScanTextWrapper(t *testing.T) {
	refuses(t, map[string]func(){
		"short spaces":   func() { asm.ScanText(make([]uint64, 1), make([]uint64, 2), make([]uint64, 2), make([]byte, 65)) },
		"short newlines": func() { asm.ScanText(make([]uint64, 2), make([]uint64, 1), make([]uint64, 2), make([]byte, 65)) },
		"short closers":  func() { asm.ScanText(make([]uint64, 2), make([]uint64, 2), make([]uint64, 1), make([]byte, 65)) },
	})
	staysOnStack(t, func() { asm.ScanText(make([]uint64, 2), make([]uint64, 2), make([]uint64, 2), make([]byte, 65)) })
}

func BenchmarkScanText(b *testing.B) {
	rng := seeded(1)
	text := fill(1<<16, func() byte { return byte(rng.IntN(128)) })
	spaces, newlines := make([]uint64, len(text)/64), make([]uint64, len(text)/64)
	closers := make([]uint64, len(text)/64)
	measure(b, "64KB", len(text), "byte", func() { asm.ScanText(spaces, newlines, closers, text) })
}
