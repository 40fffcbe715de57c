//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// func dequantiseNEON(dst []float32, row []uint32, stride int, step float32)
TEXT ·dequantiseNEON(SB), NOSPLIT, $0-60
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R1
	MOVD  row_base+24(FP), R2
	MOVD  stride+48(FP), R3
	MOVWU step+56(FP), R4
	LSL   $2, R3
	VDUP  R4, V30.S4
	MOVD  $128, R4
	VDUP  R4, V31.S4

word:
	FMOVS (R2), F0
	ADD   R3, R2
	VUXTL V0.B8, V0.H8
	VUXTL V0.H4, V0.S4
	VSUB  V31.S4, V0.S4, V0.S4
	SCVTF4S(0, 0)
	FMUL4S(30, 0, 0)
	VST1  [V0.S4], (R0)
	ADD   $16, R0
	SUBS  $4, R1
	BNE   word
	RET
