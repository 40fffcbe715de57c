package sense

// Induction clusters a word's occurrences (cluster.go), and can then train on the
// clusters as if people had labelled them, so the result tags like any model.
// A frequent word is clustered from an even sample, which depends on nothing but
// the corpus.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// maxSample is how many occurrences of a word are clustered. The time grows with its square.
const maxSample = 1024

// An Inquiry says whose senses to find, and what to show of them.
type Inquiry struct {
	Forms       []string // the word, then any other forms of it
	Senses      int      // how many to find; 0 means as many as the occurrences support
	Substitutes int      // for each sense
	Lines       int      // for each sense
	Train       bool     // also make a model that tags with the senses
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
	Word        string    `json:"word"`
	Occurrences uint64    `json:"occurrences"`
	Sampled     int       `json:"sampled"` // occurrences that were clustered
	Senses      []Induced `json:"senses"`  // by falling share
	Model       *Model    `json:"-"`       // if the inquiry asked to train one
}

// An Induced sense is a cluster of occurrences.
type Induced struct {
	Name        string          `json:"name"`  // its rank, from "1"
	Share       float64         `json:"share"` // of the sample
	Substitutes []string        `json:"substitutes"`
	Lines       []index.Excerpt `json:"lines"` // the most typical first
}

// Induce finds the senses that a word has in the index's corpus. A form that
// does not occur gives a [*vocab.UnknownError].
func (e *Engine) Induce(ctx context.Context, q Inquiry, opts job.Options) (*Induction, error) {
	if err := cmp.Or(q.Check(), e.space.CheckIndex(e.index.Index)); err != nil {
		return nil, err
	}
	found := &Induction{Word: e.index.Rules().Normalize(q.Forms[0])}
	var positions []uint64
	err := e.index.Use(func() (err error) {
		positions, found.Occurrences, err = e.sample(q.Forms)
		return err
	})
	if err != nil {
		return nil, err
	}
	found.Sampled = len(positions)
	instances := make([]Instance, len(positions))
	err = parallel.For(ctx, opts.Workers(), len(positions), func(_, i int) error {
		line, err := e.index.Excerpt(positions[i], 1, maxReach)
		instances[i] = Instance{Word: found.Word, ID: line.Origin.String(), Left: line.Left, Head: e.bare(line.Match), Right: line.Right}
		return err
	})
	if err != nil {
		return nil, err
	}
	var clusters [][]uint32
	var substitutes [][]string
	err = e.read(ctx, instances, opts, func(r *reading) (err error) {
		if clusters, err = r.label(ctx, instances, q.Senses, opts.Workers()); err != nil {
			return err
		}
		if substitutes, err = r.substitutes(ctx, instances, clusters, q.Substitutes, opts.Workers()); err != nil || !q.Train {
			return err
		}
		found.Model, err = r.trainOnClusters(ctx, instances, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	for c, members := range clusters {
		s := Induced{Name: strconv.Itoa(c + 1), Share: float64(len(members)) / float64(len(instances)), Substitutes: substitutes[c]}
		if s.Lines, err = e.distinctLines(vocab.Pick(positions, members), q.Lines); err != nil {
			return nil, err
		}
		found.Senses = append(found.Senses, s)
	}
	return found, nil
}

// Cluster finds senses among instances, and not in the corpus. It ignores any
// labels, and returns a model whose senses are each word's clusters, named from "1".
// senses is as in [Inquiry].
func (e *Engine) Cluster(ctx context.Context, instances []Instance, senses int, opts job.Options) (*Model, error) {
	instances = e.withBareHeads(instances)
	groups, err := groupByWord(instances)
	if err = errors.Join(err, checkClusters(senses)); err != nil {
		return nil, err
	}
	var samples [][]Instance
	for _, word := range slices.Sorted(maps.Keys(groups)) {
		samples = append(samples, vocab.Pick(instances, vocab.Pick(groups[word], evenRanks[uint32](uint64(len(groups[word]))))))
	}
	var m *Model
	err = e.read(ctx, slices.Concat(samples...), opts, func(r *reading) error {
		meter := opts.Stage("clustering", "words", int64(len(samples)))
		err := eachWord(ctx, opts, len(samples), func(i int) int { return len(samples[i]) }, func(i, threads int) error {
			defer meter.Add(1)
			_, err := r.label(ctx, samples[i], senses, threads)
			return err
		})
		if err == nil {
			m, err = r.trainOnClusters(ctx, slices.Concat(samples...), opts)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (r *reading) trainOnClusters(ctx context.Context, labelled []Instance, opts job.Options) (*Model, error) {
	m, err := r.newModel(labelled, Settings{})
	if err != nil {
		return nil, err
	}
	m.info.Induced = true
	return m, r.train(ctx, m, opts)
}

// label gives each instance its cluster's name as its sense, and returns the clusters.
func (r *reading) label(ctx context.Context, instances []Instance, senses, threads int) ([][]uint32, error) {
	_, gram, err := r.newGram(ctx, forClusters, instances, threads)
	if err != nil {
		return nil, err
	}
	clusters, err := cluster(ctx, gram, senses, threads)
	for c, members := range clusters {
		for _, i := range members {
			instances[i].Senses = []string{strconv.Itoa(c + 1)}
		}
	}
	return clusters, err
}

// evenRanks returns up to maxSample rising numbers below n, one from each of as many equal stretches.
func evenRanks[T uint32 | uint64](n uint64) []T {
	size := min(n, maxSample)
	ranks := make([]T, size)
	for i := range size {
		lo, hi := i*n/size, (i+1)*n/size
		ranks[i] = T(lo + uint64(scatter(i)*float64(hi-lo)))
	}
	return ranks
}

// sample returns the positions of an even sample of the forms' occurrences, and
// how many there are in all. It runs inside the index's Use.
func (e *Engine) sample(forms []string) (positions []uint64, total uint64, err error) {
	var ids []uint32
	for _, form := range forms {
		form = e.index.Rules().Normalize(form)
		found := e.ngram.Lookup(form)
		if len(found) == 0 {
			return nil, 0, e.index.Lexicon().Unknown(form)
		}
		for _, id := range found {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
				total += e.index.Lexicon().Count(id)
			}
		}
	}
	ranks := evenRanks[uint64](total)
	var rank uint64
	for _, id := range ids {
		for position := range concordance.Positions(e.index, id) {
			if len(positions) < len(ranks) && ranks[len(positions)] == rank {
				positions = append(positions, position)
			}
			rank++
		}
	}
	return positions, total, nil
}

// distinctLines returns the lines at the first n positions whose nearest words
// differ, as the most typical lines are often one formula over and over.
func (e *Engine) distinctLines(positions []uint64, n int) (lines []index.Excerpt, err error) {
	seen := map[[2]string]bool{}
	for _, position := range positions {
		if len(lines) == n {
			break
		}
		near, err := e.index.Excerpt(position, 1, 2)
		if key := [2]string{near.Left, near.Right}; err == nil && !seen[key] {
			near, err = e.index.Excerpt(position, 1, excerptReach)
			seen[key] = true
			lines = append(lines, near)
		}
		if err != nil {
			return nil, err
		}
	}
	return lines, nil
}
