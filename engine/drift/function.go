package drift

// A function word takes its contexts from the subject of any text, so it differs between two
// corpora without changing its meaning. Such words are listed after the others.

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// englishFunctionWords are the closed classes: determiners, pronouns, prepositions, conjunctions, auxiliaries and particles.
const englishFunctionWords = `a an the this that these those each every either neither some any no all both few many much more most less least
several such other another i me my mine myself you your yours yourself he him his himself she her hers herself it its itself we us our ours ourselves
they them their theirs themselves one who whom whose which what whatever whoever something anything nothing everything someone anyone everyone
about above across after against along among around as at before behind below beneath beside between beyond by despite down during except for from
in inside into near of off on onto out outside over per since through throughout till to toward towards under until up upon via with within without
and but or nor so yet if unless because although though while whereas whether than when where why how then there here thus however also too very not
am is are was were be been being have has had having do does did can cannot could may might must shall should will would ought
i'm i've i'd i'll it's he's she's that's there's you're we're they're isn't aren't wasn't don't doesn't didn't can't couldn't won't wouldn't`

var englishFunctionList = sync.OnceValue(func() []string { return strings.Fields(englishFunctionWords) })

// functionShare is the share of a text above which nearly all words are function words: about the commonest hundred.
const functionShare = 1e-3

// isFunctionWord reports whether a row's word is in a closed class, or is a number. In English a list
// tells, and in other languages frequency.
func (c *contexts) isFunctionWord(row int) bool {
	const englishThe = 0.01 // a sixth of its share of English prose
	word := strings.ToLower(c.words[row])
	if the := c.rows["the"] - 1; the < 0 || c.shares[the] < englishThe {
		return c.shares[row] >= functionShare
	}
	return !strings.ContainsFunc(word, unicode.IsLetter) || slices.Contains(englishFunctionList(), word)
}
