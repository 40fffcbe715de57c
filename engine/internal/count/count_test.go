package count

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// The words a, b and c are rows 0 to 2, x is a blank, and commas are skipped.
var values = map[string]uint32{"a": FirstRow, "b": FirstRow + 1, "c": FirstRow + 2, "x": Blank}

// cells are the counts of rows with contexts.
type cells map[[2]int]uint64

// countAll counts a corpus under a plan, whose values and rows it fills in.
// If the plan has slices, each is saved, and then they are merged.
func countAll(t indextest.T, corpus *index.Corpus, plan Plan, opts job.Options) cells {
	got := cells{}
	err := corpus.Use(func() error {
		plan.Counts, plan.End = make([]uint64, 3), 3
		for _, part := range corpus.Parts {
			words, counts := part.Vocabulary()
			ids := make([]uint32, len(words))
			for id, word := range words {
				ids[id] = values[word]
				if ids[id] >= FirstRow {
					plan.Counts[ids[id]-FirstRow] += counts[id]
				}
			}
			plan.Values = append(plan.Values, ids)
		}
		count := New
		if plan.Slices > 0 {
			count = func(ctx context.Context, corpus *index.Corpus, plan Plan, opts job.Options) (*Table, error) {
				return Merge(ctx, saveSlices(t, corpus, plan, opts), plan, opts)
			}
		}
		table, err := count(context.Background(), corpus, plan, opts)
		if err != nil {
			return err
		}
		defer table.Close()
		cursors, free := table.Cursors(1)
		defer free()
		return cursors[0].Read(context.Background(), 0, plan.End, func(row int, tally *asm.Tally) {
			contexts, counts := tally.Drain()
			for i, context := range contexts {
				if context >= FirstRow {
					got[[2]int{row, int(context - FirstRow)}] = counts[i]
				}
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func saveSlices(t indextest.T, corpus *index.Corpus, plan Plan, opts job.Options) (runs []Run) {
	w, err := store.Create(filepath.Join(os.TempDir(), "unpublished"), spillKind)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Discard)
	for plan.Slice = range plan.Slices {
		if err := Save(context.Background(), w, spillPrefix(plan.Slice), corpus, plan, opts); err != nil {
			t.Fatal(err)
		}
	}
	w.Finish() // or else Open fails
	f, err := store.Open(w.Name(), spillKind)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	for slice := range plan.Slices {
		runs = append(runs, OpenRun(f, spillPrefix(slice)))
	}
	return runs
}

func TestCountsEqualTheNaiveOnes(t *testing.T) {
	defer func(heavy, windows int) { MinHeavy, MaxWindows = heavy, windows }(MinHeavy, MaxWindows)
	MinHeavy, MaxWindows = 3, 6
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.SampledFrom([]string{"a", "a", "b", "c", "x", ","})
		documents := rapid.SliceOfN(rapid.SliceOfN(token, 0, 40), 0, 6).Draw(t, "documents")
		documents = append(documents, []string{"a"})
		plan := Plan{Slices: rapid.IntRange(0, 4).Draw(t, "slices")}
		unit := rapid.SampledFrom([]uint32{1, 1 << 25}).Draw(t, "unit") // the larger overflows a word of a run
		for _, offset := range rapid.SliceOfNDistinct(rapid.Int32Range(-4, 4), 0, 4, rapid.ID).Draw(t, "offsets") {
			plan.Taps = append(plan.Taps, asm.Tap{Offset: offset, Weight: unit * uint32(5+offset), Limit: FirstRow + 3})
		}

		var corpus strings.Builder
		want, number := cells{}, 0
		for _, document := range documents {
			fmt.Fprintln(&corpus, strings.Join(document, " "))
			words := slices.DeleteFunc(document, func(token string) bool { return token == "," })
			for at, word := range words {
				row := int(values[word]) - FirstRow
				if row >= 0 && plan.Taps == nil {
					want[[2]int{row, number}]++
				}
				for _, tap := range plan.Taps {
					if other := at + int(tap.Offset); row >= 0 && 0 <= other && other < len(words) && words[other] != "x" {
						want[[2]int{row, int(values[words[other]] - FirstRow)}] += uint64(tap.Weight)
					}
				}
			}
			number += min(1, len(words))
		}

		segment := rapid.SampledFrom([]int{0, 7, 50}).Draw(t, "segment")
		opts := job.Options{Threads: rapid.IntRange(1, 4).Draw(t, "threads"), Memory: rapid.SampledFrom([]int64{0, 1, 600}).Draw(t, "memory")}
		if got := countAll(t, indextest.Corpus(t, corpus.String(), text.Format{}, segment), plan, opts); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSubsamplingKeepsItsShareHoweverTheCorpusIsCut(t *testing.T) {
	corpus := strings.Repeat("a b c\n", 20_000)
	plan := Plan{Taps: []asm.Tap{{Weight: 1, Limit: FirstRow + 3}}, Keep: []float64{0.25}}
	whole := countAll(t, indextest.Corpus(t, corpus, text.Format{}, 0), plan, job.Options{})
	if a, b := whole[[2]int{0, 0}], whole[[2]int{1, 1}]; a < 4800 || a > 5200 || b != 20_000 {
		t.Errorf("%d and %d of 20,000 tokens stayed, not a quarter and all", a, b)
	}
	if cut := countAll(t, indextest.Corpus(t, corpus, text.Format{}, 9000), plan, job.Options{Memory: 100 << 10}); !maps.Equal(cut, whole) {
		t.Errorf("in segments %v, and whole %v", cut, whole)
	}
}

func TestWindowsKeepTheirHighBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reach := rapid.IntRange(1, 7).Draw(t, "reach")
		value := rapid.SampledFrom([]uint32{FirstRow, 1<<16 - 1, 1 << 16, 1<<17 + 5})
		stream := rapid.SliceOfN(value, 2*reach+1, 2000).Draw(t, "stream")
		positions := vocab.Sequence(len(stream))[reach : len(stream)-reach]
		taps := []asm.Tap{{Offset: -int32(reach), Weight: 1, Limit: 1 << 18}, {Offset: int32(reach), Weight: 3, Limit: 1 << 18}}
		c := Cursor{table: &Table{plan: Plan{Taps: taps}, window: asm.NewWindow(taps), saving: true, stretch: &stretch{stream: stream}}}
		defer c.arena.Free()
		c.prepare()
		c.tally.AddWindows(stream, positions, len(positions))
		want := appendPairs(nil, c.tally)
		c.addRecords(nil, c.appendWindows(nil, 0, positions, len(positions)), 0)
		c.addHeldWindows()
		if got := appendPairs(nil, c.tally); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
