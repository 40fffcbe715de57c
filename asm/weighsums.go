// A long row's sums lie in one dense array. Turning them into weights there takes
// one pass, where listing them first and looking each up takes four.

package asm

const weighBlock = 16 // the float32s of the widest vector

// Scanned reports whether all the row's sums can be taken by [Tally.Weigh].
func (t *Tally) Scanned() bool { return t.long && t.carried == nil }

// Weigh takes the sums of the contexts from first on, one for each factor, out of
// a row that is scanned. For each that is not 0 it writes the sum times its factor,
// and its column, counted from firstColumn. It returns how many those are, and
// their total. Both outputs need the length of factors. Once all its contexts are
// taken, the row is drained.
func (t *Tally) Weigh(weights []float32, columns []uint32, first int, factors []float32, firstColumn uint32) (n int, total uint64) {
	if !t.Scanned() || first < 0 || len(factors) > len(t.sums)-first || min(len(weights), len(columns)) < len(factors) {
		panic("asm.Tally.Weigh: the row is not scanned, or an argument is out of range")
	}
	sums := t.sums[first:][:len(factors)]
	whole := len(factors) &^ (weighBlock - 1)
	t.most = 0
	if whole > 0 {
		n, total = weighSumsKernel(weights, columns, sums[:whole], factors, firstColumn)
	}
	more, rest := weighSumsGo(weights[n:], columns[n:], sums[whole:], factors[whole:], firstColumn+uint32(whole))
	return n + more, total + rest
}

// weighSumsGo clears the sums, which are below 2^31.
func weighSumsGo(weights []float32, columns, sums []uint32, factors []float32, firstColumn uint32) (n int, total uint64) {
	for i, sum := range sums {
		if sum != 0 {
			weights[n] = float32(int32(sum)) * factors[i]
			columns[n] = firstColumn + uint32(i)
			sums[i] = 0
			total += uint64(sum)
			n++
		}
	}
	return n, total
}
