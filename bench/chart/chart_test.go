package main

import (
	"encoding/xml"
	"errors"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/bench/internal/sample"
	"github.com/lexspace/lexspace/index/text"
)

func TestRowsAreMeasuredOneAtATime(t *testing.T) {
	dir := t.TempDir()
	table, ratings := filepath.Join(dir, "x.tsv"), filepath.Join(dir, "ratings.txt")
	if err := os.WriteFile(ratings, []byte("tea coffee 9\nthe violin 1\nzebra horse 5\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	kept := point{"gensim-cbow", "village.txt", 2, 3, 40, "kept"}
	if err := writeTable(table, []point{{"ri2001", "village.txt", 2, 99, 1, "replaced"}, kept}); err != nil {
		t.Fatal(err)
	}
	m := measurer{corpus: "../../testdata/village.txt", ratings: []string{ratings}, threads: 2, runs: 1}
	if err := run(t.Context(), t.TempDir(), table, []string{"ri2001"}, m); err != nil {
		t.Fatal(err)
	}
	points, err := readTable(table)
	if err != nil || len(points) != 2 || points[0].spearman != 100 || points[0].detail != "ratings.txt 100.0 (67% covered)" || points[1] != kept {
		t.Errorf("got %v, %v", points, err)
	}
	if svg, err := os.ReadFile(filepath.Join(dir, "x.svg")); !strings.Contains(string(svg), "40.0 in 3.00 s") {
		t.Errorf("got %s, %v", svg, err)
	}
}

func TestPeersGetTheSameWords(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from"), filepath.Join(t.TempDir(), "to")
	err := errors.Join(os.WriteFile(from, []byte("The violin, tuned.\r\nDon’t!"), 0o666), sample.Split(to, from, text.Rules{}.Words))
	if got, _ := os.ReadFile(to); err != nil || string(got) != "the violin tuned\ndon't\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTimeIsLogarithmic(t *testing.T) {
	const corpus = "<a&b>"
	svg, err := draw([]point{{"ri2001", corpus, 2, 2, 25, ""}, {"lexspace", corpus, 2, 20, 45, ""}, {"gensim-cbow", corpus, 2, 200, 35, ""}})
	var chart struct {
		Dots []struct {
			X int `xml:"cx,attr"`
			Y int `xml:"cy,attr"`
		} `xml:"g>circle"`
	}
	if err := errors.Join(err, xml.Unmarshal([]byte(svg), &chart)); err != nil || len(chart.Dots) != 3 {
		t.Fatal(svg, err)
	}
	near := func(a, b int) bool { return max(a-b, b-a) <= 1 }
	if a, b, c := chart.Dots[0], chart.Dots[1], chart.Dots[2]; a.X >= b.X || b.Y >= a.Y || !near(b.X-a.X, c.X-b.X) || !near(a.Y-c.Y, c.Y-b.Y) {
		t.Errorf("got %v", chart.Dots)
	}
}

func TestLabelsKeepApart(t *testing.T) {
	var taken []image.Rectangle
	for range 4 {
		box, _, _ := place(image.Pt(300, 200), 100, taken)
		for _, other := range taken {
			if box.Overlaps(other) {
				t.Errorf("%v covers %v", box, other)
			}
		}
		taken = append(taken, box)
	}
}

func TestTheManualsChartIsCurrent(t *testing.T) {
	points, err := readTable("../../docs/quality-time.tsv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip(err)
	}
	want, drawErr := draw(points)
	got, readErr := os.ReadFile("../../docs/quality-time.svg")
	if err := errors.Join(err, drawErr, readErr); err != nil || string(got) != want {
		t.Errorf("run go run ./bench/chart (%v)", err)
	}
}
