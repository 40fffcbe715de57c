package embedding

// A term is what one word adds to a text. Terms are made when they are first met, and kept at
// a byte a dimension. A text is then a sparse row times those bytes: a product that asm.Accumulate
// sums in integers, so that neither the order of the words nor the kernel set changes a bit.

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

// These were chosen on the training part of the STS Benchmark, where the score is flat around them.
const (
	// prefixLength is the length of each of the two labels of a word's first letters, beside 1 for its vector.
	// At 0.92 that score is a quarter of a point higher, but lone words agree less with MEN's ratings, by 3 points.
	prefixLength = 0.8
	// A word's weight is log(1 + commonShare/(its share + rareShare)), scaled to at most 1.
	commonShare = 0.03
	rareShare   = 1e-5
	// numberWeight is a number's weight over the rarest word's. It has only a label: all years have nearly one vector.
	numberWeight = 1.2
)

const (
	labelNonZeros = 8       // as in a build
	labelSeed     = 1 << 32 // far from the seeds of builds, whose labels are in the rows already
)

// A term's id is its place in a table. Id 0 is punctuation or a stop word, and adds nothing.
type term struct {
	level uint32 // its bytes times this are its vector
	known int32  // 1 for a word that has a vector in the space
	count uint32 // in the text that is being summed
}

// A table holds the terms of one goroutine.
type table struct {
	*language
	terms     []term
	forms     []string // of each term, if the space has phrases
	ofUnknown map[string]uint32
	spelled   int // bytes in the keys of ofUnknown
	ofRow     []uint32
	ofPair    map[[2]uint32]uint32 // the phrase of two terms
	panels    int                  // rows that a term takes
	rows      []asm.PanelRow       // a power of two, and then room for one more term
	arena     *offheap.Arena
	vector    []float32 // padded to whole panels
	label     train.Label
}

// ones are the steps of a panel whose values are their levels.
var ones = (*[asm.PanelDims]float32)(slices.Repeat([]float32{1}, asm.PanelDims))

func panelsFor(dims int) int { return (dims + asm.PanelDims - 1) / asm.PanelDims }

// clear forgets every term, and keeps the rows' memory.
func (t *table) clear() {
	t.terms = append(t.terms[:0], term{})
	t.forms = []string{""}
	t.ofUnknown = map[string]uint32{}
	t.spelled = 0
	t.ofRow = make([]uint32, t.Len())
	t.ofPair = map[[2]uint32]uint32{}
}

// panel returns the values of all terms in one span of dimensions. A term's column is its id times t.panels.
func (t *table) panel(i int) []asm.PanelRow { return t.rows[i:][:len(t.rows)-t.panels] }

// grow makes room for many more terms. What is not yet used costs no memory.
func (t *table) grow() {
	const first = 1 << 13 // rows, which serve a few pages
	size := max(first, 16*(len(t.rows)-t.panels))
	old := *t.arena
	*t.arena = offheap.Arena{}
	defer old.Free()
	size = min(size, asm.MaxColumns)
	rows := offheap.Cast[asm.PanelRow](offheap.Alloc[int8](t.arena, (size+t.panels)*asm.PanelDims))
	copy(rows, t.rows)
	t.rows = rows
}

// word returns the term of a word.
func (t *table) word(word string) (uint32, error) {
	if word == "" {
		return 0, nil
	}
	row, known, err := t.row(word)
	if err != nil {
		return 0, err
	}
	if known {
		return t.knownWord(row)
	}
	return t.unknownWord(word)
}

func (t *table) knownWord(row int) (uint32, error) {
	if t.ofRow[row] == 0 {
		form, share, err := t.loadRow(row)
		if err != nil {
			return 0, err
		}
		t.ofRow[row] = t.addWord(form, share)
		t.terms[t.ofRow[row]].known = 1
	}
	return t.ofRow[row], nil
}

// unknownWord gives a word a label in place of a vector.
func (t *table) unknownWord(word string) (id uint32, err error) {
	form := t.bare(word)
	if !t.ids {
		form = strings.ToLower(form)
	}
	if t.formOf != nil {
		if form, err = t.formOf(form); form == "" || err != nil {
			return 0, err
		}
	}
	if id = t.ofUnknown[form]; id == 0 {
		form = strings.Clone(form) // or it would keep a whole batch's new words alive
		t.spelled += len(form)
		clear(t.vector)
		t.addLabel(form, 0, 1)
		id = t.addWord(form, t.share(t.Len(), 0))
		t.ofUnknown[form] = id
	}
	return id, nil
}

