package formats

// The start of a file shows some of what would make nonsense of it.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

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
	for line := range bytes.Lines(f.Head) {
		if isBlank(line) || line[0] == '<' {
			continue
		}
		return strings.ContainsFunc(separators, func(separator rune) bool {
			cells := strings.Split(strings.ReplaceAll(string(line), `"`, ""), string(separator))
			isHeader := f.TextFields != "" && slices.ContainsFunc(cells, func(cell string) bool { return isAmong(cell, f.TextFields) })
			return len(cells) > 1 && (isHeader || len(cells) == len(splitNames(f.Columns)))
		})
	}
	return false
}
