package space

import (
	"maps"
	"slices"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// formTables serve a build from memory and queries from the file. An empty one is nil.
// docs/format-space.md says what their counts mean.
type formTables struct{ stop, listed, lemmas, classes *vocab.Table }

type formSection struct {
	name  string
	table **vocab.Table
}

func (t *formTables) sections() []formSection {
	return []formSection{{"forms.stop", &t.stop}, {"forms.listed", &t.listed}, {"forms.lemmas", &t.lemmas}, {"forms.classes", &t.classes}}
}

// openFormTables runs inside file.Use.
func openFormTables(file *store.File) (t formTables) {
	for _, section := range t.sections() {
		if file.Has(section.name) {
			*section.table = vocab.Open(file, section.name)
		}
	}
	file.Require((t.listed == nil) == (t.lemmas == nil), "half of its lemma table is missing")
	return t
}

// listWords makes the tables of stop words and lemmas.
func (f *Forms) listWords(rules text.Rules) {
	stop, lemmaOf := map[string]uint64{}, map[string]string{}
	for _, word := range f.Stop {
		stop[rules.Normalize(word)] = 0
	}
	for _, entry := range slices.Backward(f.Lemmas) {
		lemmaOf[rules.Normalize(entry.Form)] = rules.Normalize(entry.Lemma)
	}
	var lemmas vocab.Union
	listed := make(map[string]uint64, len(lemmaOf))
	for _, word := range slices.Sorted(maps.Keys(lemmaOf)) {
		listed[word] = uint64(lemmas.Add(lemmaOf[word], 1))
	}
	f.tables = formTables{stop: sortedTable(stop), listed: sortedTable(listed)}
	if len(listed) > 0 {
		f.tables.lemmas = vocab.New(lemmas.Words, lemmas.Counts)
	}
	f.StopCount, f.LemmaCount = len(stop), len(listed)
}

// sortedTable returns a table whose counts are the values, or nil if there are none.
func sortedTable(values map[string]uint64) *vocab.Table {
	if len(values) == 0 {
		return nil
	}
	words := slices.Sorted(maps.Keys(values))
	counts := make([]uint64, len(words))
	for id, word := range words {
		counts[id] = values[word]
	}
	return vocab.New(words, counts)
}

func (t formTables) stops(word string) bool {
	_, ok := t.stop.Find(word)
	return ok
}

func (t formTables) lemma(word string) (string, bool) {
	id, ok := t.listed.Find(word)
	if !ok {
		return "", false
	}
	return t.lemmas.Word(uint32(t.listed.Count(id))), true
}

// class returns a word's commonest class, or "" if that is also its form's.
func (t formTables) class(word string) string {
	if t.classes != nil {
		if id, ok := t.classes.Find(word); ok {
			classes := forms.Classes()
			return classes[min(t.classes.Count(id), uint64(len(classes)-1))]
		}
	}
	return ""
}

// unusualClasses returns the table that lets "quickly" find quick/ADV, where
// quick/ADJ is commoner.
func unusualClasses(stream *index.Stream, m *forms.Map) *vocab.Table {
	type usage struct {
		form, class string
		count       uint64
	}
	keepCommonest := func(best map[string]usage, key string, u usage) {
		if old := best[key]; u.count > old.count || u.count == old.count && u.class < old.class {
			best[key] = u
		}
	}
	ofWord, ofForm, totals := map[string]usage{}, map[string]usage{}, map[string]uint64{}
	for id, token := range stream.Words {
		word, class := forms.SplitClass(token)
		if tagged := m.Form(token); class != "" && tagged != "" {
			form, _ := forms.SplitClass(tagged)
			totals[tagged] += stream.Counts[id]
			keepCommonest(ofWord, word, usage{form, class, stream.Counts[id]})
			keepCommonest(ofForm, form, usage{form, class, totals[tagged]})
		}
	}
	unusual := map[string]uint64{}
	classes := forms.Classes()
	for word, u := range ofWord {
		if u.class != ofForm[u.form].class {
			unusual[word] = uint64(slices.Index(classes, u.class))
		}
	}
	return sortedTable(unusual)
}
