// Package formats reads the files in which corpora come: it unpacks them, decodes
// them to UTF-8, and takes the text out of their records. Package text uses it,
// so most programs need only [text.Find] and [text.Stream].
//
// Parquet's library is large, so a program that reads Parquet links it by an import:
//
//	import _ "github.com/lexspace/lexspace/index/formats/parquet"
package formats

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
)

// A Layout is the way in which a file holds its text.
type Layout string

const (
	Plain     Layout = "text"
	JSONLines Layout = "jsonl" // or any other series or array of JSON objects
	CSV       Layout = "csv"
	TSV       Layout = "tsv"
	Parquet   Layout = "parquet"
	CoNLLU    Layout = "conllu"
	Vertical  Layout = "vertical"
	Wiki      Layout = "wiki" // WikiExtractor's output, in either form
	WET       Layout = "wet"  // Common Crawl's text
)

// Canonical checks a layout that a user named. An empty one stays empty.
func (l Layout) Canonical() (Layout, error) {
	layout := layoutNamed(string(l))
	if layout == "" && l != "" {
		return l, fmt.Errorf("unknown input format %q: use text, jsonl, csv, tsv, parquet, conllu, vertical, wiki or wet", l)
	}
	return layout, nil
}

// layoutNamed returns the layout with a name or extension, or "".
func layoutNamed(name string) Layout {
	switch layout := Layout(strings.ToLower(name)); layout {
	case Plain, JSONLines, CSV, TSV, Parquet, CoNLLU, Vertical, Wiki, WET:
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

// findLayout returns the layout that the file's name and the start of its text imply.
func (f *File) findLayout() Layout {
	name := strings.ToLower(f.name)
	for _, packed := range []string{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".bzip2"} {
		name = strings.TrimSuffix(name, packed)
	}
	named := layoutNamed(strings.TrimPrefix(filepath.Ext(name), "."))
	switch {
	case named != Vertical && isWiki(f.head):
		return Wiki
	case named == Wiki: // wiki markup, not what was extracted from it
		return Plain
	case named != "" && named != Plain:
		return named
	case isWARC(f.head):
		return WET
	case isJSON(f.head):
		return JSONLines
	case isCoNLLU(f.head):
		return CoNLLU
	case isVertical(f.head):
		return Vertical
	}
	return cmp.Or(f.tableLayout(), Plain)
}
