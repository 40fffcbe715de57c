package main

// The mix of queries, which are made from lines of the corpus.

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
)

// A phrase is a word of the space in a context from the corpus.
type phrase = index.Excerpt

func around(p phrase, middle string) string { return p.Left + " " + middle + " " + p.Right }

var kinds = []struct {
	name, operation string
	weight          int // in a thousand
	request         func(p, other phrase) object
}{
	{"vector", "vector", 150, func(p, _ phrase) object { return object{"word": p.Match} }},
	{"cosine", "cosine", 150, func(p, q phrase) object { return object{"a": p.Match, "b": q.Match} }},
	{"similar", "similar", 300, func(p, _ phrase) object { return object{"word": p.Match} }},
	{"expect", "expect", 150, func(p, _ phrase) object { return object{"text": around(p, "___")} }},
	{"search", "search", 100, func(p, q phrase) object { return object{"text": p.Match + " " + q.Match} }},
	{"substitute", "substitute", 30, func(p, _ phrase) object { return object{"text": around(p, "["+p.Match+"]")} }},
	{"concordance", "concordance", 60, func(p, _ phrase) object { return object{"pattern": p.Match} }},
	{"collocates", "collocates", 25, func(p, _ phrase) object { return object{"pattern": p.Match} }},
	{"why", "why", 25, func(p, q phrase) object { return object{"a": p.Match, "b": q.Match} }},
	{"distance", "expect", 7, func(p, _ phrase) object { return object{"text": around(p, "___"), "model": "distance"} }},
	{"senses", "senses/induce", 3, func(p, _ phrase) object { return object{"word": p.Match} }},
}

func pickKind(random *rand.Rand) (k int) {
	for n := random.IntN(1000); n >= kinds[k].weight; k++ {
		n -= kinds[k].weight
	}
	return k
}

// sampleWords returns every fifth of the 10,000 commonest words.
func sampleWords(path string) (words []string, err error) {
	s, err := space.Open(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for row := 0; row < min(10000, s.Len()); row += 5 {
		word, _, err := s.Word(row)
		if err != nil {
			return nil, err
		}
		if _, known, _ := s.Row(word); known {
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		return nil, errors.New("the space has no vectors")
	}
	return words, nil
}

// samplePhrases finds a line for each word, without the marks that mean something in a query.
func samplePhrases(ctx context.Context, s *server, words []string) (phrases []phrase, err error) {
	for _, word := range words {
		answer, err := s.call(ctx, "concordance", object{"pattern": word, "top": 1, "width": 5})
		if err != nil {
			return nil, err
		}
		var found struct{ Lines []phrase }
		if err := json.Unmarshal(answer, &found); err != nil {
			return nil, err
		}
		if len(found.Lines) > 0 && strings.EqualFold(found.Lines[0].Match, word) && !strings.ContainsAny(around(found.Lines[0], word), "[]_<*") {
			phrases = append(phrases, found.Lines[0])
		}
	}
	if len(phrases) == 0 {
		return nil, errors.New("the index has none of the space's common words")
	}
	return phrases, nil
}
