// e^x is 2^(x/log 2): the whole part of that power is a float32's exponent, and a polynomial gives the rest.

package asm

import "math"

const expBlock = 16

// expTerms are the least argument, 1/log 2, the exponent's bias, and then a fit to
// 2^f that is exact at 0 and 1, from f³ down.
var expTerms = [7]float32{-69, math.Log2E, 127, 0.0782456, 0.2261697, 0.6955847, 1}

// Exp replaces each x by e^(x+b), or by about 1e-30 if that is more. The result is within
// 0.02%. x+b must be a number below 88. Every kernel set and architecture gives the same bits.
func Exp(values []float32, b float32) {
	for len(values) >= expBlock {
		n := min(len(values), callElements) &^ (expBlock - 1)
		expKernel(values[:n], b, &expTerms)
		values = values[n:]
	}
	expGo(values, b, &expTerms)
}

func expGo(values []float32, b float32, terms *[7]float32) {
	for i, x := range values {
		power := float32(max(x+b, terms[0])*terms[1]) + terms[2]
		whole := int32(power)
		f := power - float32(whole)
		sum := terms[3]
		for _, term := range terms[4:] {
			sum = float32(sum*f) + term
		}
		values[i] = sum * math.Float32frombits(uint32(whole)<<23)
	}
}
