package space

// A reflected space also holds its model, in these sections:
//
//	model           JSON: the number of rows of the two packed matrices
//	basis           a row for each column of the core, as the levels of a matrix.Packed, with
//	basis.steps     its steps
//	mean            the float32 vector that is taken from every unit vector
//	runs            a runTable: each run's hash, weight and row in
//	runs.vectors    the levels of a packed matrix of the runs' unit vectors
//	outsiders       the uint32 rows whose labels were reflected, with
//	outsiders.labels  their new labels; see tail.go
//
// A space that was built like another holds that one's model, and its words as
// the table frame*.

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// A model is what reflection learns. With the frame, it puts other words and
// other text into a space's coordinates.
type model struct {
	basis          matrix.Packed
	mean           []float32
	runs           runTable
	runVectors     matrix.Packed
	outsiders      []uint32
	outsiderLabels []uint16
}

type modelSizes struct {
	Columns int `json:"columns"`
	Runs    int `json:"runs"`
}

// hasBasis reports whether a model's basis is stored. That of documents is large, and serves no other text.
func (h *header) hasBasis() bool { return !h.Settings.ByDocument || h.Split != nil }

func (m *model) save(to *writer) {
	w := to.Writer
	w.PutJSON("model", modelSizes{m.basis.Rows, m.runVectors.Rows})
	if to.header.hasBasis() {
		store.Put(w, "basis", m.basis.Levels)
		store.Put(w, "basis.steps", m.basis.Steps)
	}
	store.Put(w, "mean", m.mean)
	store.Put(w, "runs", []uint64(m.runs))
	store.Put(w, "runs.vectors", m.runVectors.Levels)
	store.Put(w, "outsiders", m.outsiders)
	store.Put(w, "outsiders.labels", m.outsiderLabels)
}

// loadModel returns the space's model, which is empty if it is not reflected.
// It runs inside s.file.Use.
func (s *Space) loadModel() *model {
	m, f := new(model), s.file
	if !f.Has("model") {
		return m
	}
	stored := s.storedModel()
	if s.header.hasBasis() {
		m.basis = stored.basis.load()
		f.Require(copy(m.basis.Steps, store.Get[float32](f, "basis.steps").All()) == len(m.basis.Steps), "its model has too few steps")
	}
	m.runs, m.runVectors = stored.runs, stored.runVectors.load()
	m.runVectors.Bound(runBound(s.Dims()))
	m.mean = slices.Clone(store.Get[float32](f, "mean").All())
	m.outsiders, m.outsiderLabels = store.Get[uint32](f, "outsiders").All(), store.Get[uint16](f, "outsiders.labels").All()
	f.Require((len(m.mean) == 0 || len(m.mean) == s.Dims()) && len(m.outsiderLabels) == reflectedSize*len(m.outsiders) &&
		!slices.ContainsFunc(m.outsiderLabels, func(position uint16) bool { return int(position) > s.Dims() }), "its model is inconsistent")
	return m
}

// A storedModel is the large parts of a model, where they lie in the file.
type storedModel struct {
	basis, runVectors storedMatrix
	runs              runTable
}

type storedMatrix struct {
	shape  matrix.Shape
	levels store.Array[int8]
}

func (m storedMatrix) load() matrix.Packed {
	p := matrix.NewPacked(nil, m.shape)
	copy(p.Levels, m.levels.All())
	return p
}

// storedModel checks those parts when they are first needed. It runs inside s.file.Use.
func (s *Space) storedModel() *storedModel {
	if m := s.model.Load(); m != nil {
		return m
	}
	var sizes modelSizes
	m, f := new(storedModel), s.file
	f.JSON("model", &sizes)
	f.Require(s.header.Settings != nil, "it has a model but no settings")
	find := func(name string, shape matrix.Shape) storedMatrix {
		levels := store.Get[int8](f, name)
		size, _ := shape.Sizes()
		f.Require(0 <= shape.Rows && shape.Rows <= min(levels.Len(), asm.MaxColumns) && levels.Len() == size, "its model has the wrong size")
		return storedMatrix{shape, levels}
	}
	if s.header.hasBasis() {
		m.basis = find("basis", s.header.Settings.packedShape(sizes.Columns, s.Dims()))
	}
	m.runVectors, m.runs = find("runs.vectors", runsShape(sizes.Runs, s.Dims())), store.Get[uint64](f, "runs").All()
	f.Require(m.runs.valid(sizes.Runs), "its model is inconsistent")
	s.model.Store(m)
	return m
}

// frameWords returns the words of the corpus that fixed the space's
// coordinates, and that corpus's size. It runs inside s.file.Use.
func (s *Space) frameWords() (*vocab.Table, uint64) {
	if like := s.header.Like; like != nil {
		return vocab.Open(s.file, "frame"), like.CorpusWords
	}
	return s.words, s.header.CorpusWords
}

// spell writes the vector that a word's spelling suggests to dst, and reports
// whether it suggests any. It runs inside s.file.Use.
func (s *Space) spell(dst []float32, word string) bool {
	if s.header.Settings == nil || s.header.Settings.Spelling == 0 || !s.file.Has("model") {
		return false
	}
	stored, runs := s.storedModel(), appendRuns(nil, word)
	own, rows := model{runs: newRunTable(len(runs))}, []uint32{} // a model of the word's runs alone
	for _, run := range runs {
		if len(stored.runs) > 0 && *stored.runs.entry(run) != 0 {
			entry := *stored.runs.entry(run)
			own.runs.set(run, len(rows), entryWeight(entry))
			rows = append(rows, uint32(entry%maxRuns))
		}
	}
	if len(rows) == 0 {
		return false
	}
	own.runVectors = stored.runVectors.shape.Pick(rows, stored.runVectors.levels.Slice)
	own.runVectors.Bound(runBound(s.Dims()))
	vectors := matrix.NewDense(nil, 1, s.Dims())
	new(speller).spell(vectors, &own, []string{word})
	copy(dst, vectors.Row(0))
	return toUnit(dst)
}
