// A panel of B, a few vectors wide, is copied to an aligned buffer that stays
// in L1 whatever B's stride is. The assembly then takes six rows of C at a
// time, holds that tile in registers, and for each row of the panel adds its
// products with six broadcast elements of A. A is read in place, one element
// at a time, which is why it may have any two strides.
//
// Each element of C takes its products one by one, in order of k, so the
// tiling has no effect on the result.

package asm

import (
	"math"
	"unsafe"
)

const (
	panelStep  = 16   // a panel's width is a multiple of this
	panelSize  = 8192 // elements: 32 KB
	panelDepth = 256  // the most rows in a panel: 16 KB of the narrowest
	blockRows  = 576  // rows of A that reuse a panel: a multiple of the tile's 6
)

// MulAdd adds the product of A (m by k) and B (k by n) to C (m by n), where
//
//	A[i][p] = a[i*aRowStride+p*aColStride]
//	B[p][j] = b[p*bStride+j]
//	C[i][j] = c[i*cStride+j]
//
// n must be a multiple of 16. A row of C gets the same bits whatever m is and
// wherever the row stands. Multiply and add are fused, so every kernel set gives
// the same bits, but for sums below 1e-38.
func MulAdd(c []float32, cStride int, a []float32, aRowStride, aColStride int, b []float32, bStride int, m, n, k int) {
	if m < 0 || n < 0 || k < 0 || n%panelStep != 0 {
		panic("asm.MulAdd: a size is negative, or n is not a multiple of 16")
	}
	if m == 0 || n == 0 || k == 0 {
		return
	}
	if !fits(len(a), k, aColStride, 1) || !fits(len(a), m, aRowStride, (k-1)*aColStride+1) ||
		!fits(len(b), k, bStride, n) || !fits(len(c), m, cStride, n) || (m > 1 && cStride < n) {
		panic("asm.MulAdd: a matrix does not fit its slice, or rows of C overlap")
	}

	var buffer [panelSize + 16]float32
	panel := buffer[-uintptr(unsafe.Pointer(&buffer))%64/4:]
	maxWidth := panelStep
	if active == AVX512 {
		maxWidth = 4 * panelStep
	}
	// Panels of even depth: a shallow last one would not repay its pass over C.
	passes := 1 + (k-1)/min(panelDepth, panelSize/maxWidth)
	maxDepth := 1 + (k-1)/passes

	for i := 0; i < m; i += blockRows {
		for p := 0; p < k; p += maxDepth {
			for j := 0; j < n; j += maxWidth {
				width, depth := min(maxWidth, n-j), min(maxDepth, k-p)
				for q := range depth {
					copy(panel[q*width:], b[(p+q)*bStride+j:][:width])
				}
				mulPanelKernel(c[i*cStride+j:], cStride, a[i*aRowStride+p*aColStride:], aRowStride, aColStride,
					panel[:depth*width], min(blockRows, m-i), width)
			}
		}
	}
}

// mulPanelGo adds the product of some rows of A and a panel, which is not
// empty, to C. Only AVX-512 is given a width other than panelStep.
func mulPanelGo(c []float32, cStride int, a []float32, aRowStride, aColStride int, panel []float32, rows, width int) {
	for i := range rows {
		out := c[i*cStride:][:width]
		for p, q := i*aRowStride, 0; q < len(panel); p, q = p+aColStride, q+width {
			for j, y := range panel[q:][:len(out)] {
				out[j] = fused(a[p], y, out[j])
			}
		}
	}
}

// fused returns x*y + z, rounded once. The product is exact in float64. Rounding
// the sum twice errs only if the first rounding lands halfway between two float32s.
func fused(x, y, z float32) float32 {
	product := float64(x) * float64(y)
	sum := product + float64(z)
	if math.Float64bits(sum)%(1<<29) == 1<<28 {
		part := sum - product
		if lost := (product - (sum - part)) + (float64(z) - part); lost != 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	return float32(sum)
}
