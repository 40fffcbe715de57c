//go:build !purego

#include "textflag.h"

// A scalar loop, as on x86.

// func tokenKeysNEON(keys *[1024]struct{ Lo, Hi uint64 }, slots *[1024]uint32, long *[1024]uint16, starts []uint16, text *[1040]byte, spaces *[136]byte, table *uint64, shift uint64) int
TEXT ·tokenKeysNEON(SB), NOSPLIT, $0-88
	MOVD keys+0(FP), R0
	MOVD slots+8(FP), R1
	MOVD long+16(FP), R2
	MOVD starts_base+24(FP), R3
	MOVD starts_len+32(FP), R4
	MOVD text+48(FP), R5
	MOVD spaces+56(FP), R6
	MOVD table+64(FP), R7
	MOVD shift+72(FP), R8
	MOVD $·tokenMasks(SB), R9
	MOVD $0xc2b2ae3d27d4eb4f, R10
	MOVD $0x9e3779b97f4a7c15, R11
	MOVD ZR, R12                  // the token
	MOVD ZR, R13                  // the long ones

token:
	MOVHU  (R3)(R12<<1), R14
	AND    $1023, R14
	LSR    $3, R14, R15
	MOVWU  (R6)(R15), R15
	AND    $7, R14, R16
	LSR    R16, R15
	ORR    $0x10000, R15
	RBIT   R15, R15
	CLZ    R15, R15           // the length
	CMP    $0, R15
	CINC   EQ, R15, R15       // at least 1
	ADD    R5, R14
	LDP    (R14), (R16, R17)
	ADD    R15<<4, R9, R14
	LDP    (R14), (R19, R20)
	AND    R19, R16
	AND    R20, R17
	ORR    R15<<56, R17
	STP.P  (R16, R17), 16(R0)
	MOVH   R12, (R2)(R13<<1)
	ADD    R15>>4, R13
	MUL    R10, R17
	EOR    R16>>29, R16
	EOR    R16, R17
	MUL    R11, R17
	LSR    R8, R17
	MOVW.P R17, 4(R1)
	ADD    R17<<5, R7, R17
	PRFM   (R17), PLDL1KEEP
	ADD    $1, R12
	CMP    R4, R12
	BLT    token
	MOVD   R13, ret+80(FP)
	RET
