package main

// A multilayer perceptron, fitted by Adam to the cross-entropy of each gap's answer.
// With no hidden layer it is the linear stage.

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/viterin/vek/vek32"
)

var hiddenUnits = []int{64, 32}

const (
	gapsPerStep  = 32
	learningRate = 0.003
	weightDecay  = 0.1
)

const outputUnits = 16 // the kernel's least; only the first is used

// A layer's last input is always 1, so its last row of weights is the biases.
type layer struct {
	inputs, units                     int
	weights, gradient, mean, variance []float32 // inputs by units
	in                                []float32 // tokens by inputs
}

type network struct {
	layers        []*layer
	isLinear      bool
	centre, scale []float32 // that standardise the features
}

func newNetwork(examples []example, isLinear bool, random *rand.Rand) *network {
	sizes := slices.Concat([]int{len(examples[0].features[0])}, hiddenUnits, []int{outputUnits})
	if isLinear {
		sizes = []int{examples[0].linear, outputUnits}
	}
	n := &network{isLinear: isLinear}
	for f := range sizes[0] {
		var sum, squares, count float64
		for _, e := range examples[:min(len(examples), 2000)] {
			for _, x := range e.features {
				sum += float64(x[f])
				squares += float64(x[f] * x[f])
				count++
			}
		}
		mean := sum / count
		n.centre = append(n.centre, float32(mean))
		n.scale = append(n.scale, float32(1/math.Sqrt(squares/count-mean*mean+0.1))) // a rare feature is not blown up
	}
	for i, units := range sizes[1:] {
		size := (sizes[i] + 1) * units
		l := &layer{inputs: sizes[i] + 1, units: units, weights: make([]float32, size), gradient: make([]float32, size), mean: make([]float32, size), variance: make([]float32, size)}
		for j := 0; j < size && i < len(sizes)-2; j++ {
			l.weights[j] = float32(random.NormFloat64() / math.Sqrt(float64(l.inputs)))
		}
		n.layers = append(n.layers, l)
	}
	return n
}

// fit keeps a twentieth of the examples back, and reports on them.
func (n *network) fit(examples []example, epochs int, random *rand.Rand) {
	held, examples := examples[:len(examples)/20], examples[len(examples)/20:]
	steps := epochs * (1 + len(examples)/gapsPerStep)
	step := 0
	for epoch := range epochs {
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		var loss float64
		for batch := range slices.Chunk(examples, gapsPerStep) {
			batchLoss, deltas := n.forward(batch)
			loss += batchLoss
			n.backward(deltas)
			step++
			n.update(step, learningRate*(1-float64(step)/float64(steps)))
		}
		heldLoss, _ := n.forward(held)
		log.Printf("epoch %d: perplexity %.1f, and %.1f on gaps kept back", epoch+1, math.Exp(loss/float64(len(examples))), math.Exp(heldLoss/float64(len(held))))
	}
}

// forward returns the summed loss of a batch, and its gradient at the outputs.
func (n *network) forward(batch []example) (loss float64, deltas []float32) {
	first := n.layers[0]
	first.in = first.in[:0]
	for _, e := range batch {
		for _, x := range e.features {
			start := len(first.in)
			first.in = append(append(first.in, x[:len(n.centre)]...), 1)
			vek32.Sub_Inplace(first.in[start:][:len(n.centre)], n.centre)
			vek32.Mul_Inplace(first.in[start:][:len(n.centre)], n.scale)
		}
	}
	tokens := len(first.in) / first.inputs
	out := make([]float32, tokens*outputUnits)
	for i, l := range n.layers {
		if i == len(n.layers)-1 {
			asm.MulAdd(out, l.units, l.in, l.inputs, 1, l.weights, l.units, tokens, l.units, l.inputs)
			break
		}
		next := n.layers[i+1]
		next.in = append(next.in[:0], make([]float32, tokens*next.inputs)...)
		asm.MulAdd(next.in, next.inputs, l.in, l.inputs, 1, l.weights, l.units, tokens, l.units, l.inputs)
		vek32.MaximumNumber_Inplace(next.in, 0)
		for t := range tokens {
			next.in[(t+1)*next.inputs-1] = 1
		}
	}

	deltas = make([]float32, len(out))
	row := 0
	for k, e := range batch {
		// The network must both rank the runners-up, and leave them the right share when it does not score them.
		isScored := func(i int) bool { return n.isLinear || e.shortlisted[i] || k%2 == 0 }
		odds := make([]float64, len(e.features))
		var sum float64
		for i, x := range e.features {
			logit := e.offsets[i]
			if !n.isLinear {
				logit += x[e.linear]
			}
			if isScored(i) {
				logit += out[(row+i)*outputUnits]
			}
			odds[i] = math.Exp(float64(logit))
			sum += odds[i]
		}
		loss -= math.Log(odds[0] / sum)
		odds[0] -= sum
		for i := range odds {
			if isScored(i) {
				deltas[(row+i)*outputUnits] = float32(odds[i] / sum)
			}
		}
		row += len(odds)
	}
	return loss, deltas
}

func (n *network) backward(deltas []float32) {
	tokens := len(deltas) / outputUnits
	for i, l := range slices.Backward(n.layers) {
		clear(l.gradient)
		asm.MulAdd(l.gradient, l.units, l.in, 1, l.inputs, deltas, l.units, l.inputs, l.units, tokens)
		if i == 0 {
			return
		}
		below := l.inputs - 1
		transposed := make([]float32, l.units*below)
		for j, w := range l.weights[:len(transposed)] {
			transposed[j%l.units*below+j/l.units] = w
		}
		earlier := make([]float32, tokens*below)
		asm.MulAdd(earlier, below, deltas, l.units, 1, transposed, below, tokens, below, l.units)
		for t := range tokens {
			for j, x := range l.in[t*l.inputs:][:below] {
				earlier[t*below+j] *= float32(min(1, math.Float32bits(x)<<1)) // 0 where the unit was off
			}
		}
		deltas = earlier
	}
}

// update takes a step of AdamW, with its usual constants.
func (n *network) update(step int, rate float64) {
	decay := weightDecay
	if n.isLinear {
		rate *= 4 // it has far to go, from zero
		decay = 0
	}
	size := rate * math.Sqrt(1-math.Pow(0.999, float64(step))) / (1 - math.Pow(0.9, float64(step)))
	for _, l := range n.layers {
		for j, g := range l.gradient {
			l.mean[j] = 0.9*l.mean[j] + 0.1*g
			l.variance[j] = 0.999*l.variance[j] + 0.001*g*g
			l.weights[j] -= float32(size*float64(l.mean[j])/math.Sqrt(float64(l.variance[j])+1e-12) + rate*decay*float64(l.weights[j]))
		}
	}
}

// String gives each layer as a block, with a line for each unit: its bias, then its weights. They apply to raw features.
func (n *network) String() string {
	var blocks []string
	for i, l := range n.layers {
		var lines []string
		for unit := range l.units {
			bias := l.weights[(l.inputs-1)*l.units+unit]
			var line strings.Builder
			for input := range l.inputs - 1 {
				w := l.weights[input*l.units+unit]
				if i == 0 {
					w *= n.scale[input]
					bias -= w * n.centre[input]
				}
				fmt.Fprintf(&line, " %.3g", w)
			}
			lines = append(lines, fmt.Sprintf("%.4g%s", bias, &line))
		}
		if i == len(n.layers)-1 {
			lines = lines[:1]
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.Join(blocks, "\n\n")
}
