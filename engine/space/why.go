package space

// Two words are alike because they keep the same company. A space does not
// keep its counts, so the company is counted again in an index: the words in
// the space's window around each occurrence, weighted by their slots. A context
// with weighted count n, which is r times what chance would give, has the
// association log(1 + n) × log(r), or none if r is 1 or less. The first factor
// keeps a rare word that was met once from winning. A shared context scores
// the product of its two associations.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	maxOccurrences = 100_000 // a commoner word is sampled evenly
	excerptReach   = 5       // tokens on each side of a word and its context
)

// A Reason is a context that two words share, with a corpus line for each.
type Reason struct {
	Context  string           `json:"context"`
	Score    float64          `json:"score"`
	Excerpts [2]index.Excerpt `json:"excerpts"` // each Match runs from the word to the context, or back
}

// CheckIndex returns an error unless the index's text was cut into tokens as
// the space's was. Tags make no difference, and imported vectors go with any index.
func (s *Space) CheckIndex(ix *index.Index) error {
	if s.header.Settings != nil && s.Rules() != untagged(ix.Rules()) {
		return fmt.Errorf("%s and %s were tokenised differently (%v, and %v): build both with the same options", s.file.Path(), ix.Path(), s.Rules(), ix.Rules())
	}
	return nil
}

