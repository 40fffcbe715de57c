//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// This follows logGo in log.go, four values a step. The terms are V16 to V20.

#define TERM(term) \
	FADD4S(term, 2, 2) \
	FMUL4S(1, 2, 2)

// func logNEON(values []float32, a, b float32, terms *[5]float32)
TEXT ·logNEON(SB), NOSPLIT, $0-40
	MOVD    values_base+0(FP), R0
	MOVD    values_len+8(FP), R1
	MOVWU   a+24(FP), R2
	MOVWU   b+28(FP), R3
	MOVD    terms+32(FP), R4
	VDUP    R2, V28.S4
	VDUP    R3, V29.S4
	VLD4R.P 16(R4), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1R   (R4), [V20.S4]
	MOVD    $(127<<23), R2
	VDUP    R2, V30.S4 // one
	MOVD    $((1<<23)-1), R2
	VDUP    R2, V31.S4 // the mantissa

step:
	VLD1  (R0), [V0.S4]
	FMUL4S(28, 0, 0)
	FADD4S(29, 0, 0)
	SMAX4S(30, 0, 0)
	VSUB  V30.S4, V0.S4, V0.S4
	VAND  V31.B16, V0.B16, V1.B16
	VORR  V30.B16, V1.B16, V1.B16
	FSUB4S(30, 1, 1)
	FMUL4S(1, 17, 2)
	TERM(18)
	TERM(19)
	TERM(20)
	VUSHR $23, V0.S4, V0.S4
	SCVTF4S(0, 0)
	FMUL4S(16, 0, 0)
	FADD4S(2, 0, 0)
	VST1  [V0.S4], (R0)
	ADD   $16, R0
	SUBS  $4, R1
	BNE   step
	RET
