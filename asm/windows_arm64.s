//go:build !purego

#include "textflag.h"

// Scalar loops. The window 48 positions ahead is prefetched, as gen/windows.go explains.
//
// R0 sums, R5 the stream, R6 past the last position allowed, R7 the next
// position, R8 the first with none to prefetch, R9 those left to count, R10 and R12 the
// first tap and the end, R20 the first position allowed.

#define START \
	MOVD sums_base+0(FP), R0       \
	MOVD stream_base+24(FP), R5    \
	MOVD stream_len+32(FP), R6     \
	MOVD positions_base+48(FP), R7 \
	MOVD positions_len+56(FP), R8  \
	MOVD count+72(FP), R9          \
	MOVD taps_base+80(FP), R10     \
	MOVD taps_len+88(FP), R12      \
	MOVD before+104(FP), R20       \
	MOVD after+112(FP), R21        \
	SUB  R21, R6                   \
	ADD  R8<<2, R7, R8             \
	SUB  $192, R8                  \
	ADD  R12<<4, R10, R12          \
	SUB  R20<<2, R5, R22           \
	ADD  R21<<2, R5, R23

#define PREFETCH(from) \
	CMP   R8, from        \
	BGE   prefetched      \
	MOVWU 192(from), R13  \
	ADD   R13<<2, R22, R1 \
	PRFM  (R1), PLDL1KEEP \
	ADD   R13<<2, R23, R1 \
	PRFM  (R1), PLDL1KEEP \
prefetched:

// R13 gets the next position.
#define TAKE \
	MOVWU.P 4(R7), R13 \
	CMP     R20, R13   \
	BLT     refuse     \
	CMP     R6, R13    \
	BGE     refuse     \
	SUB     $1, R9

// R15, R16, R17 and R19 get the offset, weight, base and limit of the tap at R14.
#define NEXT_TAP \
	LDPW (R14), (R15, R16)  \
	LDPW 8(R14), (R17, R19) \
	ADD  $16, R14           \
	SXTW R15, R15

// R1 gets the value at base and index, or the limit.
#define VALUE(base, index) \
	MOVWU (base)(index<<2), R1 \
	CMP   R19, R1              \
	CSEL  LO, R1, R19, R1

#define SUM(offset) \
	MOVWU offset(R7), R1   \
	VALUE(R15, R1)         \
	MOVWU (R17)(R1<<2), R2 \
	ADD   R16, R2          \
	MOVW  R2, (R17)(R1<<2)

#define SUM4(offset) \
	SUM(offset)   \
	SUM(offset+4) \
	SUM(offset+8) \
	SUM(offset+12)

// func countWindowsNEON(sums, stream, positions []uint32, count int, taps [][4]uint32, before, after int, fresh []uint32) int
TEXT ·countWindowsNEON(SB), NOSPLIT, $0-152
	START
	MOVD fresh_base+120(FP), R2
	MOVD R2, R4 // the next place in fresh

position:
	PREFETCH(R7)
	TAKE
	ADD  R13<<2, R5, R13
	MOVD R10, R14

tap:
	NEXT_TAP
	VALUE(R13, R15)
	ADD    R1, R17
	MOVWU  (R0)(R17<<2), R15
	ADD    R15, R16
	MOVW   R16, (R0)(R17<<2)
	CMP    $0, R15
	CSEL   EQ, R17, ZR, R17
	MOVW.P R17, 4(R4)
	CMP    R12, R14
	BNE    tap
	CBNZ   R9, position
	SUB    R2, R4
	LSR    $2, R4
	MOVD   R4, ret+144(FP)
	RET

refuse:
	MOVD $-1, R4
	MOVD R4, ret+144(FP)
	RET

// func sumWindowsNEON(sums, stream, positions []uint32, count int, taps [][4]uint32, before, after, share int, scratch *[512]uint32) int
TEXT ·sumWindowsNEON(SB), NOSPLIT, $0-144
	START
	MOVD share+120(FP), R4

position:
	TAKE
	TST  $15, R9
	BNE  position
	MOVD R10, R14
	SUB  $64, R7, R3 // the next position to prefetch from

tap:
	CMP R7, R3
	BHS add
	ADD R4<<2, R3, R2

prefetch:
	PREFETCH(R3)
	ADD $4, R3
	CMP R2, R3
	BNE prefetch

add:
	NEXT_TAP
	ADD  R15<<2, R5, R15
	ADD  R17<<2, R0, R17
	SUM4(-64)
	SUM4(-48)
	SUM4(-32)
	SUM4(-16)
	CMP  R12, R14
	BNE  tap
	CBNZ R9, position
	MOVD ZR, ret+136(FP)
	RET

refuse:
	MOVD $-1, R4
	MOVD R4, ret+136(FP)
	RET
