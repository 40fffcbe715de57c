package service

// Examples to start from. No fixed word is in every corpus, so requests are made
// from words of middling frequency, and each is tried before it is offered.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/viterin/vek/vek32"
)

const (
	exampleCount = 3   // for each operation
	exampleTries = 8   // an induction takes a good part of a second
	topicCount   = 200 // words that are looked at, in one reading of the space
	// lastTopicRank is in a large corpus. Rarer words have little to show.
	lastTopicRank = 2500
)

type examplesRequest struct {
	Operation string `json:"operation" default:"similar" enum:"similar why expect senses/induce concordance search"`
}

func (r *examplesRequest) expensive() bool { return r.Operation == "senses/induce" }

type examplesResponse struct {
	Requests []map[string]string `json:"requests" doc:"Each has an answer on the open models. There are none if the operation needs another."`
}

// A topic is a word to make examples from. Without a space it has only its word.
type topic struct {
	word, nearest string
	closeness     float32 // the mean cosine of its neighbours with it
	spread        float32 // the cosine distance of the two least alike of them, which is large if it has two senses
}

// A trial makes requests and tries them.
type trial struct {
	*Models
	ctx     context.Context
	threads int
}

// glimpse is what a trial reads of any answer.
type glimpse struct {
	Neighbours, Fillers, Collocates []struct{ Word string }
	Reasons, Senses, Hits           []struct{}
	Lines                           []index.Excerpt
}

func (m *Models) examples(ctx context.Context, r *examplesRequest, opts job.Options) (examplesResponse, error) {
	if kept, ok := m.examplesOf.Load(r.Operation); ok {
		return kept.(examplesResponse), m.readable(anIndex | aSpace)
	}
	t := trial{m, ctx, opts.Threads}
	topics, err := t.topics()
	if err != nil {
		return examplesResponse{}, err
	}
	if r.Operation == "senses/induce" {
		slices.SortStableFunc(topics, func(a, b topic) int { return cmp.Compare(b.spread, a.spread) })
	}
	var good, fair []map[string]string
	for _, topic := range topics[:min(exampleTries, len(topics))] {
		request := t.request(r.Operation, topic, len(good))
		answer, ok := t.ask(r.Operation, request)
		if answer.shows(topic.word) {
			good = append(good, request)
		} else if ok && len(answer.Senses)+len(answer.Fillers) > 0 {
			fair = append(fair, request)
		}
		if len(good) == exampleCount {
			break
		}
	}
	if len(good) == 0 {
		good = fair[:min(exampleCount, len(fair))]
	}
	response := examplesResponse{list(good)}
	if ctx.Err() == nil {
		m.examplesOf.Store(r.Operation, response)
	}
	return response, ctx.Err()
}

// shows reports whether an answer shows what its operation can do.
func (g glimpse) shows(word string) bool {
	return len(g.Neighbours)+len(g.Reasons)+len(g.Hits)+len(g.Lines) > 0 || len(g.Senses) > 1 ||
		len(g.Fillers) > 0 && g.Fillers[0].Word == word
}

func (t trial) ask(operation string, request any) (answer glimpse, ok bool) {
	body, _ := json.Marshal(request)
	parsed, err := Parse(operation, body)
	if err != nil || t.ctx.Err() != nil {
		return answer, false
	}
	response, err := t.Answer(t.ctx, parsed, t.threads)
	body, _ = json.Marshal(response)
	return answer, err == nil && json.Unmarshal(body, &answer) == nil
}

// request returns the nth example of an operation.
func (t trial) request(operation string, about topic, n int) map[string]string {
	switch operation {
	case "why":
		return map[string]string{"a": about.word, "b": about.nearest}
	case "concordance":
		return map[string]string{"pattern": []string{about.word, about.word + " * *", "* " + about.word}[n]}
	case "expect":
		found, _ := t.ask("concordance", object{"pattern": about.word, "width": 5})
		for _, line := range found.Lines {
			if prose().MatchString(line.Left) && prose().MatchString(line.Right) {
				line.Match = "___"
				return map[string]string{"text": line.Marked("", "")}
			}
		}
		return nil
	case "search":
		found, _ := t.ask("collocates", object{"pattern": about.word, "left": 0, "right": 1, "top": 5})
		for _, c := range found.Collocates {
			if contentWord().MatchString(c.Word) && c.Word != about.word {
				return map[string]string{"text": about.word + " " + c.Word}
			}
		}
		return map[string]string{"text": about.word}
	}
	return map[string]string{"word": about.word}
}

