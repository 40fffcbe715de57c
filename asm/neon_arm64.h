// NEON instructions that the Go assembler lacks. Arguments are register
// numbers, in Go's order: the destination is last.

// Where a loop loads and stores through one pointer, it advances that with an ADD of its own:
// llvm-mca's Neoverse models make a store's write-back wait for the data.

#define NEON3(op, m, n, d) WORD $((op) | ((m)<<16) | ((n)<<5) | (d))

// Vd.4S = Vn.4S + Vm.4S
#define FADD4S(m, n, d) NEON3(0x4e20d400, m, n, d)

// Vd.4S = Vn.4S * Vm.4S
#define FMUL4S(m, n, d) NEON3(0x6e20dc00, m, n, d)

// Vd.4S = all ones where Vn.4S is zero
#define FCMEQZ4S(n, d) NEON3(0x4ea0d800, 0, n, d)

// Vd.4S = Vn.4S - Vm.4S
#define FSUB4S(m, n, d) NEON3(0x4ea0d400, m, n, d)

// Vd.4S = Vn.4S, from integers to floats, and back to the nearest
#define SCVTF4S(n, d) NEON3(0x4e21d800, 0, n, d)
#define FCVTNS4S(n, d) NEON3(0x4e21a800, 0, n, d)

// Vd.4S = the greater of Vn.4S and Vm.4S, as signed integers
#define SMAX4S(m, n, d) NEON3(0x4ea06400, m, n, d)

// Vd.4S = all ones where Vn.4S > Vm.4S, as unsigned integers
#define CMHI4S(m, n, d) NEON3(0x6ea03400, m, n, d)

// Signed instructions that change width. half is LOW or HIGH: the half of the
// narrow vector that they read or write.
#define LOW  0
#define HIGH (1<<30)

// Vd.8H = Vn.8B * Vm.8B, and Vd.8H += Vn.8B * Vm.8B
#define SMULL8H(half, m, n, d) NEON3(0x0e20c000|half, m, n, d)
#define SMLAL8H(half, m, n, d) NEON3(0x0e208000|half, m, n, d)

// Each lane of Vd.4S += the four products of its bytes in Vn and Vm. Only if byteDot is set.
#define SDOT4S(m, n, d) NEON3(0x4e809400, m, n, d)

// Vd = Vn &^ Vm
#define BIC16B(m, n, d) NEON3(0x4e601c00, m, n, d)

// Vd.4S += Vm.4H
#define SADDW4S(half, m, d) NEON3(0x0e601000|half, m, d, d)

// Vd.4H = Vn.4S, and Vd.8B = Vn.8H, saturating
#define SQXTN4H(half, n, d) NEON3(0x0e614800|half, 0, n, d)
#define SQXTN8B(half, n, d) NEON3(0x0e214800|half, 0, n, d)

// ZERO4 takes register names, not numbers.
#define ZERO4(a, b, c, d) \
	VMOVI $0, a.B16 \
	VMOVI $0, b.B16 \
	VMOVI $0, c.B16 \
	VMOVI $0, d.B16

// START_COMPACTING sets R4 and V31 for COMPACT_ORDER.
#define START_COMPACTING \
	MOVD  $·compactShuffles(SB), R4 \
	VMOVQ $0x0000012000000110, $0x0000018000000140, V31

// COMPACT_ORDER turns V2, a mask of four lanes, into the byte shuffle that moves those lanes to
// the front. R5 gets their number. Each lane gives its bit of the table's offset, plus 256.
#define COMPACT_ORDER \
	VAND  V31.B16, V2.B16, V2.B16 \
	VADDV V2.S4, V2               \
	FMOVS F2, R5                  \
	AND   $255, R5, R6            \
	LSR   $8, R5                  \
	ADD   R4, R6                  \
	FMOVQ (R6), F2
