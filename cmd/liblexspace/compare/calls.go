package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/space"
)

// A call is one row of the table.
type call struct {
	name               string
	operation, request string // empty for a function that takes no JSON, which HTTP does not have
	run                func() // in Go
}

func commonWords(s *space.Space) []string {
	words := make([]string, min(1000, s.Len()))
	for row := range words {
		word, _, err := s.Word(row)
		words[row] = must(word, err)
	}
	return words
}

// functions returns the calls that take no JSON, in the order that the other programs have them.
func functions(m *service.Models, words []string) []call {
	ctx := context.Background()
	s := m.Space
	ngram := must(m.LanguageModel("ngram")).(*expect.Ngram)
	searcher := must(m.Searcher())
	vectors := make([]float32, len(words)*s.Dims())
	scores := make([]float32, len(ngram.Unigram()))
	nearest := make([]space.Neighbour, 0, 10)
	fillers := make([]expect.Filler, 0, 10)
	parse := func() expect.Gap { return must(expect.ParseGap(m.Index, *gap)) }
	return []call{
		{name: "vector", run: func() { must(0, s.Vector(vectors[:s.Dims()], *word)) }},
		{name: fmt.Sprint(len(words), " vectors"), run: func() { must(0, s.Vectors(vectors, nil, words)) }},
		{name: "cosine", run: func() {
			_, _, err := s.Cosine(*word, *word)
			must(0, err)
		}},
		{name: "similar", run: func() { must(s.AppendSimilar(ctx, nearest, *word, space.Query{Threads: *threads})) }},
		{name: "expect", run: func() { must(ngram.AppendTop(ctx, fillers, parse(), expect.Query{})) }},
		{name: "expect, whole", run: func() { must(ngram.Expect(ctx, parse())).Fill(scores) }},
		{name: "search", run: func() { must(searcher.Search(ctx, search.Query{Text: *query, Threads: *threads})) }},
	}
}

// operations returns every operation's example, and then some requests with large answers.
// Go's time is that of the work alone, with no JSON read or written.
func operations(m *service.Models, words []string) (calls []call) {
	add := func(name, operation, request string) {
		parsed := must(service.Parse(operation, []byte(request)))
		calls = append(calls, call{name, operation, request, func() { must(m.Answer(context.Background(), parsed, 0)) }})
	}
	for operation, request := range service.Operations {
		add("JSON "+operation, operation, request)
	}
	var texts []string
	for first := range words {
		texts = append(texts, strings.Join(slices.Concat(words[first:], words)[:min(10, len(words))], " "))
	}
	add("large embed", "embed", fmt.Sprintf(`{"texts":%s}`, must(json.Marshal(texts))))
	add("large embed, base64", "embed", fmt.Sprintf(`{"texts":%s,"base64":true}`, must(json.Marshal(texts))))
	add("large nearest", "nearest", fmt.Sprintf(`{"texts":%s}`, must(json.Marshal(texts))))
	add("large similar", "similar", fmt.Sprintf(`{"word":%q,"top":1000,"vectors":true}`, *word))
	add("large concordance", "concordance", fmt.Sprintf(`{"pattern":%q,"top":10000}`, *word))
	add("large search", "search", fmt.Sprintf(`{"text":%q,"top":1000}`, *query))
	return calls
}
