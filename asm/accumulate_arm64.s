//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// A row's 64 sums are V0 to V15, and the panel rows at hand V16 to V23. With SDOT, four
// entries' rows are interleaved, as on x86. Without it entries go two at a time,
// since two products fit 16 bits, and their levels are V30 and V31.
//
// R0 the panel, R10 its mask, R6 the next entry, R7 the end of its row, R14 the
// first entry that is too near the end to prefetch from.

#define PANEL_ROW(entry) \
	AND R10, entry \
	ADD entry<<3, R0, entry

// The rows of the two entries at an offset from the next are prefetched.
#define PREFETCH2(offset) \
	LDPW offset(R6), (R8, R9) \
	PANEL_ROW(R8)             \
	PANEL_ROW(R9)             \
	PRFM (R8), PLDL1KEEP      \
	PRFM (R9), PLDL1KEEP

// 16 bytes of each of four panel rows, times the levels in V30, are added to four sums.
#define DOT16(a, b, c, d, sum) \
	VZIP1 b.B16, a.B16, V24.B16 \
	VZIP2 b.B16, a.B16, V25.B16 \
	VZIP1 d.B16, c.B16, a.B16   \
	VZIP2 d.B16, c.B16, b.B16   \
	VZIP1 a.H8, V24.H8, V26.H8  \
	VZIP2 a.H8, V24.H8, V27.H8  \
	VZIP1 b.H8, V25.H8, V28.H8  \
	VZIP2 b.H8, V25.H8, V25.H8  \
	SDOT4S(30, 26, sum)         \
	SDOT4S(30, 27, sum+4)       \
	SDOT4S(30, 28, sum+8)       \
	SDOT4S(30, 25, sum+12)

#define DOT32(offset, sum) \
	FLDPQ offset(R8), (F16, F17)   \
	FLDPQ offset(R9), (F18, F19)   \
	FLDPQ offset(R13), (F20, F21)  \
	FLDPQ offset(R15), (F22, F23)  \
	DOT16(V16, V18, V20, V22, sum) \
	DOT16(V17, V19, V21, V23, sum+1)

// 16 bytes of each of two panel rows are added to four sums.
#define ADD16(a, b, sum) \
	SMULL8H(LOW, 30, a, 24)  \
	SMULL8H(HIGH, 30, a, 25) \
	SMLAL8H(LOW, 31, b, 24)  \
	SMLAL8H(HIGH, 31, b, 25) \
	SADDW4S(LOW, 24, sum)    \
	SADDW4S(HIGH, 24, sum+4) \
	SADDW4S(LOW, 25, sum+8)  \
	SADDW4S(HIGH, 25, sum+12)

#define TAKE(entry, level, a, b, c, d) \
	LSR  $24, entry, R13 \
	VDUP R13, level.B16  \
	PANEL_ROW(entry)     \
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

// func accumulateNEON(dst []float32, stride int, entries, ends []uint32, scales []float32, panel [][64]int8, steps *[64]float32, start uint32, byteDot bool)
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
	MOVBU byteDot+140(FP), R16
	MOVD  entries_len+40(FP), R14
	ADD   R6<<2, R3, R6
	ADD   R14<<2, R3, R14
	SUB   $140, R14  // 32 entries ahead, and the rest of their group
	MOVD  $0x0f0b0703, R8
	VDUP  R8, V29.S4 // picks a group's levels
	SUB   $1, R10
	LSL   $3, R10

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
	CBZ     R16, pair

group:
	CMP R14, R6
	BHS prefetched
	PREFETCH2(128)
	PREFETCH2(136)

prefetched:
	LDPW    (R6), (R8, R9)
	LDPW    8(R6), (R13, R15)
	FMOVQ.P 16(R6), F30
	VTBL    V29.B16, [V30.B16], V30.B16
	PANEL_ROW(R8)
	PANEL_ROW(R9)
	PANEL_ROW(R13)
	PANEL_ROW(R15)
	DOT32(0, 0)
	DOT32(32, 2)
	CMP     R7, R6
	BNE     group
	B       finish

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

finish:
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
