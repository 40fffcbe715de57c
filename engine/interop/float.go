package interop

// Reading text is mostly parsing short decimals. With at most 15 digits, both
// the digits and the power of ten are exact in a float64, so their quotient is
// correctly rounded. Rounding that again to float32 can only go wrong if it
// lies exactly between two float32s. That case, and every other form of
// number, goes to strconv.

import (
	"encoding/binary"
	"math"
	"math/bits"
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

// AppendDecimal appends the shortest decimal that reads back as x, as strconv's format 'g' does, but sooner.
//
// Between its limits, twelve decimals are enough, a float64 holds every product exactly, and no midpoint of two
// float32s has so few decimals. Signs and lengths are random, so it writes everything, and cuts off what is not wanted.
func AppendDecimal(dst []byte, x float32) []byte {
	raw := math.Float32bits(x)
	size := math.Abs(float64(x))
	// Round numbers are left out too: a whole one has no point, and a power of two is nearer to its lower neighbour.
	if !(1e-4 <= size && size < 10) || raw<<12 == 0 {
		return strconv.AppendFloat(dst, float64(x), 'g', -1, 32)
	}
	// The next float32 is 2^-places away. With so many decimals, that step is 1 to 10 units, so the
	// nearest unit reads back as x, and at most one multiple of ten does.
	places := 150 - int(raw>>23&0xff)
	decimals := 1 + places*1233>>12 // 1233/4096 is log₁₀ 2
	units := size * powersOfTen[decimals]
	digits, tens := int64(math.RoundToEven(units)), 10*int64(math.RoundToEven(units/10))
	if math.Abs(float64(tens)-units)*float64(int64(2)<<places) < powersOfTen[decimals] {
		digits = tens
	}
	scaled := uint64(digits * int64(powersOfTen[12-decimals]))
	high, low := eightDigits(scaled/1e8), eightDigits(scaled%1e8) // high has three zeros, the whole part and four decimals
	zeros := bits.LeadingZeros64(low) / 8
	if low == 0 {
		zeros += bits.LeadingZeros64(high) / 8
	}
	const ascii = '0' * 0x0101010101010101
	dst = append(dst, '-')[:len(dst)+int(raw>>31)]
	dst = append(dst, '0'+byte(high>>24), '.')
	dst = binary.LittleEndian.AppendUint32(dst, uint32((high|ascii)>>32))
	dst = binary.LittleEndian.AppendUint64(dst, low|ascii)
	return dst[:len(dst)-zeros]
}

// eightDigits returns a byte for each digit of n, the first in the lowest. It divides all the parts of a word at once.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f_0000007f // 10486/2²⁰ is 1/100
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f // 103/2¹⁰ is 1/10
	return tens | (twos-10*tens)<<8
}

// halfToFloat widens an IEEE 754 16-bit number.
func halfToFloat(h uint16) float32 {
	sign, magnitude := uint32(h>>15)<<31, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 { // infinity or NaN
		return math.Float32frombits(sign | 0xff<<23 | magnitude)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112 // the exponents' biases are 15 and 127
}
