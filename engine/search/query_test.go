package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
	"pgregory.net/rapid"
)

func TestFormsMatchInTheIndexsLanguage(t *testing.T) {
	for _, c := range []struct{ language, corpus, query string }{
		{"english", "cakes\nbread", "cake"},
		{"english", "the man is dying\nthe man is well", "dies"},
		{"german", "die Häuser und der Wald\nder Hund und die Katze", "Haus"},
		{"russian", "он не пришёл на ёлку\nи в лесу", "елками"},
		{"french", "l'eau de la source\nle pain et les roses", "eaux"},
		{"dutch", "de maan van het dorp\nhet brood en de kaas", "manen"},
		{"spanish", "las canciones de los niños\nel pan y la sal", "canción"},
		{"arabic", "في المدرسة من الصباح\nعلى الطريق إلى البيت", "مدرسة"},
	} {
		s := open(t, c.corpus, 0, Settings{})
		if got, _ := find(t, s, Query{Text: c.query}); got[0] != 1 || s.given.language() != c.language {
			t.Errorf("%s finds %v, in %s", c.query, got, s.given.language())
		}
		if _, err := s.Search(t.Context(), Query{Text: c.query, Plain: true}); !errors.Is(err, ErrUnknown) {
			t.Errorf("plain %s gives %v", c.query, err)
		}
	}
}

func TestOwnStemsKeepTheSpacesStopWordsAndLeaveIdsAlone(t *testing.T) {
	s := open(t, instruments, 0, Settings{Space: buildSpace(t, instruments, space.Forms{Stop: []string{"bow"}})})
	if got, result := find(t, s, Query{Text: "violins"}); got[0] != 1 || len(result.Widened) != 1 {
		t.Errorf("got %+v", result)
	}
	s, _ = New(indextest.Open(t, "items\nitem\n", text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, 0), Settings{})
	if got, _ := find(t, s, Query{Text: "item"}); !slices.Equal(got, []uint64{2}) {
		t.Errorf("an id finds %v", got)
	}
}

func TestEverySpellingIsFoundFromItsForm(t *testing.T) {
	word := rapid.StringMatching(`(l'|qu')?[aäbeélmn]{1,6}(e|en|es|ement|emment|aux|ung|s)?`)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 60).Draw(t, "words")
		language := rapid.SampledFrom(languages).Draw(t, "language")
		s := open(t, strings.Repeat(language.words+" ", 3)+strings.Join(words, " "), 0, Settings{})
		d := s.given.withOwnStems()
		for _, word := range words {
			if found := d.spellings(d.form(word)); !slices.Contains(found, word) {
				t.Fatalf("in %s, %s has the form %s, whose spellings are %q", language.name, word, d.form(word), found)
			}
		}
	})
}

func TestBetterOfTwo(t *testing.T) {
	filler := strings.Repeat("and so on ", 10)
	for query, corpus := range map[string]string{
		"universe":      "the university\nthe universe",
		"heat flow":     filler + "heat " + filler + "flow\n" + filler + filler + "flow heat",
		"violin":        "see " + filler + "violin\nsee violin " + filler,
		"what is flour": "what " + filler + "\nflour " + filler + "\nflour " + filler + filler,
	} {
		if got, _ := find(t, open(t, corpus, 0, Settings{}), Query{Text: query}); got[0] != 2 {
			t.Errorf("%s finds %v", query, got)
		}
	}
}

func TestOperatorsAgainstEveryDocument(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("ant bee cow cows ,"))
	phrase := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(append(rapid.SliceOfN(words, 0, 2).Draw(t, "words"), "ant"), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		documents := append(rapid.SliceOfN(rapid.SliceOfN(words, 0, 8), 10, 40).Draw(t, "documents"), []string{"ant"})
		s := open(t, lines(documents), rapid.SampledFrom([]int{0, 31}).Draw(t, "cut"), Settings{})
		s.walkBudget = 1
		for range 10 {
			with, without := phrase.Draw(t, "with"), "bee "+phrase.Draw(t, "without")
			var want []uint64
			for i, document := range documents {
				line := " " + strings.Join(document, " ") + " "
				if strings.Contains(line, " "+with+" ") && !strings.Contains(line, " "+without+" ") && !strings.Contains(line, "cow") {
					want = append(want, uint64(i+1))
				}
			}
			result, err := s.Search(t.Context(), Query{Text: fmt.Sprintf(`bee -cow, "%s" -“%s”`, with, without), Top: math.MaxInt})
			var got []uint64
			for _, h := range result.Hits {
				got = append(got, h.Document)
			}
			if slices.Sort(got); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %v, %v, want %v", got, err, want)
			}
		}
	})
}

