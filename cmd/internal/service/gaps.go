package service

// The operations of language models.

import (
	"context"
	"strings"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
)

type modelChoice struct {
	Model       string `json:"model" default:"sentence" enum:"sentence ngram distance" doc:"The language model."`
	Punctuation bool   `json:"punctuation" doc:"Also list punctuation."`
}

type expectRequest struct {
	Text       string   `json:"text" range:"1,100000" doc:"A text in which ___ or <?> marks one gap."`
	Top        int      `json:"top" default:"10" range:"1,1000" doc:"How many words, if there are no candidates."`
	Candidates []string `json:"candidates" range:"0,1000" doc:"Rank all these words, and no others."`
	Evidence   int      `json:"evidence" range:"0,20" doc:"How many corpus lines to give for each word."`
	modelChoice
}

func (r *expectRequest) expensive() bool { return r.Model == "distance" || r.Evidence > 0 }

type expectResponse struct {
	Gap     expect.Gap         `json:"gap" doc:"The text's tokens."`
	Fillers []expect.Explained `json:"fillers" doc:"By falling score. Scores are probabilities, except those of distance."`
	Unknown []string           `json:"unknown,omitempty" doc:"The words of the text that the index lacks."`
}

func (m *Models) expect(ctx context.Context, r *expectRequest, _ job.Options) (none expectResponse, err error) {
	gap, err := expect.ParseGap(m.Index, r.Text)
	if err != nil {
		return none, err
	}
	model, err := m.LanguageModel(r.Model)
	if err != nil {
		return none, err
	}
	unknown, err := expect.UnknownWords(model, gap)
	if err != nil {
		return none, err
	}
	var fillers []expect.Explained
	if len(r.Candidates) > 0 {
		fillers, err = expect.Rank(ctx, model, gap, r.Candidates, r.Evidence)
	} else {
		fillers, err = expect.Explain(ctx, model, gap, expect.Query{Top: r.Top, Punctuation: r.Punctuation}, r.Evidence)
	}
	return expectResponse{expect.Gap{Left: list(gap.Left), Right: list(gap.Right)}, list(fillers), unknown}, err
}

type surprisalRequest struct {
	Text string `json:"text" range:"1,100000" doc:"Each line is a context of its own."`
	modelChoice
}

type surprisalResponse struct {
	Words []expect.Surprise `json:"words" doc:"In reading order. A word with no rank is unknown to the model."`
}

func (m *Models) surprisal(ctx context.Context, r *surprisalRequest, opts job.Options) (response surprisalResponse, err error) {
	model, err := m.LanguageModel(r.Model)
	if err != nil {
		return response, err
	}
	how := expect.SurprisalOptions{Options: opts, Name: "the text", Punctuation: r.Punctuation}
	err = expect.Surprisal(ctx, model, strings.NewReader(r.Text), how, func(s expect.Surprise) error {
		response.Words = append(response.Words, s)
		return nil
	})
	return surprisalResponse{list(response.Words)}, err
}

type substituteRequest struct {
	Text       string   `json:"text" range:"1,100000" doc:"A text in which square brackets mark one word."`
	Top        int      `json:"top" default:"10" range:"1,1000" doc:"How many substitutes, if there are no candidates."`
	Candidates []string `json:"candidates" range:"0,1000" doc:"Rank all these, in place of the word's neighbours."`
}

func (r *substituteRequest) expensive() bool { return max(r.Top, len(r.Candidates)) > 100 }

type substituteResponse struct {
	Substitutes []expect.Substitute `json:"substitutes" doc:"By falling score."`
}

func (m *Models) substitute(ctx context.Context, r *substituteRequest, opts job.Options) (none substituteResponse, err error) {
	occurrence, err := expect.ParseOccurrence(m.Index, r.Text)
	if err != nil {
		return none, err
	}
	s, err := m.substituter()
	if err != nil {
		return none, err
	}
	var ranked []expect.Substitute
	if len(r.Candidates) > 0 {
		ranked, err = s.Rank(ctx, occurrence, r.Candidates)
	} else {
		ranked, err = s.Suggest(ctx, occurrence, space.Query{Top: r.Top, Threads: opts.Threads})
	}
	return substituteResponse{list(ranked)}, err
}
