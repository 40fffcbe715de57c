//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Eight elements a step. Each non-zero lane gives its bit of the mask, 1 to a count in the
// top four bits and, in the first half, 1 to a count in the four below, so one sum across
// lanes yields all three. The mask chooses the positions, and each half of it a shuffle.

// func compactNEON(indexes []uint16, values, row []float32) int
TEXT ·compactNEON(SB), NOSPLIT, $0-80
	MOVD  indexes_base+0(FP), R0
	MOVD  values_base+24(FP), R1
	MOVD  row_base+48(FP), R2
	MOVD  row_len+56(FP), R3
	MOVD  $·compactOrder(SB), R4
	MOVD  $·compactShuffles(SB), R8
	MOVD  R0, R7
	VMOVQ $0x1108110411021101, $0x1080104010201010, V31
	MOVD  $8, R5
	VDUP  R5, V28.H8
	VMOVI $0, V27.B16 // the step's first position

step:
	VLD1.P 32(R2), [V0.S4, V1.S4]
	FCMEQZ4S(0, 2)
	FCMEQZ4S(1, 3)
	VUZP1  V3.H8, V2.H8, V2.H8
	BIC16B(2, 31, 2)
	VADDV  V2.H8, V2
	VMOV   V2.H[0], R5
	UBFIZ  $4, R5, $4, R9
	AND    $0xf0, R5, R10
	AND    $0xff, R5, R6
	UBFX   $8, R5, $4, R11
	LSR    $12, R5
	ADD    R8, R9
	ADD    R8, R10
	FMOVQ  (R9), F4
	FMOVQ  (R10), F5
	FMOVD  (R4)(R6<<3), F2
	VTBL   V4.B16, [V0.B16], V0.B16
	VTBL   V5.B16, [V1.B16], V1.B16
	VUADDW V2.B8, V27.H8, V2.H8
	VADD   V28.H8, V27.H8, V27.H8
	ADD    R11<<2, R1, R11
	FMOVQ  F0, (R1)
	FMOVQ  F1, (R11)
	FMOVQ  F2, (R0)
	ADD    R5<<2, R1
	ADD    R5<<1, R0
	SUBS   $8, R3
	BNE    step

	SUB  R7, R0
	LSR  $1, R0
	MOVD R0, ret+72(FP)
	RET
