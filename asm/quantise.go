package asm

import "math"

// LevelWords returns how many words hold the levels of so many values.
func LevelWords(values int) int { return (values + levelBlock - 1) / levelBlock * 2 }

// Quantise rounds each value to a level, a whole number of steps with ties to even, and
// returns how far that moves the vector. No value may be past [MaxLevel] steps. The levels go to row,
// plus 128 and four to a word, and are padded with zeros to [LevelWords].
// Every kernel set and architecture gives the same bits.
func Quantise(row []uint32, values []float32, step float32) (moved float32) {
	if len(row) < LevelWords(len(values)) {
		panic("asm.Quantise: the row is too short")
	}
	var rests [40 * levelBlock]float32 // a vector of the usual 300 takes one turn
	var squares float32
	for len(values) > 0 {
		n := min(len(values), len(rests))
		whole := n &^ (levelBlock - 1)
		if whole > 0 {
			quantiseKernel(row, rests[:], values[:whole], 1/step)
		}
		if whole < n {
			var last [levelBlock]float32
			copy(last[:], values[whole:])
			quantiseKernel(row[whole/4:], rests[whole:], last[:], 1/step)
		}
		squares += Dot(rests[:n], rests[:n])
		row, values = row[whole/4:], values[n:]
	}
	return step * float32(math.Sqrt(float64(squares)))
}

// quantiseGo takes one or more whole blocks, and writes to rests what is left of each value, in steps.
func quantiseGo(row []uint32, rests, values []float32, perStep float32) {
	levels := bytesOf(row)
	for i, value := range values {
		steps := float32(value * perStep)
		level := float32(math.RoundToEven(float64(steps)))
		levels[i] = byte(int32(level) + 128)
		rests[i] = steps - level
	}
}
