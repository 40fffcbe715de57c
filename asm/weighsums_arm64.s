//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Vd.2D += the sums of adjacent lanes of Vn.4S
#define UADALP2D(n, d) NEON3(0x6ea06800, 0, n, d)

// Four sums a step. V16 is their columns, and V17 the total.

// func weighSumsNEON(weights []float32, columns, sums []uint32, factors []float32, firstColumn uint32) (n int, total uint64)
TEXT ·weighSumsNEON(SB), NOSPLIT, $0-120
	MOVD  weights_base+0(FP), R0
	MOVD  columns_base+24(FP), R1
	MOVD  sums_base+48(FP), R2
	MOVD  sums_len+56(FP), R3
	MOVD  factors_base+72(FP), R8
	MOVWU firstColumn+96(FP), R5
	MOVD  R0, R7
	VDUP  R5, V16.S4
	VMOVQ $0x0000000100000000, $0x0000000300000002, V0
	VADD  V0.S4, V16.S4, V16.S4
	VMOVI $0, V17.B16
	MOVD  $4, R5
	VDUP  R5, V18.S4
	START_COMPACTING

step:
	VLD1   (R2), [V0.S4]
	STP    (ZR, ZR), (R2)
	ADD    $16, R2
	VLD1.P 16(R8), [V1.S4]
	UADALP2D(0, 17)
	VCMTST V0.S4, V0.S4, V2.S4
	SCVTF4S(0, 0)
	FMUL4S(1, 0, 0)
	COMPACT_ORDER
	VTBL   V2.B16, [V0.B16], V0.B16
	VTBL   V2.B16, [V16.B16], V1.B16
	FMOVQ  F0, (R0)
	FMOVQ  F1, (R1)
	VADD   V18.S4, V16.S4, V16.S4
	ADD    R5<<2, R0
	ADD    R5<<2, R1
	SUBS   $4, R3
	BNE    step

	SUB  R7, R0
	LSR  $2, R0
	MOVD R0, n+104(FP)
	VMOV V17.D[0], R0
	VMOV V17.D[1], R1
	ADD  R1, R0
	MOVD R0, total+112(FP)
	RET
