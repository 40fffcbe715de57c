//go:build !purego

#include "textflag.h"

// Four rows at a time, then one. Each pass goes over dst 16 elements at a
// time, then 4, then 1. With each line that it reads, a pass of four
// prefetches that line of the row 8 ids ahead.
//
// R0 dst, R1 its length, R2 matrix, R3 stride in bytes, R4 ids, R5 ids left,
// R6 weights, R7 place in dst, R8 work left, R10-R13 rows, R19-R22 later
// rows, V28-V31 weights.

#define NEXT_ROW(row, weight) \
	MOVWU.P 4(R4), row       \
	MADD    R3, R2, row, row \
	VLD1R.P 4(R6), [weight.S4]

#define LATER_ROW(offset, row) \
	MOVWU offset(R9), row \
	MADD  R3, R2, row, row

#define PREFETCH(row) \
	PRFM (row), PLDL1KEEP \
	ADD  $64, row

#define PREFETCH4 \
	PREFETCH(R19) \
	PREFETCH(R20) \
	PREFETCH(R21) \
	PREFETCH(R22)

#define ADD16(row, weight) \
	VLD1.P 64(row), [V4.S4, V5.S4, V6.S4, V7.S4] \
	VFMLA  V4.S4, weight.S4, V0.S4               \
	VFMLA  V5.S4, weight.S4, V1.S4               \
	VFMLA  V6.S4, weight.S4, V2.S4               \
	VFMLA  V7.S4, weight.S4, V3.S4

#define ADD4(row, weight) \
	VLD1.P 16(row), [V4.S4] \
	VFMLA  V4.S4, weight.S4, V0.S4

#define ADD1(row, weight) \
	FMOVS.P 4(row), F4 \
	VFMLA   V4.S4, weight.S4, V0.S4

#define FOUR_ROWS(add) \
	add(R10, V28) \
	add(R11, V29) \
	add(R12, V30) \
	add(R13, V31)

// func addRowsNEON(dst, matrix []float32, stride int, ids []uint32, weights []float32)
TEXT ·addRowsNEON(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD matrix_base+24(FP), R2
	MOVD stride+48(FP), R3
	MOVD ids_base+56(FP), R4
	MOVD ids_len+64(FP), R5
	MOVD weights_base+80(FP), R6
	LSL  $2, R3

four:
	CMP  $4, R5
	BLO  one
	ADD  $32, R4, R9
	CMP  $12, R5
	CSEL HS, R9, R4, R9 // near the end, the later rows are these rows
	LATER_ROW(0, R19)
	LATER_ROW(4, R20)
	LATER_ROW(8, R21)
	LATER_ROW(12, R22)
	FOUR_ROWS(NEXT_ROW)
	SUB  $4, R5
	MOVD R0, R7
	LSR  $4, R1, R8
	CBZ  R8, four_tail

four_by16:
	PREFETCH4
	VLD1 (R7), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOUR_ROWS(ADD16)
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R7)
	ADD  $64, R7
	SUBS $1, R8
	BNE  four_by16

four_tail:
	PREFETCH4
	AND $15, R1, R8

four_by4:
	CMP    $4, R8
	BLO    four_by1
	VLD1   (R7), [V0.S4]
	FOUR_ROWS(ADD4)
	VST1.P [V0.S4], 16(R7)
	SUB    $4, R8
	B      four_by4

four_by1:
	CBZ     R8, four
	FMOVS   (R7), F0
	FOUR_ROWS(ADD1)
	FMOVS.P F0, 4(R7)
	SUB     $1, R8
	B       four_by1

one:
	CBZ  R5, done
	NEXT_ROW(R10, V28)
	SUB  $1, R5
	MOVD R0, R7
	MOVD R1, R8

one_by16:
	CMP  $16, R8
	BLO  one_by1
	VLD1 (R7), [V0.S4, V1.S4, V2.S4, V3.S4]
	ADD16(R10, V28)
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R7)
	ADD  $64, R7
	SUB  $16, R8
	B    one_by16

one_by1:
	CBZ     R8, one
	FMOVS   (R7), F0
	ADD1(R10, V28)
	FMOVS.P F0, 4(R7)
	SUB     $1, R8
	B       one_by1

done:
	RET
