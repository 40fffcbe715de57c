package main

// A linked package is covered by the licence files in its folder and in those
// above it, up to its module's. Modules that only tests use are not listed.

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// credits are for the data in some packages, whose modules' licence files do not name its makers.
var credits = map[string]string{
	"github.com/jdkato/prose/v3/tag/aptagmodel": `The English part-of-speech model is that of github.com/jdkato/prose, unchanged.
It was trained on the Universal Dependencies English Web Treebank
(https://github.com/UniversalDependencies/UD_English-EWT), and is licensed under
Creative Commons Attribution-ShareAlike 4.0 (CC BY-SA 4.0):
https://creativecommons.org/licenses/by-sa/4.0/
`,
	"github.com/go-ego/gse": `The Chinese dictionaries and the model of unknown words are those of github.com/go-ego/gse,
unchanged. It takes them in part from jieba (https://github.com/fxsjy/jieba), which is
Copyright (c) 2013 Sun Junyi, under the MIT License.
`,
}

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([-_]\w+)*(\.(txt|md))?$`)

// notices returns the licences of all that is linked into the target's program.
func (t target) notices() ([]byte, error) {
	root, err := output(t.goCommand("env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	const format = "{{with .Module}}{{if not .Main}}{{$.ImportPath}}\t{{$.Dir}}\t{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	packages, err := output(t.goCommand("list", "-deps", "-f", format, program))
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	goRoot := strings.TrimSpace(string(root))
	if err := addLicences(texts, "Go", goRoot, goRoot); err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(packages)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if err := addLicences(texts, fields[2], fields[3], fields[1]); err != nil {
			return nil, err
		}
		if credit, ok := credits[fields[0]]; ok {
			texts[fields[2]+": its data"] = credit
		}
	}
	out := []byte("The lexspace program contains the following work of others.\n")
	for _, title := range slices.Sorted(maps.Keys(texts)) {
		out = fmt.Appendf(out, "\n==== %s ====\n\n%s\n", title, strings.TrimRight(texts[title], "\r\n"))
	}
	return out, nil
}

// addLicences adds the files that cover the package in dir, of the module in top. There must be one.
func addLicences(texts map[string]string, module, top, dir string) error {
	found := false
	for ; len(dir) >= len(top); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			texts[module+": "+filepath.ToSlash(path[len(top)+1:])] = string(data)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file in %s", module, top)
	}
	return nil
}
