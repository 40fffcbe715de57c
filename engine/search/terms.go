package search

// A term is all the words of an index that share a form, such as a stem.
// Words are looked up in each segment's own table, since merging the tables
// would cost a query more than everything else that it does.

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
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

// A dictionary maps between an index's words and terms, inside its Use.
type dictionary struct {
	ix            index.View
	threads       int
	rules         text.Rules               // of queries, which have no tags
	formOf        func(word string) string // nil if each token is its own form
	open          bool                     // the settings do not say how words are to be stemmed
	functionWords map[string]bool          // of its language, if that is known
	outline       outline                  // by which a form's words are found

	buckets cache.Lazy[[]buckets] // for each segment
	common  cache.Lazy[commonForms]
	words   cache.Lazy[[]atomic.Pointer[word]] // each in the one slot that its segment and id give
	terms   cache.Cache[string, *term]
}

func newDictionary(ix index.View, threads int) *dictionary {
	d := &dictionary{ix: ix, threads: threads, rules: ix.Rules()}
	d.rules.Tagged = false
	d.terms.Limit = 8 << 20
	return d
}

// givenDictionary returns the dictionary of the forms that the settings name.
func givenDictionary(ix index.View, settings Settings) (d *dictionary, err error) {
	d = newDictionary(ix, job.Options{Threads: settings.Threads}.Workers())
	language := settings.Stem
	switch {
	case language == NoStems:
	case language != "":
		d.formOf, err = forms.StemmerFor(d.rules, language)
	default:
		var f space.Forms
		d.formOf, f, err = formsOf(settings.Space)
		if f.LemmaCount == 0 && f.Truncate == 0 {
			language = f.Stem
			d.open = f.Stem == "" && d.rules.Tokenizer != text.Whitespace // whose tokens may be ids
		}
	}
	language, _ = forms.Language(language) // "" if there is none
	d.functionWords = functionWordsOf(language)
	d.outline = formOutline(d.form)
	if language == "english" && !d.rules.KeepCase {
		d.outline = englishOutline
	}
	if d.formOf == nil && ix.Rules().Tagged {
		d.formOf = func(word string) string { return word }
	}
	return d, err
}

// formsOf returns a space's map of words, or nil, and the forms that it was built with. The space may be nil.
func formsOf(s *space.Space) (formOf func(string) string, f space.Forms, err error) {
	if s == nil {
		return nil, f, nil
	}
	mapped, err := s.FormMap()
	if mapped == nil {
		return nil, f, err
	}
	return func(word string) string {
		form, err := mapped(word)
		raise(err)
		return form
	}, s.Info().Settings.Forms, nil
}

// withOwnStems returns a dictionary like d, which also stems words in the index's language.
func (d *dictionary) withOwnStems() *dictionary {
	language := d.language()
	stem, _ := forms.StemmerFor(d.rules, language) // each language has one
	own := newDictionary(d.ix, d.threads)
	own.functionWords = functionWordsOf(language)
	switch {
	case language == "english" && !d.rules.KeepCase:
		own.outline = englishOutline
	case language == "arabic" || language == "irish": // their stemmers take off prefixes too
		own.outline = formOutline(own.form)
	default:
		own.outline = letterOutline
		stem = keepingStarts(stem)
	}
	own.formOf = func(word string) string {
		if d.formOf != nil && d.formOf(word) == "" {
			return ""
		}
		return stem(word)
	}
	return own
}

// form returns the form of a token, or "" if it is not searched for.
func (d *dictionary) form(token string) string {
	token = d.ix.Rules().Bare(token)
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
	common := d.common.Get(d.countCommon)
	form, known := common.ofToken[token]
	if !known {
		form = d.form(token)
	}
	w := &word{text: token, form: form}
	w.textHash = uint32(maphash.String(hashSeed, token))
	w.formHash = uint32(maphash.String(hashSeed, w.form))
	count := max(common.counts[w.form], d.ix.Len()/rareShare, 1)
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

// commonForms are the forms of the words that are not rare. Those are most of any passage, and are stemmed only once.
type commonForms struct {
	ofToken map[string]string
	counts  map[string]uint64
}

func (d *dictionary) countCommon() commonForms {
	var words []variant
	for token, count := range d.commonest(rareShare) {
		words = append(words, variant{token, count})
	}
	forms := make([]string, len(words))
	parallel.Each(d.threads, len(words), 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			forms[i] = d.form(words[i].text)
		}
	})
	common := commonForms{make(map[string]string, len(words)), make(map[string]uint64, len(words))}
	for i, w := range words {
		common.ofToken[w.text] = forms[i]
		common.counts[forms[i]] += w.count
	}
	return common
}

// commonest yields the tokens that are more than one in so many of the index's, with their
// counts. Such a token is that common in some segment too, so it is near the head of that one's table.
func (d *dictionary) commonest(share uint64) iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		// No word is rare in a small segment, and each would be sought in every other.
		const manySegments = 8
		if n := len(d.ix.Segments()); n == 1 || n > manySegments {
			lexicon := d.ix.Lexicon()
			for id := uint32(index.Boundary + 1); int(id) < lexicon.Len() && lexicon.Count(id) > d.ix.Len()/share; id++ {
				if !yield(lexicon.Word(id), lexicon.Count(id)) {
					return
				}
			}
			return
		}
		seen := map[string]bool{}
		for _, s := range d.ix.Segments() {
			for id := uint32(index.Boundary + 1); int(id) < s.Words.Len() && s.Words.Count(id) > uint64(s.Tokens.Len())/share; id++ {
				token := s.Words.Word(id)
				if seen[token] {
					continue
				}
				seen[token] = true
				if count := d.ix.Count(token); count > d.ix.Len()/share && !yield(token, count) {
					return
				}
			}
		}
	}
}

// term returns the term with a form. Its count is 0 if the index lacks it.
func (d *dictionary) term(form string) *term {
	return d.terms.Get(form, func() (*term, int) {
		t := &term{form: strings.Clone(form)}
		for _, token := range d.spellings(t.form) {
			if count := d.ix.Count(token); count > 0 {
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

// spelled returns the part of a term that is one word, with any tag.
func (d *dictionary) spelled(t *term, word string) *term {
	part := &term{form: " " + word} // no true form has a space, so caches tell them apart
	for _, v := range t.variants {
		if d.ix.Rules().Bare(v.text) == word {
			part.variants = append(part.variants, v)
			part.count += v.count
		}
	}
	return part
}

// neighbourForm returns the form of a word of the space, which may be a form already.
func (d *dictionary) neighbourForm(word string) string {
	if d.formOf != nil && d.term(word).count > 0 {
		return word
	}
	return d.form(word)
}
