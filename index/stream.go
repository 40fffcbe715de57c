package index

import (
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Stream is a corpus under one set of ids, in which [Boundary] keeps its id.
// The other ids are in no fixed order. It is valid while the corpus is open.
type Stream struct {
	Words  []string // each id's token, punctuation included; read-only
	Counts []uint64
	IDs    [][]uint32 // for each part, the id of each of its own

	corpus *Corpus
}

// Stream merges the vocabularies of the corpus's parts.
func (c *Corpus) Stream(opts job.Options) (*Stream, error) {
	s := &Stream{corpus: c}
	return s, c.Use(func() error {
		if len(c.Parts) == 1 {
			s.Words, s.Counts = c.Parts[0].Vocabulary()
			s.IDs = [][]uint32{vocab.Sequence(len(s.Words))}
			return nil
		}
		if len(c.Parts) > 1 && c.Parts[0].shard != nil {
			s.mergeShardWords()
			return nil
		}
		var union vocab.Union
		for _, part := range c.Parts {
			words, counts := part.Vocabulary()
			s.IDs = append(s.IDs, union.AddAll(words, counts, opts))
		}
		s.Words, s.Counts = union.Words, union.Counts
		return nil
	})
}

// Scan calls each with successive stretches of the stream, which may end anywhere. Each lives until the next.
func (s *Stream) Scan(each func(tokens []uint32) error) error {
	var read, buffer []uint32
	return s.corpus.Use(func() error {
		for i, part := range s.corpus.Parts {
			for _, chunk := range part.Chunks {
				tokens, err := chunk.Load(&read)
				if err != nil {
					return err
				}
				buffer = offheap.Resize(buffer, len(tokens))
				renumber(buffer, tokens, s.IDs[i])
				chunk.Evict()
				if err := each(buffer); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
