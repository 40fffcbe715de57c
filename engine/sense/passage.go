package sense

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

const (
	maxReach   = 100 // tokens read on each side of a target
	ngramReach = 6   // more than the n-gram model reads
	tokenBytes = 32  // allowed for each, which bounds the work on a context of any length
)

// A passage is an instance cut into tokens as the corpus was.
type passage struct {
	tokens  []string
	entries []*entry // of the tokens, once they are looked up
	capital []bool   // whether each token began with a capital
	head    int      // the target is one token, whatever it holds
}

func (p passage) gap() expect.Gap { return expect.GapAt(p.tokens, p.head) }

// untreebank undoes the Penn Treebank's spelling, which the lexical samples use and corpora do not.
var untreebank = strings.NewReplacer("``", `"`, "''", `"`, `\/`, "/", `\*`, "*", "-LRB-", "(", "-RRB-", ")", "-LCB-", "{", "-RCB-", "}",
	" n't ", "n't ", " 's ", "'s ", " 're ", "'re ", " 've ", "'ve ", " 'll ", "'ll ", " 'd ", "'d ", " 'm ", "'m ")

// clipped returns the instance without the text that is out of reach.
func (in Instance) clipped(reach int) Instance {
	in.Left = strings.ToValidUTF8(in.Left[max(0, len(in.Left)-reach*tokenBytes):], "")
	in.Right = strings.ToValidUTF8(in.Right[:min(len(in.Right), reach*tokenBytes)], "")
	return in
}

func newPassage(in Instance, ix *index.Index, reach int) (passage, error) {
	rules := ix.Rules()
	in = in.clipped(reach)
	cased := rules
	cased.KeepCase = true
	if rules.Tokenizer != text.Whitespace {
		in.Left = untreebank.Replace(in.Left + " ")
		in.Right = untreebank.Replace(in.Right + " ")
	}
	left, leftErr := ix.SplitAs(cased, in.Left)
	right, rightErr := ix.SplitAs(cased, in.Right)
	left = left[max(0, len(left)-reach):]
	p := passage{head: len(left), tokens: append(append(left, in.Head), right[:min(len(right), reach)]...)}
	p.capital = make([]bool, len(p.tokens))
	for i, token := range p.tokens {
		first, _ := utf8.DecodeRuneInString(token)
		p.capital[i] = unicode.IsUpper(first)
		p.tokens[i] = rules.Normalize(token)
	}
	return p, cmp.Or(leftErr, rightErr)
}

// passage is newPassage with the tokens looked up.
func (r *reading) passage(ctx context.Context, in Instance, reach int) (p passage, err error) {
	if p, err = newPassage(in, r.index.Index, reach); err != nil {
		return p, err
	}
	p.entries, err = r.lookUp(ctx, p.tokens)
	return p, err
}
