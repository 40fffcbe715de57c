//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// A pass takes one query and 16 rows. The query loses its bias as it is loaded, so the offsets are not needed.
// V0 to V7 hold four 16-bit sums for each row. The layout is in coarse.go.
//
// R0 the pass's mask bits, R1 queries left, R2 the pass's scores, R4 the query, R6 the pass's
// offset in a word of the tile, R7 its place in the tile, R8 that in the query.

#define SADDLP4S(n, d) NEON3(0x4e602800, 0, n, d)
#define ADDP8H(m, n, d) NEON3(0x4e60bc00, m, n, d)
#define SHL16(n) NEON3(0x4f305400, 0, n, n)
#define FCMGE4S(m, n, d) NEON3(0x6e20e400, m, n, d)
#define UZP18H(m, n, d) NEON3(0x4e401800, m, n, d)

#define PRODUCTS(rows, low, high) \
	SMLAL8H(LOW, 24, rows, low) \
	SMLAL8H(HIGH, 24, rows, high)

// The steps of four rows become their scores, and mark becomes all ones where they reach the floor.
#define SCORE(low, high, steps, mark) \
	ADDP8H(high, low, low)     \
	SADDLP4S(low, low)         \
	SHL16(low)                 \
	SCVTF4S(low, low)          \
	FMUL4S(24, steps, steps)   \
	FMUL4S(low, steps, steps)  \
	FCMGE4S(26, steps, mark)

DATA coarseBits<>+0(SB)/8, $0x0008000400020001
DATA coarseBits<>+8(SB)/8, $0x0080004000200010
DATA coarseBits<>+16(SB)/8, $0x0800040002000100
DATA coarseBits<>+24(SB)/8, $0x8000400020001000
GLOBL coarseBits<>(SB), RODATA|NOPTR, $32

// func coarseNEON(masks []uint64, scores []float32, tile, queries []uint32, levels int)
TEXT ·coarseNEON(SB), NOSPLIT, $0-104
	MOVD  masks_base+0(FP), R0
	MOVD  masks_len+8(FP), R1
	MOVD  scores_base+24(FP), R2
	MOVD  tile_base+48(FP), R3
	MOVD  queries_base+72(FP), R4
	MOVD  levels+96(FP), R5
	MOVD  $coarseBits<>(SB), R6
	VLD1  (R6), [V28.H8, V29.H8]
	VMOVI $128, V31.B16
	MOVD  $256, R10

query:
	MOVD $0, R6

pass:
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)
	ADD  R6, R3, R7
	MOVD R4, R8
	MOVD R5, R9

word:
	VLD1.P  (R7)(R10), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1R.P 4(R8), [V24.S4]
	VEOR    V31.B16, V24.B16, V24.B16
	PRODUCTS(16, 0, 1)
	PRODUCTS(17, 2, 3)
	PRODUCTS(18, 4, 5)
	PRODUCTS(19, 6, 7)
	SUBS    $1, R9
	BNE     word

	VLD1   (R7), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD3R  (R8), [V24.S4, V25.S4, V26.S4]
	SCORE(0, 1, 16, 20)
	SCORE(2, 3, 17, 21)
	SCORE(4, 5, 18, 22)
	SCORE(6, 7, 19, 23)
	VST1   [V16.S4, V17.S4, V18.S4, V19.S4], (R2)
	UZP18H(21, 20, 20)
	UZP18H(23, 22, 22)
	VAND   V28.B16, V20.B16, V20.B16
	VAND   V29.B16, V22.B16, V22.B16
	VORR   V22.B16, V20.B16, V20.B16
	VADDV  V20.H8, V20
	VMOV   V20.H[0], R9
	MOVH   R9, (R0)
	ADD    $2, R0
	ADD    $64, R2
	ADD    $64, R6
	CMP    R10, R6
	BNE    pass

	ADD  $16, R8, R4
	SUBS $1, R1
	BNE  query
	RET
