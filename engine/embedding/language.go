package embedding

import (
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/text"
)

// A language is what one space makes of the words of a text.
type language struct {
	*space.Space
	corpusWords uint64                            // 0 if the vectors were imported
	formOf      func(word string) (string, error) // nil if words are their own forms
	mean        []float32                         // that is taken from each unit vector; nil if the build has done that
	tagged      bool
	phrased     bool
	ids         bool // its words are names such as B0012, whose spelling means nothing
	japanese    bool
	tokenRules  text.Rules // the space's, or else those that leave the cutting to appendWords
}

func newLanguage(sp *space.Space) (*language, error) {
	const sample = 200 // of the commonest words, which are enough to show their kind

	info := sp.Info()
	l := &language{Space: sp, corpusWords: info.CorpusWords}
	if info.Settings != nil {
		l.tagged = info.Settings.Forms.POS
		l.phrased = info.Settings.Forms.PhrasePasses > 0
	}
	var withDigits, withKana int
	rows := min(sp.Len(), sample)
	for row := range rows {
		word, _, err := sp.Word(row)
		if err != nil {
			return nil, err
		}
		if hasDigit(word) {
			withDigits++
		}
		if strings.ContainsFunc(word, func(c rune) bool { return unicode.Is(unicode.Hiragana, c) }) {
			withKana++
		}
	}
	l.ids = withDigits > rows/2
	l.japanese = withKana > rows/10
	l.tokenRules = info.Rules
	if l.tagged || l.japanese {
		l.tokenRules = text.Rules{Tokenizer: text.Whitespace}
	}
	var err error
	if s := info.Settings; s == nil || s.Rounds == 0 || s.Plain {
		if l.mean, err = meanVector(sp); err != nil {
			return nil, err
		}
	}
	if l.formOf, err = sp.FormMap(); err != nil {
		return nil, err
	}
	return l, nil
}

// meanVector returns the direction that a space's words share, which would make all texts alike.
func meanVector(sp *space.Space) ([]float32, error) {
	const (
		common = 16_384 // rows, which make up most of any text
		sample = 512    // of them
		doubt  = 16     // more rows, all zero, so that the words of a tiny space keep their vectors
	)
	mean := make([]float32, sp.Dims())
	unit := make([]float32, sp.Dims())
	rows := min(sp.Len(), common)
	n := min(rows, sample)
	for i := range n {
		if err := sp.RowVector(unit, i*rows/n); err != nil {
			return nil, err
		}
		vec.Normalise(unit)
		asm.Mix(mean, 1, unit, 1/float32(n+doubt))
	}
	return mean, nil
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// appendWords appends the words in a token, and "" for each mark of punctuation.
func (l *language) appendWords(dst []string, token string) ([]string, error) {
	rules := l.Rules()
	if _, class := forms.SplitClass(token); l.tagged && class != "" {
		return append(dst, token), nil
	}
	split := l.Split // which, unlike the rules alone, knows a title without kana for Japanese
	if rules.Tokenizer == text.Whitespace {
		if _, known, err := l.Row(token); known || l.ids || err != nil {
			return append(dst, token), err
		}
		// The corpus was tokenised beforehand, or by another tool, and this text was not.
		rules = text.Rules{KeepCase: true}
		split = rules.Split
	}
	parts := []string{token}
	var err error
	if l.tokenRules.Tokenizer == text.Whitespace {
		parts, err = split(strings.ToValidUTF8(token, " "))
	}
	for _, part := range parts {
		if !rules.IsWord(part) {
			part = ""
		}
		dst = append(dst, part)
	}
	return dst, err
}

// row returns a word's row, or else that of its lower case, and whether it has a vector.
func (l *language) row(word string) (row int, known bool, err error) {
	row, known, err = l.Row(word)
	if !known && err == nil && l.Rules().KeepCase && !l.ids {
		return l.Row(strings.ToLower(word))
	}
	return row, known, err
}

// share returns the part of the corpus that a row's word makes up. A word that the space lacks is at row Len.
func (l *language) share(row int, count uint64) float64 {
	if l.corpusWords > 0 {
		return float64(max(count, 1)) / float64(l.corpusWords)
	}
	// Other tools list the commonest words first, so Zipf's law gives their shares.
	const commonest = 0.08 // about that of "the"
	return commonest / float64(row+1)
}

// bare returns a word without its part of speech.
func (l *language) bare(word string) string {
	if l.tagged {
		word, _ = forms.SplitClass(word)
	}
	return word
}
