package expect

import (
	"context"
	"errors"
)

// An Explained is a word that fits a gap, with the corpus lines behind its score.
type Explained struct {
	Filler
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Explain is [Top] with up to the given number of lines for each word. Unless
// that is 0, the model must be an [Explainer].
func Explain(ctx context.Context, m Model, gap Gap, q Query, lines int) ([]Explained, error) {
	explainer, ok := m.(Explainer)
	if !ok && lines > 0 {
		return nil, errors.New("this model cannot show the lines behind a score")
	}
	top, err := Top(ctx, m, gap, q)
	if err != nil {
		return nil, err
	}
	explained := make([]Explained, len(top))
	for i, f := range top {
		explained[i].Filler = f
		if lines > 0 {
			if explained[i].Evidence, err = explainer.Why(ctx, gap, f.ID, lines); err != nil {
				return nil, err
			}
		}
	}
	return explained, nil
}
