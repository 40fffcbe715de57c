//go:build !purego

package asm

import "golang.org/x/sys/cpu"

var hasByteDot = cpu.ARM64.HasASIMDDP

func detect() []ISA { return []ISA{Go, NEON} }
