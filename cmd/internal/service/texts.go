package service

// The operations on texts' vectors.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/index/job"
)

// fewTexts take about as long as one reading of a space, mostly to be written as JSON.
const fewTexts = 100

type embedRequest struct {
	Texts []string `json:"texts" range:"1,10000" doc:"Raw texts. null is an empty one."`
}

func (r *embedRequest) expensive() bool { return len(r.Texts) > fewTexts }

type embedResponse struct {
	Vectors [][]float32 `json:"vectors" doc:"Each has length 1, or is all zeros for a text with no word."`
	Known   []int32     `json:"known" doc:"How many of each text's words the space knows. With none, it is placed by spelling alone."`
}

func (m *Models) embed(ctx context.Context, r *embedRequest, opts job.Options) (embedResponse, error) {
	dims := m.Space.Dims()
	if len(r.Texts)*dims > maxValues {
		return embedResponse{}, failure(BadRequest, `"texts" must be at most %d items long in this space`, maxValues/dims)
	}
	values := make([]float32, len(r.Texts)*dims)
	known := make([]int32, len(r.Texts))
	err := m.Embedder.Embed(ctx, values, known, r.Texts, opts)
	return embedResponse{slices.Collect(slices.Chunk(values, dims)), known}, err
}
