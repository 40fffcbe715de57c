package interop

// Reading text is mostly parsing short decimals. With at most 15 digits, both
// the digits and the power of ten are exact in a float64, so their quotient is
// correctly rounded. Rounding that again to float32 can only go wrong if it
// lies exactly between two float32s. That case, and every other form of
// number, goes to strconv.

import (
	"math"
	"strconv"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// cutFloat parses the field that begins s, and returns the fields after it.
func cutFloat(s string) (x float32, rest string, ok bool) {
	if s == "" {
		return 0, "", false
	}
	var sign uint32 // signs are random, so they are kept out of branches
	if s[0] == '-' {
		sign = 1
	}
	var mantissa int64
	var decimals int
	i := int(sign)
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + int64(s[i]-'0')
	}
	digits := i - int(sign)
	if i < len(s) && s[i] == '.' {
		for i++; i < len(s) && s[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + int64(s[i]-'0')
			decimals++
		}
	}
	digits += decimals
	if 0 < digits && digits < len(powersOfTen) && i+1 < len(s) && s[i] == ' ' && s[i+1] > ' ' {
		const dropped, halfway = 1<<29 - 1, 1 << 28 // the bits that a float32 lacks
		if q := float64(mantissa) / powersOfTen[decimals]; math.Float64bits(q)&dropped != halfway {
			return math.Float32frombits(math.Float32bits(float32(q)) | sign<<31), s[i+1:], true
		}
	}
	field, rest := cutField(s)
	wide, err := strconv.ParseFloat(field, 32)
	return float32(wide), rest, err == nil && !math.IsNaN(wide) && !math.IsInf(wide, 0)
}

// appendFloat appends the shortest decimal that reads back as x, as strconv's format 'g' does, in a third
// of the time. Between its limits, twelve decimals are enough, a float64 holds every product exactly,
// and no midpoint of two float32s has so few decimals.
func appendFloat(dst []byte, x float32) []byte {
	const exponent = 0xff << 23
	size := math.Abs(float64(x))
	powerOfTwo := float64(math.Float32frombits(math.Float32bits(x) & exponent))
	if !(1e-4 <= size && size < 1e3) || size == powerOfTwo { // whose lower neighbour is the nearer
		return strconv.AppendFloat(dst, float64(x), 'g', -1, 32)
	}
	// The decimals in (lo, hi] read back as x.
	decimals := 12
	halfStep := powerOfTwo * 0x1p-24
	lo, hi := int64((size-halfStep)*1e12), int64((size+halfStep)*1e12)
	for decimals > 0 && lo/10 < hi/10 {
		lo, hi = lo/10, hi/10
		decimals--
	}
	digits := uint32(math.RoundToEven(size * powersOfTen[decimals]))

	var text [len("-0.000123456789")]byte
	at := len(text)
	for place := 0; digits > 0 || place <= decimals; place++ {
		if place == decimals && place > 0 {
			at--
			text[at] = '.'
		}
		at--
		text[at] = '0' + byte(digits%10)
		digits /= 10
	}
	text[at-1] = '-'
	return append(dst, text[at-int(math.Float32bits(x)>>31):]...)
}

// halfToFloat widens an IEEE 754 16-bit number.
func halfToFloat(h uint16) float32 {
	sign, magnitude := uint32(h>>15)<<31, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 { // infinity or NaN
		return math.Float32frombits(sign | 0xff<<23 | magnitude)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112 // the exponents' biases are 15 and 127
}
