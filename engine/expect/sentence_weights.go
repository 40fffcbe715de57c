package expect

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

// weightsText is written by bench/fitgaps. A block of lines is a matrix. The first is the
// linear weights. Each other is a layer of the network, with a line for each unit: its bias, then its weights.
//
//go:embed sentence_weights.txt
var weightsText string

type sentenceWeights struct {
	linear []float32
	layers []layer
}

type layer struct {
	units  int
	values []float32
}

var weights = sync.OnceValue(func() *sentenceWeights {
	var matrices []layer
	for block := range strings.SplitSeq(strings.TrimSpace(weightsText), "\n\n") {
		l := layer{units: 1 + strings.Count(block, "\n")}
		l.values = make([]float32, 0, l.units+strings.Count(block, " "))
		for number := range strings.FieldsSeq(block) {
			value, err := strconv.ParseFloat(number, 32)
			if err != nil {
				panic(err)
			}
			l.values = append(l.values, float32(value))
		}
		matrices = append(matrices, l)
	}
	return &sentenceWeights{matrices[0].values, matrices[1:]}
})

// logProbabilities returns the network's corrections of the first stage, for the table's
// first n tokens. They are not yet normalised, and live until the next call.
func (s *scorer) logProbabilities(n int) []float32 {
	t := &s.table
	in := t.values
	layers := weights().layers
	for i, l := range layers {
		out := offheap.Resize(s.layers[i%2], l.units*t.width)
		s.layers[i%2] = out
		stride := len(l.values) / l.units
		inputs := len(in) / t.width
		clear(out)
		for unit := range l.units {
			own := l.values[unit*stride:][:stride]
			bias := own[0]
			if i == 0 { // the gap's features are the same for every token
				bias += asm.Dot(own[1+inputs:], t.ofGap[:])
			}
			vek32.AddNumber_Inplace(out[unit*t.width:][:t.width], bias)
		}
		asm.MulAdd(out, t.width, l.values[1:], stride, 1, in, t.width, l.units, t.width, inputs)
		if i < len(layers)-1 {
			vek32.MaximumNumber_Inplace(out, 0)
		}
		in = out
	}
	vek32.Add_Inplace(in[:n], t.feature(featurePrior)[:n])
	return in[:n]
}

// Features are what a [Sentence] model knows of some tokens in a gap. They serve to fit its weights.
type Features struct {
	// IDs are first the tokens of the shortlist, and then the others that were asked for.
	// math.MaxUint32 stands for all the rare tokens that are not among the first.
	IDs         []uint32
	Shortlisted int         // how many are of the first sort
	Values      [][]float32 // for each feature, that of each of IDs
	OfGap       []float32   // the features that follow those, and are the same for every token
	// Linear is how many features the first stage has. The next is its result, as a log probability.
	Linear int
}

// Features returns the features of the best tokens in a gap, and of those among others, which rise, that are not rare.
// A gap with no known context has none.
func (m *Sentence) Features(ctx context.Context, gap Gap, others []uint32) (f Features, err error) {
	err = m.withScores(ctx, gap, func(s *scorer) error {
		f = Features{Shortlisted: len(s.shortlist), Values: make([][]float32, tokenFeatures), OfGap: slices.Clone(s.table.ofGap[:]), Linear: linearFeatures}
		add := func(ids []uint32) {
			f.IDs = append(f.IDs, ids...)
			for i := range f.Values {
				f.Values[i] = append(f.Values[i], s.table.feature(i)[:len(ids)]...)
			}
		}
		if f.Shortlisted == 0 {
			return nil
		}
		add(s.shortlist)
		others = slices.DeleteFunc(slices.Clone(others), func(id uint32) bool { return id >= m.head.tail || contains(s.shortlist, id) })
		if len(others) > 0 {
			s.fillTable(others, nil)
			add(others)
		}
		return nil
	})
	return f, err
}

func contains(rising []uint32, id uint32) bool {
	_, found := slices.BinarySearch(rising, id)
	return found
}
