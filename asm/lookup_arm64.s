//go:build !purego

#include "textflag.h"

// A scalar loop. The state is loaded with acquire, so that the entry is not read before it.

// func lookUpNEON(dst []uint32, keys []struct{ Lo, Hi uint64 }, slots []uint32, table *byte, mask uint32) (n, found int)
TEXT ·lookUpNEON(SB), NOSPLIT, $0-104
	MOVD  dst_base+0(FP), R0
	MOVD  keys_base+24(FP), R1
	MOVD  keys_len+32(FP), R2
	MOVD  slots_base+48(FP), R3
	MOVD  table+72(FP), R4
	MOVWU mask+80(FP), R5
	MOVD  R0, R6
	MOVD  ZR, R7              // the token

token:
	MOVWU (R3)(R7<<2), R8
	AND   R5, R8
	ADD   R8<<5, R4, R8
	ADD   $28, R8, R9
	LDARW (R9), R9
	SUB   $2, R9           // the number of ids
	CMP   $3, R9
	BHI   done
	LDP.P 16(R1), (R10, R11)
	LDP   (R8), (R12, R13)
	CMP   R10, R12
	CCMP  EQ, R11, R13, $0
	BNE   done
	LDP   16(R8), (R10, R11)
	STP   (R10, R11), (R0)
	ADD   R9<<2, R0
	ADD   $1, R7
	CMP   R2, R7
	BLT   token

done:
	SUB  R6, R0
	LSR  $2, R0
	MOVD R0, n+88(FP)
	MOVD R7, found+96(FP)
	RET
