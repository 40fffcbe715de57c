//go:build unix

// TestDocs runs the manual. Each page gets a folder of small stand-ins for the
// files that it names (testdata/docs.txtar), and its shell blocks run there in
// order, in a shell written in Go. Every command must succeed, and must be one
// that docs_commands_test.go knows. Its Python blocks run last, as one program.
//
// Code within a sentence is run if it names a file. Otherwise it only mentions a
// command, and that command and its options must exist.

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/service/servicetest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	markdown "github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

var checkout, _ = filepath.Abs(filepath.Join("..", ".."))

func TestDocs(t *testing.T) {
	fixtures := makeFixtures(t)
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages: ", err)
	}
	for _, path := range append(pages, filepath.Join(checkout, "README.md"), filepath.Join(checkout, "CONTRIBUTING.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			servicetest.Must(t, err)
			for _, err := range runPage(t, fixtures, source) {
				t.Error(err)
			}
		})
	}
}

func TestDocsFailWhenWrong(t *testing.T) {
	fixtures := makeFixtures(t)
	for source, want := range map[string]string{
		"text\n\n```sh\nlexspace info gone.space\nlexspace version\n```": "line 4",
		"```sh\nlexspace info gone.space | head\n```":                    "gone.space",
		"```sh\nwget corpus.txt\n```":                                    "unknown command",
		"    wget corpus.txt":                                            "label",
		"```text\nlexspace info gone.space\n```":                         "gone.space",
		"| a |\n| - |\n| `lexspace info gone.space` |":                   "gone.space",
		"Give `build --gone N`.":                                         "no option --gone",
		"Run `lexspace gone`.":                                           "no command",
		"Run `go run ./bench/gone`.":                                     "no such",
		"Run `go test -run Gone ./asm`.":                                 "selects nothing",
		"Run `LEXSPACE_GONE=1 go test ./asm`.":                           "LEXSPACE_GONE",
		"```sh\ncurl localhost:7351/v1/info -d {}\n```":                  "no server",
	} {
		if got := fmt.Sprint(runPage(t, fixtures, []byte(source))); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %q", source, got, want)
		}
	}
}

func TestHelpExamplesNameRealOptions(t *testing.T) {
	for queue := []*cobra.Command{newRoot()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		for _, match := range regexp.MustCompile(`\blexspace ([^|\n]*)`).FindAllStringSubmatch(queue[0].Example, -1) {
			if err := checkMention(strings.Fields(match[1]), true); err != nil {
				t.Errorf("%s: %v", match[0], err)
			}
		}
	}
}

// makeFixtures unpacks the stand-ins, and builds the index and space that pages take for granted.
func makeFixtures(t *testing.T) string {
	dir := t.TempDir()
	archive, err := txtar.ParseFile(filepath.Join(checkout, "testdata", "docs.txtar"))
	servicetest.Must(t, err)
	servicetest.Must(t, txtar.Write(archive, dir))
	servicetest.Must(t, os.WriteFile(filepath.Join(dir, "large.txt"), []byte(zipf.Text(600_000, 1)), 0o666))
	setup := exec.Command("sh", "-ec", string(archive.Comment))
	setup.Dir, setup.Env = dir, append(os.Environ(), "DATA="+filepath.Join(checkout, "testdata"))
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

// An example is a block of code, or code within a sentence.
type example struct {
	line           int
	language, code string
	inline         bool
}

func findExamples(source []byte) (examples []example) {
	add := func(offset int, e example) {
		e.line = 1 + bytes.Count(source[:offset], []byte("\n"))
		examples = append(examples, e)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(markdown.NewReader(source))
	ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind(); {
		case !entering:
		case kind == ast.KindCodeSpan && node.HasChildren():
			var parts []string
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				parts = append(parts, string(part.(*ast.Text).Value(source)))
			}
			add(node.FirstChild().(*ast.Text).Segment.Start, example{code: strings.ReplaceAll(strings.Join(parts, ""), "\n", " "), inline: true})
		case (kind == ast.KindCodeBlock || kind == ast.KindFencedCodeBlock) && node.Lines().Len() > 0:
			e := example{code: string(node.Lines().Value(source))}
			if fenced, ok := node.(*ast.FencedCodeBlock); ok {
				e.language = string(fenced.Language(source))
			}
			add(node.Lines().At(0).Start, e)
		}
		return ast.WalkContinue, nil
	})
	return examples
}

var (
	startsCommand = regexp.MustCompile(`^(\w+=\S+ )*((bin/)?lexspace|go|make|cc|curl|\.ci/\w+) `)
	namesFile     = regexp.MustCompile(` [a-z0-9]\w*\.(space|index|txt|c)\b`)
	mentionsTool  = regexp.MustCompile(`^go (install|get|doc|vet|generate)\b`)
)

