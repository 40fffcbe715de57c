package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/request"
)

// enterWorkshop makes a folder of inputs of every kind the working folder.
func enterWorkshop(t *testing.T) {
	village, err := os.ReadFile("../../testdata/village.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"v.txt":        string(village),
		"more.txt":     strings.Repeat("the zebra runs past the dog\n", 5),
		"stop.txt":     "the\n",
		"lemmas.txt":   "cat\tdog\n",
		"latin1.txt":   "caf\xe9 1 0.5\ntea 2 -1\n",
		"vectors.txt":  "tea 1 0.5\ncoffee 2 -1\n",
		"examples.tsv": "food\tThe baker bakes a [roll] in the oven.\nsound\tThe fiddler plays a drum [roll].\n",
	} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{
		"index v.txt -o v.index",
		"index more.txt -o more.index",
		"build v.index -o v.space --dims 16",
		"build v.index -o paper.space --dims 16 --preset ri2001",
		"build v.txt -o a.space --like paper.space",
		"build more.txt -o b.space --like paper.space",
	} {
		if said, err := byCommand(line); err != nil {
			t.Fatalf("%s: %s", line, said)
		}
	}
}

func byCommand(line string) (string, error) {
	said, err := exec.Command("lexspace", strings.Fields(line)...).CombinedOutput()
	return string(said), err
}

// byJSON does what the C library's lexspace_build does.
func byJSON(t *testing.T, kind, output, fields string) error {
	b, err := request.Parse(kind, fmt.Sprintf(`{"output":%q,%s}`, output, fields), nil)
	if err != nil {
		return err
	}
	return b.Run(t.Context())
}

