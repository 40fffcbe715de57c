package index

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func TestManyAppendsLeaveFewSegmentsAndTheSameText(t *testing.T) {
	for _, docs := range []text.Docs{text.Lines, text.Paragraphs, text.Files} {
		d := newDesk(t)
		d.format.Docs = docs
		var want reference
		for i := range 25 {
			name := fmt.Sprint(i, ".txt")
			content := prose(uint64(i), 1+i%7) + "\n" + prose(0, i%3)
			d.segmentTokens = 0
			if i%10 == 0 { // cuts inside documents
				d.segmentTokens = 15
			}
			d.write("x", AppendDistinct, d.file(name, content), d.file(name+".empty", ""))
			want.read(name, content, docs)
			want.read(name+".empty", "", docs)
		}
		ix := d.open("x")
		if len(ix.segments) > 5 {
			t.Errorf("%d segments", len(ix.segments))
		}
		want.compare(t, ix)
		d.expectTidy("x")
	}
}

func TestJoiningKeepsDocumentsOwnIDs(t *testing.T) {
	d := newDesk(t)
	d.write("x", Append, d.file("plain.txt", "one\n"))
	for i := range leastSaved {
		d.write("x", Append, d.file(fmt.Sprint(i, ".jsonl"), fmt.Sprintf(`{"id":"record %d","text":"two"}`, i)))
	}
	ix := d.open("x")
	for position, want := range map[uint64]string{0: "plain.txt:1", 2: "0.jsonl:1 (record 0)", 8: "3.jsonl:1 (record 3)"} {
		if got, err := ix.Excerpt(position, 1, 0); err != nil || got.String() != want || len(ix.segments) != 1 {
			t.Errorf("got %v (%v) in %d segments, want %s in one", got, err, len(ix.segments), want)
		}
	}
}

func TestJoinedRunsKeepTheirLimitAndFallInSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const limit = 1000
		sizes := rapid.SliceOfN(rapid.IntRange(1, 2*limit), 1, 30).Draw(t, "sizes")
		starts := append(joinRuns(sizes, limit), len(sizes))
		if starts[0] != 0 || !slices.IsSorted(starts) {
			t.Fatalf("the runs start at %v", starts)
		}
		for i, start := range starts[:len(starts)-1] {
			total := 0
			for _, size := range sizes[start:starts[i+1]] {
				total += size
			}
			if total > limit && starts[i+1]-start > 1 {
				t.Fatalf("the run at %d has %d", start, total)
			}
			if start > 0 && sizes[start-1] <= joinRatio*total && sizes[start-1]+total <= limit {
				t.Fatalf("the run at %d could take in one more", start)
			}
		}
	})
}
