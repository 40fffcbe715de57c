// A float32 is 2^e × (1+m), so its logarithm is e × log 2, plus a polynomial in m.

package asm

import "math"

const logBlock = 16 // the float32s of the widest vector

// logTerms are log 2, and then a least-squares fit to log(1+m)/m that is exact at 0 and 1, from m³ down.
var logTerms = [5]float32{math.Ln2, -0.060570224, 0.22953904, -0.47366922, 0.99784758}

// Log replaces each x by log(a×x + b), or by 0 if that is less. The result is
// within 0.00014, and within 0.22%. a×x + b must be finite.
func Log(values []float32, a, b float32) {
	for len(values) >= logBlock {
		n := min(len(values), callElements) &^ (logBlock - 1)
		logKernel(values[:n], a, b, &logTerms)
		values = values[n:]
	}
	logGo(values, a, b, &logTerms)
}

func logGo(values []float32, a, b float32, terms *[5]float32) {
	const one = 127 << 23 // the bits of float32(1)
	const mantissa = 1<<23 - 1
	for i, x := range values {
		above := max(int32(math.Float32bits(float32(a*x)+b)), one) - one
		m := math.Float32frombits(uint32(above&mantissa|one)) - 1
		sum := terms[1]
		for _, term := range terms[2:] {
			sum = float32(sum*m) + term
		}
		values[i] = float32(sum*m) + float32(float32(above>>23)*terms[0])
	}
}
