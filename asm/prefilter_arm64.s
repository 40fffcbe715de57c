//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// NEON multiplies no bytes of mixed signs, so rows lose their bias as they are loaded.
// A pass takes 16 rows. With SDOT it serves four queries, whose sums are V0 to V15, or one
// that is left over. Without it, two words' products are added in 16 bits, and pairs of
// those to 32 bits: V0 to V7 hold two lanes for each row. The layout is in prefilter.go.
//
// R0 the query's mask, R1 queries left, R3 its probe, R9 bytes in a probe, R5 the pass's
// offset in a word of the tile, R6 its place in the tile, R7 and R11 to R13 those in probes.

#define SADALP4S(n, d) NEON3(0x4e606800, 0, n, d)
#define ADDP4S(m, n, d) NEON3(0x4ea0bc00, m, n, d)
#define FCMGE4S(m, n, d) NEON3(0x6e20e400, m, n, d)
#define UZP18H(m, n, d) NEON3(0x4e401800, m, n, d)
#define UNBIAS(n) NEON3(0x6e201c00, 31, n, n)

// Two words of four rows, in a and b, times the query's in V24 and V25.
#define PRODUCTS(a, b, low, high) \
	UNBIAS(a)                \
	UNBIAS(b)                \
	SMULL8H(LOW, 24, a, 26)  \
	SMULL8H(HIGH, 24, a, 27) \
	SMLAL8H(LOW, 25, b, 26)  \
	SMLAL8H(HIGH, 25, b, 27) \
	SADALP4S(26, low)        \
	SADALP4S(27, high)

// V16 to V19 get the next word of the pass's rows.
#define NEXT_WORD \
	FLDPQ   32(R6), (F18, F19)  \
	FLDPQ.P 256(R6), (F16, F17) \
	UNBIAS(16)                  \
	UNBIAS(17)                  \
	UNBIAS(18)                  \
	UNBIAS(19)

#define DOTS(probe, sum) \
	VLD1R.P 4(probe), [V24.S4] \
	SDOT4S(24, 16, sum)        \
	SDOT4S(24, 17, sum+1)      \
	SDOT4S(24, 18, sum+2)      \
	SDOT4S(24, 19, sum+3)

// V16 to V19 get the rows' steps, and V20 to V23 how far they moved.
#define ROW_TAILS \
	VLD1.P (R6)(R10), [V16.B16, V17.B16, V18.B16, V19.B16] \
	VLD1   (R6), [V20.B16, V21.B16, V22.B16, V23.B16]

// Each of four sums becomes all ones if its row may reach the floor.
#define COMPARE(sum, step, moved) \
	SCVTF4S(sum, sum)       \
	FMUL4S(step, sum, sum)  \
	FMUL4S(24, sum, sum)    \
	FADD4S(moved, sum, sum) \
	FCMGE4S(25, sum, sum)

// The pass's bits of a query's mask are written, from its sums and its probe's tail.
#define MARK(probe, sum, offset) \
	ADD   $4, probe                 \
	VLD2R (probe), [V24.S4, V25.S4] \
	COMPARE(sum, 16, 20)            \
	COMPARE(sum+1, 17, 21)          \
	COMPARE(sum+2, 18, 22)          \
	COMPARE(sum+3, 19, 23)          \
	UZP18H(sum+1, sum, 26)          \
	UZP18H(sum+3, sum+2, 27)        \
	VAND  V28.B16, V26.B16, V26.B16 \
	VAND  V29.B16, V27.B16, V27.B16 \
	VORR  V27.B16, V26.B16, V26.B16 \
	VADDV V26.H8, V26               \
	VMOV  V26.H[0], R8              \
	ADD   R5>>5, R0, R14            \
	MOVH  R8, offset(R14)

#define START_PASS \
	ZERO4(V0, V1, V2, V3) \
	ZERO4(V4, V5, V6, V7) \
	ADD  R5, R2, R6       \
	MOVD R3, R7           \
	MOVD R4, R8

// After the last pass, so many queries are done.
#define END_PASS(again, queries) \
	ADD  $64, R5          \
	CMP  R10, R5          \
	BNE  again            \
	MOVD $queries, R8     \
	MADD R8, R3, R9, R3   \
	ADD  $(8*queries), R0 \
	SUBS $queries, R1     \
	BNE  query            \
	RET

DATA rowBits<>+0(SB)/8, $0x0008000400020001
DATA rowBits<>+8(SB)/8, $0x0080004000200010
DATA rowBits<>+16(SB)/8, $0x0800040002000100
DATA rowBits<>+24(SB)/8, $0x8000400020001000
GLOBL rowBits<>(SB), RODATA|NOPTR, $32

// func prefilterNEON(masks []uint64, tile, probes []uint32, levels int, byteDot bool)
TEXT ·prefilterNEON(SB), NOSPLIT, $0-81
	MOVD  masks_base+0(FP), R0
	MOVD  masks_len+8(FP), R1
	MOVD  tile_base+24(FP), R2
	MOVD  probes_base+48(FP), R3
	MOVD  levels+72(FP), R4
	MOVD  $rowBits<>(SB), R5
	VLD1  (R5), [V28.H8, V29.H8]
	VMOVI $128, V31.B16
	MOVD  $256, R10
	LSL   $2, R4, R9
	ADD   $16, R9
	MOVBU byteDot+80(FP), R15

query:
	MOVD $0, R5
	CBZ  R15, plain
	CMP  $4, R1
	BLT  one

four:
	START_PASS
	ZERO4(V8, V9, V10, V11)
	ZERO4(V12, V13, V14, V15)
	ADD R9, R7, R11
	ADD R9, R11, R12
	ADD R9, R12, R13

four_words:
	NEXT_WORD
	DOTS(R7, 0)
	DOTS(R11, 4)
	DOTS(R12, 8)
	DOTS(R13, 12)
	SUBS $1, R8
	BNE  four_words

	ROW_TAILS
	MARK(R7, 0, 0)
	MARK(R11, 4, 8)
	MARK(R12, 8, 16)
	MARK(R13, 12, 24)
	END_PASS(four, 4)

// This is how a single query runs, on tiles that come from memory one after
// another. With each line, it prefetches that line of the next tile.
one:
	START_PASS
	MOVD tile_len+32(FP), R11

one_word:
	ADD  R11<<2, R6, R12
	PRFM (R12), PLDL1KEEP
	NEXT_WORD
	DOTS(R7, 0)
	SUBS $1, R8
	BNE  one_word

	ROW_TAILS
	MARK(R7, 0, 0)
	END_PASS(one, 1)

plain:
	START_PASS

words:
	VLD1.P  (R6)(R10), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1.P  (R6)(R10), [V20.B16, V21.B16, V22.B16, V23.B16]
	VLD1R.P 4(R7), [V24.S4]
	VLD1R.P 4(R7), [V25.S4]
	PRODUCTS(16, 20, 0, 1)
	PRODUCTS(17, 21, 2, 3)
	PRODUCTS(18, 22, 4, 5)
	PRODUCTS(19, 23, 6, 7)
	SUBS    $2, R8
	BNE     words

	ADDP4S(1, 0, 0)
	ADDP4S(3, 2, 1)
	ADDP4S(5, 4, 2)
	ADDP4S(7, 6, 3)
	ROW_TAILS
	MARK(R7, 0, 0)
	END_PASS(plain, 1)
