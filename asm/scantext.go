// Text is classified 64 bytes at a time into bit masks, so that a tokenizer
// finds words by counting zeros instead of branching on every byte.

package asm

import "encoding/binary"

// ScanText sets bit i%64 of spaces[i/64] when text[i] is ASCII white space
// (9 to 13, or 32), and of newlines[i/64] when it is '\n', and clears the
// other bits. In the last word, bits past the end of text are set in spaces
// and clear in newlines. Both outputs need (len(text)+63)/64 words.
func ScanText(spaces, newlines []uint64, text []byte) {
	if words := (len(text) + 63) / 64; len(spaces) < words || len(newlines) < words {
		panic("asm.ScanText: an output is too short")
	}
	for len(text) >= 64 {
		words := min(len(text), callElements) / 64
		scanTextKernel(spaces, newlines, text[:words*64])
		spaces, newlines, text = spaces[words:], newlines[words:], text[words*64:]
	}
	if len(text) > 0 {
		var last [64]byte
		copy(last[:], text)
		scanTextKernel(spaces, newlines, last[:])
		spaces[0] |= ^uint64(0) << len(text)
	}
}

// scanTextGo takes one or more whole blocks of 64 bytes. It compares eight
// bytes at once, leaving each answer in the top bit of its byte.
func scanTextGo(spaces, newlines []uint64, text []byte) {
	const (
		each   = 0x0101010101010101
		low    = 0x7f * each
		top    = 0x80 * each
		gather = 0x0002040810204081 // moves the eight top bits to the top byte
	)
	for word := range len(text) / 64 {
		block := (*[64]byte)(text[word*64:])
		var spaceBits, newlineBits uint64
		for i := 0; i <= 56; i += 8 {
			bytes := binary.LittleEndian.Uint64(block[i:])
			ascii := top &^ bytes
			x := bytes & low
			control := (x + (0x80-'\t')*each) &^ (x + (0x7f-'\r')*each)
			blank := ^((x ^ ' '*each) + low)
			newline := ^((x ^ '\n'*each) + low)
			spaceBits |= ((control | blank) & ascii) * gather >> 56 << i
			newlineBits |= (newline & ascii) * gather >> 56 << i
		}
		spaces[word], newlines[word] = spaceBits, newlineBits
	}
}
