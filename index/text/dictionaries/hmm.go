package dictionaries

// jieba's hidden Markov model labels each character as the beginning, middle or
// end of a word, or as a word on its own. Viterbi's algorithm finds the best labels.

import (
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/go-ego/gse/hmm"
)

// These hold logarithms of probabilities, by the letters of stateNames.

//go:linkname probStart github.com/go-ego/gse/hmm.probStart
var probStart map[byte]float64

//go:linkname probTrans github.com/go-ego/gse/hmm.probTrans
var probTrans map[byte]map[byte]float64

//go:linkname probEmit github.com/go-ego/gse/hmm.probEmit
var probEmit map[byte]map[rune]float64

const (
	begin = iota
	middle
	end
	single
	states

	stateNames = "BMES"
)

// predecessors are the two states that may come before each.
var predecessors = [states][2]uint8{begin: {end, single}, middle: {begin, middle}, end: {begin, middle}, single: {end, single}}

// plane is the number of characters that the model may know.
const plane = 1 << 16

// never is the cost of what the model has not seen. It outweighs any seen path through a sentence.
const never = 1 << 40

type model struct {
	start      [states]int64
	transition [states][states]int64
	emission   [plane][states]uint16 // or 0 if it was never seen
}

var loadModel = sync.OnceValue(func() *model {
	hmm.LoadModel()
	const impossible = never << 16 // more than a sentence of unseen characters costs
	m := &model{start: [states]int64{middle: impossible, end: impossible}}
	for state, name := range []byte(stateNames) {
		if state == begin || state == single {
			m.start[state] = int64(costOf(probStart[name]))
		}
		for _, from := range predecessors[state] {
			m.transition[from][state] = int64(costOf(probTrans[stateNames[from]][name]))
		}
		for char, logProbability := range probEmit[name] {
			m.emission[char][state] = uint16(costOf(logProbability))
		}
	}
	return m
})

func (m *model) emit(char rune, state int) int64 {
	if char < plane && m.emission[char][state] != 0 {
		return int64(m.emission[char][state])
	}
	return never
}

// findUnknownWords sets the length of each step that starts a word.
func (m *model) findUnknownWords(steps []step) {
	costs := m.start
	for i := range steps {
		before := costs
		for state := range states {
			if i > 0 {
				from, other := predecessors[state][0], predecessors[state][1]
				if before[other]+m.transition[other][state] <= before[from]+m.transition[from][state] {
					from = other
				}
				steps[i].from[state] = from
				costs[state] = before[from] + m.transition[from][state]
			}
			costs[state] += m.emit(steps[i].char, state)
		}
	}
	state := uint8(single)
	if costs[end] < costs[single] {
		state = end
	}
	wordEnd := len(steps)
	for i := len(steps) - 1; i >= 0; i-- {
		if state == begin || state == single {
			steps[i].length = int32(wordEnd - i)
			wordEnd = i
		}
		state = steps[i].from[state]
	}
}
