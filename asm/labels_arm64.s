//go:build !purego

#include "textflag.h"

// NEON cannot scatter, so a group is eight scalar adds to memory. Its
// positions come from one load, and the label 48 ids ahead is prefetched.

#define PLACE(op, positions, bit) \
	UBFX  $bit, positions, $16, R12 \
	FMOVS (R0)(R12<<2), F1          \
	op    F0, F1                    \
	FMOVS F1, (R0)(R12<<2)

// func addLabelsNEON(row []float32, groups [][8]uint16, count, perLabel int, ids []uint32, weights []float32) bool
TEXT ·addLabelsNEON(SB), NOSPLIT, $0-113
	MOVD row_base+0(FP), R0
	MOVD groups_base+24(FP), R1
	MOVD count+48(FP), R2
	MOVD perLabel+56(FP), R3
	MOVD ids_base+64(FP), R4
	MOVD ids_len+72(FP), R5
	MOVD weights_base+88(FP), R6
	LSL  $4, R3                  // bytes in a label

label:
	CMP   $48, R5
	BLS   prefetched
	MOVWU 192(R4), R7
	MADD  R3, R1, R7, R7
	PRFM  (R7), PLDL1KEEP

prefetched:
	MOVWU.P 4(R4), R7
	CMP     R2, R7
	BHS     done
	MADD    R3, R1, R7, R7
	ADD     R3, R7, R8
	FMOVS.P 4(R6), F0

group:
	LDP.P 16(R7), (R10, R11)
	PLACE(FADDS, R10, 0)
	PLACE(FADDS, R10, 16)
	PLACE(FADDS, R10, 32)
	PLACE(FADDS, R10, 48)
	PLACE(FSUBS, R11, 0)
	PLACE(FSUBS, R11, 16)
	PLACE(FSUBS, R11, 32)
	PLACE(FSUBS, R11, 48)
	CMP   R8, R7
	BNE   group
	SUBS  $1, R5
	BNE   label

done:
	CMP  $0, R5
	CSET EQ, R5
	MOVB R5, ret+112(FP)
	RET
