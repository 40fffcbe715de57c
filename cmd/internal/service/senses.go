package service

// The operations on senses.

import (
	"context"
	"fmt"
	"strconv"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index/job"
)

type induceRequest struct {
	Word        string   `json:"word" range:"1,10000"`
	Forms       []string `json:"forms" range:"0,100" doc:"Other forms of the word."`
	Senses      int      `json:"senses" range:"0,16" doc:"How many to find; 0 for as many as the occurrences support."`
	Substitutes int      `json:"substitutes" default:"8" range:"0,100" doc:"How many for each sense."`
	Lines       int      `json:"lines" default:"3" range:"0,100" doc:"How many for each sense."`
}

func (m *Models) induce(ctx context.Context, r *induceRequest, opts job.Options) (*sense.Induction, error) {
	engine, err := m.senser()
	if err != nil {
		return nil, err
	}
	forms := append([]string{r.Word}, r.Forms...)
	return engine.Induce(ctx, sense.Inquiry{Forms: forms, Senses: r.Senses, Substitutes: r.Substitutes, Lines: r.Lines}, opts)
}

type tagRequest struct {
	Texts   []string `json:"texts" range:"1,1000" doc:"In each, [brackets] or <head>tags</head> mark the target."`
	Word    string   `json:"word" range:"0,10000" doc:"The trained word, such as bank.n, if the target does not tell."`
	Nearest int      `json:"nearest" range:"0,20" doc:"With a senses model, how many of its nearest examples to give."`
}

type tagged struct {
	sense.Tag
	Problem string `json:"error,omitempty" doc:"Why there is no sense."`
}

type tagResponse struct {
	Tags []tagged `json:"tags" doc:"One for each text. With no senses model, the senses are induced from the corpus."`
}

func (m *Models) tag(ctx context.Context, r *tagRequest, opts job.Options) (response tagResponse, err error) {
	instances := make([]sense.Instance, len(r.Texts))
	for i, text := range r.Texts {
		if instances[i], err = sense.Parse(text); err != nil {
			return response, fmt.Errorf("text %d: %w", i+1, err)
		}
		instances[i].Word = r.Word
		instances[i].ID = strconv.Itoa(i + 1)
	}
	engine, err := m.senser()
	if err != nil {
		return response, err
	}
	var tags []sense.Tag
	if m.Senses != nil {
		tags, err = engine.Tag(ctx, m.Senses, instances, r.Nearest, opts)
	} else {
		tags, _, err = engine.TagByCorpus(ctx, instances, 0, opts)
	}
	response.Tags = make([]tagged, len(tags))
	for i, tag := range tags {
		response.Tags[i].Tag = tag
		if tag.Err != nil {
			response.Tags[i].Problem = tag.Err.Error()
		}
	}
	return response, err
}
