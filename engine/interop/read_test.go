package interop

import (
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func checkGuess(t *testing.T, file string, want Format) {
	t.Helper()
	got, r, err := GuessFormat(strings.NewReader(file), "f")
	if err != nil || got != want {
		t.Fatalf("%.40q: guessed %q, %v; want %s", file, got, err, want)
	}
	if whole, _ := io.ReadAll(r); string(whole) != file {
		t.Errorf("%.40q: guessing lost bytes", file)
	}
}

func floats(values ...float32) string { return string(AppendFloats(nil, values)) }

func npy(descr, order, shape, data string) string {
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s}\n", descr, order, shape)
	return npyMagic + "\x02\x00" + string([]byte{byte(len(dict)), 0, 0, 0}) + dict + data
}

// goodFiles all hold a = (1, -2) and b = (0.5, 0).
var goodFiles = map[string]Format{
	"2 2\na 1 -2 \nb 0.5 0 \n":                                        Word2Vec,
	"\ufeff\r\n2  2 \r\na\t1\t-2\r\n\r\nb  .5  0e0":                   Word2Vec,
	"a +1. -2E+0\nb 5e-1 0.000\n\n":                                   GloVe,
	"2 2\na " + floats(1, -2) + "b " + floats(.5, 0):                  Word2VecBin,
	"2 2\na " + floats(1, -2) + "\nb " + floats(.5, 0):                Word2VecBin,
	npy("<f4", "True", "(2L, 2L)", floats(1, .5, -2, 0)):              Npy,
	npy(">f2", "False", "(2, 2)", "\x3c\x00\xc0\x00\x38\x00\x00\x00"): Npy,
}

func TestReadVariants(t *testing.T) {
	for file, f := range goodFiles {
		checkGuess(t, file, f)
		got, err := read(file, "\ufeffa \r\n\tb\r\n\r\n", f)
		if err != nil {
			t.Fatalf("%q: %v", file, err)
		}
		checkTable(t, file, got, &Table{Words: []string{"a", "b"}, Dims: 2, Values: []float32{1, -2, .5, 0}})
	}
}

func TestOddRowsAreReported(t *testing.T) {
	for _, c := range []struct {
		format               Format
		file, encoding, want string
	}{
		{GloVe, "a 1 2\n\na 3 4\nb 5 6\n", "", `[a b] [1 2 5 6] [f:3: the word "a" is left out: it was already at f:1]`},
		{Word2VecBin, "2 1\na " + floats(1) + "\na " + floats(2), "", `[a] [1] [f: byte 11: the word "a" is left out: it was already at f: byte 4]`},
		{Npy, npy("<f4", "False", "(2, 1)", floats(1, 2)), "", `[a] [1] [the words of f:2: the word "a" is left out: it was already at the words of f:1]`},
		{Word2Vec, "2 2\n 1 2\n  b 3 4\n", "", `[b] [3 4] [f:2: the word "" is left out: it is blank]`},
		{GloVe, "a 1 2\n. . . 3 4\n", "", `[a . . .] [1 2 3 4] [f:2: the word ". . ." has a space, so only npy can export it]`},
		{Word2Vec, "1 2\na 1 2\n<unk> 3 4\n", "", `[a <unk>] [1 2 3 4] [f:3: <unk> is read, although GloVe's header does not count it]`},
		{GloVe, "да 1 2\nд\xd0 3 4\n", "", `[да] [1 2] [f:2: the word "д?" is left out: it is not valid UTF-8]`},
		{GloVe, "a 1 2\nn\xe9 3 4\n", "utf-8", `[a] [1 2] [f:2: the word "n?" is left out: it is not valid UTF-8]`},
		{Word2VecBin, "1 1\nn\xe9 " + floats(-1), "latin1", `[né] [-1] []`},
	} {
		how := ReadOptions{Format: c.format, Words: strings.NewReader("a\na\n"), Encoding: c.encoding}
		table, err := Read(t.Context(), strings.NewReader(c.file), "f", how, job.Options{})
		if err != nil {
			t.Errorf("%q: %v", c.file, err)
		} else if got := fmt.Sprint(table.Words, table.Values, table.Warnings); got != c.want {
			t.Errorf("%q gives %s, want %s", c.file, got, c.want)
		}
	}
}

