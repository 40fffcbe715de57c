package formats

// The start of a file shows some of what would make nonsense of it.

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// foreign lists files that users may take for a corpus, by the mark that they have at an offset.
var foreign = []struct {
	offset        int
	mark, message string
}{
	{0, "PK\x03\x04", "it is a zip archive or an Office document; unpack it, or save it as text or CSV"},
	{0, "7z\xbc\xaf", "it is a 7-Zip archive; unpack it first"},
	{257, "ustar\x00", "it is a tar archive; unpack it first"},
	{257, "ustar  \x00", "it is a tar archive; unpack it first"},
	{0, "\x04\x22\x4d\x18", "it is packed with LZ4; unpack it with lz4 -d"},
	{0, "%PDF-", "it is a PDF file; take its text out with a tool such as pdftotext"},
	{0, `{\rtf1`, "it is an RTF document, whose markup would be read as words; save it as text"},
	{0, "ARROW1\x00", "it is an Arrow file; save the data set as Parquet or JSON Lines"},
	{0, "\xff\xff\xff\xff", "it is an Arrow stream, as the datasets library keeps; save the data set with to_parquet or to_json"},
	{0, "version https://git-lfs.github.com/spec/", "it is a Git LFS pointer, not the file that it stands for; fetch that with git lfs pull"},
}

func checkNotForeign(raw []byte) error {
	for _, kind := range foreign {
		if len(raw) > kind.offset && bytes.HasPrefix(raw[kind.offset:], []byte(kind.mark)) {
			return errors.New(kind.message)
		}
	}
	return nil
}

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
	if f.Options.Layout != "" {
		return nil
	}
	root := bytes.TrimSpace(f.head)
	if bytes.HasPrefix(root, []byte("<?xml")) {
		_, root, _ = bytes.Cut(root, []byte("?>"))
	}
	root = bytes.TrimSpace(root)
	startsWith := func(tag string) bool { return len(root) >= len(tag) && bytes.EqualFold(root[:len(tag)], []byte(tag)) }
	if startsWith("<mediawiki") {
		return errors.New("it is a MediaWiki dump, whose markup would be read as words; take its text out with WikiExtractor, and give that")
	}
	if startsWith("<!doctype html") || startsWith("<html") {
		f.notes.Advise("it is an HTML page, whose markup was read as words; take its text out with a tool such as trafilatura")
	}
	if f.TextFields+f.IDField+f.TagField+f.Columns == "" {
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
	text := f.head
	for bytes.HasPrefix(text, []byte("<")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return strings.ContainsFunc(separators, func(separator rune) bool {
		rows := firstRows(text, separator)
		return len(rows) > 0 && len(rows[0].cells) > 1 &&
			(f.TextFields != "" && rows[0].has(f.TextFields) || len(rows[0].cells) == len(splitNames(f.Columns)))
	})
}
