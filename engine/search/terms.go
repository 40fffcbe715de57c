package search

// A term is all the words of an index that share a form, such as a stem.
// Words are looked up in each segment's own table, since merging the tables
// would cost a query more than everything else that it does.

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// A word is a token, with what search needs to know of it.
type word struct {
	text   string
	form   string  // empty for punctuation and stop words
	rarity float32 // of its form: like idf, but from counts, which are stored

	textHash, formHash uint32
	at                 uint64       // its segment and id, if it is from [dictionary.appendWords]
	row                atomic.Int64 // in the space, from 1; -1 if it has no vector, and 0 until that is known
}

type term struct {
	form     string
	count    uint64
	variants []variant // commonest first
}

type variant struct {
	text  string
	count uint64
}

// A weighted is a term of a query.
type weighted struct {
	*term
	weight float32
	added  bool // the user did not ask for it
}

// A dictionary maps between an index's words and terms, inside its Use.
type dictionary struct {
	ix      index.View
	rules   text.Rules                         // of queries, which have no tags
	formOf  func(word string) string           // nil if each token is its own form
	english bool                               // formOf is the English stemmer, on lower case
	buckets cache.Lazy[[]buckets]              // for each segment
	common  cache.Lazy[map[string]uint64]      // the counts of the forms that are not rare
	words   cache.Lazy[[]atomic.Pointer[word]] // each in the one slot that its segment and id give
	terms   cache.Cache[string, *term]
}

func newDictionary(ix index.View, settings Settings) (d *dictionary, err error) {
	d = &dictionary{ix: ix, rules: ix.Rules()}
	d.rules.Tagged = false
	d.terms.Limit = 8 << 20
	language := settings.Stem
	if language != "" {
		d.formOf, err = forms.StemmerFor(d.rules, language)
	} else if settings.Space != nil {
		d.formOf, language, err = formsOf(settings.Space)
	}
	language, _ = forms.Language(language) // "" if there is none
	d.english = language == "english" && !d.rules.KeepCase && !ix.Rules().Tagged
	if d.formOf == nil && ix.Rules().Tagged {
		d.formOf = func(word string) string { return word }
	}
	return d, err
}

// formsOf returns a space's map of words, or nil, and its language if its forms are stems.
func formsOf(s *space.Space) (formOf func(string) string, language string, err error) {
	mapped, err := s.FormMap()
	if mapped == nil {
		return nil, "", err
	}
	if f := s.Info().Settings.Forms; f.LemmaCount == 0 && f.Truncate == 0 {
		language = f.Stem
	}
	return func(word string) string {
		form, err := mapped(word)
		raise(err)
		return form
	}, language, nil
}

// queryWords returns the words of a query's text.
func (d *dictionary) queryWords(text string) ([]string, error) {
	tokens, err := d.ix.SplitAs(d.rules, text)
	if err != nil {
		return nil, fmt.Errorf("%w cannot be read: %w", ErrQuery, err)
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return !d.rules.IsWord(token) }), nil
}

// bare returns a token of the index without its tag, if it has one.
func (d *dictionary) bare(token string) string {
	if d.ix.Rules().Tagged {
		token, _ = text.SplitTag(token)
	}
	return token
}

// form returns the form of a token, or "" if it is not searched for.
func (d *dictionary) form(token string) string {
	token = d.bare(token)
	if !d.rules.IsWord(token) {
		return ""
	}
	if d.formOf == nil {
		return token
	}
	return d.formOf(token)
}

// rareShare is the share of the corpus under which all words count as equally
// rare. It keeps misprints from describing documents, and it means that only a
// few thousand words need be stemmed to know how common each stem is.
const rareShare = 1 << 17

// rarityScale is the length of document, in tokens, for which rarity is about idf.
const rarityScale = 200

var hashSeed = maphash.MakeSeed()

func (d *dictionary) word(token string) *word {
	w := &word{text: token, form: d.form(token)}
	w.textHash = uint32(maphash.String(hashSeed, token))
	w.formHash = uint32(maphash.String(hashSeed, w.form))
	count := max(d.common.Get(d.countCommon)[w.form], d.ix.Len()/rareShare, 1)
	w.rarity = float32(math.Log1p(float64(d.ix.Len()) / rarityScale / float64(count)))
	return w
}

// maxKeptWords is a power of two. Ids fall by count, so these cover nearly all of a segment's tokens.
const maxKeptWords = 1 << 17