// A page is a page of the manual that is being run.
type page struct {
	t      *testing.T
	dir    string
	server string // the address of the server that the page started
	python string // its blocks of Python, which make one program
}

// runPage returns an error for each example that fails.
func runPage(t *testing.T, fixtures string, source []byte) (failures []error) {
	p := &page{t: t, dir: t.TempDir()}
	servicetest.Must(t, os.CopyFS(p.dir, os.DirFS(fixtures)))
	for _, e := range findExamples(source) {
		if err := p.try(e); err != nil {
			failures = append(failures, fmt.Errorf("line %d: %w", e.line, err))
		}
	}
	if err := p.runPython(); err != nil {
		failures = append(failures, err)
	}
	return failures
}

// runPython runs the page's Python. A tutorial is left where it needs a package that is not there; .ci/run installs them all.
func (p *page) runPython() error {
	if p.python == "" {
		return nil
	} else if err := os.WriteFile(filepath.Join(p.dir, "page.py"), []byte(p.python), 0o666); err != nil {
		return err
	}
	err := p.shell("python3 page.py")
	if err != nil && regexp.MustCompile(`No module named '(gensim|pandas|sklearn)'`).MatchString(err.Error()) {
		p.t.Log(err)
		return nil
	}
	return err
}

func (p *page) try(e example) error {
	command, words := startsCommand.MatchString(e.code), strings.Fields(e.code)
	switch {
	case e.inline && (len(words) == 0 || mentionsTool.MatchString(e.code)):
		return nil
	case e.inline && words[0] == "lexspace" && !namesFile.MatchString(e.code):
		return checkMention(words[1:], true)
	case e.inline && len(words) == 3 && words[0] == "go" && words[1] == "run":
		_, err := os.Stat(filepath.Join(checkout, words[2], "main.go"))
		return err
	case e.inline && !command:
		return checkMention(words, false)
	case command || slices.Contains([]string{"sh", "bash", "shell", "console"}, e.language):
		return p.shell(e.code)
	case e.language == "c": // the page goes on to compile it
		return os.WriteFile(filepath.Join(p.dir, "example.c"), []byte(e.code), 0o666)
	case e.language == "python": // blank lines give a traceback the page's line numbers
		p.python += strings.Repeat("\n", e.line-1-strings.Count(p.python, "\n")) + e.code
	case e.language == "":
		return fmt.Errorf("label this block, as sh if it is a command and as text if not:\n%s", e.code)
	}
	return nil
}

// checkMention checks a command's name and options. Unless they followed the
// program's name, words that do not begin with a command are some other code.
func checkMention(words []string, afterProgram bool) error {
	root := newRoot()
	root.InitDefaultCompletionCmd()
	cmd, rest, _ := root.Find(words)
	if cmd == root && !afterProgram {
		return nil
	} else if cmd == root && len(rest) > 0 && rest[0][0] != '-' {
		return fmt.Errorf("lexspace has no command %s", rest[0])
	}
	cmd.InitDefaultHelpFlag()
	for _, word := range rest {
		if option, ok := strings.CutPrefix(word, "--"); ok {
			if name, _, _ := strings.Cut(option, "="); cmd.Flag(name) == nil {
				return fmt.Errorf("%s has no option --%s", cmd.CommandPath(), name)
			}
		}
	}
	return nil
}

// shell runs a script until a command fails.
func (p *page) shell(script string) error {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	// A file, since the commands of a pipeline write at once.
	output, err := os.CreateTemp(p.t.TempDir(), "output")
	if err != nil {
		return err
	}
	defer output.Close()
	path := filepath.Join(checkout, "testdata", "slurm", "fake") + ":" + os.Getenv("PATH")
	if python := os.Getenv("LEXSPACE_PYTHON"); filepath.IsAbs(python) { // the manual's python3
		path = filepath.Dir(python) + ":" + path
	}
	env := append(os.Environ(), "PATH="+path, "QUEUE="+filepath.Join(p.dir, "queue"),
		"PYTHONPATH="+filepath.Join(checkout, "cmd", "liblexspace", "python"), "LEXSPACE_LIBRARY="+libraryPath)
	runner, err := interp.New(interp.Dir(p.dir), interp.Env(expand.ListEnviron(env...)), interp.StdIO(nil, output, output),
		interp.Params("-e", "-u", "-o", "pipefail"), interp.ExecHandlers(p.dispatch))
	if err == nil {
		err = runner.Run(p.t.Context(), program)
	}
	if err != nil {
		said, _ := os.ReadFile(output.Name())
		return fmt.Errorf("%w\n%s", err, said[max(0, len(said)-1000):])
	}
	return nil
}
