//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// A row's 64 sums are V0 to V15. Entries go two at a time, since two products
// fit 16 bits: their panel rows are V16 to V23, and their levels V30 and V31.

// 16 bytes of each of two panel rows are added to four sums.
#define ADD16(a, b, sum) \
	SMULL8H(LOW, 30, a, 24)   \
	SMULL8H(HIGH, 30, a, 25)  \
	SMLAL8H(LOW, 31, b, 24)   \
	SMLAL8H(HIGH, 31, b, 25)  \
	SADDW4S(LOW, 24, sum)     \
	SADDW4S(HIGH, 24, sum+4)  \
	SADDW4S(LOW, 25, sum+8)   \
	SADDW4S(HIGH, 25, sum+12)

#define TAKE(entry, level, a, b, c, d) \
	LSR  $24, entry, R13                     \
	VDUP R13, level.B16                      \
	AND  R10, entry                          \
	ADD  entry<<3, R0, entry                 \
	VLD1 (entry), [a.B16, b.B16, c.B16, d.B16]

#define FINISH4(sum, out, step) \
	SCVTF4S(sum, sum)      \
	FMUL4S(31, sum, sum)   \
	FMUL4S(step, sum, sum) \
	FADD4S(sum, out, out)

#define STORE16(sum) \
	VLD1   (R9), [V16.S4, V17.S4, V18.S4, V19.S4]   \
	VLD1.P 64(R8), [V20.S4, V21.S4, V22.S4, V23.S4] \
	FINISH4(sum, 16, 20)                            \
	FINISH4(sum+1, 17, 21)                          \
	FINISH4(sum+2, 18, 22)                          \
	FINISH4(sum+3, 19, 23)                          \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R9)

// func accumulateNEON(dst []float32, stride int, entries, ends []uint32, scales []float32, panel [][64]int8, steps *[64]float32, start uint32, vnni bool)
TEXT ·accumulateNEON(SB), NOSPLIT, $0-141
	MOVD  dst_base+0(FP), R1
	MOVD  stride+24(FP), R2
	MOVD  entries_base+32(FP), R3
	MOVD  ends_base+56(FP), R4
	MOVD  ends_len+64(FP), R5
	MOVD  scales_base+80(FP), R11
	MOVD  panel_base+104(FP), R0
	MOVD  panel_len+112(FP), R10
	MOVD  steps+128(FP), R12
	MOVWU start+136(FP), R6
	ADD   R6<<2, R3, R6           // the next entry
	SUB   $1, R10
	LSL   $3, R10                 // keeps an entry's column

row:
	MOVWU.P 4(R4), R7
	ADD     R7<<2, R3, R7
	CMP     R7, R6
	BEQ     next_row
	PRFM    (R1), PSTL1KEEP
	PRFM    64(R1), PSTL1KEEP
	PRFM    128(R1), PSTL1KEEP
	PRFM    192(R1), PSTL1KEEP
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)
	ZERO4(V8, V9, V10, V11)
	ZERO4(V12, V13, V14, V15)

pair:
	LDPW.P 8(R6), (R8, R9)
	TAKE(R8, V30, V16, V17, V18, V19)
	TAKE(R9, V31, V20, V21, V22, V23)
	ADD16(16, 20, 0)
	ADD16(17, 21, 1)
	ADD16(18, 22, 2)
	ADD16(19, 23, 3)
	CMP    R7, R6
	BNE    pair

	VLD1R (R11), [V31.S4]
	MOVD  R1, R9
	MOVD  R12, R8
	STORE16(0)
	STORE16(4)
	STORE16(8)
	STORE16(12)

next_row:
	ADD  R2<<2, R1
	ADD  $4, R11
	SUBS $1, R5
	BNE  row
	RET
