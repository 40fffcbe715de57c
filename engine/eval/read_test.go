package eval

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/search"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func saveSheet(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkReader reads files that must give want, and files that must give a message.
func checkReader[T any](t *testing.T, read func(path string) (T, error), want T, good []string, bad map[string]string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	for _, content := range good {
		if got, err := read(saveSheet(t, path, content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
	for content, message := range bad {
		if _, err := read(saveSheet(t, path, content)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: got %v, want %q", content, err, message)
		}
	}
}

func TestReadRatings(t *testing.T) {
	want := []RatedPair{{"oak", "elm", 7.5}, {"oak", "fog", 1}}
	checkReader(t, func(path string) ([]RatedPair, error) { return ReadRatings(path, "") }, want, []string{
		"oak\telm\t7.5\noak\tfog\t1",
		"\ufeffWord 1\tWord 2\tHuman (mean)\r\noak\telm\t7.5\r\noak\tfog\t1\r\n",
		"Word 1 Word 2 Human (mean)\noak elm 7.5\noak   fog 1\n",
		"Word 1,Word 2,Human (mean),1,2\noak,elm,7.5,7,8\noak,fog,1,0,2\n",
		"Trees we rated in 2020;;\n;;\nleft;right;mark\noak;elm;7,5\n;;\n# fog next\noak;fog;1\n",
		`"oak","elm","7,5"` + "\n" + `oak, "fog", 1`,
		",a,b,x\n0,oak,elm,7.5\n1,oak,fog,1\n",
		"a,b,Rating (0-10)\noak,elm,7.5\noak,fog,1\n",
		"score,word1,word2\n7.5,oak,elm\n1,oak,fog\n",
		"7.5 oak elm\n1 oak fog\n",
		"oak-n elm-n 7.5\noak-n fog-v 1\n",
		"word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\noak\telm\tN\t7.5\t4\t1\noak\tfog\tN\t1\t4\t2\n",
	}, map[string]string{
		"":                           "empty",
		"a,b,about 7\nc,d,1\n":       "f:1: expected two words and a rating",
		"\"a\nb\",c,1\nd,e,2\n":      "f:1: a quote is not closed",
		"a b c\n":                    "f:1: expected two words and a rating",
		"a b 1\nc d NaN\n":           `f:2: the rating "NaN"`,
		"a b NA\nc d 1\n":            "f:1: expected two words and a rating",
		"oak,elm,high\nc,d,1\n":      "f:1: expected two words and a rating",
		"Oak elm 7\nc\td\t1\n":       "f:1: expected two words and a rating",
		"a,b,\nc,d,1\n":              "f:1: expected two words and a rating",
		"a b 1\nc d\n":               "f:2: expected 3 cells",
		"a,b,1\nc,d,1,5\n":           "f:2: expected 3 cells",
		"a,b,1\nc,,2\n":              "f:2: a word is missing",
		"a;b;900\nc;d;1,200\n":       "f:2: the comma",
		"a b 1\ncaf\xe9 d 2\n":       "f:2: this is not UTF-8",
		"l,r,ann,bob\noak,elm,1,2\n": `3 "ann", 4 "bob"`,
	})
	for _, column := range []string{"BOB", "4"} {
		checkReader(t, func(path string) ([]RatedPair, error) { return ReadRatings(path, column) }, want,
			[]string{"l,r,score,bob\noak,elm,3,7.5\noak,fog,3,1\n", "#id;l;r;bob;\n0;oak;elm;7.5;\n1;oak;fog;1;\n"}, map[string]string{"a b 1\n": "does not name"})
	}
}

func TestANamedColumnAllowsRaggedRows(t *testing.T) {
	checkReader(t, func(path string) ([]RatedPair, error) { return ReadRatings(path, "3") }, []RatedPair{{"oak", "elm", 7.5}, {"oak", "fog", 1}},
		[]string{"oak\telm\t7.5\t7\noak\tfog\t1\t2\t0\n", "oak elm 7.5 7 8\noak fog 1\n"}, map[string]string{"a,b,1\nc,d,1,5\n": "f:2: expected 3 cells"})
}

func TestReadOneLineSynonyms(t *testing.T) {
	checkReader(t, func(path string) ([]SynonymItem, error) { return ReadSynonyms(path, "") },
		[]SynonymItem{{"big", []string{"large", "wet", "shy"}, 0}, {"ill", []string{"sick", "red", "odd"}, 0}}, []string{
			"big | large | wet | shy\nill | sick | red | odd\n",
			"Our small test of synonyms for you\nbig large wet shy\n\nill sick red odd\n",
			"Test,,,\nPrompt,Correct answer,Choice 2,Choice 3\nbig,large,wet,shy\nill,sick,red,odd\n",
		}, map[string]string{
			"question,A,B,answer\nbig,wet,large,B\n":        "f:1: the columns must be",
			"word,answer,wrong,notes\nbig,large,wet,easy\n": "f:1: the columns must be",
			"word,answer,wrong\n":                           "f:1: the table has a header but no rows",
			"x y z\nd e f g h\ni j k l m":                   "f:1: expected a prompt and 4 choices",
			"x|y|z\nd|e\n":                                  "f:2: expected a prompt",
			"x|y|z\nd||f\n":                                 "f:2: expected a prompt",
			"1. big\na. x\nb. y\n":                          "needs answers",
			"x y z\nd e f g\nh i j":                         "f:2: expected a prompt",
		})
}

func TestReadLetteredSynonyms(t *testing.T) {
	const questions = "1.\tbig\na.\twet\nb.\tlarge\n\n2.\till\na.\tsick\nb.\tred\n"
	want := []SynonymItem{{"big", []string{"wet", "large"}, 1}, {"ill", []string{"sick", "red"}, 0}}
	checkReader(t, func(path string) ([]SynonymItem, error) {
		saveSheet(t, path+".ans", "1\t(x,y,-)\t1\tb\n\n2\t(x,y,-)\t2\ta\n")
		return ReadSynonyms(path, "")
	}, want, []string{questions, "Test\n1) big\nA) wet\nB) large\n,\n2,ill\na,sick\nb,red\n"}, map[string]string{
		"1. big\na. wet\nc. large\n":          "f:3: expected choice b",
		questions + "2. old\n":                "f:8: item 2 was already on line 5",
		questions + "3. old\na. aged\nb. new": `f:8: item "old" has no answer`,
		questions + "stray\n":                 "f:8: expected",
	})
	checkReader(t, func(path string) ([]SynonymItem, error) {
		return ReadSynonyms(saveSheet(t, path+".qst", questions), path)
	}, want, []string{"item,answer\n2,A\n1,B\n"}, map[string]string{
		"1 b\n2 c\n": "f:2: item 2 has no choice c",
		"1 b\n1 a\n": "f:2: item 1 is answered twice",
		"1 b\n3 a\n": "f:2: the questions have no item 3",
		"1 b\n2\n":   "f:2: expected",
	})
}

func TestReadAnalogies(t *testing.T) {
	checkReader(t, ReadAnalogies, []AnalogyQuestion{{"more than one", [4]string{"Ox", "oxen", "cat", "cats"}}}, []string{
		": more than one\nOx oxen cat cats\n",
		"word4,note,word3,word2,word1\n: more than one\ncats,x,cat,oxen,Ox\n",
		"Plurals\n\nword1;word2;word3;word4\n: more than one;;;\nOx;oxen;cat;cats\n",
	}, map[string]string{
		": s\nw x y z\nw x y\n":             "f:3: expected four words",
		"w x y\nw x y z\n":                  "f:1: expected four words",
		"Our test of nouns\n: s\nw x y z\n": "f:1: this may be a title",
		": only a section\n":                "no line has a question",
	})
}

func FuzzWordTestReaders(f *testing.F) {
	for _, seed := range []string{"a,b,1\n,,2,3\n", ": s\nw x y z\n", "1. a\na. b\nb. c\n1 a\n", `"a" "b c" 1`} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "f.ans")
	f.Fuzz(func(t *testing.T, content string) {
		saveSheet(t, path, content)
		pairs, err1 := ReadRatings(path, "")
		items, err2 := ReadSynonyms(path, "")
		questions, err3 := ReadAnalogies(path)
		if (err1 == nil) != (len(pairs) > 0) || (err2 == nil) != (len(items) > 0) || (err3 == nil) != (len(questions) > 0) {
			t.Errorf("want items or an error: %v, %v; %v, %v; %v, %v", pairs, err1, items, err2, questions, err3)
		}
	})
}

// TestNoMixOfFragmentsPanics covers every reader that is built on package sheet, but those of senses.
func TestNoMixOfFragmentsPanics(t *testing.T) {
	fragments := rapid.SampledFrom([]string{"\n", "\n", "\n", "\t", "\t", ",", ",", ";", "|", " ", " ", `"`, `""`, "'", "#", "!!", ":", "[", "]", "->", "<top>",
		"1", "2", "0.5", "a", "B", "word", "id", "text", "sense", "lemma", "qid,pid,rank", "a,b,c,d", `{"id":1,"text":`, "}"})
	path := filepath.Join(t.TempDir(), "f.csv")
	rapid.Check(t, func(rt *rapid.T) {
		content := strings.Join(rapid.SliceOfN(fragments, 0, 25).Draw(rt, "file"), "")
		saveSheet(t, path, content)
		check := func(_ any, err error) {
			if err != nil && !strings.HasPrefix(err.Error(), path) {
				rt.Fatalf("the error does not name the file: %v", err)
			}
		}
		check(ReadRatings(path, ""))
		check(ReadSynonyms(path, ""))
		check(ReadAnalogies(path))
		check(ReadTopics(path))
		check(ReadRun(path))
		check(ReadSenseAnswers(path))
		check(forms.ReadLemmas(path))
		check(search.ReadQueries(strings.NewReader(content), path, false))
		_, _, err := forms.ReadStopWords(path)
		check(nil, err)
	})
}
