//go:build !purego

#include "textflag.h"

// Sixteen peaks, V0 to V3, go down their columns together.

#define RAISE(value, peak) \
	VAND  V31.B16, value.B16, value.B16 \
	VUMAX value.S4, peak.S4, peak.S4

// func raisePeaksNEON(peaks, values []float32)
TEXT ·raisePeaksNEON(SB), NOSPLIT, $0-48
	MOVD peaks_base+0(FP), R0
	MOVD peaks_len+8(FP), R1
	MOVD values_base+24(FP), R2
	MOVD values_len+32(FP), R3
	ADD  R3<<2, R2, R3          // the end of the values
	LSL  $2, R1, R4             // bytes in a row
	MOVD $0x7fffffff, R5
	VDUP R5, V31.S4

columns:
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	MOVD R2, R5

row:
	VLD1.P (R5)(R4), [V4.S4, V5.S4, V6.S4, V7.S4]
	RAISE(V4, V0)
	RAISE(V5, V1)
	RAISE(V6, V2)
	RAISE(V7, V3)
	CMP    R3, R5
	BLO    row
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	ADD    $64, R2
	SUBS   $16, R1
	BNE    columns
	RET