// bytesUnder joins the files at or under a path.
func bytesUnder(t *testing.T, root string) (all []byte) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all = append(all, content...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestFlagsAndJSONGiveTheSameBytes(t *testing.T) {
	enterWorkshop(t)
	const text = `"inputs":["v.txt"],`
	seen := map[string]string{}
	for i, c := range []struct{ command, kind, fields string }{
		{"index v.txt --keep-case --docs paragraph", "index", text + `"format":{"keep_case":true,"docs":"paragraph"}`},
		{"build v.txt", "space", `"index":"v.index"`},
		{"build v.txt --preset baskets --dims 16", "space", text + `"preset":"baskets","settings":{"dims":16}`},
		{"build v.txt --dims 16 --families 0 --cap-repeats=false", "space", text + `"settings":{"dims":16,"families":0,"cap_repeats":false}`},
		{"build v.txt --rounds 0", "space", text + `"settings":{"rounds":0}`},
		{"build v.txt --preset ri2001 --dims 16 --rounds 1", "space", text + `"preset":"ri2001","settings":{"dims":16,"rounds":1}`},
		{"build v.txt --preset ri2001 --max-context 20", "space", text + `"preset":"ri2001","settings":{"max_context":20}`},
		{"build v.txt --dims 16 --tokenizer whitespace", "space", text + `"format":{"tokenizer":"whitespace"},"settings":{"dims":16}`},
		{"build v.txt --dims 16 --tokenizer whitespace --spelling 0.5", "space", text + `"format":{"tokenizer":"whitespace"},"settings":{"dims":16,"spelling":0.5}`},
		{"build v.txt --dims 16 --stem english", "space", text + `"settings":{"dims":16,"forms":{"stem":"en"}}`},
		{"build v.txt --dims 16 --phrases", "space", text + `"settings":{"dims":16,"forms":{"phrase_passes":2}}`},
		{"build v.txt --dims 16 --contexts documents", "space", text + `"settings":{"dims":16,"by_document":true}`},
		{"build v.txt --dims 16 --weights raw --window 2+1", "space", text + `"window":"2+1","settings":{"dims":16,"weights":"raw"}`},
		{"build v.txt --dims 16 --window-weights 1,0.5", "space", text + `"settings":{"dims":16,"left":[1,0.5],"right":[1,0.5]}`},
		{"build v.txt --dims 16 --stop-words stop.txt --lemmas lemmas.txt", "space", text + `"stop_words":"stop.txt","lemmas":"lemmas.txt","settings":{"dims":16}`},
		{"build v.txt --dims 16 --stem en --keep-case --seed 9007199254740993 --stop-words stop.txt", "space", text + `"dims":16,"stem":"en","keep_case":true,"seed":9007199254740993,"stop_words":["the"],"thin":null`},
		{"build v.txt --like v.space --min-count 5", "space", text + `"like":"v.space","settings":{"min_count":5}`},
		{"senses train examples.tsv --index v.index --space v.space --classifier cosmax", "senses", `"inputs":["examples.tsv"],"index":"v.index","space":"v.space","settings":{"classifier":"cosmax"}`},
		{"merge v.index more.index", "merge", `"inputs":["v.index","more.index"]`},
		{"merge a.space b.space", "merge", `"inputs":["a.space","b.space"]`},
		{"shrink v.space --max-words 20 --no-guess", "shrink", `"space":"v.space","max_words":20,"no_guess":true`},
		{"import vectors.txt", "import", `"inputs":["vectors.txt"]`},
		{"import latin1.txt --encoding latin1", "import", `"inputs":["latin1.txt"],"encoding":"latin1"`},
		{"export v.space --format npy", "export", `"space":"v.space","vectors":"npy"`},
	} {
		first, second := fmt.Sprint("flags", i), fmt.Sprint("json", i)
		if said, err := byCommand(c.command + " -o " + first); err != nil {
			t.Fatalf("%s: %s", c.command, said)
		}
		if err := byJSON(t, c.kind, second, c.fields); err != nil {
			t.Fatalf("%s: %v", c.fields, err)
		}
		made := bytesUnder(t, first)
		if !bytes.Equal(made, bytesUnder(t, second)) {
			t.Errorf("%s and {%s} give different bytes", c.command, c.fields)
		}
		if other, ok := seen[string(made)]; ok {
			t.Errorf("%s gives the bytes of %s, so both ignore an option", c.command, other)
		}
		seen[string(made)] = c.command
	}
}

func TestBadJSONIsExplained(t *testing.T) {
	for fields, want := range map[string]string{
		`"settings":{"dims":"ten"}`: `"dims" needs a whole number, not this string`,
		`"threads":-1`:              `"threads" needs a whole number from 0 to 65535, not this number -1`,
		`"settings":{"dimz":10}`:    `unknown setting "dimz"`,
		`"dimz":10`:                 `unknown setting "dimz": did you mean "dims"?`,
		`"dims":10,"settings":3`:    `"settings" must be a mapping of names to values`,
		`"stop_words":[1]`:          `"stop_words" needs a string, not this number`,
	} {
		if err := byJSON(t, "space", "x", fields); err == nil || err.Error() != want {
			t.Errorf("{%s} gave %v, want %s", fields, err, want)
		}
	}
}

func TestFlagsAndJSONAreRefusedAlike(t *testing.T) {
	enterWorkshop(t)
	const text = `"inputs":["v.txt"],`
	before := bytesUnder(t, ".")
	for _, c := range []struct{ command, kind, output, fields, reason string }{
		{"build v.txt --like v.space", "space", "v.space", text + `"like":"v.space"`, "is an input"},
		{"build v.txt --stop-words stop.txt", "space", "stop.txt", text + `"stop_words":"stop.txt"`, "is an input"},
		{"build v.txt --like v.space --dims 8", "space", "x", text + `"like":"v.space","settings":{"dims":8}`, "cannot go with"},
		{"build v.txt --rounds 0 --core 5", "space", "x", text + `"settings":{"rounds":0,"core":5}`, "at least one round"},
		{"build v.txt --contexts documents --window 3", "space", "x", text + `"window":"3","settings":{"by_document":true}`, "no use for a window"},
		{"build v.index --keep-case", "space", "x", `"index":"v.index","format":{"keep_case":true}`, "cannot change how"},
		{"index v.txt --append --force", "index", "v.index", text + `"append":true,"force":true`, "give one of them"},
		{"export v.space --format glove", "export", "v.space", `"space":"v.space","vectors":"glove"`, "is an input"},
	} {
		err := byJSON(t, c.kind, c.output, c.fields)
		if err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Fatalf("{%s} gave %v, want %q", c.fields, err, c.reason)
		}
		said, _ := byCommand(c.command + " -o " + c.output)
		if !strings.Contains(said, option.AsFlags(err.Error())) {
			t.Errorf("%s said %q, but JSON gave %q", c.command, said, err)
		}
	}
	if !bytes.Equal(before, bytesUnder(t, ".")) {
		t.Error("a refused request changed a file")
	}
}
