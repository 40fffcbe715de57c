//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Four weights a step. The rule is V16 to V20.

// func chooseNEON(entries, columns []uint32, weights []float32, rule *[5]uint32) int
TEXT ·chooseNEON(SB), NOSPLIT, $0-88
	MOVD    entries_base+0(FP), R0
	MOVD    columns_base+24(FP), R1
	MOVD    weights_base+48(FP), R2
	MOVD    weights_len+56(FP), R3
	MOVD    rule+72(FP), R5
	VLD4R.P 16(R5), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1R   (R5), [V20.S4]
	MOVD    R0, R7
	START_COMPACTING

step:
	VLD1.P 16(R1), [V0.S4]
	VLD1.P 16(R2), [V1.S4]
	VSUB   V16.S4, V0.S4, V2.S4
	VSUB   V18.S4, V1.S4, V3.S4
	CMHI4S(2, 17, 2)
	CMHI4S(3, 19, 3)
	VAND   V3.B16, V2.B16, V2.B16
	FMUL4S(20, 1, 1)
	FCVTNS4S(1, 1)
	VSHL   $3, V0.S4, V0.S4
	VSLI   $24, V1.S4, V0.S4
	COMPACT_ORDER
	VTBL   V2.B16, [V0.B16], V0.B16
	VST1   [V0.S4], (R0)
	ADD    R5<<2, R0
	SUBS   $4, R3
	BNE    step

	SUB  R7, R0
	LSR  $2, R0
	MOVD R0, ret+80(FP)
	RET
