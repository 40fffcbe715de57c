package service

import (
	"context"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

type documentRequest struct {
	Document uint64 `json:"document" doc:"Its number, from 1."`
	ID       string `json:"id" doc:"Its own id, in place of a number."`
	From     uint64 `json:"from" doc:"The token to start at, from 0."`
	Tokens   int    `json:"tokens" default:"5000" range:"0,100000" doc:"The most to give."`
}

// expensive is true for an id, which is sought among all of them.
func (r *documentRequest) expensive() bool { return r.ID != "" }

func (m *Models) document(ctx context.Context, r *documentRequest, _ job.Options) (none index.Document, err error) {
	if (r.Document == 0) == (r.ID == "") {
		return none, failure(BadRequest, `give either "document", a number from 1, or "id"`)
	}
	number := r.Document
	if r.ID != "" {
		if number, err = m.Index.FindDocument(ctx, r.ID); err != nil {
			return none, err
		}
	}
	return m.Index.Document(number, r.From, r.Tokens)
}
