package space

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/store"
)

func TestRangesMustMeet(t *testing.T) {
	part := func(number int, ranges ...Range) *stepFile {
		path := filepath.Join(t.TempDir(), "part")
		w, _ := store.Create(path, StepKind)
		defer w.Discard()
		w.Commit() // or else Open fails
		f, err := store.Open(path, StepKind)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return &stepFile{f, header{Split: &Split{Part: number, Parts: 2, Ranges: ranges}}}
	}
	first := part(1, Range{0, 5}, Range{0, 3})
	for start, sound := range map[int]bool{2: false, 3: true, 4: false} {
		second := part(2, Range{5, 9}, Range{start, 7})
		err := orderFiles([]*stepFile{second, first}, "a stage")
		if sound != (err == nil) || !sound && !strings.Contains(err.Error(), second.Path()) {
			t.Errorf("rows from %d gave %v", start, err)
		}
	}
}
