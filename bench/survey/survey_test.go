package main

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lexspace/lexspace/index/indextest/zipf"
)

func TestEveryFeatureRunsThroughEveryInterface(t *testing.T) {
	s := survey{text: []byte(zipf.Text(5000, 1)), shapes: []string{"tiny"}, through: interfaces, rows: regexp.MustCompile(""), timeout: time.Minute, progress: io.Discard}
	var out strings.Builder
	if err := s.run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, f := range features() {
		for _, through := range interfaces {
			if got := strings.Contains(out.String(), "| "+f.name+" | "+through+" | tiny |"); got != (through != "HTTP" || f.request != "") {
				t.Errorf("%s through %s: listed is %v", f.name, through, got)
			}
		}
	}
	var gaps []float64
	for _, match := range regexp.MustCompile(`([\d.]+)× \|`).FindAllStringSubmatch(out.String(), -1) {
		gap, _ := strconv.ParseFloat(match[1], 64)
		gaps = append(gaps, -gap)
	}
	if len(gaps) < len(features()) || !slices.IsSorted(gaps) {
		t.Errorf("not sorted by the gap:\n%s", &out)
	}
}

func TestASlowRunIsStopped(t *testing.T) {
	slow := feature{name: "slow", work: reads(), call: func(ctx context.Context, _ *lab, _ query) error {
		<-ctx.Done()
		return errors.New("cancelled")
	}}
	s := survey{timeout: time.Millisecond}
	c, err := s.time(t.Context(), &lab{shape: shapes[0], dir: t.TempDir(), queries: []query{{}}}, slow, "Go")
	if want := "| slow | Go | tiny | stopped at 1 ms | | | |"; err != nil || c.String() != want {
		t.Errorf("got %s, %v", c, err)
	}
}

func TestShapes(t *testing.T) {
	const text = "A b c d e\nf g h i Z."
	for i, want := range map[int]string{2: "A b c d e f g h\ni Z. ", 3: "A b c d e f g h i Z. ", 4: "А б в г д\nе ж з и Щ."} {
		if got := string(shapes[i].make([]byte(text))); got != want {
			t.Errorf("%s: got %q, want %q", shapes[i].name, got, want)
		}
	}
	words := strings.Fields(string(manyWords([]byte(strings.Repeat("a ", 100_000)))))
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(words)))); len(words) != 100_000 || distinct < 20_000 {
		t.Errorf("%d words, %d distinct", len(words), distinct)
	}
}

func TestLimit(t *testing.T) {
	m := machine{memory: 100, disk: 10, flops: 1000, byteOps: 4000, fetch: 0.25, sync: 1, process: 5, roundTrip: 0.5}
	for _, c := range []struct {
		work
		through string
		seconds float64
		bound   string
	}{
		{work{read: 200, flops: 1000}, "Go", 2.25, "memory"},
		{work{read: 200, written: 50}, "command", 11, "disk"},
		{work{flops: 1000, byteOps: 4000}, "HTTP", 2.5, "arithmetic"},
		{work{}, "command", 5.25, "start-up"},
	} {
		if seconds, bound := m.limit(c.work, c.through); seconds != c.seconds || bound != c.bound {
			t.Errorf("%+v: got %v by %s", c, seconds, bound)
		}
	}
}
