// Package formats reads the files in which corpora come: it unpacks them, decodes
// them to UTF-8, and takes the text out of their records. Package text uses it,
// so most programs need only [text.Find] and [text.Stream].
//
// Parquet's library is large, so a program that reads Parquet links it by an import:
//
//	import _ "github.com/lexspace/lexspace/index/formats/parquet"
package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// A Layout is the way in which a file holds its text.
type Layout string

const (
	Plain     Layout = "text"
	JSONLines Layout = "jsonl"
	CSV       Layout = "csv"
	TSV       Layout = "tsv"
	Parquet   Layout = "parquet"
	CoNLLU    Layout = "conllu"
	Vertical  Layout = "vertical"
	Wiki      Layout = "wiki" // WikiExtractor's output, in either form
)

// Canonical checks a layout that a user named. An empty one stays empty.
func (l Layout) Canonical() (Layout, error) {
	layout := layoutNamed(string(l))
	if layout == "" && l != "" {
		return l, fmt.Errorf("unknown input format %q: use text, jsonl, csv, tsv, parquet, conllu, vertical or wiki", l)
	}
	return layout, nil
}

// layoutNamed returns the layout with a name or extension, or "".
func layoutNamed(name string) Layout {
	switch layout := Layout(strings.ToLower(name)); layout {
	case Plain, JSONLines, CSV, TSV, Parquet, CoNLLU, Vertical, Wiki:
		return layout
	case "ndjson", "json":
		return JSONLines
	case "conllup":
		return CoNLLU
	case "vrt", "vert":
		return Vertical
	}
	return ""
}

// layoutOf returns the layout of a file, given its name and the start of its text.
func layoutOf(name string, head []byte) Layout {
	name = strings.ToLower(name)
	for _, packed := range []string{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".bzip2"} {
		name = strings.TrimSuffix(name, packed)
	}
	named := layoutNamed(strings.TrimPrefix(filepath.Ext(name), "."))
	switch {
	case named != Vertical && isWiki(head):
		return Wiki
	case named == Wiki: // wiki markup, not what was extracted from it
		return Plain
	case named == "" && isJSONLines(head):
		return JSONLines
	case named == "" && isCoNLLU(head):
		return CoNLLU
	}
	return cmp.Or(named, Plain)
}

// isJSONLines reports whether head starts as a JSON object does, and has a line that is one or may be.
func isJSONLines(head []byte) bool {
	if !isJSON(head) {
		return false
	}
	for line := range bytes.Lines(head) {
		if isJSON(line) && (len(line) > headSize/2 || json.Valid(line)) {
			return true
		}
	}
	return false
}

// isJSON reports whether head starts as a JSON object does.
func isJSON(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte(`{"`)) }
