package text

import "unicode"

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
		in.notes.Advise("the text is in a script without spaces, so single characters are read as words; " + remedy)
	case unspaced > 8*(spaces+1):
		in.notes.Advise("the text is in a script without spaces, so whole phrases are read as words; " + remedy)
	}
}
