package text

import (
	"cmp"
	"fmt"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
)

// Docs says what a document is. No context crosses a document's end. If it is
// empty, a document is as for Lines, but a paragraph in text that is hard-wrapped.
type Docs string

const (
	Lines      Docs = "line"      // each line, blank ones included; or each record, article or sentence
	Paragraphs Docs = "paragraph" // each run of lines that are not blank, or what the file marks as one
	Files      Docs = "file"      // each source
)

// A Layout is the way in which a file holds its text.
type Layout = formats.Layout

// The layouts are those of package formats.
const (
	Plain     = formats.Plain
	JSONLines = formats.JSONLines
	CSV       = formats.CSV
	TSV       = formats.TSV
	Parquet   = formats.Parquet
	CoNLLU    = formats.CoNLLU
	Vertical  = formats.Vertical
	Wiki      = formats.Wiki
	WET       = formats.WET
)

// A Digest is the size and hash of a source's raw bytes.
type Digest = formats.Digest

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
	KeepFields string `json:"keep_fields,omitempty"` // the fields that an index keeps of each document, such as "year,author"
	TagField   string `json:"tag_field,omitempty"`   // the column of tags in CoNLL-U and vertical files; implies Tagged
	Columns    string `json:"columns,omitempty"`     // the names of the columns, for files with no header
	Dedup      bool   `json:"dedup,omitempty"`       // a document that this reader has met before is read as empty
}

// Canonical checks f and fills in its defaults. Docs stays empty if each source decides it.
func (f Format) Canonical() (_ Format, err error) {
	switch f.Docs {
	case "", Lines, Paragraphs, Files:
	default:
		return f, fmt.Errorf("unknown kind of document %q: use line, paragraph or file", f.Docs)
	}
	if f.Layout, err = f.Layout.Canonical(); err != nil {
		return f, err
	}
	if _, err := formats.LookupEncoding(f.Encoding); err != nil {
		return f, err
	}
	f.Tagged = f.Tagged || f.TagField != ""
	f.Rules, err = f.Rules.Canonical()
	if f.Docs == "" && (f.Legacy() || f.wholeTokens()) {
		f.Docs = Lines
	}
	return f, err
}

// wholeTokens reports whether the text comes already cut into tokens.
func (f Format) wholeTokens() bool { return f.Tagged || f.Tokenizer == Whitespace }

// opener returns an opener of files in a canonical format.
func (f Format) opener(opts job.Options) formats.Opener {
	return formats.Opener{
		Options: formats.Options{
			Layout:      f.Layout,
			Encoding:    f.Encoding,
			TextFields:  f.TextFields,
			IDField:     f.IDField,
			KeepFields:  f.KeepFields,
			TagField:    f.TagField,
			Columns:     f.Columns,
			Tagged:      f.Tagged,
			WholeTokens: f.wholeTokens(),
			Unwrap:      f.Docs != Lines && !f.Legacy() && !f.wholeTokens(),
			Legacy:      f.Legacy(),
		},
		TempDir: opts.TempDir,
		Budget:  opts.Budget(),
		Threads: opts.Workers(),
	}
}

// HasTagColumn reports whether a source is known to have a token on each line,
// with its tag beside it: CoNLL-U or vertical. A stream must have its layout named.
func (f Format) HasTagColumn(source Source) bool {
	layout, _ := cmp.Or(source.layout, f.Layout).Canonical()
	return layout == CoNLLU || layout == Vertical
}
