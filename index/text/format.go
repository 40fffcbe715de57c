package text

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// Docs says what a document is. No context crosses a document's end.
type Docs string

const (
	Lines      Docs = "line"      // each line, blank ones included; or each record, article or sentence
	Paragraphs Docs = "paragraph" // each run of lines that are not blank, or what the file marks as one
	Files      Docs = "file"      // each source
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

// A Format says how to read sources. The zero value is UTF-8 with a document a
// line, under the default rules, in the layout that each file's name or start implies.
// Fields are named in any letter case, and lists of them are parted by commas.
type Format struct {
	Rules
	Docs       Docs   `json:"docs"`
	Encoding   string `json:"encoding,omitempty"` // as for [Decode]
	Layout     Layout `json:"layout,omitempty"`
	TextFields string `json:"text_fields,omitempty"` // the fields that hold the text, such as "title,body" or "lemma"
	IDField    string `json:"id_field,omitempty"`    // the field that names a document
	TagField   string `json:"tag_field,omitempty"`   // the column of tags in CoNLL-U and vertical files; implies Tagged
	Columns    string `json:"columns,omitempty"`     // the names of the columns, for files with no header
	Dedup      bool   `json:"dedup,omitempty"`       // a document that this reader has met before is read as empty
}

// Canonical checks f and fills in its defaults.
func (f Format) Canonical() (_ Format, err error) {
	switch f.Docs {
	case "":
		f.Docs = Lines
	case Lines, Paragraphs, Files:
	default:
		return f, fmt.Errorf("unknown kind of document %q: use line, paragraph or file", f.Docs)
	}
	if f.Layout != "" {
		layout := layoutNamed(string(f.Layout))
		if layout == "" {
			return f, fmt.Errorf("unknown input format %q: use text, jsonl, csv, tsv, parquet, conllu, vertical or wiki", f.Layout)
		}
		f.Layout = layout
	}
	if _, err := lookupEncoding(f.Encoding); err != nil {
		return f, err
	}
	f.Tagged = f.Tagged || f.TagField != ""
	f.Rules, err = f.Rules.Canonical()
	return f, err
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
func (f Format) layoutOf(name string, head []byte) Layout {
	name = strings.ToLower(name)
	for _, packed := range []string{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".bzip2"} {
		name = strings.TrimSuffix(name, packed)
	}
	named := layoutNamed(strings.TrimPrefix(filepath.Ext(name), "."))
	switch {
	case f.Layout != "":
		return f.Layout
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
	for line := range bytes.FieldsFuncSeq(head, func(c rune) bool { return c == '\n' || c == '\r' }) {
		if isJSON(line) && (len(line) > headSize/2 || json.Valid(line)) {
			return true
		}
	}
	return false
}

// isJSON reports whether head starts as a JSON object does.
func isJSON(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte(`{"`)) }
