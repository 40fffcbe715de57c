//go:build !purego

#include "textflag.h"

// A span is two vectors. Its neighbours at each distance stay in V0 to V15, with
// all bits set from a token 0 outwards. V16 and V17 hold first the lanes that
// have stopped, then those that have met the word; V20 and V21 hold the states.

#define NEIGHBOURS(lo, hi) \
	ADD   R7, R9                   \
	VLD1  (R9), [lo.S4, hi.S4]     \
	VCMEQ V31.S4, lo.S4, V18.S4    \
	VCMEQ V31.S4, hi.S4, V19.S4    \
	VORR  V18.B16, V16.B16, V16.B16 \
	VORR  V19.B16, V17.B16, V17.B16 \
	VORR  V16.B16, lo.B16, lo.B16  \
	VORR  V17.B16, hi.B16, hi.B16

#define MEET(lo, hi) \
	VCMEQ V22.S4, lo.S4, V18.S4     \
	VCMEQ V22.S4, hi.S4, V19.S4     \
	VORR  V18.B16, V16.B16, V16.B16 \
	VORR  V19.B16, V17.B16, V17.B16 \
	VSUB  V16.S4, V20.S4, V20.S4    \
	VSUB  V17.S4, V21.S4, V21.S4

// func nearestNEON(heads, states, tokens, starts, words []uint32, step int)
TEXT ·nearestNEON(SB), NOSPLIT, $0-128
	MOVD  heads_base+0(FP), R0
	MOVD  states_base+24(FP), R1
	MOVD  tokens_base+48(FP), R2
	MOVD  starts_base+72(FP), R3
	MOVD  starts_len+80(FP), R4
	MOVD  words_base+96(FP), R5
	MOVD  words_len+104(FP), R6
	MOVD  step+120(FP), R7
	LSL   $2, R7
	ADD   R7<<2, R2, R8
	SUB   $16, R8       // the first of the 64 bytes that a span at 0 reads
	VMOVI $0, V31.B16

span:
	CMP   $24, R4
	BLE   fetched
	MOVWU 96(R3), R9
	ADD   R9<<2, R8, R9
	PRFM  (R9), PLDL1KEEP
	ADD   $60, R9
	PRFM  (R9), PLDL1KEEP

fetched:
	MOVWU.P 4(R3), R9
	ADD     R9<<2, R2, R9
	VLD1    (R9), [V0.S4, V1.S4]
	VST1.P  [V0.S4, V1.S4], 32(R0)
	VMOVI   $0, V16.B16
	VMOVI   $0, V17.B16
	NEIGHBOURS(V0, V1)
	NEIGHBOURS(V2, V3)
	NEIGHBOURS(V4, V5)
	NEIGHBOURS(V6, V7)
	NEIGHBOURS(V8, V9)
	NEIGHBOURS(V10, V11)
	NEIGHBOURS(V12, V13)
	NEIGHBOURS(V14, V15)
	VMOVI   $0, V20.B16
	VMOVI   $0, V21.B16
	MOVD    R5, R10
	MOVD    R6, R11

word:
	VLD1R.P 4(R10), [V22.S4]
	VSHL    $3, V20.S4, V18.S4
	VSHL    $3, V21.S4, V19.S4
	VADD    V18.S4, V20.S4, V20.S4
	VADD    V19.S4, V21.S4, V21.S4
	VMOVI   $0, V16.B16
	VMOVI   $0, V17.B16
	MEET(V0, V1)
	MEET(V2, V3)
	MEET(V4, V5)
	MEET(V6, V7)
	MEET(V8, V9)
	MEET(V10, V11)
	MEET(V12, V13)
	MEET(V14, V15)
	SUBS    $1, R11
	BNE     word

	VST1.P [V20.S4, V21.S4], 32(R1)
	SUBS   $1, R4
	BNE    span
	RET