// Why returns, for each of others, the top contexts in the index that it
// shares with word, strongest first. A space without a window of its own is
// explained by five words on each side. The index's tags, if any, are ignored.
// The first call with an index reads its vocabulary, which the space then keeps.
func (s *Space) Why(ctx context.Context, ix *index.Index, word string, others []string, top int) (reasons [][]Reason, err error) {
	if top < 1 {
		return nil, fmt.Errorf("%w: the number of contexts must be 1 or more, not %d", ErrQuery, top)
	}
	if err := s.CheckIndex(ix); err != nil {
		return nil, err
	}
	err = s.file.Use(func() error {
		return ix.Use(func() error {
			w, err := s.witnessOf(ctx, ix)
			if err != nil {
				return err
			}
			pair := companyPairs.Get().(*[2]company)
			defer companyPairs.Put(pair)
			mine, theirs := &pair[0], &pair[1]
			if err := w.meet(ctx, mine, word); err != nil {
				return err
			}
			for _, other := range others {
				if err := w.meet(ctx, theirs, other); err != nil {
					return err
				}
				shared, err := w.shared(mine, theirs, top)
				if err != nil {
					return err
				}
				reasons = append(reasons, shared)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return reasons, nil
}

func untagged(rules text.Rules) text.Rules {
	rules.Tagged = false
	return rules
}

// A witness is an index as a space sees it. Goroutines may share it, while both are in use.
type witness struct {
	space       *Space
	ix          *index.Index
	forms       formTable
	isWord      []bool     // of each form; windows step over the others
	formIDs     [][]uint32 // for each segment, the form of each of its ids; nil if they are the same
	total       uint64
	least, most uint64       // the counts of a context
	window      [2][]float64 // left and right
}

// A formTable numbers forms, and has their counts.
type formTable interface {
	Find(form string) (id uint32, ok bool)
	Word(id uint32) string
	Count(id uint32) uint64
}

// A formList is a formTable that costs nothing to make, for the few look-ups of a query.
type formList struct {
	forms  []string
	counts []uint64
}

func (l formList) Word(id uint32) string  { return l.forms[id] }
func (l formList) Count(id uint32) uint64 { return l.counts[id] }

func (l formList) Find(form string) (id uint32, ok bool) {
	i := slices.Index(l.forms, form)
	return uint32(i), i >= 0
}

func (s *Space) witnessOf(ctx context.Context, ix *index.Index) (_ *witness, err error) {
	s.witnessing.Lock()
	defer s.witnessing.Unlock()
	if s.witness == nil || s.witness.ix != ix {
		s.witness, err = s.newWitness(ctx, ix)
	}
	return s.witness, err
}

func (s *Space) newWitness(ctx context.Context, ix *index.Index) (*witness, error) {
	w := &witness{space: s, ix: ix}
	read := w.readForms
	if s.formOf == nil && !ix.Rules().Tagged && len(ix.Segments()) == 1 {
		read = w.readWords
	}
	if err := read(ctx); err != nil {
		return nil, err
	}
	settings := s.header.Settings
	if settings == nil || settings.ByDocument {
		weights := []float64{1, 0.8, 0.6, 0.4, 0.2}
		settings = &Settings{Left: weights, Right: weights}
	}
	w.window = [2][]float64{settings.Left, settings.Right}
	w.least, w.most = max(settings.MinCount, settings.MinContext), settings.maxContext(w.total)
	return w, nil
}

// readWords takes the table of the only segment as it is stored, since each word is its own form.
func (w *witness) readWords(ctx context.Context) error {
	words, rules := w.ix.Segments()[0].Words, w.ix.Rules()
	w.forms, w.isWord, w.formIDs = words, make([]bool, words.Len()), [][]uint32{nil}
	var others atomic.Uint64
	err := parallel.Spans(ctx, job.Options{}.Workers(), words.Len(), 1<<15, func(_, lo, hi int) {
		for id := uint32(max(lo, index.Boundary+1)); id < uint32(hi); id++ {
			if w.isWord[id] = rules.IsWord(string(words.Bytes(id))); !w.isWord[id] {
				others.Add(words.Count(id))
			}
		}
	})
	w.total = w.ix.Info().Tokens - others.Load()
	return err
}

// readForms maps every segment's words to their forms, and counts those.
func (w *witness) readForms(ctx context.Context) error {
	corpus, err := w.ix.Corpus()
	if err != nil {
		return err
	}
	defer corpus.Close()
	formOf := w.space.formOf
	if w.ix.Rules().Tagged {
		formOf = func(token string) string {
			word, _ := text.SplitTag(token)
			return w.space.form(word)
		}
	}
	var list formList
	list.forms, list.counts, w.formIDs, err = gatherForms(ctx, corpus, formOf, job.Options{}.Workers())
	w.forms, w.isWord = list, make([]bool, len(list.counts))
	for form, n := range list.counts {
		w.isWord[form], w.total = n > 0, w.total+n
	}
	return err
}

// A meeting is how a word stands to one other.
type meeting struct {
	form        uint32
	count       float64
	first, last uint64 // the positions of the two where they are nearest
}

// A company is the words around a word.
type company struct {
	meetings []meeting
	places   []uint32 // of each form among the meetings, from 1, or 0
	total    float64  // the weight of all the words in its windows
}

var companyPairs = sync.Pool{New: func() any { return new([2]company) }}

func (c *company) reset(forms int) {
	for _, m := range c.meetings {
		c.places[m.form] = 0
	}
	if c.meetings, c.total = c.meetings[:0], 0; len(c.places) < forms {
		c.places = make([]uint32, forms)
	}
}

// add counts a form at the positions first and last, one of which is the word's.
func (c *company) add(form uint32, weight float64, first, last uint64) {
	if c.places[form] == 0 {
		c.meetings = append(c.meetings, meeting{form: form, last: math.MaxUint64})
		c.places[form] = uint32(len(c.meetings))
	}
	m := &c.meetings[c.places[form]-1]
	if m.count += weight; last-first < m.last-m.first {
		m.first, m.last = first, last
	}
}

// meet makes c the company of a word, which is not its own context.
func (w *witness) meet(ctx context.Context, c *company, word string) error {
	own, err := w.formOfWord(word)
	if err != nil {
		return err
	}
	c.reset(len(w.isWord))
	reader := formReader{witness: w}
	for _, position := range w.occurrences(own) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for side, step := range [2]int64{-1, 1} {
			at := position
			for _, weight := range w.window[side] {
				form, ok := reader.nextWord(&at, step)
				if !ok {
					break
				}
				if c.total += weight; weight != 0 && form != own {
					c.add(form, weight, min(at, position), max(at, position))
				}
			}
		}
	}
	return nil
}

func (w *witness) isContext(form uint32) bool {
	count := w.forms.Count(form)
	return w.least <= count && count <= w.most
}

func (w *witness) association(c *company, m *meeting) float64 {
	return math.Log1p(m.count) * math.Log(m.count/c.total*float64(w.total)/float64(w.forms.Count(m.form)))
}

// A formReader reads the stream a short stretch at a time, for one goroutine.
type formReader struct {
	*witness
	start         uint64   // of the stretch
	tokens, table []uint32 // its ids, and the form of each id
}

// nextWord steps at to the next word of its document, and returns its form.
func (r *formReader) nextWord(at *uint64, step int64) (form uint32, ok bool) {
	for {
		if *at += uint64(step); *at-r.start >= uint64(len(r.tokens)) && !r.load(*at) {
			return 0, false
		}
		if form = r.tokens[*at-r.start]; form == index.Boundary {
			return 0, false
		} else if r.table != nil {
			form = r.table[form]
		}
		if r.isWord[form] {
			return form, true
		}
	}
}

// load takes the stretch around a position, if the index has that. One before the start wraps past the end.
func (r *formReader) load(position uint64) bool {
	const reach = 32
	if position >= r.ix.Len() {
		return false
	}
	number := r.ix.SegmentAt(position)
	segment := r.ix.Segments()[number]
	local := int(position - segment.Start)
	lo, hi := max(0, local-reach), min(segment.Tokens.Len(), local+reach)
	r.start, r.tokens, r.table = segment.Start+uint64(lo), segment.Tokens.Slice(lo, hi), r.formIDs[number]
	return true
}

func (w *witness) formOfWord(word string) (uint32, error) {
	s := w.space
	row, err := s.mustFind(word)
	if err != nil {
		return 0, err
	}
	name := s.words.Word(uint32(row))
	if s.header.Settings == nil {
		name = untagged(w.ix.Rules()).Normalize(name)
	}
	form, ok := w.forms.Find(name)
	if !ok || !w.isWord[form] {
		return 0, fmt.Errorf("%s: %w: no token of the index stands for it", w.ix.Path(), &vocab.UnknownError{Word: word})
	}
	return form, nil
}

// occurrences returns rising positions of the tokens that have a form.
func (w *witness) occurrences(form uint32) []uint64 {
	every := int((w.forms.Count(form) + maxOccurrences - 1) / maxOccurrences)
	kept, next := make([]uint64, 0, w.forms.Count(form)/uint64(every)), every-1
	buffer := make([]uint32, 1024)
	for number, segment := range w.ix.Segments() {
		sample := func(positions []uint32) {
			for ; next < len(positions); next += every {
				kept = append(kept, segment.Start+uint64(positions[next]))
			}
			next -= len(positions)
		}
		var ids, merged []uint32
		if w.formIDs[number] == nil {
			ids = []uint32{form}
		}
		for id, f := range w.formIDs[number] {
			if f == form {
				ids = append(ids, uint32(id))
			}
		}
		for _, id := range ids {
			for batch := range segment.Postings(id).Batches(buffer) {
				if len(ids) == 1 {
					sample(batch)
				} else {
					merged = append(merged, batch...)
				}
			}
		}
		slices.Sort(merged)
		sample(merged)
	}
	return kept
}

func (w *witness) shared(a, b *company, top int) (_ []Reason, err error) {
	type common struct {
		meetings [2]*meeting
		score    float64
	}
	var both []common
	for i := range a.meetings {
		mine := &a.meetings[i]
		if place := b.places[mine.form]; place > 0 && w.isContext(mine.form) {
			theirs := &b.meetings[place-1]
			if x, y := w.association(a, mine), w.association(b, theirs); x > 0 && y > 0 {
				both = append(both, common{[2]*meeting{mine, theirs}, x * y})
			}
		}
	}
	name := func(c common) string { return w.forms.Word(c.meetings[0].form) }
	both = topk.Of(both, top, func(x, y common) int {
		if x.score != y.score {
			return cmp.Compare(y.score, x.score)
		}
		return cmp.Compare(name(x), name(y))
	})
	reasons := make([]Reason, len(both))
	for i := range reasons {
		reasons[i].Context, reasons[i].Score = name(both[i]), both[i].score
		for side, m := range both[i].meetings {
			if reasons[i].Excerpts[side], err = w.ix.Excerpt(m.first, int(m.last-m.first)+1, excerptReach); err != nil {
				return nil, err
			}
		}
	}
	return reasons, nil
}
