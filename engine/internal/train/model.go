package train

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/store"
)

// A Model is what reflection learns. With its [Reference], it puts other words
// and other text into a space's coordinates. docs/format-space.md specifies its sections.
type Model struct {
	basis      matrix.Packed
	mean       []float32
	spelling   spelling
	tailLabels tailLabels
}

type modelSizes struct {
	Columns int `json:"columns"`
	Ngrams  int `json:"runs"`
}

// Save stores the model, with its basis or without.
func (m *Model) Save(w *store.Writer, basis bool) {
	w.PutJSON("model", modelSizes{m.basis.Rows, m.spelling.vectors.Rows})
	if basis {
		store.Put(w, "basis", m.basis.Levels)
		store.Put(w, "basis.steps", m.basis.Steps)
	}
	store.Put(w, "mean", m.mean)
	store.Put(w, "runs", []uint64(m.spelling.table))
	store.Put(w, "runs.vectors", m.spelling.vectors.Levels)
	store.Put(w, "outsiders", m.tailLabels.rows)
	store.Put(w, "outsiders.labels", m.tailLabels.positions)
}

// A StoredModel is a model where it lies in a file. It serves only while that file is in use.
type StoredModel struct {
	file   *store.File
	plan   Plan
	sizes  modelSizes
	ngrams ngramTable
}

// OpenModel finds the model that was learned under a plan, or nil if the file has none.
func OpenModel(f *store.File, plan Plan) *StoredModel {
	if !f.Has("model") {
		return nil
	}
	s := &StoredModel{file: f, plan: plan, ngrams: store.Get[uint64](f, "runs").All()}
	f.JSON("model", &s.sizes)
	f.Require(s.ngrams.valid(s.sizes.Ngrams), "its model is inconsistent")
	return s
}

// levels returns the section that holds a packed matrix.
func (s *StoredModel) levels(name string, shape matrix.Shape) store.Array[int8] {
	levels := store.Get[int8](s.file, name)
	size, _ := shape.Sizes()
	s.file.Require(0 <= shape.Rows && shape.Rows <= min(levels.Len(), asm.MaxColumns) && levels.Len() == size, "its model has the wrong size")
	return levels
}

func (s *StoredModel) packed(name string, shape matrix.Shape) matrix.Packed {
	levels := s.levels(name, shape)
	p := matrix.NewPacked(nil, shape)
	copy(p.Levels, levels.All())
	return p
}

// Load returns the whole model, or nil if s is. The file must hold its basis.
func (s *StoredModel) Load() *Model {
	if s == nil {
		return nil
	}
	f, dims := s.file, s.plan.Dims
	m := &Model{
		basis:      s.packed("basis", s.plan.basisShape(s.sizes.Columns, dims)),
		mean:       store.Get[float32](f, "mean").All(),
		spelling:   spelling{s.ngrams, s.packed("runs.vectors", ngramShape(s.sizes.Ngrams, dims))},
		tailLabels: tailLabels{store.Get[uint32](f, "outsiders").All(), store.Get[uint16](f, "outsiders.labels").All()},
	}
	m.spelling.vectors.Bound(ngramBound(dims))
	steps := copy(m.basis.Steps, store.Get[float32](f, "basis.steps").All())
	tail := m.tailLabels
	beyond := slices.ContainsFunc(tail.positions, func(position uint16) bool { return int(position) > dims })
	f.Require(steps == len(m.basis.Steps) && (len(m.mean) == 0 || len(m.mean) == dims), "its model has the wrong size")
	f.Require(len(tail.positions) == 2*tailSide*len(tail.rows) && !beyond, "its reflected labels are inconsistent")
	return m
}

// Spell writes the unit vector that a word's spelling suggests to dst, and reports
// whether it suggests any. It reads only the word's own n-grams.
func (s *StoredModel) Spell(dst []float32, word string) bool {
	if s == nil || len(s.ngrams) == 0 {
		return false
	}
	hashes := appendNgrams(nil, word)
	own := spelling{table: newNgramTable(len(hashes))}
	var rows []uint32
	for _, hash := range hashes {
		if entry := *s.ngrams.entry(hash); entry != 0 {
			row, weight := unpackEntry(entry)
			own.table.set(hash, len(rows), weight)
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return false
	}
	shape := ngramShape(s.sizes.Ngrams, len(dst))
	own.vectors = shape.Pick(rows, s.levels("runs.vectors", shape).Slice)
	own.vectors.Bound(ngramBound(len(dst)))
	vectors := matrix.NewDense(nil, 1, len(dst))
	new(speller).spell(vectors, own, []string{word})
	copy(dst, vectors.Row(0))
	return toUnit(dst)
}
