// Choosing a row's entries is a compaction, as in compact.go: every step packs
// a whole vector of entries, and keeps those that pass.

package asm

import "math"

// ChooseBlock is the number of weights that are looked at together.
const ChooseBlock = 16

// A Choice says which weights become entries, and how they are quantised to levels.
type Choice struct {
	First, Columns uint32  // the columns [First, First+Columns)
	Least, Below   float32 // the weights [Least, Below), which are not negative
	PerLevel       float32 // the inverse of the weight that a level stands for
}

// Choose writes an entry for each weight that c takes, at its column and with
// its nearest level, and returns how many there are. The weights come in whole
// blocks, and entries needs room for them all.
func Choose(entries, columns []uint32, weights []float32, c Choice) (n int) {
	if len(weights)%ChooseBlock != 0 || len(columns) != len(weights) || len(entries) < len(weights) {
		panic("asm.Choose: the weights are not in whole blocks, or the lengths differ")
	}
	least := math.Float32bits(c.Least)
	rule := [5]uint32{c.First, c.Columns, least, max(math.Float32bits(c.Below), least) - least, math.Float32bits(c.PerLevel)}
	for len(weights) > 0 {
		part := min(len(weights), callElements)
		n += chooseKernel(entries[n:], columns, weights[:part], &rule)
		columns, weights = columns[part:], weights[part:]
	}
	return n
}

// chooseGo takes one or more blocks. Its rule is the first column and the number
// of them, the least weight's bits and the number of them, and a level's inverse.
func chooseGo(entries, columns []uint32, weights []float32, rule *[5]uint32) (n int) {
	for i, weight := range weights {
		if columns[i]-rule[0] < rule[1] && math.Float32bits(weight)-rule[2] < rule[3] {
			entries[n] = PackEntry(columns[i], uint32(math.RoundToEven(float64(float32(weight*math.Float32frombits(rule[4]))))))
			n++
		}
	}
	return n
}
