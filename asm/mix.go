package asm

const mixBlock = 16 // the float32s of the widest vector

// Mix sets dst to a*dst + b*src. The two have one length, and may be the same
// slice. Every kernel set and architecture gives the same bits.
func Mix(dst []float32, a float32, src []float32, b float32) {
	if len(dst) != len(src) {
		panic("asm.Mix: the lengths differ")
	}
	for len(dst) >= mixBlock {
		n := min(len(dst), callElements) &^ (mixBlock - 1)
		mixKernel(dst[:n], a, src, b)
		dst, src = dst[n:], src[n:]
	}
	mixGo(dst, a, src, b)
}

func mixGo(dst []float32, a float32, src []float32, b float32) {
	for i, x := range src[:len(dst)] {
		dst[i] = float32(a*dst[i]) + float32(b*x)
	}
}
