package service

import (
	"context"

	"github.com/lexspace/lexspace/index/job"
)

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
