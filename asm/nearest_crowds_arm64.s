//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// The counts of 128 positions stay in registers while the sets go by: V0 has the
// positions in any set, and V1, V2 and V3 those near one, two and three of them.

// V4 is a set's bits, and V5 those that its previous words carry over.
#define WIDEN(by) \
	VSHL  $by, V4.D2, V6.D2      \
	VUSHR $by, V5.D2, V7.D2      \
	VORR  V6.B16, V4.B16, V4.B16 \
	VORR  V7.B16, V5.B16, V5.B16

// func crowdsNEON(dst []uint64, sets [][]uint64, from, least int)
TEXT ·crowdsNEON(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD from+48(FP), R2
	MOVD least+56(FP), R3

block:
	ZERO4(V0, V1, V2, V3)
	MOVD sets_base+24(FP), R4
	MOVD sets_len+32(FP), R5

set:
	MOVD.P 24(R4), R6
	ADD    R2<<3, R6
	FMOVQ  (R6), F4
	FMOVQ  -8(R6), F5
	VORR   V4.B16, V0.B16, V0.B16
	VUSHR  $57, V5.D2, V5.D2
	WIDEN(1)
	WIDEN(2)
	WIDEN(4)
	VORR   V5.B16, V4.B16, V4.B16
	VBIT   V4.B16, V2.B16, V3.B16 // near three is near two before, where this set is near
	VBIT   V4.B16, V1.B16, V2.B16
	VORR   V4.B16, V1.B16, V1.B16
	SUBS   $1, R5
	BNE    set

	CMP  $2, R3
	BNE  store
	VMOV V2.B16, V3.B16

store:
	VAND    V0.B16, V3.B16, V3.B16
	FMOVQ.P F3, 16(R0)
	ADD     $2, R2
	SUBS    $2, R1
	BNE     block
	RET
