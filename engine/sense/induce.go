package sense

// Induction reads an even sample of a word's occurrences (occurrence.go), cuts it into
// many clusters (mixture.go), merges those of one meaning (merge.go), and describes the
// senses that are left (describe.go). It can then cut each sense into kinds of use
// (uses.go), and train on either level as if people had labelled it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// An Inquiry says whose senses to find, and what to show of them.
type Inquiry struct {
	Forms       []string // the word, then any other forms of it
	Senses      int      // how many to find; 0 means as many as the occurrences support
	Uses        bool     // also cut each sense into kinds of use
	Substitutes int      // and as many cues, for each sense
	Lines       int      // for each sense
	Train       bool     // also make a model that tags with the senses, or with Uses their kinds of use
}

// Check reports an inquiry that cannot be answered in any corpus.
func (q Inquiry) Check() error {
	if len(q.Forms) == 0 {
		return errors.New("no word is given")
	} else if q.Substitutes < 0 || q.Lines < 0 {
		return errors.New("the numbers of substitutes and lines must be 0 or more")
	}
	return checkClusters(q.Senses)
}

func checkClusters(senses int) error {
	if senses < 0 || senses > maxInduced {
		return fmt.Errorf("the number of senses must be from 1 to %d, or 0 to have it chosen, not %d", maxInduced, senses)
	}
	return nil
}

// An Induction is the senses that a word has in a corpus.
type Induction struct {
	Word        string `json:"word"`
	Occurrences uint64 `json:"occurrences"`
	Sampled     int    `json:"sampled"` // occurrences that were clustered
	// Caveat is empty unless there is too little evidence to trust the number of senses, and then says why.
	Caveat string    `json:"caveat,omitempty"`
	Senses []Induced `json:"senses"` // by falling share
	Model  *Model    `json:"-"`      // if the inquiry asked to train one

	engine    *Engine
	inventory *inventory
	sampled   map[uint64]int // the sense at each position of the sample
}

// An Induced sense is one meaning of a word.
type Induced struct {
	Usage
	Uses []Usage `json:"uses,omitempty"` // by falling share, if the inquiry asked for them
}

// A Usage describes a sense, or a kind of use within one.
type Usage struct {
	Name        string          `json:"name"`        // its rank, such as "2" for a sense and "2.1" for a kind of use
	Share       float64         `json:"share"`       // of the sample
	Personal    bool            `json:"personal"`    // the word is a person's name here
	Substitutes []string        `json:"substitutes"` // words that could stand in the word's place
	Cues        []string        `json:"cues"`        // words that stand close to it here, and less elsewhere
	Lines       []index.Excerpt `json:"lines"`       // the most typical first
}

// Induce finds the senses that a word has in the index's corpus. A form that
// does not occur gives a [*vocab.UnknownError].
func (e *Engine) Induce(ctx context.Context, q Inquiry, opts job.Options) (*Induction, error) {
	if err := cmp.Or(q.Check(), e.space.CheckIndex(e.index.Index)); err != nil {
		return nil, err
	}
	found := &Induction{Word: e.index.Rules().Normalize(q.Forms[0]), engine: e, sampled: map[uint64]int{}}
	if err := e.space.UseWith(e.index.Index, func() error { return found.induce(ctx, q, opts) }); err != nil {
		return nil, err
	}
	return found, nil
}

func (found *Induction) induce(ctx context.Context, q Inquiry, opts job.Options) error {
	e := found.engine
	s, err := e.newSubject(ctx, q.Forms)
	if err != nil {
		return err
	}
	positions, err := e.sample(ctx, s)
	if err != nil {
		return err
	}
	sample, err := e.readOccurrences(ctx, s, positions, opts.Workers())
	if err != nil {
		return err
	}
	found.Occurrences = s.occurrences
	found.Sampled = len(sample)
	found.Caveat = caveat(sample)
	if found.inventory, err = e.findSenses(ctx, s, sample, q.Senses, opts); err != nil {
		return err
	}
	usages, err := e.describe(ctx, s, found.inventory.members, q, opts)
	if err != nil {
		return err
	}
	for sense, members := range found.inventory.members {
		usages[sense].Name = strconv.Itoa(sense + 1)
		usages[sense].Share = float64(len(members)) / float64(len(sample))
		found.Senses = append(found.Senses, Induced{Usage: usages[sense]})
		for _, o := range members {
			found.sampled[o.position] = sense
		}
	}
	if q.Uses || q.Train {
		err = found.refine(ctx, q, opts)
	}
	return err
}

