// Text is classified 64 bytes at a time into bit masks, so that a tokenizer
// finds words by counting zeros instead of branching on every byte.

package asm

import "encoding/binary"

// Closers are the punctuation that most often follows a word.
const Closers = `!"),.`

// ScanText sets bit i%64 of spaces[i/64] when text[i] is ASCII white space
// (9 to 13, or 32), of newlines when it is '\n', and of closers when it is one of
// [Closers]. It clears the other bits. In the last word, bits past the end of text
// are set in spaces alone. Each output needs (len(text)+63)/64 words.
func ScanText(spaces, newlines, closers []uint64, text []byte) {
	if words := (len(text) + 63) / 64; min(len(spaces), len(newlines), len(closers)) < words {
		panic("asm.ScanText: an output is too short")
	}
	for len(text) >= 64 {
		words := min(len(text), callElements) / 64
		scanTextKernel(spaces, newlines, closers, text[:words*64])
		spaces, newlines, closers, text = spaces[words:], newlines[words:], closers[words:], text[words*64:]
	}
	if len(text) > 0 {
		var last [64]byte
		copy(last[:], text)
		scanTextKernel(spaces, newlines, closers, last[:])
		spaces[0] |= ^uint64(0) << len(text)
	}
}

// scanTextGo takes one or more whole blocks of 64 bytes. It compares eight
// bytes at once, leaving each answer in the top bit of its byte.
func scanTextGo(spaces, newlines, closers []uint64, text []byte) {
	const (
		each   = 0x0101010101010101
		low    = 0x7f * each
		top    = 0x80 * each
		gather = 0x0002040810204081 // moves the eight top bits to the top byte
	)
	for word := range len(text) / 64 {
		block := (*[64]byte)(text[word*64:])
		var spaceBits, newlineBits, closerBits uint64
		for i := 0; i <= 56; i += 8 {
			bytes := binary.LittleEndian.Uint64(block[i:])
			ascii := top &^ bytes
			x := bytes & low
			is := func(c uint64) uint64 { return ^((x ^ c*each) + low) }
			control := (x + (0x80-'\t')*each) &^ (x + (0x7f-'\r')*each)
			spaceBits |= ((control | is(' ')) & ascii) * gather >> 56 << i
			newlineBits |= (is('\n') & ascii) * gather >> 56 << i
			closerBits |= ((is('!') | is('"') | is(')') | is(',') | is('.')) & ascii) * gather >> 56 << i
		}
		spaces[word], newlines[word], closers[word] = spaceBits, newlineBits, closerBits
	}
}
