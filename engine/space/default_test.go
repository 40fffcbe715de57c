package space_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// topical returns lines that each draw on one of some topics. spell names a topic's word.
func topical(lines, topics, words int, seed uint64, spell func(r *rand.Rand, topic, word int) string) string {
	r := rand.New(rand.NewPCG(seed, 0))
	var corpus strings.Builder
	for range lines {
		topic := r.IntN(topics)
		for range 10 {
			if r.IntN(2) == 0 { // half of the text is noise
				fmt.Fprint(&corpus, spell(r, r.IntN(topics), r.IntN(words)), " ")
			} else {
				fmt.Fprint(&corpus, spell(r, topic, r.IntN(words)), " ")
			}
		}
		corpus.WriteByte('\n')
	}
	return corpus.String()
}

// stem returns seven letters that say nothing of their number.
func stem(number int) string {
	r := rand.New(rand.NewPCG(uint64(number), 1))
	letters := make([]byte, 7)
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return string(letters)
}

func TestFormsPoolTheirEvidence(t *testing.T) {
	const topics, words = 30, 20
	endings := []string{"", "a", "om", "u", "ami", "ov", "e", "akh", "y", "yam"}
	corpus := corpusOf(t, topical(4000, topics, words, 1, func(r *rand.Rand, topic, word int) string {
		return stem(topic*words+word) + endings[r.IntN(len(endings))]
	}))
	// mistakes counts the words that are nearer to one of the next topic than to one of their own.
	mistakes := func(s space.Settings) (wrong int) {
		_, rows := buildFrom(t, corpus, s, job.Options{}).rows(t)
		if own := cosineOf(rows[stem(0)], rows[stem(0)+"a"]); own > 0.99 {
			t.Errorf("two forms have the cosine %.3f, and so no vectors of their own", own)
		}
		for n := 0; n+words < topics*words; n += 2 {
			if a, b, c := rows[stem(n)], rows[stem(n+1)], rows[stem(n+words)]; b != nil && c != nil && cosineOf(a, b) < cosineOf(a, c) {
				wrong++
			}
		}
		return wrong
	}
	pooled := small()
	pooled.MinCount = 1
	apart := pooled
	apart.Families = 0
	buildFrom(t, corpus, pooled, job.Options{Threads: 1}).sameFile(t, buildFrom(t, corpus, pooled, job.Options{Threads: 5}), "on five threads")
	if pooled, alone := mistakes(pooled), mistakes(apart); 2*pooled >= alone {
		t.Errorf("%d mistakes with families, and %d without", pooled, alone)
	}
}

func TestRepeatedTextIsCountedAFewTimes(t *testing.T) {
	clean := zipf.Text(60_000, 1)
	footer := fmt.Sprintf("%s, subscribe %s to the %s newsletter for %s cookies.", zipf.Word(300), zipf.Word(301), zipf.Word(302), zipf.Word(303))
	var lines, inline strings.Builder
	for words := range slices.Chunk(strings.Fields(clean), 100) {
		fmt.Fprintf(&lines, "%s\n%s\n", strings.Join(words, " "), footer)
		fmt.Fprintf(&inline, "%s %s ", strings.Join(words, " "), footer)
	}
	count := func(s saved) uint64 {
		row, _, _ := s.Row("newsletter")
		word, n, _ := s.Word(row)
		return n * uint64(strings.Count(word, "newsletter"))
	}
	for name, corpus := range map[string]string{"as lines": lines.String(), "inside a line": inline.String()} {
		s := buildFrom(t, corpusOf(t, corpus), small(), job.Options{})
		all := uint64(strings.Count(corpus, footer))
		if n := count(s); n < 3 || n > 40 || s.Info().Repeated < 10*(all-n) {
			t.Errorf("%s: %d of %d copies stayed, and %d words were left out", name, n, all, s.Info().Repeated)
		}
		s.sameFile(t, buildFrom(t, indextest.Corpus(t, corpus, text.Format{}, 9000), small(), job.Options{Threads: 3}), name+", in segments")
	}
	ids := indextest.Corpus(t, lines.String(), text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, 0)
	if n, all := count(buildFrom(t, ids, small(), job.Options{})), strings.Count(lines.String(), footer); n != uint64(all) {
		t.Errorf("under the whitespace tokenizer, %d of %d copies count", n, all)
	}
}

