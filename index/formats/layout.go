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
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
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

// checkNotUTF8 refuses to read UTF-8 as another encoding, which would succeed and garble it.
func (f *File) checkNotUTF8(raw []byte) error {
	if enc, _ := LookupEncoding(f.Encoding); enc == encoding.Nop || bytes.HasPrefix(raw, []byte(byteOrderMark)) {
		return nil
	}
	// A character or two may be valid by chance, and the last one may be cut.
	const fewestExtraBytes = 3
	valid := bytes.ToValidUTF8(raw, nil)
	if bytes.HasPrefix(raw, valid) && len(raw)-len(valid) < utf8.UTFMax && len(valid)-utf8.RuneCount(valid) >= fewestExtraBytes {
		return fmt.Errorf("the text is UTF-8, not %s; read it without Format.Encoding", f.Encoding)
	}
	return nil
}

// checkNotBinary refuses what is not text. Text may have a stray NUL, but not one in a
// thousand bytes. A short text may have one, unless it is full of other control bytes.
func checkNotBinary(head []byte) error {
	nuls := bytes.Count(head, []byte{0})
	if nuls <= len(head)/1000 {
		return nil
	}
	controls := 0
	for _, c := range head {
		if isControl(rune(c)) {
			controls++
		}
	}
	if nuls > 1 || controls > len(head)/64 {
		return errors.New("it is a binary file, not text; if it is UTF-16 without a byte-order mark, give Format.Encoding=utf-16le or utf-16be")
	}
	return nil
}

// isControl reports whether c is an ASCII control character other than white space.
func isControl(c rune) bool { return c < '\t' || '\r' < c && c < ' ' }

// checkPlain looks for signs that plain text is not what the user meant.
func (f *File) checkPlain() error {
	if f.Options.Layout != "" || f.TextFields+f.IDField+f.TagField+f.Columns == "" {
		return nil
	}
	if f.size == UnknownSize || f.looksTabular() {
		return errors.New("fields were chosen, but its name does not say how it holds them; give Format.Layout")
	}
	f.notes.Advise("it was read as plain text, which has no fields; if it is not, give Format.Layout")
	return nil
}

// looksTabular reports whether the first line that is no tag has a cell that
// is named as a text field is, or as many cells as the columns that are named.
func (f *File) looksTabular() bool {
	text := f.Head
	for bytes.HasPrefix(text, []byte("<")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return strings.ContainsFunc(separators, func(separator rune) bool {
		rows := firstRows(text, separator)
		return len(rows) > 0 && len(rows[0].cells) > 1 &&
			(f.TextFields != "" && rows[0].has(f.TextFields) || len(rows[0].cells) == len(splitNames(f.Columns)))
	})
}
