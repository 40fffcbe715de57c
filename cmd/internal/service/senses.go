package service

// The operations on senses.

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// An inquiryRequest says whose senses to find.
type inquiryRequest struct {
	Word   string   `json:"word" range:"1,10000"`
	Forms  []string `json:"forms" range:"0,100" doc:"Other forms of the word."`
	Senses int      `json:"senses" range:"0,16" doc:"How many to find; 0 for as many as the occurrences support."`
}

// A keptInduction is the latest that was made. Its lines are often asked for next, a page at a time.
type keptInduction struct {
	request inquiryRequest
	found   *sense.Induction
}

// induction answers an inquiry whose forms and number of senses are the request's.
func (m *Models) induction(ctx context.Context, r inquiryRequest, q sense.Inquiry, opts job.Options) (*sense.Induction, error) {
	engine, err := m.senser()
	if err != nil {
		return nil, err
	}
	for _, form := range append([]string{r.Word}, r.Forms...) {
		q.Forms = append(q.Forms, strings.TrimSpace(form))
	}
	q.Senses = r.Senses
	found, err := engine.Induce(ctx, q, opts)
	if err == nil {
		m.lastInduced.Store(&keptInduction{r, found})
	}
	return found, err
}

// anyInduction is [Models.induction] for a caller that needs only the senses themselves.
func (m *Models) anyInduction(ctx context.Context, r inquiryRequest, opts job.Options) (*sense.Induction, error) {
	if last := m.lastInduced.Load(); last != nil && reflect.DeepEqual(last.request, r) {
		return last.found, ctx.Err()
	}
	return m.induction(ctx, r, sense.Inquiry{}, opts)
}

type induceRequest struct {
	inquiryRequest
	Uses        bool `json:"uses" doc:"Also cut each sense into kinds of use."`
	Substitutes int  `json:"substitutes" default:"8" range:"0,100" doc:"How many for each sense, and as many cues."`
	Lines       int  `json:"lines" default:"3" range:"0,100" doc:"How many for each sense."`
}

func (m *Models) induce(ctx context.Context, r *induceRequest, opts job.Options) (*sense.Induction, error) {
	return m.induction(ctx, r.inquiryRequest, sense.Inquiry{Uses: r.Uses, Substitutes: r.Substitutes, Lines: r.Lines}, opts)
}

type senseLinesRequest struct {
	inquiryRequest
	Sense string `json:"sense" range:"0,10" doc:"Its name, as senses/induce gives it for the same request; empty for all senses."`
	Skip  int    `json:"skip" range:"0,1000000000" doc:"How many lines to pass over."`
	Top   int    `json:"top" default:"100" range:"1,10000"`
}

type senseLine struct {
	index.Excerpt
	Sense string `json:"sense"`
}

type senseLinesResponse struct {
	Lines []senseLine `json:"lines" doc:"Form by form, in corpus order."`
	More  bool        `json:"more" doc:"Whether other lines follow these."`
}

func (m *Models) senseLines(ctx context.Context, r *senseLinesRequest, opts job.Options) (response senseLinesResponse, err error) {
	found, err := m.anyInduction(ctx, r.inquiryRequest, opts)
	if err != nil {
		return response, err
	}
	response.Lines = []senseLine{}
	seen := 0
	err = found.Lines(ctx, r.Sense, opts, func(s *sense.Induced, line index.Excerpt) bool {
		seen++
		response.More = seen > r.Skip+r.Top
		if seen > r.Skip && !response.More {
			response.Lines = append(response.Lines, senseLine{line, s.Name})
		}
		return !response.More
	})
	return response, err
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
		tags, _, err = engine.TagByCorpus(ctx, instances, sense.Inquiry{}, opts)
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
