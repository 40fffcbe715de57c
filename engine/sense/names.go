package sense

// An index seldom keeps capitals, so names are told by their contexts: a name stands
// beside other names and titles, and names could replace it. The space tells which
// words are names, since those lie near a few well-known ones.

import (
	"context"
	"slices"
)

// seedNames are titles, given names and surnames, by language. In a corpus that has none of them, no word is a name.
var seedNames = []string{
	"Mr Mrs Dr John Robert Michael Mary Jane Smith Wilson Gibson Kennedy",
	"Herr Fräulein Hans Karl Wilhelm Anna Müller Schmidt",
	"Monsieur Madame Pierre Jacques Marie Dupont",
	"Señor Doña Juan Pedro María García",
	"Иван Петр Анна Марья Иванович Петровна",
}

const (
	// nameCosine is the least cosine of a name with some seed.
	nameCosine = 0.3
	// pronounShare keeps out "she" and "he", which lie near names, and lets in "mr".
	pronounShare = 2e-3
	// A profile's nameScore is below surelyCommon for a common word. From perhapsName up it counts more and more as a name.
	surelyCommon, perhapsName, surelyName = 0.12, 0.3, 0.75
)

// nameVectors returns the vectors of the seeds of the language whose seeds are commonest.
// Those of another would make a name of every word of that language.
func (e *Engine) nameVectors(ctx context.Context) (vectors [][]float32, err error) {
	var best float32
	for _, seeds := range seedNames {
		words, err := e.lookUp(ctx, e.index.Rules().Tokens(seeds))
		if err != nil {
			return nil, err
		}
		var share float32
		var found [][]float32
		for _, word := range words {
			if word.vector != nil {
				share += word.share
				found = append(found, word.vector)
			}
		}
		if share > best {
			best, vectors = share, found
		}
	}
	return vectors, nil
}

// isName reports whether a word is a person's name or title.
func (b *background) isName(word *entry) bool {
	return word.isWord && word.share < pronounShare && slices.ContainsFunc(b.names, func(seed []float32) bool { return word.cosine(seed) > nameCosine })
}

// besideName reports whether the token at head has a name or a title next to it, or before the dot of "Mr."
func (b *background) besideName(tokens []*entry, head int) bool {
	before := head - 1
	if followsTitle(tokens, head) {
		before--
	}
	return before >= 0 && b.isName(tokens[before]) || head+1 < len(tokens) && b.isName(tokens[head+1])
}

// followsTitle reports whether the token at head follows a full stop that may end "Mr." or an initial.
func followsTitle(tokens []*entry, head int) bool {
	return head > 1 && tokens[head-1].token == "." && len(tokens[head-2].token) <= len("Mrs")
}

// nameScore is the share of a profile's substitutes that are names, plus half the share of its occurrences
// that are beside one. That counts less, as a verb or a trade does too: "Jane rose", "the surgeon Joseph Lister".
func (b *background) nameScore(p *profile, substitutes []*entry) float32 {
	score := p.besideName / 2
	for _, word := range substitutes {
		if b.isName(word) {
			score += 1 / float32(len(substitutes))
		}
	}
	return score
}
