package text

// The start of a source shows most of what can be wrong with it. What would
// give nonsense is an error, and what merely gives worse vectors is advice.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// decodesFrom reports whether a source that starts with raw is read in a named encoding other than UTF-8.
func (f Format) decodesFrom(raw []byte) bool {
	return !isUTF8(f.Encoding) && !bytes.HasPrefix(raw, []byte(byteOrderMark))
}

func isUTF8(name string) bool {
	enc, _ := lookupEncoding(name)
	return enc == encoding.Nop
}

// checkNotUTF8 refuses to read UTF-8 as another encoding, which would succeed
// and garble it. It returns the offset of the first character that shows it.
func (f Format) checkNotUTF8(raw []byte) (at int, err error) {
	if !utf8.Valid(raw) {
		return 0, nil
	} else if good, _, _ := countNonASCII(raw); good < 3 {
		return 0, nil
	}
	at = bytes.IndexFunc(raw, func(c rune) bool { return c >= utf8.RuneSelf })
	return at, fmt.Errorf("the text is UTF-8, not %s; read it without Format.Encoding", f.Encoding)
}

// checkHead refuses what is not text, or is text in another encoding.
func (in *input) checkHead(head []byte) error {
	// Text may have a stray NUL, but not one in a thousand bytes. A short text may have
	// one, unless it is full of other control bytes.
	controls := 0
	for _, c := range head {
		if c < '\t' || '\r' < c && c < ' ' {
			controls++
		}
	}
	if nuls := bytes.Count(head, []byte{0}); nuls > len(head)/1000 && (nuls > 1 || controls > len(head)/64) {
		return in.errorAt(0, errors.New("it is a binary file, not text; if it is UTF-16 without a byte-order mark, give Format.Encoding=utf-16le or utf-16be"))
	}
	return nil
}

// lineAt returns the number of the line that holds text[offset].
func lineAt(text []byte, offset int) uint64 {
	before := bytes.Clone(text[:offset])
	endLinesWithLF(before)
	return 1 + uint64(bytes.Count(before, []byte{'\n'}))
}

// wholeRunes returns s without an unfinished character at its end.
func wholeRunes(s []byte) []byte {
	for at := len(s) - 1; at >= max(0, len(s)-utf8.UTFMax); at-- {
		if utf8.RuneStart(s[at]) && !utf8.FullRune(s[at:]) {
			return s[:at]
		}
	}
	return s
}

// checkPlain looks for signs that plain text, a line a document, is not what the user meant.
func (in *input) checkPlain(head []byte) error {
	f := in.format
	if f.Layout == "" && f.TextFields+f.IDField+f.TagField+f.Columns != "" {
		if in.Path == "" || f.looksTabular(head) {
			return in.errorAt(0, errors.New("fields were chosen, but its name does not say how it holds them; give Format.Layout"))
		}
		in.notes.advise(in.number, "it was read as plain text, which has no fields; if it is not, give Format.Layout")
	}
	if !in.trial && f.Docs == Lines && f.Tokenizer == Unicode && looksWrapped(head) {
		in.notes.advise(in.number, "the text looks hard-wrapped, and each line is a document, so contexts are cut at every line's end; give Format.Docs=paragraph")
	}
	return nil
}

// looksTabular reports whether the first line of text that is no tag has a cell
// that is named as a text field is, or as many cells as the columns that are named.
func (f Format) looksTabular(text []byte) bool {
	for line := range bytes.FieldsFuncSeq(text, isLineEnd) {
		if isBlank(line) || line[0] == '<' {
			continue
		}
		for _, separator := range ",;\t|" {
			cells := strings.Split(strings.ReplaceAll(string(line), `"`, ""), string(separator))
			isHeader := f.TextFields != "" && slices.ContainsFunc(cells, func(cell string) bool { return isAmong(cell, f.TextFields) })
			if len(cells) > 1 && (isHeader || len(cells) == len(splitNames(f.Columns))) {
				return true
			}
		}
		break
	}
	return false
}

func isLineEnd(c rune) bool { return c == '\n' || c == '\r' }

// looksWrapped reports whether text is prose in which most lines stop near one
// margin, in the middle of a sentence.
func looksWrapped(text []byte) bool {
	const fewestLines, narrowest, widest, ragged = 10, 40, 132, 15
	var widths, unfinished []int
	for line := range bytes.FieldsFuncSeq(text, isLineEnd) {
		line = bytes.TrimRight(line, " \t")
		if last, width := utf8.DecodeLastRune(line); width > 0 {
			widths = append(widths, utf8.RuneCount(line))
			if unicode.IsLetter(last) || last == ',' {
				unfinished = append(unfinished, widths[len(widths)-1])
			}
		}
	}
	if len(widths) < fewestLines || !bytes.Contains(text, []byte(". ")) {
		return false
	}
	slices.Sort(widths)
	margin := widths[len(widths)*9/10]
	full := slices.DeleteFunc(unfinished, func(width int) bool { return width < margin-ragged || width > margin+ragged })
	return narrowest <= margin && margin <= widest && len(full) > len(widths)*2/5
}

// adviseOnScript says what becomes of text in a script that puts no spaces between words.
func (in *input) adviseOnScript(text []byte) {
	text = text[:min(len(text), 16<<10)]
	if isASCII(text) || in.format.Tagged {
		return
	}
	var letters, unspaced, spaces int
	for _, c := range string(text) {
		if c == ' ' {
			spaces++
		} else if unicode.IsLetter(c) {
			letters++
			if c >= 0xe00 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
				unspaced++
			}
		}
	}
	const remedy = "split it into words with a segmenter, and give Rules.Tokenizer=whitespace"
	switch {
	case 3*unspaced <= letters:
	case in.format.Tokenizer == Unicode:
		in.notes.advise(in.number, "the text is in a script without spaces, so single characters are read as words; "+remedy)
	case unspaced > 8*(spaces+1):
		in.notes.advise(in.number, "the text is in a script without spaces, so whole phrases are read as words; "+remedy)
	}
}
