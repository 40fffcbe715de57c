package forms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/forms"
)

// checkReader compares what read makes of each file with the result, or a part of the error, that is wanted.
func checkReader[T any](t *testing.T, read func(path string) (T, error), cases map[string]string) {
	path := filepath.Join(t.TempDir(), "list")
	for content, want := range cases {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := read(path); fmt.Sprint(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, %v; want %s", content, got, err, want)
		}
	}
}

func TestReadStopWords(t *testing.T) {
	const words = "[the of don't]"
	read := func(path string) (string, error) {
		words, warnings, err := forms.ReadStopWords(path)
		return fmt.Sprint(words) + strings.ReplaceAll(strings.Join(warnings, ""), path, "list"), err
	}
	checkReader(t, read, map[string]string{
		"the\nof\ndon't\n":                         words,
		"\ufeff# mine\r\n\r\n the \r\nof\r\ndon't": words,
		`"the", "of"; don't`:                       words,
		"Word\nthe,\nof,\ndon't,\n":                words,
		" | a title\nthe | article\nof\ndon't\n":   words,
		"the of don't":                             words,
		"the of don't an\nis it to be\n":           "[the of don't an is it to be]",
		`['the', 'of', "don't"]`:                   words,
		"STOP = frozenset([\n  u'the', # it's common\n  'of', 'don\\'t',\n])\n": words,
		`c("the", "of", "don\u0027t")`:                                          words,
		"STOP = set(\"\"\"\nthe of\ndon't\n\"\"\".split())":                     words,
		"'the', 'of', don't":                                                    words,
		"word,count\nthe,90\nof,41\ndon't,2\n":                                  words,
		"Our list\n\ncount,word,note\n90,the,x\n41,of,\nn/a,don't,y\n":          words,
		"the\nword\nof\n":                                                       "[the word of]",
		"the, word, of\nit, is\n":                                               "[the word of it is]",
		"the   of | two\ndon't\n":                                               words,
		"the 90\nof 41\ndon't 2\n":                                              words,
		"// mine\nthe # article\nof\ndon't\n":                                   words,
		"(\n'll\n'd\n1\n)\n":                                                    "[( 'll 'd 1 )]",
		"the\nold oak\nof the\nof\nas far as\n":                                 `[the of]list:2: "old oak" is not one word, so it stops nothing; nor do the other phrases, of which there are 2`,
		"old oak\nof the\n":                                                     "list:1: the list holds only phrases",
		`{"en": ["the"], "fr": ["le"]}`:                                         "list:1: this is a dictionary",
		"the\nd\xe9j\xe0\n":                                                     "list:2: this is not UTF-8",
		"# nothing\n":                                                           "empty",
	})
}

func TestReadLemmas(t *testing.T) {
	const table = "[{mice mouse} {was be}]"
	checkReader(t, forms.ReadLemmas, map[string]string{
		"mice\tmouse\nwas\tbe\n":                               table,
		"\ufeffmice;mouse;\r\n;;\r\nwas; be\r\n":               table,
		"\"mice\",\"mouse\"\n# was\nwas,be":                    table,
		"mice   mouse\nwas be\n":                               table,
		"My table\n\nLemma,Tag,Form\nmouse,N,mice\nbe,V,was\n": table,
		"1,000\t1000\n":                                        "[{1,000 1000}]",
		"My table\nmice\tmouse\n":                              "list:1: expected a form and its lemma",
		"mice\tmouse\n\tbe\n":                                  "list:2: expected a form and its lemma",
		"mice\tNNS\tmouse\n":                                   "list:1: 3 cells",
		"be was\nbe were\nbe is\nmouse mice\n":                 "[{was be} {were be} {is be} {mice mouse}]",
		"; A list\n[by us]\nmouse/12 -> mice\nbe\t->\twas\n":   table,
		"be -> was,were, is\n":                                 "[{was be} {were be} {is be}]",
		"be was\nmouse -> mice\nox -> oxen\n":                  "list:1: expected a lemma, -> and its forms",
		"was -> be\nis -> be\nam -> be\nmice -> mouse\n":       "seem to be the lemmas",
		"form,lemma\nform,form\nlemma,lemma\n":                 "[{form form} {lemma lemma}]",
		"saw see\nsaw saw\nlay lie\nlay lay\n":                 "list:1: the first column repeats",
		"form,lemma\n":                                         "no rows",
	})
}