func TestWhatIsNoOperator(t *testing.T) {
	s := open(t, "well\nknown help 5\n", 0, Settings{})
	for _, q := range []Query{
		{Text: "well-known"}, {Text: "well --help"}, {Text: "well -5"}, {Text: "well - known"}, {Text: `"well known`},
		{Text: `5" well known 5"`}, {Text: `well "" known`}, {Text: `"well known" -help`, Literal: true},
	} {
		if got, _ := find(t, s, q); len(got) != 2 {
			t.Errorf("%+v finds %v", q, got)
		}
	}
}

func TestTitleThatIsTheQueryComesFirst(t *testing.T) {
	var corpus strings.Builder
	add := func(title, text string) { fmt.Fprintf(&corpus, "{\"title\": %q, \"text\": %q}\n", title, text) }
	for range 2 * poolSize {
		add("The C Library", "c c++ the c library, and the who")
	}
	filler := strings.Repeat("far from it ", 50)
	add("C++", filler)
	add("C", filler)
	add("The Who", filler)
	for _, cut := range []int{0, 101} {
		s, _ := New(indextest.Open(t, corpus.String(), text.Format{Layout: "jsonl"}, cut), Settings{})
		for query, title := range map[string]string{"c++": "C++", "c": "C", "the who?": "The Who", `"The Who"`: "The Who"} {
			if _, result := find(t, s, Query{Text: query, Top: 1, Detail: Sources}); result.Hits[0].Title != title {
				t.Errorf("%s finds %+v", query, result.Hits)
			}
		}
		if got, _ := find(t, s, Query{Text: "the who -far", Top: 1}); got[0] > 2*poolSize {
			t.Errorf("a title brings back document %d, which is left out", got[0])
		}
	}
}

func TestPagesMakeUpTheRanking(t *testing.T) {
	s := open(t, lines(generate(150, 20)), 0, Settings{})
	for _, plain := range []bool{false, true} {
		q := Query{Text: "w2 w9", Top: math.MaxInt, Plain: plain}
		want, _ := find(t, s, q)
		var got []uint64
		for q.Top = 7; ; q.Skip += q.Top {
			page, result := find(t, s, q)
			got = append(got, page...)
			if !result.More {
				break
			}
		}
		q.Skip = math.MaxInt
		if beyond, _ := find(t, s, q); len(want) <= poolSize || !slices.Equal(got, want) || len(beyond) > 0 {
			t.Errorf("pages give %v and then %v, want %v", got, beyond, want)
		}
	}
}

func TestMarks(t *testing.T) {
	s := open(t, "The Violins, and the cello of the king.\n", 0, Settings{})
	for query, want := range map[string]string{
		"violin, cello":       "The [Violins], and the [cello] of the (king).",
		"what is the violin":  "The [Violins], and the (cello) of the (king).",
		`"of the king" -oboe`: "The (Violins), and the (cello) [of] [the] [king].",
	} {
		_, result := find(t, s, Query{Text: query, Detail: Snippets})
		got := ""
		for _, p := range result.Hits[0].Parts {
			got += fmt.Sprintf(map[Mark]string{"": "%s", QueryWord: "[%s]", WidenedWord: "(%s)"}[p.Mark], p.Text)
		}
		if got != want {
			t.Errorf("%s marks %s", query, got)
		}
	}
}

func TestSnippetShowsWordsThatStandTogether(t *testing.T) {
	filler := strings.Repeat("and so on, ", 20)
	s := open(t, filler+"bow for a violin "+filler+"violin bow "+filler, 0, Settings{})
	if _, result := find(t, s, Query{Text: "violin bow", Detail: Snippets}); !strings.Contains(result.Hits[0].Snippet, "violin bow") {
		t.Errorf("got %+v", result.Hits)
	}
}

func TestSlipsAreRespelled(t *testing.T) {
	s := open(t, instruments, 0, Settings{Space: buildSpace(t, "a bowl of flour\n", space.Forms{})})
	for query, want := range map[string]string{`"Voilin strings" -cake`: `"violin strings" -cake`, "oven bowl": "", "oven cak3": "", "oven zzzzz": ""} {
		if _, result := find(t, s, Query{Text: query}); result.Suggestion != want {
			t.Errorf("%s is respelled as %q", query, result.Suggestion)
		}
	}
	_, err := s.Search(t.Context(), Query{Text: "a violn, celo"})
	if unknown, ok := errors.AsType[*vocab.UnknownError](err); !ok || !errors.Is(err, ErrUnknown) || unknown.Suggestions[0] != "a violin, cello" {
		t.Errorf("got %v", err)
	}
}

// A walk that is cut short must not be kept for the next query.
func TestCancelledWalkIsForgotten(t *testing.T) {
	s := open(t, instruments, 0, Settings{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	r := s.newRequest(cancelled, Query{Plain: true})
	if _, err := r.score(weighted{term: r.terms.term("oven")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got, _ := find(t, s, Query{Text: "oven", Plain: true}); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}
