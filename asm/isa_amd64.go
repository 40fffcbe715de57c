//go:build !purego

package asm

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

var hasByteDot = cpuid.CPU.Supports(cpuid.AVX512VNNI) && cpu.X86.HasAVX512VNNI

// detect asks x/sys/cpu as well as cpuid, which ignores GODEBUG=cpu.avx2=off.
func detect() []ISA {
	x86 := &cpu.X86
	if !cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.POPCNT) ||
		!(x86.HasAVX && x86.HasAVX2 && x86.HasFMA && x86.HasPOPCNT) {
		return []ISA{Go}
	}
	if !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL) ||
		!(x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL) {
		return []ISA{Go, AVX2}
	}
	return []ISA{Go, AVX2, AVX512}
}
