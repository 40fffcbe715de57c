package asm

import "math"

// PeakBlock is the number of columns that are looked at together.
const PeakBlock = 16

// RaisePeaks raises each of peaks to the greatest magnitude in its column of
// values, whose rows are as long as peaks. That length is in whole blocks, and
// no peak is negative. It is fastest if the values fit the cache.
func RaisePeaks(peaks, values []float32) {
	if len(peaks) == 0 || len(peaks)%PeakBlock != 0 || len(values)%len(peaks) != 0 {
		panic("asm.RaisePeaks: the rows are not whole, or not in whole blocks")
	}
	for len(values) > 0 {
		n := min(len(values), (1+callElements/len(peaks))*len(peaks))
		raisePeaksKernel(peaks, values[:n])
		values = values[n:]
	}
}

// Greatest returns the greatest of a block of peaks.
func Greatest(peaks *[PeakBlock]float32) float32 {
	var greatest uint32
	for _, peak := range peaks {
		greatest = max(greatest, math.Float32bits(peak))
	}
	return math.Float32frombits(greatest)
}

// Peak returns the greatest magnitude among values.
func Peak(values []float32) float32 {
	var peaks, last [PeakBlock]float32
	whole := len(values) &^ (PeakBlock - 1)
	copy(last[:], values[whole:])
	RaisePeaks(peaks[:], values[:whole])
	RaisePeaks(peaks[:], last[:])
	return Greatest(&peaks)
}

// raisePeaksGo takes one or more rows. Magnitudes compare as their bits do.
func raisePeaksGo(peaks, values []float32) {
	for ; len(values) > 0; values = values[len(peaks):] {
		for i, x := range values[:len(peaks)] {
			peaks[i] = math.Float32frombits(max(math.Float32bits(peaks[i]), math.Float32bits(x)&^signBit))
		}
	}
}
