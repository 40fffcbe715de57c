package service

// The operations on a space.

import (
	"context"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

type infoResponse struct {
	Index  *index.Info `json:"index,omitempty"`
	Space  *space.Info `json:"space,omitempty"`
	Senses *sense.Info `json:"senses,omitempty"`
}

func (m *Models) info(context.Context, *struct{}, job.Options) (r infoResponse, err error) {
	if m.Index != nil {
		r.Index = new(m.Index.Info())
	}
	if m.Space != nil {
		r.Space = new(m.Space.Info())
	}
	if m.Senses != nil {
		r.Senses = new(m.Senses.Info())
	}
	return r, m.readable(anIndex | aSpace)
}

type guessing struct {
	Guess bool `json:"guess" doc:"Place a word that has no vector by its spelling."`
}

type placing struct {
	guessing
	Examples []string `json:"examples" range:"0,1000" doc:"Texts that use the word. If there are any, they alone place it."`
}

func (p *placing) guess() space.Guess { return space.Guess{Spelling: p.Guess, Examples: p.Examples} }

func (p *placing) expensive() bool { return len(p.Examples) > 0 }

type vectorRequest struct {
	Word string `json:"word" range:"1,10000" doc:"A word or a phrase."`
	placing
}

type vectorResponse struct {
	Source space.Source `json:"source" enum:"word phrase spelling examples" doc:"Where the vector came from."`
	Vector []float32    `json:"vector" doc:"A word's own vector is as stored. Any other has length 1."`
}

func (m *Models) vector(_ context.Context, r *vectorRequest, _ job.Options) (vectorResponse, error) {
	vector := make([]float32, m.Space.Dims())
	source, err := m.Space.Locate(vector, r.Word, r.guess())
	return vectorResponse{source, vector}, err
}

type pair struct {
	A string `json:"a" range:"1,10000"`
	B string `json:"b" range:"1,10000"`
}

type cosineRequest struct {
	pair
	guessing
}

type cosineResponse struct {
	Cosine  float32         `json:"cosine"`
	Sources [2]space.Source `json:"sources" doc:"Where the two vectors came from."`
}

func (m *Models) cosine(_ context.Context, r *cosineRequest, _ job.Options) (cosineResponse, error) {
	cosine, sources, err := m.Space.Compare(r.A, r.B, space.Guess{Spelling: r.Guess})
	return cosineResponse{cosine, sources}, err
}

type filters struct {
	Top       int      `json:"top" default:"10" range:"1,10000" doc:"How many neighbours. The filters apply first."`
	MinCosine *float32 `json:"min_cosine" range:"-1,1"`
	MinCount  uint64   `json:"min_count" doc:"Only words that occurred at least so often."`
	Limit     int      `json:"limit" range:"0,2147483647" doc:"Only so many of the commonest words; 0 for all."`
	HideForms bool     `json:"hide_forms" doc:"Leave out the other forms of the words asked about."`
	Allow     []string `json:"allow" doc:"The only words that may be neighbours."`
	Deny      []string `json:"deny" doc:"Words that may not be neighbours."`
}

func (f *filters) query(guess space.Guess, opts job.Options) space.Query {
	return space.Query{Top: f.Top, MinCosine: f.MinCosine, MinCount: f.MinCount, Limit: f.Limit,
		HideForms: f.HideForms, Allow: f.Allow, Deny: f.Deny, Guess: guess, Threads: opts.Threads}
}

type similarRequest struct {
	Word   string    `json:"word" range:"0,10000" doc:"A word or a phrase. It may be left out of a sum."`
	Plus   []string  `json:"plus" range:"0,1000" doc:"Words or phrases to add to it, each at length 1."`
	Minus  []string  `json:"minus" range:"0,1000" doc:"Words or phrases to subtract from it."`
	Vector []float32 `json:"vector" doc:"A vector to add to it, at length 1."`
	placing
	filters
	Vectors bool `json:"vectors" doc:"Also give each neighbour's vector."`
}

func (r *similarRequest) expensive() bool {
	// Each unknown term takes a pass over the vocabulary, for its guess or its suggestions.
	return r.placing.expensive() || r.Vectors && r.Top > 100 || len(r.Plus)+len(r.Minus) > 10
}

func (r *similarRequest) terms() (terms []space.Term) {
	if r.Word != "" {
		terms = append(terms, space.Term{Text: r.Word, Weight: 1})
	}
	if r.Vector != nil {
		terms = append(terms, space.Term{Vector: r.Vector, Weight: 1})
	}
	return append(terms, space.Terms(r.Plus, r.Minus)...)
}

type similarResponse struct {
	Source     space.Source      `json:"source" enum:"word phrase spelling examples vector" doc:"Where the word's vector came from; of a sum, the least certain term's."`
	Neighbours []space.Neighbour `json:"neighbours" doc:"By falling cosine."`
	Vectors    [][]float32       `json:"vectors,omitempty" doc:"In the neighbours' order."`
}

// maxValues limits the vectors of one response, in all.
const maxValues = 1 << 22

func (m *Models) similar(ctx context.Context, r *similarRequest, opts job.Options) (response similarResponse, err error) {
	if r.Vectors && r.Top*m.Space.Dims() > maxValues {
		return response, failure(BadRequest, `with "vectors", "top" must be at most %d in this space`, maxValues/m.Space.Dims())
	}
	terms := r.terms()
	if len(terms) == 0 {
		return response, failure(BadRequest, `"word" is missing or empty, and there is no "plus" or "vector"`)
	}
	nearest, sources, err := m.Space.SimilarSum(ctx, terms, r.query(r.guess(), opts))
	response.Source = space.LeastCertain(sources)
	response.Neighbours = list(nearest)
	for i := 0; r.Vectors && i < len(response.Neighbours) && err == nil; i++ {
		response.Vectors = append(response.Vectors, make([]float32, m.Space.Dims()))
		err = m.Space.RowVector(response.Vectors[i], response.Neighbours[i].Row)
	}
	return response, err
}

type analogyRequest struct {
	pair
	C string `json:"c" range:"1,10000"`
	guessing
	filters
}

type analogyResponse struct {
	Sources    [3]space.Source   `json:"sources" doc:"Where the three vectors came from."`
	Neighbours []space.Neighbour `json:"neighbours" doc:"The words nearest to b - a + c."`
}

func (m *Models) analogy(ctx context.Context, r *analogyRequest, opts job.Options) (analogyResponse, error) {
	nearest, sources, err := m.Space.Analogy(ctx, r.A, r.B, r.C, r.query(space.Guess{Spelling: r.Guess}, opts))
	return analogyResponse{sources, list(nearest)}, err
}

type whyRequest struct {
	pair
	Top int `json:"top" default:"5" range:"1,100" doc:"How many contexts."`
}

type whyResponse struct {
	Cosine  float32        `json:"cosine"`
	Reasons []space.Reason `json:"reasons" doc:"The strongest first, each with a line for a and a line for b."`
}

func (m *Models) why(ctx context.Context, r *whyRequest, _ job.Options) (whyResponse, error) {
	cosine, _, err := m.Space.Compare(r.A, r.B, space.Guess{})
	if err != nil {
		return whyResponse{}, err
	}
	reasons, err := m.Space.Why(ctx, m.Index, r.A, []string{r.B}, r.Top)
	if err != nil {
		return whyResponse{}, err
	}
	return whyResponse{cosine, list(reasons[0])}, nil
}

type explainableRequest struct {
	Words []string `json:"words" range:"1,100"`
}

type explainableResponse struct {
	Words []string `json:"words" doc:"Those that have a vector, and that a token of the index stands for."`
}

func (m *Models) explainable(ctx context.Context, r *explainableRequest, _ job.Options) (explainableResponse, error) {
	words, err := m.Space.Explainable(ctx, m.Index, r.Words)
	return explainableResponse{list(words)}, err
}
