//go:build !purego

#include "textflag.h"

// A byte is white space if it equals the table entry that its low four bits
// choose, and likewise a closer. NEON cannot gather a comparison's bits, so each byte
// keeps the bit of its place among eight, and three rounds of pairwise adds join them.

#define CLASSIFY(text, space, closer) \
	VAND  V29.B16, text.B16, space.B16     \
	VTBL  space.B16, [V27.B16], closer.B16 \
	VTBL  space.B16, [V28.B16], space.B16  \
	VCMEQ text.B16, closer.B16, closer.B16 \
	VCMEQ text.B16, space.B16, space.B16   \
	VCMEQ text.B16, V30.B16, text.B16      \
	VAND  V31.B16, closer.B16, closer.B16  \
	VAND  V31.B16, space.B16, space.B16    \
	VAND  V31.B16, text.B16, text.B16

#define TWO_ROUNDS(a, b, c, d) \
	VADDP b.B16, a.B16, a.B16 \
	VADDP d.B16, c.B16, c.B16 \
	VADDP c.B16, a.B16, a.B16

// func scanTextNEON(spaces, newlines, closers []uint64, text []byte)
TEXT ·scanTextNEON(SB), NOSPLIT, $0-96
	MOVD  spaces_base+0(FP), R0
	MOVD  newlines_base+24(FP), R1
	MOVD  closers_base+48(FP), R4
	MOVD  text_base+72(FP), R2
	MOVD  text_len+80(FP), R3
	VMOVQ $0x00222101, $0x002e002c00002900, V27
	VMOVQ $0x20, $0x00000d0c0b0a0900, V28
	VMOVI $15, V29.B16
	VMOVI $10, V30.B16
	VMOVQ $0x8040201008040201, $0x8040201008040201, V31

block:
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	CLASSIFY(V0, V4, V8)
	CLASSIFY(V1, V5, V9)
	CLASSIFY(V2, V6, V10)
	CLASSIFY(V3, V7, V11)
	TWO_ROUNDS(V0, V1, V2, V3)
	TWO_ROUNDS(V4, V5, V6, V7)
	TWO_ROUNDS(V8, V9, V10, V11)
	VADDP  V0.B16, V4.B16, V4.B16
	VADDP  V8.B16, V8.B16, V8.B16
	VST1.P V4.D[0], 8(R0)
	VST1.P V4.D[1], 8(R1)
	VST1.P V8.D[0], 8(R4)
	SUBS   $64, R3
	BNE    block
	RET
