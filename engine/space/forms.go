package space

import (
	"cmp"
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

// spelledOut fills in the defaults, and names the language in full, so that equal forms are saved alike.
func (f Forms) spelledOut() Forms {
	if f.PhrasePasses > 0 {
		f.PhraseCount = cmp.Or(f.PhraseCount, forms.PhraseCount)
		f.PhraseScore = cmp.Or(f.PhraseScore, forms.PhraseScore)
	}
	if language, err := forms.Language(f.Stem); err == nil { // check reports the error
		f.Stem = language
	}
	return f
}

// wordMap returns the steps that need no context, and whether any changes a word.
func (f Forms) wordMap(rules text.Rules, t formTables) (m *forms.Map, changes bool) {
	m = &forms.Map{Tagged: f.POS, Phrases: f.PhrasePasses > 0, Truncate: f.Truncate}
	if f.Stem != "" {
		m.Stem, _ = forms.StemmerFor(rules, f.Stem) // check has passed it
	}
	if t.stop != nil {
		m.Stop = t.stops
	}
	if t.listed != nil {
		m.Lemma = t.lemma
	}
	return m, m.Stem != nil || m.Stop != nil || m.Lemma != nil || m.Truncate > 0
}

// prepare returns the corpus as the steps that need context leave it, and the map
// for its words: to "" for a stop word, and nil if it changes nothing. release frees that corpus.
func (f *Forms) prepare(ctx context.Context, given *index.Corpus, baskets bool, opts job.Options) (_ *index.Corpus, formOf func(string) string, release func(), err error) {
	f.listWords(untagged(given.Rules))
	m, changes := f.wordMap(given.Rules, f.tables)
	var steps []func(context.Context, *index.Corpus, job.Options) (*index.Corpus, error)
	if f.POS {
		steps = append(steps, func(ctx context.Context, c *index.Corpus, opts job.Options) (*index.Corpus, error) {
			return forms.Tag(ctx, c, f.Tagger, opts)
		})
	} else if given.Rules.Tagged {
		steps = append(steps, forms.Untag)
	}
	for range f.PhrasePasses {
		steps = append(steps, forms.Phrases{MinCount: f.PhraseCount, MinScore: f.PhraseScore, Stop: m.Stops}.Join)
	}
	if baskets {
		steps = append(steps, shuffleBaskets)
	}

	corpus := given
	release = func() {
		if corpus != given {
			corpus.Close()
		}
	}
	for _, step := range steps {
		next, err := step(ctx, corpus, opts)
		release()
		if err != nil {
			return nil, nil, nil, err
		}
		corpus = next
	}
	if corpus != given {
		corpus.Rules = untagged(given.Rules) // a word and its class are one token
	}
	if !changes {
		return corpus, nil, release, nil
	}
	if f.POS {
		stream, err := corpus.Stream(opts)
		if err != nil {
			release()
			return nil, nil, nil, err
		}
		f.tables.classes = unusualClasses(stream, m)
	}
	return corpus, m.Form, release, nil
}

// mapFor is the rest of [Forms.prepare], for a stream that the steps which need context have left.
func (f *Forms) mapFor(stream *index.Stream, rules text.Rules) (formOf func(string) string) {
	f.listWords(rules)
	m, changes := f.wordMap(rules, f.tables)
	if !changes {
		return nil
	}
	if f.POS {
		f.tables.classes = unusualClasses(stream, m)
	}
	return m.Form
}

// FormMap returns the map from a normalised word to its form, or to "" for a
// stop word, by the steps of the space's [Forms] that need no context: lemmas,
// stop words, stems and truncation. It is nil if there are none. Goroutines may
// share it, and it fails once the space is closed.
func (s *Space) FormMap() (formOf func(word string) (string, error), err error) {
	if s.header.Settings == nil {
		return nil, nil
	}
	var m *forms.Map
	var changes bool
	err = s.file.Use(func() error {
		m, changes = s.header.Settings.Forms.wordMap(s.header.Rules, openFormTables(s.file))
		return nil
	})
	if !changes {
		return nil, err
	}
	m.Tagged, m.Phrases = false, false
	return func(word string) (form string, err error) {
		err = s.file.Use(func() error {
			form = m.Form(word)
			return nil
		})
		return form, err
	}, nil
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
func (f Forms) open(file *store.File, rules text.Rules, rows *vocab.Table) func(string) string {
	tables := openFormTables(file)
	m, changes := f.wordMap(rules, tables)
	if !changes && !m.Tagged && !m.Phrases {
		return nil
	}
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
			first = row
			tagged = forms.JoinClass(form, class)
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
