package service

// The operations that rank and describe documents.

import (
	"context"

	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/index/job"
)

type searchRequest struct {
	Text    string   `json:"text" doc:"What to look for. A hit must have each phrase in double quotes, and no -word."`
	Literal bool     `json:"literal" doc:"Read quotes and dashes as mere punctuation."`
	Like    uint64   `json:"like" doc:"A document's number from 1, in place of a text."`
	Top     int      `json:"top" default:"10" range:"1,10000" doc:"How many hits."`
	Skip    int      `json:"skip" range:"0,10000" doc:"How many better hits to pass over, for a later page."`
	Where   []string `json:"where" range:"0,100" doc:"Conditions that a hit must meet, such as year>=1990."`
	Plain   bool     `json:"plain" doc:"Rank by BM25 alone, with no feedback, no word vectors and only the space's word forms."`
	Without []string `json:"without" range:"0,10000" doc:"Words that the query must not be widened with."`
	Detail  string   `json:"detail" default:"snippets" enum:"numbers sources snippets" doc:"How much to tell of each hit."`
}

func (r *searchRequest) expensive() bool { return r.Top > 100 || len(r.Text) > 1000 }

func (m *Models) search(ctx context.Context, r *searchRequest, opts job.Options) (search.Result, error) {
	s, err := m.searcher()
	if err != nil {
		return search.Result{}, err
	}
	detail := map[string]search.Detail{"numbers": search.Numbers, "sources": search.Sources, "snippets": search.Snippets}[r.Detail]
	result, err := s.Search(ctx, search.Query{
		Text: r.Text, Literal: r.Literal, Like: r.Like, Top: r.Top, Skip: r.Skip, Where: r.Where,
		Plain: r.Plain, Without: r.Without, Detail: detail, Threads: opts.Threads,
	})
	result.Hits = list(result.Hits)
	return result, err
}

type describeRequest struct {
	Document uint64 `json:"document" range:"1,9007199254740991" doc:"Its number, from 1."`
	Top      int    `json:"top" default:"10" range:"1,1000" doc:"How many words."`
}

type describeResponse struct {
	Words []search.Word `json:"words" doc:"The weightiest first."`
}

func (m *Models) describe(_ context.Context, r *describeRequest, _ job.Options) (describeResponse, error) {
	s, err := m.searcher()
	if err != nil {
		return describeResponse{}, err
	}
	words, err := s.Describe(r.Document, r.Top)
	return describeResponse{list(words)}, err
}
