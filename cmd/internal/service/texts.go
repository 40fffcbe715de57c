package service

// The operations on texts' vectors.

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// fewTexts take about as long as one reading of a space, mostly to be written as JSON.
const fewTexts = 100

type textList struct {
	Texts []string `json:"texts" range:"1,10000" doc:"Raw texts. null is an empty one."`
}

type embedRequest struct {
	textList
	Base64 bool `json:"base64" doc:"Give the vectors in base64, which is many times quicker to write and to read."`
}

func (r *embedRequest) expensive() bool { return len(r.Texts) > fewTexts }

type embedResponse struct {
	Vectors [][]float32 `json:"vectors,omitempty" doc:"Each has length 1, or is all zeros for a text with no word."`
	Base64  []string    `json:"base64,omitempty" doc:"In place of vectors: the bytes of each, as little-endian float32."`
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
	response := embedResponse{Known: known}
	for vector := range slices.Chunk(values, dims) {
		if r.Base64 {
			response.Base64 = append(response.Base64, base64.StdEncoding.EncodeToString(offheap.Bytes(vector)))
		} else {
			response.Vectors = append(response.Vectors, vector)
		}
	}
	return response, err
}

type nearestRequest struct {
	textList
	Among     []string `json:"among" range:"0,10000" doc:"The texts to choose from. Without it, each text is matched with the others."`
	Top       int      `json:"top" default:"10" range:"1,100" doc:"How many matches for each text."`
	MinCosine *float32 `json:"min_cosine" range:"-1,1"`
}

func (r *nearestRequest) expensive() bool {
	return len(r.Texts) > fewTexts || len(r.Among) > 10*fewTexts
}

type nearestResponse struct {
	Matches [][]embedding.Match `json:"matches" doc:"For each text, by falling cosine. A match's text is its index, from 0."`
}

func (m *Models) nearest(ctx context.Context, r *nearestRequest, opts job.Options) (nearestResponse, error) {
	if dims := m.Space.Dims(); max(len(r.Texts), len(r.Among))*dims > maxValues {
		return nearestResponse{}, failure(BadRequest, `"texts" and "among" must be at most %d items long in this space`, maxValues/dims)
	}
	q := embedding.Query{Top: r.Top, MinCosine: r.MinCosine, Method: space.Exact} // a request's lists are short enough
	matches, _, err := m.Embedder.Nearest(ctx, r.Texts, r.Among, q, opts)
	return nearestResponse{matches}, err
}
