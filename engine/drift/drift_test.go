package drift

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // real text may quote Chinese
)

// topical returns documents about one of 10 topics each. Word t3w7 belongs to
// topic 3, and each document also has a pet word that it repeats.
func topical(seed uint64, documents int) (lines []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range documents {
		topic, pet := random.IntN(10), random.IntN(100)
		words := make([]string, 80)
		for i := range words {
			switch x := random.Float64(); {
			case x < 0.1:
				words[i] = fmt.Sprint("pet", pet)
			case x < 0.4:
				words[i] = fmt.Sprint("common", random.IntN(20))
			default:
				words[i] = fmt.Sprintf("t%dw%d", topic, int(40*random.Float64()*random.Float64()))
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func read(t testing.TB, lines []string, segmentTokens int) *index.Corpus {
	source := text.Stream("text", strings.NewReader(strings.Join(lines, "\n")))
	corpus, err := index.Read(context.Background(), index.Input{Sources: []text.Source{source}, SegmentTokens: segmentTokens}, job.Options{TempDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { corpus.Close() })
	return corpus
}

// swap exchanges each word of even place in words with the next.
func swap(t testing.TB, corpus *index.Corpus, words ...string) *index.Corpus {
	stream, err := corpus.Stream(job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	swapped, err := stream.Rewrite(context.Background(), index.Rewriter{
		Rules: corpus.Rules, IDs: len(stream.Words),
		Passage: func(_ int, dst, passage []uint32, _ uint64) ([]uint32, error) { return append(dst, passage...), nil },
		Spell: func(id uint32) string {
			if i := slices.Index(words, stream.Words[id]); i >= 0 {
				return words[i^1]
			}
			return stream.Words[id]
		},
	}, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { swapped.Close() })
	return swapped
}

func compare(t testing.TB, a, b *index.Corpus, q Query, threads int) Result {
	dir := t.TempDir()
	result, err := Compare(context.Background(), a, b, q, job.Options{Threads: threads, TempDir: dir})
	if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Fatalf("error %v, files left %v", err, left)
	}
	return result
}

func TestRandomPartsShowAlmostNothing(t *testing.T) {
	result := compare(t, read(t, topical(1, 3000), 0), read(t, topical(2, 300), 0), Default(), 0)
	if result.Compared < 200 || result.Changed > 2 {
		t.Errorf("%d of %d words differ: %v", result.Changed, result.Compared, result.Changes)
	}
}

func TestPlantedChangesRankFirstEitherWayRound(t *testing.T) {
	lines := topical(1, 3000)
	a, b := read(t, lines, 0), swap(t, read(t, topical(2, 300), 0), "t1w2", "t5w9")
	result := compare(t, a, b, Default(), 1)
	topics := map[string][2]string{"t1w2": {"t1w", "t5w"}, "t5w9": {"t5w", "t1w"}}
	if len(result.Changes) < 2 {
		t.Fatalf("found only %v", result.Changes)
	}
	for _, change := range result.Changes[:2] {
		for side, nearest := range change.Neighbours {
			if topic, ok := topics[change.Word]; !ok || len(nearest) != 5 || !strings.HasPrefix(nearest[0].Word, topic[side]) {
				t.Errorf("unexpected change %v", change)
			}
		}
	}
	mirror := compare(t, b, read(t, lines, 50_000), Default(), 3)
	for i := range mirror.Changes {
		slices.Reverse(mirror.Changes[i].Documents[:])
		slices.Reverse(mirror.Changes[i].Neighbours[:])
	}
	if !reflect.DeepEqual(result, mirror) {
		t.Errorf("order, threads or segments matter:\n%v\n%v", result, mirror)
	}
}

func TestOneLongDocumentIsCut(t *testing.T) {
	whole := func(seed uint64) *index.Corpus { return read(t, []string{strings.Join(topical(seed, 1000), " ")}, 0) }
	result := compare(t, whole(1), swap(t, whole(2), "t1w2", "t5w9"), Default(), 0)
	if result.Cut != [2]bool{true, true} || len(result.Changes) < 2 || min(result.Changes[0].Word, result.Changes[1].Word) != "t1w2" {
		t.Errorf("got %v", result)
	}
}

// recut gives the same words in lines of another length.
func recut(lines []string, length int) (cut []string) {
	for words := range slices.Chunk(strings.Fields(strings.Join(lines, " ")), length) {
		cut = append(cut, strings.Join(words, " "))
	}
	return cut
}

func TestTheLinesOfOneTextAreNotEvidenceApart(t *testing.T) {
	// Each long text keeps to one topic, and has a habit: its own partner for a common word.
	texts := func(seed uint64) (all []string) {
		random := rand.New(rand.NewPCG(seed, 1))
		for range 100 {
			topic, habit := random.IntN(5), random.IntN(400)
			var words []string
			for range 150 {
				words = append(words, fmt.Sprintf("t%dw%d t%[1]dw%[3]d common%d", topic, random.IntN(20), random.IntN(20), random.IntN(20)))
				if random.IntN(8) == 0 {
					words = append(words, fmt.Sprintf("word%d partner%d partner%[2]d", habit%10, habit))
				}
			}
			all = append(all, strings.Join(words, " "))
		}
		return all
	}
	for _, length := range []int{8, 25, 120, 5000, math.MaxInt} {
		a, b := read(t, recut(texts(1), length), 0), read(t, recut(texts(2), length), 0)
		q := Query{MinDocuments: 5}
		if result := compare(t, a, b, q, 0); result.Changed > 0 || result.Compared < 100 {
			t.Errorf("in lines of %d, %d of %d words differ: %v", length, result.Changed, result.Compared, result.Changes)
		}
		if result := compare(t, a, swap(t, b, "t1w2", "t3w9"), q, 0); result.Changed != 2 || min(result.Changes[0].Word, result.Changes[1].Word) != "t1w2" {
			t.Errorf("in lines of %d, a swap gives %v", length, result.Changes)
		}
	}
}

func TestTooLittleTextIsRefused(t *testing.T) {
	a := read(t, topical(1, 5), 0)
	if _, err := Compare(t.Context(), a, a, Default(), job.Options{TempDir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "too small") {
		t.Errorf("got %v", err)
	}
}

func TestAgreementIsTheMeanOverPairsApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const n = 20
	u := &newUses(nil, 1)[0]
	var units [][]float32
	for range n {
		contexts := make([]float32, dims)
		for j := range contexts {
			contexts[j] = random.Float32() - 0.3
		}
		u.addBlock(contexts)
		units = append(units, slices.Clone(u.last))
	}
	sum, pairs := 0.0, 0.0
	for i := range units {
		for j := range i - 1 {
			sum += dot(units[i], units[j])
			pairs++
		}
	}
	if got := u.agreement(); math.Abs(got-sum/pairs) > 1e-6 {
		t.Errorf("got %v, want %v", got, sum/pairs)
	}
}

func TestCommonShiftIsNoDifference(t *testing.T) {
	// Word i points along axis i, and in the second corpus also along the last axis.
	uses := [2][]use{newUses(nil, 100), newUses(nil, 100)}
	for side := range uses {
		for row := range uses[side] {
			for range blocks {
				contexts := make([]float32, dims)
				contexts[row], contexts[dims-1] = 1, float32(side)
				uses[side][row].addBlock(contexts)
			}
		}
	}
	before := difference(&uses[0][0], &uses[1][0])
	dropCommonShift(uses)
	if after := difference(&uses[0][0], &uses[1][0]); before < 0.2 || after > 0 {
		t.Errorf("the score went from %v to %v", before, after)
	}
}

// TestRealText gives the figures of docs/drift.md. LEXSPACE_DRIFT_TEXT names a
// corpus with a document a line, and LEXSPACE_DRIFT_SEED draws the splits and the swaps.
// The parts are then given as a sentence a line.
func TestRealText(t *testing.T) {
	path := os.Getenv("LEXSPACE_DRIFT_TEXT")
	if path == "" {
		t.Skip("LEXSPACE_DRIFT_TEXT is not set")
	}
	seed, errSeed := strconv.ParseUint(cmp.Or(os.Getenv("LEXSPACE_DRIFT_SEED"), "1"), 10, 64)
	data, err := os.ReadFile(path)
	if err := cmp.Or(err, errSeed); err != nil {
		t.Fatal(err)
	}
	random, lines := rand.New(rand.NewPCG(seed, 0)), strings.Split(string(data), "\n")
	for _, ratio := range []int{1, 10} {
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		small := lines[:len(lines)/(ratio+1)]
		a, b := read(t, sentences(lines[len(small):]), 0), read(t, sentences(small), 0)
		q := Default()
		q.Top, q.Neighbours = math.MaxInt, 0
		null := compare(t, a, b, q, 0)
		t.Logf("%d to 1, unchanged: %d of %d words, first %v", ratio, null.Changed, null.Compared, null.Changes[:min(3, null.Changed)])
		words := inDocuments(b.Rules, small, 20)
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		words = words[:40]
		planted := compare(t, a, swap(t, b, words...), q, 0)
		var ranks []int
		for i, change := range planted.Changes {
			if slices.Contains(words, change.Word) {
				ranks = append(ranks, i+1)
			}
		}
		t.Logf("%d to 1, %d words swapped: %d listed, %d of them planted, at %v", ratio, len(words), planted.Changed, len(ranks), ranks)
		if null.Changed > null.Compared/200 || len(ranks) < 10 || ranks[9] != 10 {
			t.Error("chance shows, or the planted words are not first")
		}
	}
}

func sentences(lines []string) []string {
	return []string{strings.ReplaceAll(strings.Join(lines, "\n"), ". ", ".\n")}
}

// inDocuments returns the words that are in at least so many lines, sorted.
func inDocuments(rules text.Rules, lines []string, least int) (words []string) {
	counts := map[string]int{}
	for _, line := range lines {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(rules.Words(line)))) {
			if counts[word]++; counts[word] == least {
				words = append(words, word)
			}
		}
	}
	slices.Sort(words)
	return words
}

func BenchmarkCompare(b *testing.B) {
	first, second := read(b, topical(1, 10_000), 0), swap(b, read(b, topical(2, 10_000), 0), "t1w2", "t5w9")
	for b.Loop() {
		compare(b, first, second, Default(), 0)
	}
}

func ExampleCompare() {
	ctx := context.Background()
	before, after := strings.Join(topical(1, 500), "\n"), strings.Join(topical(2, 500), "\n")
	after = strings.NewReplacer("t1w2 ", "t5w9 ", "t5w9 ", "t1w2 ").Replace(after)
	var corpora []*index.Corpus
	for _, lines := range []string{before, after} {
		corpus, err := index.Read(ctx, index.Input{Sources: []text.Source{text.Stream("text", strings.NewReader(lines))}}, job.Options{})
		if err != nil {
			panic(err)
		}
		defer corpus.Close()
		corpora = append(corpora, corpus)
	}
	result, err := Compare(ctx, corpora[0], corpora[1], Default(), job.Options{})
	fmt.Println(result.Changed, "words differ;", err)
	// Output: 2 words differ; <nil>
}
