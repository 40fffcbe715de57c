//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Sixteen values a step. Their levels become four words of one vector, and the
// final store interleaves the words of the four steps.

#define ROUND4(value, step, level) \
	FMUL4S(value, level, level) \
	FCVTNS4S(level, level)      \
	SCVTF4S(level, 12)          \
	FMUL4S(step, 12, 12)        \
	FSUB4S(12, value, value)

#define PACK16(out) \
	VLD1   (R1), [V0.S4, V1.S4, V2.S4, V3.S4]     \
	VLD1.P 64(R2), [V4.S4, V5.S4, V6.S4, V7.S4]   \
	VLD1.P 64(R3), [V8.S4, V9.S4, V10.S4, V11.S4] \
	ROUND4(0, 4, 8)                               \
	ROUND4(1, 5, 9)                               \
	ROUND4(2, 6, 10)                              \
	ROUND4(3, 7, 11)                              \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R1)   \
	SQXTN4H(LOW, 8, 8)                            \
	SQXTN4H(HIGH, 9, 8)                           \
	SQXTN4H(LOW, 10, 10)                          \
	SQXTN4H(HIGH, 11, 10)                         \
	SQXTN8B(LOW, 8, out)                          \
	SQXTN8B(HIGH, 10, out)

// func packRowNEON(row *[64]int8, values, steps, perSteps *[64]float32)
TEXT ·packRowNEON(SB), NOSPLIT, $0-32
	MOVD row+0(FP), R0
	MOVD values+8(FP), R1
	MOVD steps+16(FP), R2
	MOVD perSteps+24(FP), R3
	PACK16(16)
	PACK16(17)
	PACK16(18)
	PACK16(19)
	VST4 [V16.S4, V17.S4, V18.S4, V19.S4], (R0)
	RET
