package search

// An index's language is told by its function words, which are a good part of any prose.

import (
	"strings"
)

// languages are those that have a stemmer, with their commonest function words and the words that questions begin with.
var languages = []struct{ name, words string }{
	{"english", "the of and to in a an is are was were be been that this it for with as on by at from or there i do does can has have what which who how why when where"},
	{"arabic", "في من على إلى أن إن عن مع التي الذي هذا هذه كان لا و ما هل كيف"},
	{"danish", "og i at det er en til på af den der med for som ikke har de et hvad hvordan hvorfor"},
	{"dutch", "de het een van en in is dat op te zijn met voor niet die aan wat hoe waarom"},
	{"finnish", "ja on ei se että oli hän ovat myös mutta kun tai joka sen niin kuin mikä mitä miten"},
	{"french", "de la le et les des en un une du est que qui dans à pour au il pas quel quelle comment pourquoi"},
	{"german", "der die das und in den von zu mit sich des auf für ist im dem nicht ein eine er sie was wie warum"},
	{"hungarian", "a az és hogy nem is egy van meg volt de csak már mi hogyan miért"},
	{"irish", "an na agus ar a is i go le sa ag bhí tá sé cad conas"},
	{"italian", "di e il la che in a per un è del non una con le della si cosa come perché"},
	{"norwegian", "og i det er en til på av å som med for at ikke har de et hva hvordan hvorfor"},
	{"portuguese", "de a o que e do da em um para é com não uma os no na qual como"},
	{"romanian", "de și şi în la a cu pe din că un o nu este care ce cum"},
	{"russian", "и в не на что с он а по к из у за от о это как почему"},
	{"spanish", "de la que el en y a los del se las por un para con una es qué cómo cuál"},
	{"swedish", "och i att det som en på är av för med till den har inte ett vad hur varför"},
	{"tamil", "ஒரு மற்றும் இந்த என்று இது அந்த என உள்ள என்ற என்ன எப்படி"},
	{"turkish", "ve bir bu da de için ile olarak çok daha gibi o ne nasıl neden"},
}

func functionWordsOf(language string) map[string]bool {
	set := map[string]bool{}
	for _, l := range languages {
		if l.name == language {
			for word := range strings.FieldsSeq(l.words) {
				set[word] = true
			}
		}
	}
	return set
}

// language returns the language whose function words are most of the index. If none
// stands out it is English, whose stemmer changes little in words of other languages.
func (d *dictionary) language() string {
	const (
		wordShare  = 2000 // a function word is at least one in so many tokens
		leastShare = 50   // and all of a language's are, even where it has endings in their place
	)
	counts := map[string]uint64{}
	for token, count := range d.commonest(wordShare) {
		counts[strings.ToLower(d.ix.Rules().Bare(token))] += count
	}
	best, most := "english", d.ix.Len()/leastShare
	for _, l := range languages {
		var sum uint64
		for word := range strings.FieldsSeq(l.words) {
			sum += counts[word]
		}
		if sum > most {
			best, most = l.name, sum
		}
	}
	return best
}

// isFunctionWord reports whether a word of the query is only there for the sake of others.
// Such words cost the most to look up, and may mislead: "what" is rare in abstracts.
func (r *request) isFunctionWord(w *word) bool {
	return r.wordy && r.terms.functionWords[w.text]
}