func TestASmallPartGetsTheVectorsOfItsOwnBuild(t *testing.T) {
	foreign := func(text string) string {
		return strings.Map(func(c rune) rune {
			if 'a' <= c && c <= 'z' {
				return c - 'a' + 'а'
			}
			return c
		}, text)
	}
	major, minor := zipf.Text(120_000, 1), foreign(zipf.Text(20_000, 2))
	settings := small()
	settings.Dims = 64
	mixed := buildFrom(t, corpusOf(t, major+minor), settings, job.Options{})
	_, got := mixed.rows(t)
	for name, part := range map[string]string{"large": major, "small": minor} {
		words, want := buildFrom(t, corpusOf(t, part), settings, job.Options{}).rows(t)
		for _, word := range words[:200] {
			if cosine := cosineOf(got[word], want[word]); !(cosine > 0.99) {
				t.Fatalf("%q of the %s part has the cosine %.3f with its own build's; the parts have %v words", word, name, cosine, mixed.Info().Communities)
			}
		}
	}

	ix := indextest.Open(t, major+minor, text.Format{}, 50_000)
	basis := filepath.Join(t.TempDir(), "basis")
	_, err := space.LearnBasis(t.Context(), basis, ix, settings, job.Options{Memory: 2 << 20})
	parts := []string{basis + "1", basis + "2"}
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = space.BuildPart(t.Context(), parts[i], ix, basis, i+1, len(parts), nil, job.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	mixed.sameFile(t, saveWith(t, func(path string) (space.Info, error) {
		return space.Join(t.Context(), path, basis, parts, job.Options{})
	}), "a split build")

	word := foreign(zipf.Word(40))
	like := buildLike(t, corpusOf(t, minor), buildLike(t, corpusOf(t, major), mixed))
	if _, again := like.rows(t); !(cosineOf(again[word], got[word]) > 0.999) {
		t.Errorf("like the mix, the small part's text gives %q the cosine %.3f", word, cosineOf(again[word], got[word]))
	}
	placed := make([]float32, mixed.Dims())
	if _, err := mixed.Locate(placed, word, space.Guess{Examples: strings.Split(minor, "\n")}); err != nil || !(cosineOf(placed, got[word]) > 0.5) {
		t.Errorf("its examples give %q the cosine %.3f, %v", word, cosineOf(placed, got[word]), err)
	}
}

func TestOrderInABasketMeansNothing(t *testing.T) {
	var sorted, shuffled strings.Builder
	zipf.WriteBaskets(&sorted, 1000, 50, 3000, 1)
	r := rand.New(rand.NewPCG(1, 2))
	for line := range strings.Lines(sorted.String()) {
		items := strings.Fields(line)
		r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		fmt.Fprintln(&shuffled, strings.Join(items, " "))
	}
	settings := space.Baskets()
	settings.Dims = 64
	build := func(corpus string) saved {
		return buildFrom(t, indextest.Corpus(t, corpus, text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, 0), settings, job.Options{})
	}
	s := build(sorted.String())
	s.sameFile(t, build(shuffled.String()), "shuffled baskets")
	words, _ := s.rows(t)
	if purity := s.purity(t, words[:200], func(item string) string { return strings.Split(item, "-")[0] }); purity < 0.95 {
		t.Errorf("only %.2f of neighbours are of the same cluster", purity)
	}
}

func TestOneDocumentCannotBeTheContexts(t *testing.T) {
	for _, corpus := range []string{strings.Repeat("a b c ", 50), "a title\n" + strings.Repeat("a b c ", 50)} {
		_, err := space.Build(t.Context(), filepath.Join(t.TempDir(), "x"), corpusOf(t, corpus), space.LSA(true), job.Options{})
		if err == nil || !strings.Contains(err.Error(), "all words would be alike") {
			t.Errorf("got %v", err)
		}
	}
}

func TestGuessesNeedAReason(t *testing.T) {
	corpus := strings.Repeat("they receive and provide the letters\nwe recited until the ovid poems\nproviders recite provided poems\n", 5)
	s := buildFrom(t, corpusOf(t, corpus), space.Default(), job.Options{})
	for word, want := range map[string]string{"recieve": "receive", "untill": "until", "leters": "letters", "provade": "provide", "covid": "", "thy": "", "zzyzx": ""} {
		nearest, err := s.Similar(t.Context(), word, space.Query{Top: 1, Guess: space.Guess{Spelling: true}})
		if (err != nil) != (want == "") || err == nil && nearest[0].Word != want {
			t.Errorf("%s: got %v, %v, want %q", word, nearest, err, want)
		}
	}
}

func TestHideFormsHidesOnlyWhatARuleJoins(t *testing.T) {
	for _, class := range []string{"", "/NOUN"} {
		table := &interop.Table{Dims: 2, Words: strings.Fields("violin violins viola cello")}
		for i := range 3000 {
			table.Words = append(table.Words, stem(i/2)+"s"[:i%2])
		}
		for i := range table.Words {
			table.Words[i] += class
			table.Values = append(table.Values, 1, float32(i))
		}
		nearest, err := importTable(t, table).Similar(t.Context(), "violin"+class, space.Query{Top: 2, HideForms: true})
		if err != nil || nearest[0].Word != "viola"+class || nearest[1].Word != "cello"+class {
			t.Errorf("got %v, %v", nearest, err)
		}
	}
}