// appendWords appends the words with some ids of a segment, weighted by counts, but for those that have no form.
func (d *dictionary) appendWords(dst []descriptor, segment int, ids, counts []uint32) []descriptor {
	kept := d.words.Get(func() []atomic.Pointer[word] {
		words := 0
		for _, s := range d.ix.Segments() {
			words += s.Words.Len()
		}
		return make([]atomic.Pointer[word], min(maxKeptWords, 1<<bits.Len(uint(words))))
	})
	slot := func(id uint32) *atomic.Pointer[word] {
		return &kept[(id+uint32(segment)*(goldenRatio>>32))&uint32(len(kept)-1)]
	}
	// Two short loops, so that the cache misses of many words overlap.
	start := len(dst)
	for i, id := range ids {
		dst = append(dst, descriptor{slot(id).Load(), float32(counts[i])})
	}
	found := dst[start:]
	dst = dst[:start]
	for i, f := range found {
		if at := uint64(segment)<<32 | uint64(ids[i]); f.word == nil || f.word.at != at {
			f.word = d.word(d.ix.Segments()[segment].Words.Word(ids[i]))
			f.word.at = at
			slot(ids[i]).Store(f.word)
		}
		if f.word.form != "" {
			dst = append(dst, f)
		}
	}
	return dst
}

// countCommon counts the forms of the words that are not rare. Such a word is
// not rare in some segment either, so it is near the head of that one's table.
func (d *dictionary) countCommon() map[string]uint64 {
	counts := map[string]uint64{}
	// No word is rare in a small segment, and each would be sought in every other.
	const manySegments = 8
	if len(d.ix.Segments()) > manySegments {
		lexicon := d.ix.Lexicon()
		for id := uint32(index.Boundary + 1); int(id) < lexicon.Len() && lexicon.Count(id) > d.ix.Len()/rareShare; id++ {
			counts[d.form(lexicon.Word(id))] += lexicon.Count(id)
		}
		return counts
	}
	seen := map[string]bool{}
	for _, s := range d.ix.Segments() {
		for id := uint32(index.Boundary + 1); int(id) < s.Words.Len() && s.Words.Count(id) > uint64(s.Tokens.Len())/rareShare; id++ {
			token := s.Words.Word(id)
			if seen[token] {
				continue
			}
			seen[token] = true
			if count := d.count(token); count > d.ix.Len()/rareShare {
				counts[d.form(token)] += count
			}
		}
	}
	return counts
}

func (d *dictionary) count(token string) (count uint64) {
	for _, s := range d.ix.Segments() {
		if id, ok := s.Words.Find(token); ok {
			count += s.Words.Count(id)
		}
	}
	return count
}

// term returns the term with a form. Its count is 0 if the index lacks it.
func (d *dictionary) term(form string) *term {
	return d.terms.Get(form, func() (*term, int) {
		t := &term{form: strings.Clone(form)}
		for _, token := range d.spellings(t.form) {
			if count := d.count(token); count > 0 {
				t.variants = append(t.variants, variant{token, count})
				t.count += count
			}
		}
		slices.SortFunc(t.variants, func(a, b variant) int {
			return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.text, b.text))
		})
		return t, (64 + len(form)) * (1 + len(t.variants))
	})
}

// combine adds up the weights of repeated terms, and sorts them by falling weight.
func combine(terms []weighted) []weighted {
	places := make(map[string]int, len(terms))
	distinct := make([]weighted, 0, len(terms))
	for _, t := range terms {
		if i, ok := places[t.form]; ok {
			distinct[i].weight += t.weight
			distinct[i].added = distinct[i].added && t.added
		} else {
			places[t.form] = len(distinct)
			distinct = append(distinct, t)
		}
	}
	slices.SortFunc(distinct, func(a, b weighted) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.form, b.form))
	})
	return distinct
}

// scaled returns a copy of terms whose weights sum to total.
func scaled(terms []weighted, total float32) []weighted {
	var sum float32
	for _, t := range terms {
		sum += t.weight
	}
	terms = slices.Clone(terms)
	for i := range terms {
		terms[i].weight *= total / sum
	}
	return terms
}

// neighbourForm returns the form of a word of the space, which may be a form already.
func (d *dictionary) neighbourForm(word string) string {
	if d.formOf != nil && d.term(word).count > 0 {
		return word
	}
	return d.form(word)
}