// phrase returns the term of the phrase that two terms make, or 0. It has no labels, as its words add their own.
func (t *table) phrase(first, second uint32) (uint32, error) {
	if first == 0 || second == 0 {
		return 0, nil
	}
	pair := [2]uint32{first, second}
	if id, ok := t.ofPair[pair]; ok {
		return id, nil
	}
	row, known, err := t.Row(t.forms[first] + forms.Joiner + t.forms[second])
	var id uint32
	if known {
		form, share, err := t.loadRow(row)
		if err != nil {
			return 0, err
		}
		id = t.add(form, weight(share))
	}
	t.ofPair[pair] = id
	return id, err
}

// loadRow sets t.vector to a row at length 1, less the mean.
func (t *table) loadRow(row int) (form string, share float64, err error) {
	if err := t.RowVector(t.vector[:t.Dims()], row); err != nil {
		return "", 0, err
	}
	vec.Normalise(t.vector)
	if t.mean != nil {
		vek32.Sub_Inplace(t.vector[:t.Dims()], t.mean)
	}
	form, count, err := t.Word(row)
	return t.bare(form), t.share(row, count), err
}

// addWord adds a word's labels to t.vector, and makes that a term.
func (t *table) addWord(form string, share float64) uint32 {
	switch {
	case t.ids:
		t.addLabel(form, 0, 1)
	case hasDigit(form):
		clear(t.vector)
		t.addLabel(strings.ToLower(form), 0, 1)
		return t.add(form, numberWeight*weight(t.share(t.Len(), 0)))
	default:
		lower := strings.ToLower(form)
		for _, letters := range []int{3, 4} {
			t.addLabel(prefix(lower, letters), letters, prefixLength)
		}
	}
	return t.add(form, weight(share))
}

func weight(share float64) float64 {
	exact := math.Log1p(commonShare/(share+rareShare)) / math.Log1p(commonShare/rareShare)
	return float64(float32(exact)) // without the last bits, which differ between architectures
}

// prefix returns a word's first letters. A Han character or a Hangul syllable says as much as three.
func prefix(word string, letters int) string {
	for at, c := range word {
		if letters <= 0 {
			return word[:at]
		}
		letters--
		if c >= utf8.RuneSelf && unicode.In(c, unicode.Han, unicode.Hangul) {
			letters -= 2
		}
	}
	return word
}

// addLabel adds a name's label to t.vector, at the given length. Each kind gives a name another label.
func (t *table) addLabel(name string, kind int, length float64) {
	nonZeros := float64(min(labelNonZeros, t.Dims()))
	t.label.Draw(name, train.Labels{Dims: t.Dims(), NonZeros: nonZeros, Seed: labelSeed + uint64(kind)})
	value := float32(length / math.Sqrt(nonZeros))
	for _, dim := range t.label.Plus {
		t.vector[dim] += value
	}
	for _, dim := range t.label.Minus {
		t.vector[dim] -= value
	}
}

// add makes a term of t.vector, scaled to the length of a weight, and returns its id.
func (t *table) add(form string, weight float64) uint32 {
	id := len(t.terms)
	if (id+1)*t.panels > len(t.rows)-t.panels {
		t.grow()
	}
	// No value passes numberWeight, which is then the highest level times the highest byte.
	const perUnit = asm.MaxLevel * asm.MaxLevel / numberWeight
	scale := perUnit * weight / max(vec.Length(t.vector), math.SmallestNonzeroFloat32)
	peak := float64(asm.Peak(t.vector))
	level := min(max(math.Ceil(peak*scale/asm.MaxLevel), 1), asm.MaxLevel)
	vek32.MulNumber_Inplace(t.vector, float32(min(scale/level, math.MaxFloat32)))
	for i := range t.panels {
		asm.PackRow(&t.rows[id*t.panels+i], (*[asm.PanelDims]float32)(t.vector[i*asm.PanelDims:]), ones, ones)
	}
	t.terms = append(t.terms, term{level: uint32(level)})
	if t.phrased {
		t.forms = append(t.forms, form)
	}
	return uint32(id)
}
