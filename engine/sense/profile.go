package sense

// A profile sums up some occurrences by the words that could replace the subject
// in them. One gap says little, as "the ___ of" takes any noun. But few words fit
// dozens of gaps and their topic too, and those name the meaning.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/viterin/vek/vek32"
)

const (
	// fitGaps is how many of a profile's occurrences judge the fit of a candidate.
	fitGaps = 64
	// sideSample is how many occurrences of a neighbour are read: enough to meet a word of rareShare once by chance.
	sideSample = 1 << 18
)

type profile struct {
	members    []*occurrence
	close      []float32 // the direction of their close words
	besideName float32   // the share of them that have a name beside the subject
	fits       []float32 // of each candidate: the mean over the gaps of log(1 + its chance over its share), summed over both sides
	topics     []float32 // each candidate's cosine with the members' centre
}

// newProfiles returns a profile for each set of occurrences.
func (e *Engine) newProfiles(ctx context.Context, b *background, sets [][]*occurrence, opts job.Options) ([]*profile, error) {
	sides := make([][]side, len(sets))
	var gaps []expect.Gap
	for i, members := range sets {
		sides[i] = countSides(evenly(members, fitGaps))
		for _, s := range sides[i] {
			gaps = append(gaps, s.Gap)
		}
	}
	fillers, err := e.sides.Prepare(ctx, gaps, opts)
	if err != nil {
		return nil, err
	}
	profiles := make([]*profile, len(sets))
	return profiles, parallel.For(ctx, opts.Workers(), len(sets), func(_, i int) (err error) {
		profiles[i] = newProfile(b, sets[i])
		profiles[i].fits, err = b.fits(ctx, fillers.(*expect.Ngram), sides[i])
		return err
	})
}

// A side is a gap with one of its two contexts, and the share of some occurrences that have it.
type side struct {
	expect.Gap
	share float32
}

func countSides(members []*occurrence) (sides []side) {
	for _, o := range members {
		for _, gap := range []expect.Gap{{Left: o.gap.Left}, {Right: o.gap.Right}} {
			i := slices.IndexFunc(sides, func(s side) bool { return slices.Equal(s.Left, gap.Left) && slices.Equal(s.Right, gap.Right) })
			if i < 0 {
				i = len(sides)
				sides = append(sides, side{Gap: gap})
			}
			sides[i].share += 1 / float32(len(members))
		}
	}
	return sides
}

// newProfile leaves out the fits.
func newProfile(b *background, members []*occurrence) *profile {
	dims := len(b.mean)
	n := len(b.candidates)
	p := &profile{members: members, close: make([]float32, dims), topics: make([]float32, n)}
	centre := make([]float32, dims)
	for _, o := range members {
		vek32.Add_Inplace(p.close, o.close)
		vek32.Add_Inplace(centre, o.point[:dims])
		if o.besideName {
			p.besideName += 1 / float32(len(members))
		}
	}
	vec.Normalise(p.close)
	vec.Normalise(centre)
	for id, word := range b.candidates {
		p.topics[id] = word.cosine(centre)
	}
	return p
}

func (b *background) fits(ctx context.Context, fillers *expect.Ngram, sides []side) ([]float32, error) {
	n := len(b.candidates)
	fits := make([]float32, n)
	left := make([]float32, n)
	right := make([]float32, n)
	for _, s := range sides {
		if err := fillers.Common(ctx, s.Gap, left, right, nil); err != nil {
			return nil, err
		}
		chances := left
		if len(s.Left) == 0 {
			chances = right
		}
		vek32.Mul_Inplace(chances, b.rarities)
		asm.Log(chances, 1, 1)
		asm.Mix(fits, 1, chances, s.share)
	}
	return fits, nil
}

// scores returns how well each candidate replaces the subject: the sum of its fit, its
// likeness to the subject and a multiple of its cosine with the topic. What cannot be a substitute gets -Inf.
func (s subject) scores(fits, topics []float32, topicWeight float32) []float32 {
	scores := vek32.Add(fits, s.likenesses)
	asm.Mix(scores, 1, topics, topicWeight)
	return scores
}
