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
	heads      []uint32 // as in [families]
	kin        matrix.Packed
	likeness   likeness
	spelling   spelling
	tailLabels tailLabels
}

type modelSizes struct {
	Columns int `json:"columns"`
	Ngrams  int `json:"runs"`
}

// Save stores the model, with its basis or without, in sections whose names start with prefix.
func (m *Model) Save(w *store.Writer, prefix string, basis bool) {
	w.PutJSON(prefix+"model", modelSizes{m.basis.Rows, m.spelling.vectors.Rows})
	if basis {
		store.Put(w, prefix+"basis", m.basis.Levels)
		store.Put(w, prefix+"basis.steps", m.basis.Steps)
	}
	store.Put(w, prefix+"mean", m.mean)
	store.Put(w, prefix+"runs", []uint64(m.spelling.table))
	store.Put(w, prefix+"runs.vectors", m.spelling.vectors.Levels)
	if m.heads != nil {
		store.Put(w, prefix+"families", m.heads)
		store.Put(w, prefix+"families.likeness", m.likeness[:])
		store.Put(w, prefix+"families.kin", m.kin.Levels)
	}
	store.Put(w, prefix+"outsiders", m.tailLabels.rows)
	store.Put(w, prefix+"outsiders.labels", m.tailLabels.positions)
}

// A StoredModel is a model where it lies in a file. It serves only while that file is in use.
type StoredModel struct {
	file   *store.File
	prefix string
	plan   Plan
	sizes  modelSizes
	ngrams ngramTable
}

// OpenModel finds the model that was learned under a plan, or nil if the file has none.
func OpenModel(f *store.File, prefix string, plan Plan) *StoredModel {
	if !f.Has(prefix + "model") {
		return nil
	}
	s := &StoredModel{file: f, prefix: prefix, plan: plan, ngrams: store.Get[uint64](f, prefix+"runs").All()}
	f.JSON(s.prefix+"model", &s.sizes)
	f.Require(s.ngrams.valid(s.sizes.Ngrams), "its model is inconsistent")
	return s
}

// Columns returns the number of contexts that the basis has a row for.
func (s *StoredModel) Columns() int { return s.sizes.Columns }

// levels returns the section that holds a packed matrix.
func (s *StoredModel) levels(name string, shape matrix.Shape) store.Array[int8] {
	levels := store.Get[int8](s.file, s.prefix+name)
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
		mean:       store.Get[float32](f, s.prefix+"mean").All(),
		spelling:   spelling{s.ngrams, s.packed("runs.vectors", tallShape(s.sizes.Ngrams, dims))},
		tailLabels: tailLabels{store.Get[uint32](f, s.prefix+"outsiders").All(), store.Get[uint16](f, s.prefix+"outsiders.labels").All()},
	}
	m.spelling.vectors.Bound(unitBound(dims))
	if s.plan.Families > 0 {
		m.heads = store.Get[uint32](f, s.prefix+"families").All()
		if f.Has(s.prefix + "families.kin") { // a shrunk space has none
			m.kin = s.packed("families.kin", tallShape(len(m.heads), dims))
			m.kin.Bound(unitBound(dims))
		}
		copy(m.likeness[:], store.Get[float32](f, s.prefix+"families.likeness").All())
		for row, head := range m.heads {
			f.Require(int(head) <= row, "its families are inconsistent")
		}
	}
	steps := copy(m.basis.Steps, store.Get[float32](f, s.prefix+"basis.steps").All())
	tail := m.tailLabels
	beyond := slices.ContainsFunc(tail.positions, func(position uint16) bool { return int(position) > dims })
	f.Require(steps == len(m.basis.Steps) && (len(m.mean) == 0 || len(m.mean) == dims), "its model has the wrong size")
	f.Require(len(tail.positions) == 2*tailSide*len(tail.rows) && !beyond, "its reflected labels are inconsistent")
	return m
}

// Spell writes the unit vector that a word's spelling suggests to dst, and returns how
// strongly it does: 0 if not at all. It reads only the word's own n-grams.
func (s *StoredModel) Spell(dst []float32, word string) float32 {
	if s == nil || len(s.ngrams) == 0 {
		return 0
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
		return 0
	}
	shape := tallShape(s.sizes.Ngrams, len(dst))
	own.vectors = shape.Pick(rows, s.levels("runs.vectors", shape).Slice)
	own.vectors.Bound(unitBound(len(dst)))
	vectors := matrix.NewDense(nil, 1, len(dst))
	new(speller).spell(vectors, own, []string{word})
	copy(dst, vectors.Row(0))
	toUnit(dst)
	return length(vectors.Row(0))
}
