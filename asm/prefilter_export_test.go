package asm

// WithoutByteDot runs f as on a CPU that has no dot product of bytes.
func WithoutByteDot(f func()) {
	defer func(had bool) { byteDot = had }(byteDot)
	byteDot = false
	f()
}
