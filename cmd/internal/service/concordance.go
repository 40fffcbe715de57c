package service

// The operations that find patterns and count words.

import (
	"context"
	"strings"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

type partRequest struct {
	Where []string `json:"where" range:"0,100" doc:"Conditions that a document must meet, such as year>=1990 or source=*.txt."`
	Top   int      `json:"top" default:"20" range:"1,10000" doc:"How many to list."`
}

type patternRequest struct {
	Pattern string `json:"pattern" range:"1,10000" doc:"A word or phrase. A * alone is any one token, a * in a word is any characters, and a | parts alternatives."`
	partRequest
}

// size returns the number of a pattern's tokens, and the count of the rarest. A wildcard, or a word that may have
// any tag, means reading the whole vocabulary, and a filter all the documents' marks, so those are taken for the worst.
func (r *patternRequest) size(ix *index.Index) (tokens int, visits uint64) {
	const most = 1 << 40 // above every class of cost, with room to be multiplied
	if strings.Contains(r.Pattern, "*") || ix.Rules().Tagged || len(r.Where) > 0 {
		return 0, most
	}
	s, err := concordance.New(ix, r.Pattern)
	if err != nil { // it will fail again, as quickly
		return 0, 0
	}
	return s.Len(), s.Visits()
}

func (m *Models) match(ctx context.Context, r patternRequest, opts job.Options) (s *concordance.Search, count uint64, err error) {
	if s, err = concordance.New(m.Index, r.Pattern); err != nil {
		return nil, 0, err
	}
	part, err := m.Index.Select(ctx, r.Where)
	if err != nil {
		return nil, 0, err
	}
	s = s.Within(part)
	count, err = s.Count(ctx, opts)
	return s, count, err
}

type concordanceRequest struct {
	patternRequest
	Width  int               `json:"width" default:"6" range:"0,100" doc:"Tokens on each side of a match."`
	Offset int               `json:"offset" range:"0,100000" doc:"Lines to pass over first."`
	Sort   concordance.Order `json:"sort" default:"corpus" enum:"corpus left right match"`
	Sample bool              `json:"sample" doc:"Draw the lines at random from all the matches, and sort those."`
	Seed   uint64            `json:"seed" default:"1" doc:"Of the sample."`
	Forms  bool              `json:"forms" doc:"Also count each distinct match."`
}

func (r *concordanceRequest) cost(ix *index.Index) Cost {
	tokens, visits := r.size(ix)
	if tokens == 1 && r.Sort == concordance.ByPosition && !r.Sample && !strings.Contains(r.Pattern, "|") {
		visits = uint64(r.Offset) // its count is stored, and postings are read only up to the last line
	}
	const lineVisits = 16 // the least that a line counts for, since its source is looked up too
	return costOfVisits(visits + uint64(r.Top*max(lineVisits, r.Width, tokens)))
}

type concordanceResponse struct {
	Count uint64             `json:"count" doc:"Of all matches."`
	Lines []index.Excerpt    `json:"lines" doc:"Fewer than top if they would take over 16 MiB; an offset gives the rest."`
	Forms []concordance.Form `json:"forms,omitempty" doc:"By falling count."`
}

// maxLineBytes bounds the text of one answer. It is room for the most lines at the greatest width, in ordinary prose.
const maxLineBytes = 16 << 20

// maxFormMemory is what one request may take to count forms, as many may run at once.
const maxFormMemory = 64 << 20

func (m *Models) concordance(ctx context.Context, r *concordanceRequest, opts job.Options) (response concordanceResponse, err error) {
	s, count, err := m.match(ctx, r.patternRequest, opts)
	if err != nil {
		return response, err
	}
	response.Count = count
	response.Lines = []index.Excerpt{}
	size := 0
	o := concordance.LineOptions{Width: r.Width, Top: r.Top, Offset: r.Offset, Order: r.Sort, Sample: r.Sample, Seed: r.Seed}
	err = s.List(ctx, o, opts, func(line index.Excerpt) bool {
		response.Lines = append(response.Lines, line)
		size += len(line.Left) + len(line.Match) + len(line.Right) + len(line.Title) + len(line.Name)
		return size < maxLineBytes
	})
	if err == nil && r.Forms {
		opts.Memory = min(opts.Budget(), maxFormMemory)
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
	s, count, err := m.match(ctx, r.patternRequest, opts)
	if err != nil {
		return none, err
	}
	ranked, err := s.Collocates(ctx, concordance.CollocateOptions{
		Left: r.Left, Right: r.Right, Measure: r.Measure, MinCount: r.MinCount, Top: r.Top, Punctuation: r.Punctuation,
	}, opts)
	return collocatesResponse{count, list(ranked)}, err
}

type frequenciesRequest struct {
	partRequest
	MinCount    uint64 `json:"min_count" default:"1" doc:"Times that a word must occur."`
	Punctuation bool   `json:"punctuation" doc:"Also count and list punctuation."`
}

func (r *frequenciesRequest) options() concordance.WordOptions {
	return concordance.WordOptions{Top: r.Top, MinCount: r.MinCount, Punctuation: r.Punctuation}
}

type frequenciesResponse struct {
	Words []concordance.Frequency `json:"words" doc:"By falling count."`
}

func (m *Models) frequencies(ctx context.Context, r *frequenciesRequest, _ job.Options) (none frequenciesResponse, err error) {
	part, err := m.Index.Select(ctx, r.Where)
	if err != nil {
		return none, err
	}
	words, err := concordance.Frequencies(ctx, concordance.Corpus{Index: m.Index, Part: part}, r.options())
	return frequenciesResponse{list(words)}, err
}

type keywordsRequest struct {
	frequenciesRequest
	Against []string `json:"against" range:"0,100" doc:"As where, for the part to compare with. Without it, that is the rest."`
}

type keywordsResponse struct {
	Words []concordance.Keyword `json:"words" doc:"By falling score."`
}

func (m *Models) keywords(ctx context.Context, r *keywordsRequest, _ job.Options) (none keywordsResponse, err error) {
	if len(r.Where) == 0 {
		return none, failure(BadRequest, `"where" must choose the part whose keywords are wanted`)
	}
	ours, theirs := concordance.Corpus{Index: m.Index}, concordance.Corpus{Index: m.Index}
	if ours.Part, err = m.Index.Select(ctx, r.Where); err != nil {
		return none, err
	}
	if theirs.Part, err = m.Index.Select(ctx, r.Against); err != nil {
		return none, err
	}
	if theirs.Part == nil {
		theirs.Part = ours.Part.Rest()
	}
	words, err := concordance.Keywords(ctx, ours, theirs, r.options())
	return keywordsResponse{list(words)}, err
}
