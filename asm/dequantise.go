package asm

const levelBlock = 8 // levels: two words

// Dequantise sets dst to the levels of a quantised row, times step. The row's words lie stride apart:
// 1 for a row alone, and [TileRows] for one in a tile. Every kernel set and architecture gives the same bits.
func Dequantise(dst []float32, row []uint32, stride int, step float32) {
	if len(dst) == 0 || len(dst) > maxQuantisedDims || stride < 1 || !fits(len(row), (len(dst)+3)/4, stride, 1) {
		panic("asm.Dequantise: the row is too short, or a size is out of range")
	}
	whole := len(dst) &^ (levelBlock - 1)
	if whole > 0 {
		dequantiseKernel(dst[:whole], row, stride, step)
	}
	if whole < len(dst) {
		dequantiseGo(dst[whole:], row[whole/4*stride:], stride, step)
	}
}

func dequantiseGo(dst []float32, row []uint32, stride int, step float32) {
	for i := range uint(len(dst)) {
		level := uint8(row[int(i/4)*stride] >> (i % 4 * 8))
		dst[i] = float32(int32(level)-128) * step
	}
}
