package expect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A witness is a position with its score on one side.
type witness struct {
	position uint64
	score    float64
	shared   []lastSeen
}

// Why returns the word's best places for the left and for the right side in
// turn. The scores in the first two reasons multiply to the word's. A side
// with no context has no places, and only a side's first place may share no word.
func (m *Distance) Why(ctx context.Context, gap Gap, id uint32, limit int) (lines []Evidence, err error) {
	err = m.use(gap, func(flanks [2]*flank, threads int) error {
		lexicon := m.ix.Lexicon()
		if id == index.Boundary || uint64(id) >= uint64(lexicon.Len()) {
			return fmt.Errorf("no word has the id %d", id)
		}
		var best [2][]witness
		err := parallel.For(ctx, threads, 2, func(_, i int) error {
			if flanks[i].size > 1 && limit > 0 {
				best[i] = m.witnesses(ctx, flanks[i], id, limit)
			}
			return nil
		})
		for rank := 0; err == nil && rank < max(len(best[0]), len(best[1])); rank++ {
			for i, side := range []string{"left", "right"} {
				if err == nil && len(lines) < limit && rank < len(best[i]) && (rank == 0 || len(best[i][rank].shared) > 0) {
					line := Evidence{Reason: best[i][rank].reason(lexicon, side)}
					line.Excerpt, err = m.ix.Excerpt(best[i][rank].position, 1, DefaultCorpusReach)
					lines = append(lines, line)
				}
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return lines, nil
}

// witnesses returns a word's best positions on one side. Ties go to the earlier.
func (m *Distance) witnesses(ctx context.Context, f *flank, id uint32, limit int) []witness {
	var positions []uint64
	if m.canScan(f) && len(f.words) > 0 {
		positions = (&flankScanner{Distance: m, flank: f, table: m.scoreTable(f)}).shortlist(ctx, id, limit)
	} else {
		positions = slices.Collect(concordance.Positions(m.ix, id))
	}
	if f.step > 0 {
		slices.Reverse(positions)
	}
	w, best := m.walkers(ctx, f, 1)[0], bestWitnesses{limit: limit}
	for _, position := range positions {
		w.seek(w.mirror(int64(position)))
		if score := w.score(); score >= best.floor {
			shared := slices.Clone(w.shared)
			if f.step > 0 {
				slices.Reverse(shared)
			}
			best.add(witness{position, score, shared})
		}
	}
	return best.settle()
}

// shortlist returns rising positions of a word, among which are its best.
func (s *flankScanner) shortlist(ctx context.Context, id uint32, limit int) (positions []uint64) {
	best := bestWitnesses{limit: limit}
	for number, segment := range s.ix.Segments() {
		places := func(yield func([]uint32) bool) {
			for batch := range s.occurrences(number, id) {
				for _, place := range batch {
					if place < 2*scanReach || int(place)+2*scanReach > segment.Tokens.Len() { // visit may skip it
						positions = append(positions, segment.Start+uint64(place))
					}
				}
				if !yield(batch) {
					return
				}
			}
		}
		s.visit(ctx, number, places, s.flank.words, 0, func(_, states []uint32) {
			for i, start := range s.starts[:len(states)/asm.NearestSpan] {
				if score := float64(s.table[states[i*asm.NearestSpan]]); score > best.floor {
					best.add(witness{position: segment.Start + uint64(start), score: score})
				}
			}
		})
	}
	for _, w := range best.settle() {
		positions = append(positions, w.position)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// bestWitnesses keeps the best of what is added.
type bestWitnesses struct {
	limit int
	floor float64 // a score below it cannot win
	kept  []witness
}

func (b *bestWitnesses) add(w witness) {
	if b.kept = append(b.kept, w); len(b.kept)/2 >= b.limit {
		b.settle()
	}
}

func (b *bestWitnesses) settle() []witness {
	slices.SortFunc(b.kept, func(x, y witness) int {
		return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.position, y.position))
	})
	if len(b.kept) >= b.limit {
		b.kept, b.floor = b.kept[:b.limit], b.kept[b.limit-1].score
	}
	return b.kept
}

// reason is such as "left 0.3600: responsibility for".
func (w witness) reason(lexicon *index.Lexicon, side string) string {
	words := make([]string, len(w.shared))
	for i, word := range w.shared {
		words[i] = lexicon.Word(word.id)
	}
	return fmt.Sprintf("%s %.4f: %s", side, w.score, cmp.Or(strings.Join(words, " "), "(no word shared)"))
}
