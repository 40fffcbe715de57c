package vocab

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// useSaved calls use on a file of the sections that write puts there.
func useSaved(dir string, write func(*store.Writer), use func(*store.File)) error {
	w, err := store.Create(filepath.Join(dir, "table"), "test")
	if err != nil {
		return err
	}
	defer w.Discard()
	write(w)
	if _, err := w.Finish(); err != nil {
		return err
	}
	f, err := store.Open(w.Name(), "test")
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Use(func() error { use(f); return nil })
}

var shortWord = rapid.StringOfN(rapid.RuneFrom([]rune("abcé語")), 0, 6, -1)

func TestTableEqualsAList(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfDistinct(shortWord, rapid.ID).Draw(t, "words")
		counts := rapid.SliceOfN(rapid.Uint64(), len(words), len(words)).Draw(t, "counts")
		asked := append(rapid.SliceOf(shortWord).Draw(t, "asked"), words...)
		check := func(table *Table) {
			table.Evict()
			if !slices.Equal(table.Words(), words) || !slices.Equal(table.Counts(), counts) {
				t.Fatalf("got %q and %v", table.Words(), table.Counts())
			}
			for _, word := range asked {
				id, ok := table.Find(word)
				if want := slices.Index(words, word); ok != (want >= 0) || ok && (table.Word(id) != word || table.Count(id) != counts[want]) {
					t.Fatalf("Find(%q) = %d, %v", word, id, ok)
				}
			}
		}
		table := New(words, counts)
		check(table)
		if err := useSaved(dir, func(w *store.Writer) { table.Write(w, "w") }, func(f *store.File) { check(Open(f, "w")) }); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzTable reads sections that pass their checksums but may contradict each other.
func FuzzTable(f *testing.F) {
	dir := f.TempDir()
	f.Add([]byte("ab"), []byte{0, 1, 2}, []byte{1, 2})
	f.Add([]byte("ab"), []byte{2, 1, 200}, []byte{9, 9, 9, 9})
	f.Add([]byte{}, []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, letters, smallEnds, smallSlots []byte) {
		ends, slots := make([]uint64, len(smallEnds)), make([]uint32, len(smallSlots))
		for i, n := range smallEnds {
			ends[i] = uint64(int8(n))
		}
		for i, n := range smallSlots {
			slots[i] = uint32(int8(n))
		}
		err := useSaved(dir, func(w *store.Writer) {
			store.Put(w, "w", letters)
			store.Put(w, "w.ends", ends)
			store.Put(w, "w.counts", ends[min(1, len(ends)):])
			store.Put(w, "w.slots", slots)
		}, func(f *store.File) {
			table := Open(f, "w")
			for _, word := range append(table.Words(), "absent") {
				if id, ok := table.Find(word); ok && table.Word(id) != word {
					t.Errorf("Find(%q) found %q", word, table.Word(id))
				}
			}
		})
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			t.Fatal(err)
		}
	})
}

// randomWords returns distinct words, of which many share their count and their first 8 bytes.
func randomWords(n int) (words []string, counts []uint64) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, i := range random.Perm(n) {
		words = append(words, []string{"", "prefixed", "é"}[i%3]+fmt.Sprint(i/6)+[]string{"", "\x00"}[i/3%2])
		counts = append(counts, 1<<(11*random.IntN(5)))
	}
	return words, counts
}

func TestRankEqualsASort(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1023, 1024, 5000, 270_000} {
		words, counts := randomWords(n)
		got := Sequence(n)
		if err := Rank(t.Context(), got, words, counts, job.Options{Threads: 3}); err != nil {
			t.Fatal(err)
		}
		sorted := slices.IsSortedFunc(got, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(words[a], words[b]))
		})
		if !sorted || !slices.Equal(Pick(got, Inverse(got)), Sequence(n)) {
			t.Errorf("%d words are not in rank order", n)
		}
	}
}

func TestUnionAddsCounts(t *testing.T) {
	var u Union
	u.Add("b", 1<<32)
	ids := u.AddAll([]string{"a", "b"}, []uint64{1, 1 << 32}, job.Options{Threads: 1})
	if !slices.Equal(ids, []uint32{1, 0}) || !slices.Equal(u.Words, []string{"b", "a"}) || !slices.Equal(u.Counts, []uint64{1 << 33, 1}) {
		t.Errorf("got ids %v of %+v", ids, u)
	}
}

func TestSuggestionsEqualAFullSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words, word := rapid.SliceOfDistinct(shortWord, rapid.ID).Draw(t, "words"), shortWord.Draw(t, "word")
		var want []string
		for edits := 0; edits <= min(2, len([]rune(word))/2); edits++ {
			for _, known := range words {
				distance := levenshtein.ComputeDistance(word, known)
				for i, r := 1, []rune(word); i < len(r) && distance == 2; i++ {
					if known == string(r[:i-1])+string(r[i])+string(r[i-1])+string(r[i+1:]) {
						distance = 1
					}
				}
				if known != "" && len(want) < 3 && distance == edits {
					want = append(want, known)
				}
			}
		}
		if got := New(words, make([]uint64, len(words))).Unknown(word).Suggestions; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func ExampleTable_Unknown() {
	fmt.Println(New([]string{"violin", "cello", "viola"}, []uint64{9, 5, 2}).Unknown("violn"))
	// Output: unknown word "violn": did you mean violin, viola?
}

func BenchmarkRank(b *testing.B) {
	words, counts := randomWords(500_000)
	for b.Loop() {
		if err := Rank(b.Context(), Sequence(len(words)), words, counts, job.Options{Threads: 1}); err != nil {
			b.Fatal(err)
		}
	}
}
