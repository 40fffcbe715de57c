package interop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"pgregory.net/rapid"
)

var formats = []Format{Word2Vec, Word2VecBin, GloVe, Npy}

type tableVectors struct{ t *Table }

func (v tableVectors) Len() int                   { return len(v.t.Words) }
func (v tableVectors) Dims() int                  { return v.t.Dims }
func (v tableVectors) Word(i int) (string, error) { return v.t.Words[i], nil }
func (v tableVectors) Row(dst []float32, i int) error {
	copy(dst, v.t.Values[i*v.t.Dims:])
	return nil
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func write(t failer, table *Table, f Format, threads int) (file, words string) {
	t.Helper()
	var a, b strings.Builder
	if err := Write(context.Background(), &a, &b, f, tableVectors{table}, job.Options{Threads: threads}); err != nil {
		t.Fatalf("%s: %v", f, err)
	}
	return a.String(), b.String()
}

func read(file, words string, f Format) (*Table, error) {
	return Read(context.Background(), strings.NewReader(file), "f", ReadOptions{Format: f, Words: strings.NewReader(words)}, job.Options{Threads: 2})
}

func floatBits(values []float32) (out []uint32) {
	for _, x := range values {
		out = append(out, math.Float32bits(x))
	}
	return out
}

func checkTable(t failer, name string, got, want *Table) {
	t.Helper()
	if got.Dims != want.Dims || !slices.Equal(got.Words, want.Words) || !slices.Equal(floatBits(got.Values), floatBits(want.Values)) {
		t.Fatalf("%s: got %.300s, want %.300s", name, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func checkRoundTrip(t failer, want *Table, f Format) (file string) {
	t.Helper()
	file, words := write(t, want, f, 3)
	got, err := read(file, words, f)
	if err != nil {
		t.Fatalf("%s: %v", f, err)
	}
	checkTable(t, string(f), got, want)
	return file
}

func randomTable(rows, dims int) *Table {
	random, table := rand.New(rand.NewPCG(1, 2)), &Table{Dims: dims}
	for i := range rows {
		table.Words = append(table.Words, fmt.Sprint("w", i))
		for range dims {
			table.Values = append(table.Values, float32(random.NormFloat64()/10))
		}
	}
	return table
}

func awkwardTable() *Table {
	table := randomTable(100, 7)
	copy(table.Words, []string{"Rose", "rose", "</s>", "#", `"`, "1.5", "nan", "東京", "שלום", "🎻", "é", "e\u0301",
		".\u00a0.\u00a0.", "\u00a0", "\u0085", "\u2028", "\u3000", "\ufeffa", "a\x00b", strings.Repeat("long", 70000)})
	copy(table.Values, []float32{0, float32(math.Copysign(0, -1)), math.MaxFloat32, math.SmallestNonzeroFloat32, 1e-7, 1 << 24})
	return table
}

func TestAwkwardWordsSurvive(t *testing.T) {
	for _, f := range formats {
		checkGuess(t, checkRoundTrip(t, awkwardTable(), f), f)
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := &Table{Dims: rapid.IntRange(2, 5).Draw(t, "dims")}
		table.Words = rapid.SliceOfNDistinct(rapid.StringMatching(`[^\s\v\x{feff}]+`), 1, 8, rapid.ID).Draw(t, "words")
		n := len(table.Words) * table.Dims
		table.Values = rapid.SliceOfN(rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32), n, n).Draw(t, "values")
		checkRoundTrip(t, table, rapid.SampledFrom(formats).Draw(t, "format"))
	})
}

func TestManyBatches(t *testing.T) {
	table := randomTable(2500, 300)
	for _, f := range []Format{Word2Vec, Word2VecBin, Npy} {
		file := checkRoundTrip(t, table, f)
		if serial, _ := write(t, table, f, 1); serial != file {
			t.Errorf("%s: the bytes depend on the number of threads", f)
		}
		if f == Word2Vec {
			got, err := read(strings.Replace(file, "\nw2400 ", "\nw7 ", 1), "", f)
			if err != nil || got.Words[2400] != "w2401" || !slices.Equal(got.Values[2400*300:], table.Values[2401*300:]) {
				t.Errorf("the rows after a repeated word are out of place: %v", err)
			}
			_, err = read(strings.Replace(file, "\nw1000 ", "\nw1000 1 ", 1), "", f)
			checkError(t, err, `f:1002: expected 300 values after "w1000", found 301`)
		}
	}
}

func TestPinnedBytes(t *testing.T) {
	const floats = "\x00\x00\x80\x3f\xcd\xcc\xcc\xbd"
	for f, want := range map[Format]string{
		Word2Vec:    "1 2\nab 1 -0.1\n",
		GloVe:       "ab 1 -0.1\n",
		Word2VecBin: "1 2\nab " + floats + "\n",
		Npy:         fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }") + floats,
	} {
		if got, _ := write(t, &Table{Words: []string{"ab"}, Dims: 2, Values: []float32{1, -.1}}, f, 1); got != want {
			t.Errorf("%s: got %q, want %q", f, got, want)
		}
	}
}

func TestUnfitWordsAreNamedBeforeWriting(t *testing.T) {
	for word, refusing := range map[string][]Format{
		"new york": formats[:3], "a\tb": formats[:3], "a\nb": formats, "a\r": formats,
		"": formats, " a": formats, "caf\xe9": formats, "twin": formats, "\ufeffa": {GloVe, Npy},
	} {
		table := &Table{Words: []string{word, "twin"}, Dims: 2, Values: make([]float32, 4)}
		for _, f := range formats {
			if !slices.Contains(refusing, f) {
				checkRoundTrip(t, table, f)
				continue
			}
			var out bytes.Buffer
			checkError(t, Write(t.Context(), &out, &out, f, tableVectors{table}, job.Options{Threads: 1}), fmt.Sprintf("%q", word))
			if out.Len() > 0 {
				t.Errorf("%s wrote before refusing %q", f, word)
			}
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestWriteFailures(t *testing.T) {
	v := tableVectors{randomTable(3, 2)}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, f := range formats {
		checkError(t, Write(t.Context(), fullDisk{}, io.Discard, f, v, job.Options{Threads: 2}), "disk full")
		checkError(t, Write(cancelled, io.Discard, io.Discard, f, v, job.Options{Threads: 2}), "canceled")
		file, words := write(t, v.t, f, 1)
		_, err := Read(cancelled, strings.NewReader(file), "f", ReadOptions{Format: f, Words: strings.NewReader(words)}, job.Options{Threads: 2})
		checkError(t, err, "canceled")
	}
	checkError(t, Write(t.Context(), io.Discard, fullDisk{}, Npy, v, job.Options{Threads: 2}), "disk full")
	checkError(t, Write(t.Context(), io.Discard, nil, Npy, v, job.Options{Threads: 2}), "second file")
	checkError(t, Write(t.Context(), io.Discard, nil, "csv", v, job.Options{Threads: 2}), "unknown format")
	v.t.Values[3] = float32(math.NaN())
	checkError(t, Write(t.Context(), io.Discard, nil, GloVe, v, job.Options{Threads: 2}), `value 2 of "w1" is NaN`)
}

func BenchmarkExchange(b *testing.B) {
	table := randomTable(20000, 300)
	for _, f := range formats {
		file, words := write(b, table, f, 2)
		for name, run := range map[string]func() error{
			"write": func() error {
				return Write(b.Context(), io.Discard, io.Discard, f, tableVectors{table}, job.Options{Threads: 2})
			},
			"read": func() error { _, err := read(file, words, f); return err },
		} {
			b.Run(string(f)+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(file)))
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
