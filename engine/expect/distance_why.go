package expect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A match is a position with its score on one side.
type match struct {
	position uint64
	score    float64
	shared   []lastSeen
}

// bestFirst gives ties to the earlier position.
func bestFirst(a, b match) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
}

// Why returns the word's best places for the left and for the right side in
// turn. The scores in the first two reasons multiply to the word's. A side
// with no context has no places, and only a side's first place may share no word.
func (m *Distance) Why(ctx context.Context, gap Gap, id uint32, limit int) (lines []Evidence, err error) {
	err = m.use(gap, func(flanks [2]*flank, threads int) error {
		if err := m.words.checkID(id); err != nil {
			return err
		}
		var best [2][]match
		err := parallel.For(ctx, threads, 2, func(_, i int) error {
			if flanks[i].size > 1 && limit > 0 {
				best[i] = m.bestMatches(ctx, flanks[i], id, limit)
			}
			return ctx.Err()
		})
		for rank := 0; err == nil && rank < max(len(best[0]), len(best[1])); rank++ {
			for i, side := range []string{"left", "right"} {
				if err == nil && len(lines) < limit && rank < len(best[i]) && (rank == 0 || len(best[i][rank].shared) > 0) {
					line := Evidence{Reason: best[i][rank].reason(m.ix.Lexicon(), side)}
					line.Excerpt, err = m.ix.Excerpt(best[i][rank].position, 1, evidenceReach)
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

// bestMatches returns a word's best positions on one side.
func (m *Distance) bestMatches(ctx context.Context, f *flank, id uint32, limit int) []match {
	var positions []uint64
	if m.canScan(f) && len(f.words) > 0 {
		positions = (&flankScanner{Distance: m, ctx: ctx, flank: f, table: m.scoreTable(f)}).prefilter(id, limit)
	} else {
		positions = slices.Collect(concordance.Positions(m.ix, id))
	}
	if f.step > 0 {
		slices.Reverse(positions)
	}
	w := m.walkers(ctx, f, 1)[0]
	var best topk.Heap[match]
	best.Reset(limit, bestFirst)
	for _, position := range positions {
		w.seek(w.mirror(int64(position)))
		score := w.score()
		if worst, full := best.Worst(); !full || score >= worst.score {
			shared := slices.Clone(w.shared)
			if f.step > 0 {
				slices.Reverse(shared)
			}
			best.Offer(match{position, score, shared})
		}
	}
	return best.Sorted()
}

// prefilter returns rising positions of a word, among which are its best.
func (s *flankScanner) prefilter(id uint32, limit int) (positions []uint64) {
	var best topk.Heap[match]
	best.Reset(limit, bestFirst)
	var floor float64 // of the matches kept, once there are enough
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
		s.visit(number, places, s.flank.words, 0, func(_, states []uint32) {
			for i, start := range s.starts[:len(states)/asm.NearestSpan] {
				if score := float64(s.table[states[i*asm.NearestSpan]]); score > floor {
					best.Offer(match{position: segment.Start + uint64(start), score: score})
					worst, _ := best.Worst()
					floor = worst.score
				}
			}
		})
	}
	for _, m := range best.Sorted() {
		positions = append(positions, m.position)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// reason is such as "left 0.3600: responsibility for".
func (m match) reason(lexicon *index.Lexicon, side string) string {
	words := make([]string, len(m.shared))
	for i, word := range m.shared {
		words[i] = lexicon.Word(word.id)
	}
	return fmt.Sprintf("%s %.4f: %s", side, m.score, cmp.Or(strings.Join(words, " "), "(no word shared)"))
}
