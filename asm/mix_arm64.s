//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// func mixNEON(dst []float32, a float32, src []float32, b float32)
TEXT ·mixNEON(SB), NOSPLIT, $0-60
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R1
	MOVD  src_base+32(FP), R2
	MOVWU a+24(FP), R3
	MOVWU b+56(FP), R4
	VDUP  R3, V30.S4
	VDUP  R4, V31.S4

block:
	VLD1   (R0), [V0.S4, V1.S4]
	VLD1.P 32(R2), [V2.S4, V3.S4]
	FMUL4S(30, 0, 0)
	FMUL4S(30, 1, 1)
	FMUL4S(31, 2, 2)
	FMUL4S(31, 3, 3)
	FADD4S(2, 0, 0)
	FADD4S(3, 1, 1)
	VST1   [V0.S4, V1.S4], (R0)
	ADD    $32, R0
	SUBS   $8, R1
	BNE    block
	RET
