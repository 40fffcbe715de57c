package sense

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// maxClustered is how many instances of a word are cut into kinds of use, or train a model. The time grows with its square.
const maxClustered = 1024

// Cluster finds kinds of use among instances, and not in the corpus. It ignores any
// labels, and returns a model whose senses are each word's clusters, named from "1".
// It finds as many as senses says, or for 0 as many as the instances support.
func (e *Engine) Cluster(ctx context.Context, instances []Instance, senses int, opts job.Options) (*Model, error) {
	instances = e.withBareHeads(instances)
	groups, err := groupByWord(instances)
	if err = errors.Join(err, checkClusters(senses)); err != nil {
		return nil, err
	}
	var samples [][]Instance
	for _, word := range slices.Sorted(maps.Keys(groups)) {
		samples = append(samples, vocab.Pick(instances, evenly(groups[word], maxClustered)))
	}
	var m *Model
	err = e.read(ctx, slices.Concat(samples...), opts, func(r *reading) error {
		meter := opts.Stage("clustering", "words", int64(len(samples)))
		err := eachWord(ctx, opts, len(samples), func(i int) int { return len(samples[i]) }, func(i, threads int) error {
			defer meter.Add(1)
			_, err := r.label(ctx, samples[i], "", senses, threads)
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

// label gives each instance a prefix and its cluster's rank as its sense, and returns the clusters.
func (r *reading) label(ctx context.Context, instances []Instance, prefix string, senses, threads int) ([][]uint32, error) {
	_, gram, err := r.newGram(ctx, forClusters, instances, threads)
	if err != nil {
		return nil, err
	}
	clusters, err := cluster(ctx, gram, senses, threads)
	for c, members := range clusters {
		for _, i := range members {
			instances[i].Senses = []string{prefix + strconv.Itoa(c+1)}
		}
	}
	return clusters, err
}
