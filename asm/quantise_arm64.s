//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// func quantiseNEON(row []uint32, rests, values []float32, perStep float32)
TEXT ·quantiseNEON(SB), NOSPLIT, $0-76
	MOVD  row_base+0(FP), R0
	MOVD  rests_base+24(FP), R1
	MOVD  values_base+48(FP), R2
	MOVD  values_len+56(FP), R3
	MOVWU perStep+72(FP), R4
	VDUP  R4, V30.S4
	VMOVI $128, V31.B16

block:
	VLD1.P 32(R2), [V0.S4, V1.S4]
	FMUL4S(30, 0, 0)
	FMUL4S(30, 1, 1)
	FCVTNS4S(0, 2)
	FCVTNS4S(1, 3)
	SCVTF4S(2, 4)
	SCVTF4S(3, 5)
	FSUB4S(4, 0, 0)
	FSUB4S(5, 1, 1)
	VST1.P [V0.S4, V1.S4], 32(R1)
	SQXTN4H(LOW, 2, 6)
	SQXTN4H(HIGH, 3, 6)
	SQXTN8B(LOW, 6, 6)
	VEOR   V31.B8, V6.B8, V6.B8
	VST1.P [V6.B8], 8(R0)
	SUBS   $8, R3
	BNE    block
	RET
