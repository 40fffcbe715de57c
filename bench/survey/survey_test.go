package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lexspace/lexspace/index/indextest/zipf"
)

func TestEveryFeatureRuns(t *testing.T) {
	text := []byte(zipf.Text(5000, 1))
	s := survey{shapes: []string{"tiny"}, rows: regexp.MustCompile(""), timeout: time.Minute}
	dir := t.TempDir()
	var out strings.Builder
	if err := s.run(t.Context(), text, dir, &out); err != nil {
		t.Fatal(err)
	}
	if timed := regexp.MustCompile(`\| [\d.]+ \(\d+\) \|\n`).FindAllString(out.String(), -1); len(timed) != len(features) {
		t.Errorf("%d of %d features have a time:\n%s", len(timed), len(features), &out)
	}
	s.program, s.rows, s.timeout = filepath.Join(dir, "lexspace.exe"), regexp.MustCompile("^index$"), time.Nanosecond
	if err := s.run(t.Context(), text, t.TempDir(), &out); err != nil || !strings.HasSuffix(out.String(), "| index | over 0 |\n") {
		t.Errorf("a slow run gave %v:\n%s", err, &out)
	}
}

func TestShapes(t *testing.T) {
	const text = "A b c d e\nf g h i Z."
	for i, want := range map[int]string{3: "A b c d e f g h\ni Z. ", 4: "A b c d e f g h i Z. ", 5: "А б в г д\nе ж з и Щ."} {
		if got := string(shapes[i].make([]byte(text))); got != want {
			t.Errorf("%s: got %q, want %q", shapes[i].name, got, want)
		}
	}
	words := strings.Fields(string(manyWords([]byte(strings.Repeat("a ", 100_000)))))
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(words)))); len(words) != 100_000 || distinct < 20_000 {
		t.Errorf("%d words, %d distinct", len(words), distinct)
	}
}
