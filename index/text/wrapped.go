package text

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// looksWrapped reports whether text is prose in which most lines stop near one
// margin, in the middle of a sentence.
func looksWrapped(text []byte) bool {
	const fewestLines, narrowest, widest, ragged = 10, 40, 132, 15
	var widths, unfinished []int
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, " \t\r\n")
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
