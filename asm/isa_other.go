//go:build purego || !(amd64 || arm64)

package asm

const hasByteDot = false

func detect() []ISA { return []ISA{Go} }
