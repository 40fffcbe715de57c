package drift

// The shared space is that of one corpus followed by the other. Subsampling goes by
// position, so their content decides which is first, and not the caller.

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

// dims is below the default, since each word keeps sums of vectors for both corpora.
const dims = 128

// learnShared builds and opens the space of both corpora.
func learnShared(ctx context.Context, path string, a, b *index.Corpus, opts job.Options) (*space.Space, error) {
	s := space.Default()
	// A change must show in full, and all of both corpora be measured in one basis.
	s.Families, s.Damping, s.CapRepeats, s.Communities = 0, 0, false, false
	s.Dims, s.MaxWords, s.Spelling = dims, maxWords, 0 // spelling does not drift
	err := a.Use(func() error {
		return b.Use(func() error {
			both, err := pool(a, b)
			if err == nil {
				_, err = space.Build(ctx, path, both, s, opts)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return space.Open(path)
}

// pool returns a view of both corpora, which is valid while they are in use.
func pool(a, b *index.Corpus) (*index.Corpus, error) {
	order := cmp.Compare(a.Tokens, b.Tokens)
	if order == 0 {
		sumA, errA := fingerprint(a)
		sumB, errB := fingerprint(b)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		order = cmp.Compare(sumA, sumB)
	}
	if order < 0 {
		a, b = b, a
	}
	both := &index.Corpus{Rules: a.Rules, Parts: slices.Clone(a.Parts)}
	both.Tokens, both.Documents = a.Tokens+b.Tokens, a.Documents+b.Documents
	for _, part := range b.Parts {
		part.Chunks = slices.Clone(part.Chunks)
		for i := range part.Chunks {
			part.Chunks[i].Before += a.Tokens
		}
		both.Parts = append(both.Parts, part)
	}
	return both, nil
}

// fingerprint hashes a corpus's tokens in order.
func fingerprint(corpus *index.Corpus) (sum uint64, err error) {
	stream, err := corpus.Stream(job.Options{Threads: 1})
	if err == nil {
		err = stream.Scan(func(tokens []uint32) error {
			for _, id := range tokens {
				sum = xxh3.HashStringSeed(stream.Words[id], sum)
			}
			return nil
		})
	}
	return sum, err
}
