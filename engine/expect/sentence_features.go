package expect

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

// The features of a token in a gap. The first stage has those before linearFeatures.
const (
	featureCounts  = 0                          // for each kind, the log of its count
	featureLifts   = featureCounts + int(kinds) // for each kind, that less the log of what chance would give
	featureEndings = featureLifts + int(kinds)  // for the first kinds, the lift of its ending
)

const (
	featureLogShare  = featureEndings + endingKinds + iota // of the corpus
	featureIsRest                                          // it is the tail as a whole
	featureIsRare                                          // it is a word of the tail
	featurePrior                                           // the log of its probability in the first stage
	featureIsWord                                          // and not punctuation
	featureMaxLift                                         // near any one topic word
	featureGains                                           // its lifts near topic words, where they are above 0
	featureOwnLift                                         // near itself, if it is a topic word: whether it comes in bursts
	featureFormTopic                                       // the best topical term of its other forms
	tokenFeatures

	linearFeatures = featurePrior
)

// The features of the gap, by which the network knows how much evidence there is.
const (
	gapTotals   = 0                        // for each kind, the log of its rows' totals
	gapTypes    = gapTotals + int(kinds)   // for each pattern, the log of the number of its fillers
	gapIsClosed = gapTypes + int(atOffset) // the text ends after the gap
	gapSides    = gapIsClosed + 1          // the logs of their lengths
	gapPassage  = gapSides + 2             // the log of the best one's score
	gapFeatures = gapPassage + 1
)

// A table has a row for each feature, and a column for each of some tokens.
type table struct {
	values []float32
	width  int // a multiple of the kernel's 16
	ofGap  [gapFeatures]float32

	ids           []uint32 // the tokens, which rise
	level, ending []uint8  // of each
	columns       []uint16 // by the head's slot, one more than the token's column; all zero between tables
	counts, lifts []float32
}

func (t *table) feature(f int) []float32 { return t.values[f*t.width:][:t.width] }

// fillTable finds the features of tokens, which rise. A clue that omit reports is taken to have seen them as often as chance would.
func (s *scorer) fillTable(ids []uint32, omit func(*clue) bool) {
	t := &s.table
	s.startTable(ids)
	counts, lifts := t.counts[1:], t.lifts
	var gathered *row
	for i := range s.clues {
		c := &s.clues[i]
		omitted := omit != nil && omit(c)
		if omitted {
			gathered = nil
			clear(lifts)
			for j, level := range t.level {
				counts[j] = c.chance[level]
			}
		} else if c.row != gathered {
			gathered = c.row
			t.gather(c.row, s.head.tail)
			for j, level := range t.level {
				lifts[j] = counts[j] - c.chance[level]
			}
		}
		asm.Mix(t.feature(featureCounts+int(c.kind)), 1, counts, c.weight)
		asm.Mix(t.feature(featureLifts+int(c.kind)), 1, lifts, c.weight)
		if c.kind < endingKinds && !omitted {
			endings := t.feature(featureEndings + int(c.kind))
			for j, ending := range t.ending {
				endings[j] = c.row.endingLifts[ending]
			}
		}
		if c.kind == nearWord && !omitted {
			vek32.Maximum_Inplace(t.feature(featureMaxLift), lifts)
			asm.Mix(t.feature(featureGains), 1, vek32.MaximumNumber_Into(s.gains(), lifts, 0), c.weight)
			if j, found := slices.BinarySearch(ids, c.word); found {
				t.feature(featureOwnLift)[j] = float32(float32(c.row.own)*logUnit) - c.chance[t.level[j]]
			}
		}
	}
	for _, id := range ids {
		t.columns[min(id, s.head.tail)] = 0
	}
	prior := t.feature(featurePrior)
	asm.MulAdd(prior, t.width, weights().linear, linearFeatures, 1, t.values, t.width, 1, t.width, linearFeatures)
	vek32.SubNumber_Inplace(prior, s.logSum)
	s.describeGap(&t.ofGap)
}

// gains borrows a buffer of the network, which is not yet in use.
func (s *scorer) gains() []float32 {
	s.layers[0] = offheap.Resize(s.layers[0], s.table.width)
	return s.layers[0]
}

// startTable empties the table, and fills in the features that no one clue gives.
func (s *scorer) startTable(ids []uint32) {
	h := s.head
	t := &s.table
	t.ids = ids
	t.width = (len(ids) + 15) &^ 15
	t.values = offheap.Resize(t.values, tokenFeatures*t.width)
	clear(t.values)
	t.columns = offheap.Resize(t.columns, len(h.shares))
	t.counts, t.lifts = offheap.Resize(t.counts, 1+t.width), offheap.Resize(t.lifts, t.width)
	clear(t.counts)
	clear(t.lifts)
	t.level, t.ending = offheap.Resize(t.level, len(ids)), offheap.Resize(t.ending, len(ids))
	words := s.words.listing(false)
	for i, id := range ids {
		logShare := s.logShare(id)
		t.feature(featureLogShare)[i] = logShare
		t.level[i] = levelOf(logShare)
		if slot, ok := h.slot(id); ok {
			t.columns[slot] = uint16(i + 1)
			t.ending[i] = h.ending[slot]
		} else {
			t.ending[i] = endingOf(s.ix.Lexicon().Bytes(id))
			t.feature(featureIsRare)[i] = 1
		}
		if id == restID {
			t.feature(featureIsRest)[i] = 1
		} else if words.has(id) {
			t.feature(featureIsWord)[i] = 1
		}
		if id < h.tail {
			for _, form := range h.formsOf(s.ix, id) {
				if form != index.Boundary {
					best := &t.feature(featureFormTopic)[i]
					*best = max(*best, s.topical[form]+s.topicByLevel[h.level[form]])
				}
			}
		}
	}
}

// gather writes a row's logarithms for the table's tokens to counts, from element 1.
func (t *table) gather(r *row, tail uint32) {
	counts, columns := t.counts, t.columns
	clear(counts)
	for _, c := range r.cells {
		counts[columns[c.id]] = float32(c.log)
	}
	rare := cursor{tally: &tally{entries: r.tail}}
	i, _ := slices.BinarySearch(t.ids, tail)
	for ; i < len(t.ids) && t.ids[i] != restID && len(r.tail) > 0; i++ {
		counts[1+i] = float32(logCount(uint64(rare.seek(t.ids[i]))))
	}
	vek32.MulNumber_Inplace(counts, logUnit)
}

func (s *scorer) describeGap(features *[gapFeatures]float32) {
	clear(features[:])
	for i := range s.clues {
		c := &s.clues[i]
		features[gapTotals+int(c.kind)] += float32(c.weight * log1p(c.row.total))
		if c.isPattern() {
			features[gapTypes+int(c.kind)] = log1p(float32(len(c.row.cells) + len(c.row.tail)))
		}
	}
	if s.closed {
		features[gapIsClosed] = 1
	}
	features[gapSides] = log1p(float32(min(len(s.left), contextReach)))
	features[gapSides+1] = log1p(float32(min(len(s.right), contextReach)))
	if len(s.passages) > 0 {
		features[gapPassage] = log1p(s.passages[0].score)
	}
}