func TestGzip(t *testing.T) {
	for file, f := range goodFiles {
		var packed strings.Builder
		w := gzip.NewWriter(&packed)
		io.WriteString(w, file)
		w.Close()
		if got, _, err := GuessFormat(strings.NewReader(packed.String()), "f"); got != f {
			t.Errorf("%q: guessed %q, %v", file, got, err)
		}
		if got, err := read(packed.String(), "a\nb\n", f); err != nil || len(got.Words) != 2 {
			t.Errorf("%q gives %v, %v", file, got, err)
		}
		_, err := read(packed.String()[:packed.Len()-3], "a\nb\n", f)
		checkError(t, err, "cut off or damaged")
		if Holds(strings.NewReader(packed.String()), nil, f) {
			t.Errorf("%q in gzip passes for an export", file)
		}
	}
}

var badFiles = []struct {
	format        Format
	file, message string
}{
	{Word2Vec, "", "f: the file is empty"},
	{GloVe, " \n", "f: the file is empty"},
	{Word2Vec, "a 1 2\n", "f:1: expected a header"},
	{Word2Vec, "0 2\n", "f:1: 0 words"},
	{Word2Vec, "1 9999999\n", "f:1: 9999999 dimensions"},
	{Word2Vec, "9000000000000000000 2\n", "impossibly large"},
	{Word2Vec, "9000000000 1000000\na 1\n", "f:2: expected 1000000 values"},
	{Word2Vec, "9000000000 2\na 1 2\n", "f:2: the file ends after 1 of"},
	{Word2Vec, "1 2\na 1 2\nb 1 2\n", "f:3: there are more words"},
	{Word2Vec, "2 2\na 1.000\nb\n", `f:2: expected 2 values after "a", found 1`},
	{Word2Vec, "1 2\na 1 2 3\n", "f:2: expected 2 values"},
	{Word2Vec, "1 2\na " + floats(1, 2), "word2vec-bin?"},
	{GloVe, "1 2\na 1 2\n", "the format is word2vec"},
	{GloVe, "a,1,2\n", "f:1: expected a word and its values"},
	{GloVe, "a 1 nan\n", `f:1: value 2 of "a" is "nan"`},
	{GloVe, "a -Inf 1\n", `f:1: value 1 of "a" is "-Inf"`},
	{GloVe, "a 1e39 1\n", `"1e39"`},
	{GloVe, "a 1,5 1\n", `"1,5"`},
	{GloVe, "a - 1\n", `"-"`},
	{GloVe, "\x1f\x8b\x08", "compressed"},
	{GloVe, "a 1 2\nn\xe9 3 4\n", `f:2: the word "n?" is not UTF-8: name the words' encoding`},
	{GloVe, "0.5 1 2\n-1 3 4\n", "f:1: the rows hold only numbers"},
	{Word2VecBin, "\xba\x16\x4f\x2f\x0c\x00", "fastText model"},
	{Word2VecBin, "\x80\x04\x95", "save_word2vec_format"},
	{GloVe, npyMagic, "the format is npy"},
	{Word2VecBin, "1 2\na 1.5 2.5\n", "byte 4: the values are text"},
	{Word2VecBin, "9000000000 1000000\na " + floats(1), "byte 25: the file ends"},
	{Word2VecBin, "1 1\na " + floats(1, 2), "byte 10: there is more data"},
	{Word2VecBin, "1 1\n " + floats(1), "byte 4: expected a word"},
	{Word2VecBin, "1 2\na " + floats(1, float32(math.Inf(1))), "byte 10: the value reads as +Inf"},
	{Npy, "a 1 2\n", "not a NumPy"},
	{Npy, npyMagic + "\x04\x00", "byte 6: the .npy version is 4.0"},
	{Npy, npyMagic + "\x02\x00\xff\xff\xff\xff", "byte 8: a header of"},
	{Npy, npy("<i4", "False", "(2, 1)", floats(1, 2)), "byte 12: expected a matrix"},
	{Npy, npy("<f4", "False", "(2,)", floats(1, 2)), "byte 12: expected a matrix"},
	{Npy, npy("<f4", "False", "(9000000000, 9)", ""), "found 2 words, but f has 9000000000 rows"},
	{Npy, npy("<f4", "True", "(2, 1000000)", ""), "the file ends"},
	{Npy, npy("<f4", "False", "(2, 1)", floats(1, 2, 3)), "more data"},
	{Npy, npy("<f2", "False", "(2, 1)", "\x00\x00\x01\x7c"), "byte 72: the value reads as NaN"},
	{Npy, npy(">f8", "False", "(2, 1)", strings.Repeat("\x7e", 16)), "byte 70: the value reads as +Inf"},
}

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	for _, c := range badFiles {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(c.file, "a\nb\n", c.format)
		runtime.ReadMemStats(&after)
		checkError(t, err, c.message)
		if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
			t.Errorf("%q took %d bytes", c.file, used)
		}
	}
}

