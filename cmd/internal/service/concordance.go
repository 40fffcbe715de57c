package service

// The operations that find text.

import (
	"context"
	"strings"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

type patternRequest struct {
	Pattern string `json:"pattern" range:"1,10000" doc:"A word or phrase. A * alone is any one token, and a * in a word is any characters."`
	Top     int    `json:"top" default:"20" range:"1,10000" doc:"How many to list."`
}

// size returns the number of a pattern's tokens, and the count of the rarest.
// A wildcard may mean reading the whole vocabulary, so it is taken for the worst.
func (r *patternRequest) size(ix *index.Index) (tokens int, visits uint64) {
	const most = 1 << 40 // above every class of cost, with room to be multiplied
	if strings.Contains(r.Pattern, "*") {
		return 0, most
	}
	s, err := concordance.New(ix, r.Pattern)
	if err != nil { // it will fail again, as quickly
		return 0, 0
	}
	return s.Len(), s.Visits()
}

func (m *Models) match(ctx context.Context, pattern string, opts job.Options) (s *concordance.Search, count uint64, err error) {
	if s, err = concordance.New(m.Index, pattern); err == nil {
		count, err = s.Count(ctx, opts)
	}
	return s, count, err
}

type concordanceRequest struct {
	patternRequest
	Width int  `json:"width" default:"6" range:"0,100" doc:"Tokens on each side of a match."`
	Forms bool `json:"forms" doc:"Also count each distinct match."`
}

func (r *concordanceRequest) cost(ix *index.Index) Cost {
	tokens, visits := r.size(ix)
	if tokens == 1 { // its count is stored, and only the lines shown are read
		visits = 0
	}
	const lineVisits = 16 // the least that a line counts for, since its source is looked up too
	return costOfVisits(visits + uint64(r.Top*max(lineVisits, r.Width)))
}

type concordanceResponse struct {
	Count uint64             `json:"count" doc:"Of all matches."`
	Lines []index.Excerpt    `json:"lines" doc:"The first matches, in corpus order."`
	Forms []concordance.Form `json:"forms,omitempty" doc:"By falling count."`
}

func (m *Models) concordance(ctx context.Context, r *concordanceRequest, opts job.Options) (response concordanceResponse, err error) {
	s, count, err := m.match(ctx, r.Pattern, opts)
	if err != nil {
		return response, err
	}
	response.Count = count
	response.Lines = []index.Excerpt{}
	err = s.Lines(ctx, r.Width, opts, func(line index.Excerpt) bool {
		response.Lines = append(response.Lines, line)
		return len(response.Lines) < r.Top
	})
	if err == nil && r.Forms {
		response.Forms, err = s.Forms(ctx, r.Top, opts)
	}
	return response, err
}

type collocatesRequest struct {
	patternRequest
	Left        int                 `json:"left" default:"5" range:"0,1000" doc:"Tokens in the window before a match."`
	Right       int                 `json:"right" default:"5" range:"0,1000" doc:"Tokens in the window after it."`
	Measure     concordance.Measure `json:"measure" default:"likelihood" enum:"likelihood mi"`
	MinCount    uint64              `json:"min_count" default:"3" doc:"Times that a word must be seen in the windows."`
	Punctuation bool                `json:"punctuation" doc:"Also list punctuation."`
}

func (r *collocatesRequest) cost(ix *index.Index) Cost {
	const visitTokens = 10 // the default window, which counts as one visit
	_, visits := r.size(ix)
	return costOfVisits(visits * uint64(max(1, (r.Left+r.Right)/visitTokens)))
}

type collocatesResponse struct {
	Count      uint64                  `json:"count" doc:"Of the pattern's matches."`
	Collocates []concordance.Collocate `json:"collocates" doc:"By falling score."`
}

func (m *Models) collocates(ctx context.Context, r *collocatesRequest, opts job.Options) (none collocatesResponse, err error) {
	if r.Left == 0 && r.Right == 0 {
		return none, failure(BadRequest, "the window must have a token on at least one side")
	}
	s, count, err := m.match(ctx, r.Pattern, opts)
	if err != nil {
		return none, err
	}
	ranked, err := s.Collocates(ctx, concordance.CollocateOptions{
		Left: r.Left, Right: r.Right, Measure: r.Measure, MinCount: r.MinCount, Top: r.Top, Punctuation: r.Punctuation,
	}, opts)
	return collocatesResponse{count, list(ranked)}, err
}
