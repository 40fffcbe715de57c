package forms_test

import (
	"testing"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func TestStemmerNeverEmptiesAWord(t *testing.T) {
	letters := rapid.StringOfN(rapid.RuneFrom([]rune("aeinsty'’äßçıиаятьالـًகள்\u0301")), 1, 12, -1)
	for _, language := range forms.Languages() {
		stem, err := forms.Stemmer(language)
		if err != nil {
			t.Fatal(err)
		}
		rapid.Check(t, func(t *rapid.T) {
			if word := rapid.OneOf(letters, rapid.StringN(1, 8, -1)).Draw(t, "word"); stem(word) == "" {
				t.Fatalf("%s empties %q", language, word)
			}
		})
	}
}

func TestSpellingsShareAStem(t *testing.T) {
	for _, c := range []struct{ language, word, other, stem string }{
		{"ro", "folosește", "folosesc", "folos"},
		{"ro", "ştiinţe", "știință", "științ"},
		{"ru", "весёлый", "веселая", "весел"},
		{"fr", "l'étoile", "étoiles", "étoil"},
		{"fr", "qu’elles", "elle", "elle"},
	} {
		stem, _ := forms.Stemmer(c.language)
		if stem(c.word) != c.stem || stem(c.other) != c.stem {
			t.Errorf("%s and %s give %s and %s, want %s", c.word, c.other, stem(c.word), stem(c.other), c.stem)
		}
		if old, _ := forms.StemmerFor(text.Rules{Version: text.Version1}, c.language); old(c.word) == old(c.other) {
			t.Errorf("the stem of %s has changed under version 1", c.word)
		}
	}
	if stem, _ := forms.Stemmer("fr"); stem("aujourd'hui") != "aujourd'hui" {
		t.Error("aujourd'hui has no elided word")
	}
}

func TestLanguage(t *testing.T) {
	for given, want := range map[string]string{"English": "english", "DE": "german", "porter": "porter", "": "", "klingon": ""} {
		if got, err := forms.Language(given); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("Language(%q) = %q, %v; want %q", given, got, err, want)
		}
	}
}
