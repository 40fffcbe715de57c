package forms

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/porter"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"github.com/lexspace/lexspace/index/text"
)

var stemmers = [...]struct {
	name, code string // the code is of ISO 639-1
	stem       func(*snowballstem.Env) bool
}{
	{"arabic", "ar", arabic.Stem},
	{"danish", "da", danish.Stem},
	{"dutch", "nl", dutch.Stem},
	{"english", "en", english.Stem},
	{"finnish", "fi", finnish.Stem},
	{"french", "fr", french.Stem},
	{"german", "de", german.Stem},
	{"hungarian", "hu", hungarian.Stem},
	{"irish", "ga", irish.Stem},
	{"italian", "it", italian.Stem},
	{"norwegian", "no", norwegian.Stem},
	{"porter", "", porter.Stem},
	{"portuguese", "pt", portuguese.Stem},
	{"romanian", "ro", romanian.Stem},
	{"russian", "ru", russian.Stem},
	{"spanish", "es", spanish.Stem},
	{"swedish", "sv", swedish.Stem},
	{"tamil", "ta", tamil.Stem},
	{"turkish", "tr", turkish.Stem},
}

// maxStemmed is the longest word that is stemmed, in bytes. A stemmer copies
// the word at each change, which is quadratic on a long token.
const maxStemmed = 256

// Languages returns the names of the Snowball stemmers. "porter" is the older one for English.
func Languages() []string {
	names := make([]string, len(stemmers))
	for i, s := range stemmers {
		names[i] = s.name
	}
	return names
}

// Language returns the name of the stemmer for a language, which is given by
// its English name or its two-letter code, in any letter case.
func Language(language string) (string, error) {
	i, err := findStemmer(language)
	return stemmers[i].name, err
}

func findStemmer(language string) (int, error) {
	for i, s := range stemmers {
		if language != "" && (strings.EqualFold(language, s.name) || strings.EqualFold(language, s.code)) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("no stemmer for %q: use %s", language, strings.Join(Languages(), ", "))
}

// Stemmer returns the Snowball stemmer for a language, named as for [Language].
// Goroutines may share it. It expects lower case, and never empties a word.
func Stemmer(language string) (func(word string) string, error) {
	return StemmerFor(text.Rules{}, language)
}

// StemmerFor is [Stemmer] for the words of a saved index or space, which keeps the stems of its version of the rules.
func StemmerFor(rules text.Rules, language string) (func(word string) string, error) {
	i, err := findStemmer(language)
	if err != nil {
		return nil, err
	}
	stem := func(word string) string {
		if len(word) > maxStemmed || !utf8.ValidString(word) {
			return word
		}
		env := snowballstem.NewEnv(word)
		stemmers[i].stem(env)
		return cmp.Or(env.Current(), word)
	}
	if rules.Legacy() {
		return stem, nil
	}
	return withSpellings(stemmers[i].name, stem), nil
}

// withSpellings adds to a stemmer the spellings that Snowball 3 knows, and the library's older stemmers do not.
func withSpellings(language string, stem func(string) string) func(string) string {
	switch language {
	case "french":
		return func(word string) string { return stem(dropElision(word)) }
	case "romanian": // the stemmer knows only the cedilla, which stood in for the comma below
		toCedilla := strings.NewReplacer("ș", "ş", "ț", "ţ")
		toComma := strings.NewReplacer("ş", "ș", "ţ", "ț")
		return func(word string) string { return toComma.Replace(stem(toCedilla.Replace(word))) }
	case "russian":
		return func(word string) string { return stem(strings.ReplaceAll(word, "ё", "е")) }
	}
	return stem
}

// dropElision returns a French word without the elided one before it, as in l'eau and qu'il.
func dropElision(word string) string {
	first, rest, _ := strings.Cut(strings.Replace(word, "’", "'", 1), "'")
	if rest != "" && (first == "qu" || len(first) == 1 && strings.Contains("cdjlmnst", first)) {
		return rest
	}
	return word
}