var (
	prose       = lazy.Regexp(`^[\pL\pM\pN ,'’、]+$`)
	contentWord = lazy.Regexp(`^([\pL\pM]{5,}|[\p{Han}\p{Katakana}\p{Hangul}ー]{2,})(/\pL+)?$`)
)

// topics returns words of middling frequency: first those with the closest neighbours, but only one of a kind.
func (t trial) topics() ([]topic, error) {
	words, err := t.middlingWords()
	if err != nil {
		return nil, err
	}
	var topics []topic
	if t.Space == nil {
		for _, word := range words {
			topics = append(topics, topic{word: word})
		}
		return topics, nil
	}
	answers, err := t.Space.SimilarEach(t.ctx, words, space.Query{HideForms: true, Limit: 10 * lastTopicRank, Threads: t.threads})
	if err != nil {
		return nil, err
	}
	for _, a := range answers {
		if a.Err == nil && len(a.Neighbours) > 0 {
			topics = append(topics, t.topic(a))
		}
	}
	slices.SortStableFunc(topics, func(a, b topic) int { return cmp.Compare(b.closeness, a.closeness) })
	var distinct, repeated []topic
	for _, next := range topics {
		if slices.ContainsFunc(distinct, func(known topic) bool { return t.cosineOf(known.word, next.word) > next.closeness/2 }) {
			repeated = append(repeated, next)
		} else {
			distinct = append(distinct, next)
		}
	}
	return append(distinct, repeated...), nil
}

func (t trial) topic(a space.Answer) topic {
	var cosines []float32
	least := float32(1)
	for i, n := range a.Neighbours {
		cosines = append(cosines, n.Cosine)
		for _, other := range a.Neighbours[:i] {
			least = min(least, t.cosineOf(n.Word, other.Word))
		}
	}
	start := fmt.Sprintf("%.4s", a.Text) // that a word is like one that starts as it does needs no explaining
	nearest := max(0, slices.IndexFunc(a.Neighbours, func(n space.Neighbour) bool {
		return contentWord().MatchString(n.Word) && !strings.HasPrefix(n.Word, start)
	}))
	mean := vek32.Mean(cosines)
	return topic{word: a.Text, nearest: a.Neighbours[nearest].Word, closeness: mean, spread: 1 - least}
}

func (t trial) cosineOf(a, b string) float32 {
	cosine, _, _ := t.Space.Cosine(a, b) // a failing space fails the trials too
	return cosine
}

// middlingWords returns words of the index, or else of the space. They look like content words, if any does.
func (t trial) middlingWords() (words []string, err error) {
	sample := func(size int, word func(rank int) string) {
		// The commonest twentieth of a vocabulary has most of its evidence, and a tiny one needs more words.
		end := min(lastTopicRank, max(size/20, min(topicCount, (size+1)/2)))
		first := end / 8 // before it is mostly grammar
		for rank := first; rank < end; rank += 1 + (end-first)/topicCount {
			words = append(words, word(rank))
		}
	}
	if t.Index != nil {
		err = t.Index.View(func(ix index.View) error {
			sample(ix.Lexicon().Len(), func(rank int) string { return ix.Lexicon().Word(uint32(rank)) })
			return nil
		})
	} else {
		sample(t.Space.Len(), func(rank int) string {
			word, _, _ := t.Space.Word(rank)
			return word
		})
	}
	if slices.ContainsFunc(words, contentWord().MatchString) {
		words = slices.DeleteFunc(words, func(word string) bool { return !contentWord().MatchString(word) })
	}
	return words, err
}
