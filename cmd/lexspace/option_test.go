package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// eachString calls visit with every string literal in the source under a folder, tests apart.
func eachString(t *testing.T, root string, visit func(at token.Position, literal string)) {
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				value, _ := strconv.Unquote(literal.Value)
				visit(files.Position(literal.Pos()), value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func addFlagNames(names map[string]bool, cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { names[f.Name] = true })
	for _, child := range cmd.Commands() {
		addFlagNames(names, child)
	}
}

// The libraries name an option by its Go field, which each interface must be able to respell.
func TestLibrariesNameOptionsByTheirFields(t *testing.T) {
	flags := map[string]bool{}
	addFlagNames(flags, newRoot())
	flag := regexp.MustCompile(`(?:^|[^-\w])--([a-z][-a-z0-9]*)`)
	field := regexp.MustCompile(`\b(Format|Rules|Forms|Build|\w*(Settings|Options|Query))\.[A-Z]\w*`)
	for _, root := range []string{"../../engine", "../../index", "../internal/request", "../internal/output"} {
		eachString(t, root, func(at token.Position, literal string) {
			for _, match := range flag.FindAllStringSubmatch(literal, -1) {
				if flags[match[1]] {
					t.Errorf("%s names the flag --%s; name the Go field", at, match[1])
				}
			}
			for _, goName := range field.FindAllString(literal, -1) {
				if _, ok := option.Lookup(goName); !ok {
					t.Errorf("%s names %s, which package option does not list", at, goName)
				}
			}
			for _, match := range flag.FindAllStringSubmatch(option.AsFlags(literal), -1) {
				if !flags[match[1]] && !strings.Contains(literal, match[0]) {
					t.Errorf("%s is shown with --%s, which no command has", at, match[1])
				}
			}
		})
	}
}

// A flag that the request does not know by name would be accepted, and ignored.
func TestEveryFlagOfASettingIsKnownToTheRequest(t *testing.T) {
	var b request.Build
	known := map[string]bool{"preset": true, "contexts": true, "window": true, "window-weights": true, "phrases": true}
	for _, field := range append(option.Fields(&b.Settings), option.Fields(&b.Format)...) {
		known[field.Flag] = true
	}
	for _, set := range []*pflag.FlagSet{settingsFlags(&b), formatFlags(&b.Format)} {
		set.VisitAll(func(f *pflag.Flag) {
			if !known[f.Name] {
				t.Errorf("--%s is not the JSON name of its field with dashes, and package option has no row for it", f.Name)
			}
		})
	}
}

func TestOptionsAreRespelled(t *testing.T) {
	const message = "Notes.Txt: give Format.Layout=csv, Rules.KeepCase=false or Forms.PhraseScore"
	if got, want := option.AsFlags(message), "Notes.Txt: give --input-format csv, --keep-case=false or --phrase-score"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := option.AsJSON(message), `Notes.Txt: give format.layout=csv, format.keep_case=false or "settings.forms.phrase_score"`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
