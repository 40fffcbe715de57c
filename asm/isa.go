package asm

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// An ISA is a set of kernels for one instruction set.
type ISA uint8

// The kernel sets.
const (
	Go     ISA = iota // the portable references
	AVX2              // x86-64 with AVX2, FMA and POPCNT
	AVX512            // AVX2 plus AVX-512 F, BW, DQ and VL
	NEON              // any arm64
)

var isaNames = [...]string{Go: "go", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}

var (
	available        = detect()
	active, envError = choose(os.Getenv("LEXSPACE_ISA"), available)
)

// byteDot says that the CPU has a dot product of bytes: AVX-512 VNNI, or arm64's SDOT.
// It is no part of a set, since Skylake and the Cortex-A72 run theirs without it.
var byteDot = hasByteDot

// String returns the name that LEXSPACE_ISA takes.
func (isa ISA) String() string {
	if int(isa) >= len(isaNames) {
		return fmt.Sprintf("ISA(%d)", uint8(isa))
	}
	return isaNames[isa]
}

// Available returns the sets that this build can run on this CPU, from Go to
// the fastest.
func Available() []ISA { return slices.Clone(available) }

// Active returns the set in use.
func Active() ISA { return active }

// Use makes isa the active set. It is for tests and benchmarks, and must not
// be called while any goroutine runs a kernel.
func Use(isa ISA) error {
	if !slices.Contains(available, isa) {
		return fmt.Errorf("kernel set %v is not available here: choose from %v", isa, available)
	}
	active = isa
	return nil
}

// EnvError reports an unknown or unsupported value of LEXSPACE_ISA. Such a
// value leaves the fastest set active.
func EnvError() error { return envError }

// choose returns the set that name asks for, or else the last of sets.
func choose(name string, sets []ISA) (ISA, error) {
	best := sets[len(sets)-1]
	wanted := strings.ToLower(strings.TrimSpace(name))
	if wanted == "" {
		return best, nil
	}
	i := slices.Index(isaNames[:], wanted)
	if i < 0 {
		return best, fmt.Errorf("LEXSPACE_ISA=%q names no kernel set: choose from %v", name, sets)
	}
	if !slices.Contains(sets, ISA(i)) {
		return best, fmt.Errorf("LEXSPACE_ISA=%q is not supported by this CPU or build: choose from %v", name, sets)
	}
	return ISA(i), nil
}
