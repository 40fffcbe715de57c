//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Baseline NEON has no dot product of bytes, and none of mixed signs. So rows
// lose their bias as they are loaded, two words' products are added in 16
// bits, and pairs of those are added to 32 bits. A pass takes 16 rows: V0 to
// V7 hold two lanes for each. The layout is in prefilter.go.

#define SADALP4S(n, d) NEON3(0x4e606800, 0, n, d)
#define ADDP4S(m, n, d) NEON3(0x4ea0bc00, m, n, d)
#define FCMGE4S(m, n, d) NEON3(0x6e20e400, m, n, d)
#define UNBIAS(n) NEON3(0x6e201c00, 31, n, n)

// Two words of four rows, in a and b, times the query's in V24 and V25.
#define PRODUCTS(a, b, low, high) \
	UNBIAS(a)          \
	UNBIAS(b)          \
	SMULL8H(LOW, 24, a, 26)\
	SMULL8H(HIGH, 24, a, 27)\
	SMLAL8H(LOW, 25, b, 26)\
	SMLAL8H(HIGH, 25, b, 27)\
	SADALP4S(26, low)  \
	SADALP4S(27, high)

// d gets all ones for each of four rows that may reach the floor.
#define COMPARE(low, high, step, moved, d) \
	ADDP4S(high, low, d) \
	SCVTF4S(d, d)        \
	FMUL4S(step, d, d)   \
	FMUL4S(24, d, d)     \
	FADD4S(moved, d, d)  \
	FCMGE4S(25, d, d)

DATA rowBits<>+0(SB)/8, $0x0008000400020001
DATA rowBits<>+8(SB)/8, $0x0080004000200010
DATA rowBits<>+16(SB)/8, $0x0800040002000100
DATA rowBits<>+24(SB)/8, $0x8000400020001000
GLOBL rowBits<>(SB), RODATA|NOPTR, $32

// func prefilterNEON(masks []uint64, tile, probes []uint32, levels int, vnni bool)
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

query:
	MOVD $0, R5

pass:
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)
	ADD  R5, R2, R6
	MOVD R3, R7
	MOVD R4, R8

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

	VLD1.P  (R6)(R10), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1    (R6), [V20.B16, V21.B16, V22.B16, V23.B16]
	ADD     $4, R7
	VLD1R.P 4(R7), [V24.S4]
	VLD1R   (R7), [V25.S4]
	COMPARE(0, 1, 16, 20, 0)
	COMPARE(2, 3, 17, 21, 1)
	COMPARE(4, 5, 18, 22, 2)
	COMPARE(6, 7, 19, 23, 3)
	VUZP1   V1.H8, V0.H8, V0.H8
	VUZP1   V3.H8, V2.H8, V2.H8
	VAND    V28.B16, V0.B16, V0.B16
	VAND    V29.B16, V2.B16, V2.B16
	VORR    V2.B16, V0.B16, V0.B16
	VADDV   V0.H8, V0
	VMOV    V0.H[0], R9
	MOVH.P  R9, 2(R0)
	ADD     $64, R5
	CMP     R10, R5
	BNE     pass

	ADD  $8, R7, R3
	SUBS $1, R1
	BNE  query
	RET
