package expect

import "slices"

// A pattern is up to three known tokens around a gap, the rarest first.
type pattern struct {
	slots  [maxOrder]slot
	length int32
}

// A slot is a token at an offset from the gap.
type slot struct {
	id     uint32
	offset int32
}

func newPattern(slots ...slot) (p pattern) {
	p.length = int32(copy(p.slots[:], slots))
	rarestFirst(p.slots[:p.length])
	return p
}

// rarestFirst relies on the lexicon's order: a higher id is never commoner.
func rarestFirst(slots []slot) {
	for i := 1; i < len(slots); i++ {
		for j := i; j > 0 && slots[j].id > slots[j-1].id; j-- {
			slots[j], slots[j-1] = slots[j-1], slots[j]
		}
	}
}

func (p pattern) rarest() slot { return p.slots[0] }

// reach returns how many tokens the pattern has on each side of the gap.
func (p pattern) reach() (left, right int) {
	for _, s := range p.slots[:p.length] {
		left, right = max(left, -int(s.offset)), max(right, int(s.offset))
	}
	return left, right
}

// appendPatterns appends a gap's patterns, shortest first on each side. None reaches past an unknown token.
func appendPatterns(dst []pattern, words *dictionary, gap Gap) []pattern {
	left, right := words.findAround(gap, make([]uint32, maxOrder), make([]uint32, maxOrder))
	nearest := make([]slot, 0, 2)
	for side, ids := range [][]uint32{left, right} {
		if end := slices.Index(ids, unknown); end >= 0 {
			ids = ids[:end]
		}
		var slots [maxOrder]slot
		for i, id := range ids {
			slots[i] = slot{id, int32((2*side - 1) * (i + 1))}
			dst = append(dst, newPattern(slots[:i+1]...))
		}
		if len(ids) > 0 {
			nearest = append(nearest, slots[0])
		}
	}
	if len(nearest) == 2 {
		dst = append(dst, newPattern(nearest...))
	}
	return dst
}
