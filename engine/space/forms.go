package space

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// MaxPhrasePasses limits [Forms.PhrasePasses].
const MaxPhrasePasses = 8

// Forms map the words of an index to the words of a space. Queries go through
// the same map. The zero value changes nothing. The steps compose, in the order
// of the fields.
type Forms struct {
	// POS joins each word to its part of speech, as in roll/VERB. The Tagger is
	// needed only if the corpus has no tags. Without POS, a corpus's tags are dropped.
	POS    bool         `json:"pos,omitempty"`
	Tagger forms.Tagger `json:"-"`

	// PhrasePasses is how many times frequent pairs are joined by _. For the
	// least count and score of a pair, see [forms.Phrases].
	PhrasePasses int     `json:"phrase_passes,omitempty"`
	PhraseCount  uint64  `json:"phrase_count,omitempty"`
	PhraseScore  float64 `json:"phrase_score,omitempty"`

	// Lemmas and Stop are normalised as the corpus was, and a word's first lemma
	// counts. Windows step over a word if it or its lemma is a stop word.
	Lemmas []forms.Lemma `json:"-"`
	Stop   []string      `json:"-"`

	Stem     string `json:"stem,omitempty"`     // one of [forms.Languages]
	Truncate int    `json:"truncate,omitempty"` // letters to keep

	// LemmaCount and StopCount are set by a build, for [Info], which leaves the lists in the file.
	LemmaCount int `json:"lemmas,omitempty"`
	StopCount  int `json:"stop_words,omitempty"`

	tables formTables // set by prepare
}

func (f Forms) check() error {
	switch {
	case f.Truncate < 0:
		return fmt.Errorf("words cannot be truncated to %d letters", f.Truncate)
	case f.PhrasePasses < 0 || f.PhrasePasses > MaxPhrasePasses:
		return fmt.Errorf("phrases take from 1 to %d passes, not %d", MaxPhrasePasses, f.PhrasePasses)
	case !(0 <= f.PhraseScore && f.PhraseScore <= 1):
		return fmt.Errorf("a phrase's score must be above 0 and at most 1, not %g", f.PhraseScore)
	case f.PhrasePasses == 0 && (f.PhraseCount != 0 || f.PhraseScore != 0):
		return errors.New("a count or score for phrases is of no use unless phrases are joined")
	case slices.ContainsFunc(f.Lemmas, func(l forms.Lemma) bool { return l.Form == "" || l.Lemma == "" }):
		return errors.New("the lemma table has an empty form or lemma")
	case f.Stem != "":
		_, err := forms.Language(f.Stem)
		return err
	}
	return nil
}

// A former gives the form of a word, or "" for a stop word, which windows
// step over. Goroutines may share it.
type former func(word string) string

// wordMap returns the steps that need no context, and whether any changes a word.
func (f Forms) wordMap(t formTables) (m *forms.Map, changes bool) {
	m = &forms.Map{Tagged: f.POS, Phrases: f.PhrasePasses > 0, Truncate: f.Truncate}
	if f.Stem != "" {
		m.Stem, _ = forms.Stemmer(f.Stem) // check has passed it
	}
	if t.stop != nil {
		m.Stop = t.stops
	}
	if t.listed != nil {
		m.Lemma = t.lemma
	}
	return m, m.Stem != nil || m.Stop != nil || m.Lemma != nil || m.Truncate > 0
}

// prepare calls use with the corpus as the forms that need context leave it,
// and with the map for its words, which is nil if it changes nothing.
// use runs inside that corpus's Use. That corpus's rules are never for tagged
// text, so that the space's queries are plain text.
func (f *Forms) prepare(ctx context.Context, corpus *index.Corpus, opts job.Options, use func(*index.Corpus, former) error) error {
	rules := corpus.Rules
	rules.Tagged = false
	f.listWords(rules)
	m, changes := f.wordMap(f.tables)

	given := corpus
	release := func() {
		if corpus != given {
			corpus.Close()
		}
	}
	defer release()
	for _, step := range f.rewrites(corpus.Rules, m) {
		next, err := step(ctx, corpus, opts)
		if err != nil {
			return err
		}
		release()
		corpus = next
	}
	if corpus != given {
		corpus.Rules = rules
	}
	if !changes {
		return corpus.Use(func() error { return use(corpus, nil) })
	}
	if f.POS {
		stream, err := corpus.Stream(opts)
		if err != nil {
			return err
		}
		f.tables.classes = unusualClasses(stream, m)
	}
	return corpus.Use(func() error { return use(corpus, m.Form) })
}

type rewrite func(context.Context, *index.Corpus, job.Options) (*index.Corpus, error)

// rewrites returns the steps that need context.
func (f Forms) rewrites(rules text.Rules, m *forms.Map) (steps []rewrite) {
	if f.POS {
		steps = append(steps, func(ctx context.Context, c *index.Corpus, opts job.Options) (*index.Corpus, error) {
			return forms.Tag(ctx, c, f.Tagger, opts)
		})
	} else if rules.Tagged {
		steps = append(steps, forms.Untag)
	}
	for range f.PhrasePasses {
		steps = append(steps, forms.Phrases{MinCount: f.PhraseCount, MinScore: f.PhraseScore, Stop: m.Stops}.Join)
	}
	return steps
}

// save stores what is too large for a space's header.
func (f Forms) save(w *store.Writer) {
	for _, section := range f.tables.sections() {
		if table := *section.table; table != nil {
			table.Write(w, section.name)
		}
	}
}

// open returns the map for the queries of a saved space, or nil. Both it and
// the map run inside file.Use.
//
// A word goes where the corpus's tokens went. If that is no row but the word
// itself is one, it is a form already: the stem of a stem may be shorter still.
func (f Forms) open(file *store.File, rules text.Rules) former {
	tables := openFormTables(file)
	m, changes := f.wordMap(tables)
	if !changes && !m.Tagged && !m.Phrases {
		return nil
	}
	rows := vocab.Open(file, "words")
	return func(query string) string {
		word, class := query, ""
		if m.Tagged {
			word, class = forms.SplitClass(query)
		}
		if m.Phrases {
			word = strings.Join(strings.Fields(word), forms.Joiner)
		}
		form := m.Form(forms.JoinClass(word, class))
		if form == "" {
			return ""
		}
		candidates := []string{form, forms.JoinClass(word, class)}
		if m.Tagged && class == "" {
			candidates = []string{forms.JoinClass(form, tables.class(word)), commonestTagged(rows, form), commonestTagged(rows, word)}
		}
		for _, candidate := range candidates {
			if _, ok := rows.Find(candidate); ok {
				return candidate
			}
		}
		return form
	}
}

// commonestTagged returns the first row's word that is form with a class, or "".
func commonestTagged(rows *vocab.Table, form string) (tagged string) {
	first := uint32(rows.Len())
	for _, class := range forms.Classes() {
		if row, ok := rows.Find(forms.JoinClass(form, class)); ok && row < first {
			first, tagged = row, forms.JoinClass(form, class)
		}
	}
	return tagged
}

// load completes forms that were read from the header of file, inside file.Use.
// It cannot restore the Tagger.
func (f *Forms) load(file *store.File) {
	t := openFormTables(file)
	f.Stop, f.Lemmas = nil, nil
	if t.stop != nil {
		f.Stop = t.stop.Words()
	}
	if t.listed != nil {
		for _, word := range t.listed.Words() {
			lemma, _ := t.lemma(word)
			f.Lemmas = append(f.Lemmas, forms.Lemma{Form: word, Lemma: lemma})
		}
	}
}
