package text

import (
	"fmt"
	"unicode"
)

// unspacedScripts put no spaces between words. Dictionaries split the first.
var unspacedScripts = [...]struct {
	name   string
	tables []*unicode.RangeTable
}{
	{"Chinese or Japanese", []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana}},
	{"Thai", []*unicode.RangeTable{unicode.Thai}},
	{"Lao", []*unicode.RangeTable{unicode.Lao}},
	{"Khmer", []*unicode.RangeTable{unicode.Khmer}},
	{"Myanmar", []*unicode.RangeTable{unicode.Myanmar}},
	{"Tibetan", []*unicode.RangeTable{unicode.Tibetan}},
}

// adviseOnScript names the script at the start of a source, if the rules cannot find its words.
func (in *input) adviseOnScript(text []byte) {
	const sample = 16 << 10 // bytes: a few pages
	text = text[:min(len(text), sample)]
	if isASCII(text) || in.format.Tagged {
		return
	}
	var letters, spaces int
	var counts [len(unspacedScripts)]int
	for _, c := range string(text) {
		if c == ' ' {
			spaces++
		}
		if !unicode.IsLetter(c) {
			continue
		}
		letters++
		for i := 0; i < len(counts) && c >= 'ก'; i++ { // Thai comes first
			if unicode.In(c, unspacedScripts[i].tables...) {
				counts[i]++
			}
		}
	}
	const (
		segment     = "split it into words with a segmenter, and give Rules.Tokenizer=whitespace"
		longestWord = 8 // letters between spaces, on average, in text that is already split
	)
	for i, count := range counts {
		var outcome string
		switch {
		case 3*count <= letters: // quotations in another script
		case in.format.Tokenizer == Whitespace && count <= longestWord*(spaces+1):
		case in.format.Tokenizer == Whitespace && i == 0:
			outcome = "whole phrases are read as words; leave out Rules.Tokenizer, and a dictionary splits them"
		case in.format.Tokenizer == Whitespace:
			outcome = "whole phrases are read as words; " + segment
		case i > 0:
			outcome = "its letters or syllables are read as words; " + segment
		case in.format.Legacy():
			outcome = "version 1 of the rules reads single characters as words; index the text afresh, and a dictionary splits it"
		}
		if outcome != "" {
			in.notes.Advise(fmt.Sprintf("the text is %s, a script without spaces, so %s", unspacedScripts[i].name, outcome))
		}
	}
}