func TestEveryTruncationOfBinaryIsRefused(t *testing.T) {
	for _, f := range []Format{Word2VecBin, Npy} {
		file, words := write(t, randomTable(3, 4), f, 1)
		for n := range len(strings.TrimSuffix(file, "\n")) {
			if _, err := read(file[:n], words, f); err == nil {
				t.Errorf("%s: read %d of %d bytes with no error", f, n, len(file))
			}
		}
	}
}

func TestGuessRefusesDoubt(t *testing.T) {
	for file, message := range map[string]string{"": "empty", "1 1\n7 2\n": "name the format", "Dear Sir\n": "not a known kind", "\x89HDF\x00\x01": "it is binary"} {
		_, _, err := GuessFormat(strings.NewReader(file), "f")
		checkError(t, err, message)
	}
}

func checkFloat(t failer, field string) {
	want, err := strconv.ParseFloat(field, 32)
	got, rest, ok := cutFloat(field + " 1")
	if ok != (err == nil) || ok && (math.Float32bits(got) != math.Float32bits(float32(want)) || rest != "1") {
		t.Fatalf("%q: got %v, %q, %v; want %v, %v", field, got, rest, ok, want, err)
	}
}

func TestCutFloatMatchesStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkFloat(t, rapid.StringMatching(`[-+]?\d{0,10}\.?\d{0,12}(e-?\d\d?)?`).Draw(t, "field"))
	})
	// Decimals beside the midpoints of float32s, where rounding twice goes wrong.
	for i := range 20000 {
		checkFloat(t, strconv.FormatFloat(8+(float64(i)+.5)*0x1p-20, 'f', 14, 64))
	}
}

func TestAppendDecimalMatchesStrconv(t *testing.T) {
	check := func(x float32) {
		if got, want := string(AppendDecimal(nil, x)), strconv.FormatFloat(float64(x), 'g', -1, 32); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for bits := math.Float32bits(1e-5); bits < math.Float32bits(1e4); bits += 1009 {
		check(math.Float32frombits(bits))
	}
	for i := range 20000 { // short decimals, and binary fractions that lie midway between two
		for _, divisor := range []float32{1, -10, 1e4, -1e7, 256, 1 << 16} {
			check(float32(i) / divisor)
		}
	}
}

// fuzzRead checks that whatever is accepted is a sound table.
func fuzzRead(f *testing.F, formats ...Format) {
	for file := range goodFiles {
		f.Add(file, "a\nb\n")
	}
	for _, c := range badFiles {
		f.Add(c.file, "a\nb\n")
	}
	f.Fuzz(func(t *testing.T, file, words string) {
		guess, _, _ := GuessFormat(strings.NewReader(file), "f")
		for _, format := range append(formats, guess) {
			table, err := read(file, words, format)
			if err != nil {
				continue
			}
			if len(table.Values) == 0 || len(table.Values) != len(table.Words)*table.Dims || firstNonFinite(table.Values) >= 0 {
				t.Fatalf("%s: unsound table %v", format, table)
			}
			if !strings.HasPrefix(table.Words[0], "\ufeff") {
				checkRoundTrip(t, table, Npy)
			}
		}
	})
}

func FuzzReadText(f *testing.F)   { fuzzRead(f, Word2Vec, GloVe) }
func FuzzReadBinary(f *testing.F) { fuzzRead(f, Word2VecBin, Npy) }