// caveat says why a sample is too little evidence, if it is.
func caveat(sample []*occurrence) string {
	// With fewer, a sense of a sixth could not reach minOccurrences.
	const enough = 6 * minOccurrences
	if len(sample) < enough {
		return fmt.Sprintf("too little evidence to tell senses apart: that takes about %d occurrences, and there are %d", enough, len(sample))
	}
	if n := places(sample); n < 2*minPlaces {
		return fmt.Sprintf("too little evidence to tell senses apart: that takes occurrences in %d passages or more, and these are in %d", 2*minPlaces, n)
	}
	return ""
}

// refine finds the kinds of use and trains the model, as the inquiry asks. Both work
// on up to about maxClustered occurrences as text, of which a rare sense gets more than its share.
func (found *Induction) refine(ctx context.Context, q Inquiry, opts job.Options) error {
	const least = 32 // of a sense's occurrences, if it has so many
	e := found.engine
	chosen, instances := make([][]*occurrence, len(found.Senses)), make([][]Instance, len(found.Senses))
	for i, sense := range found.Senses {
		chosen[i] = evenly(found.inventory.members[i], max(least, int(sense.Share*maxClustered)))
		for _, o := range chosen[i] {
			in, err := e.instance(o, found.Word)
			if err != nil {
				return err
			}
			in.Senses = []string{sense.Name}
			instances[i] = append(instances[i], in)
		}
	}
	return e.read(ctx, slices.Concat(instances...), opts, func(r *reading) (err error) {
		for i := 0; q.Uses && i < len(found.Senses); i++ {
			sense := &found.Senses[i]
			clusters, err := r.label(ctx, instances[i], sense.Name+".", 0, opts.Workers())
			if err != nil {
				return err
			}
			var uses [][]*occurrence
			for _, members := range clusters {
				uses = append(uses, vocab.Pick(chosen[i], members))
			}
			if sense.Uses, err = e.describe(ctx, found.inventory.subject, uses, q, opts); err != nil {
				return err
			}
			for c, members := range clusters {
				sense.Uses[c].Name = instances[i][members[0]].Senses[0]
				sense.Uses[c].Share = sense.Share * float64(len(members)) / float64(len(chosen[i]))
			}
		}
		if q.Train {
			found.Model, err = r.trainOnClusters(ctx, slices.Concat(instances...), opts)
		}
		return err
	})
}

// Lines calls yield with every occurrence of the sense with a name, or of all senses for "", until it
// returns false. They come form by form in corpus order. The engine's index and space must still be open.
func (found *Induction) Lines(ctx context.Context, name string, opts job.Options, yield func(*Induced, index.Excerpt) bool) error {
	wanted := slices.IndexFunc(found.Senses, func(s Induced) bool { return s.Name == name })
	if wanted < 0 && name != "" {
		return fmt.Errorf("%q has no sense %q: give a number from 1 to %d", found.Word, name, len(found.Senses))
	}
	e, inv := found.engine, found.inventory
	likeliest := inv.classifier(true)
	return e.space.UseWith(e.index.Index, func() error {
		for batch := range batches(e.positions(inv.subject), maxSample) {
			unsampled := slices.DeleteFunc(slices.Clone(batch), func(position uint64) bool {
				_, ok := found.sampled[position]
				return ok
			})
			others, err := e.readOccurrences(ctx, inv.subject, unsampled, opts.Workers())
			if err != nil {
				return err
			}
			for _, position := range batch {
				sense, ok := found.sampled[position]
				if !ok {
					sense = inv.senseOf[likeliest(others[0].point, -1)]
					others = others[1:]
				}
				if name != "" && sense != wanted {
					continue
				}
				line, err := e.index.Excerpt(position, 1, excerptReach)
				if err != nil || !yield(&found.Senses[sense], line) {
					return err
				}
			}
		}
		return nil
	})
}

// batches yields values n at a time. A batch lives until the next.
func batches[T any](values iter.Seq[T], n int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var batch []T
		for value := range values {
			if len(batch) == n {
				if !yield(batch) {
					return
				}
				batch = batch[:0]
			}
			batch = append(batch, value)
		}
		yield(batch)
	}
}
