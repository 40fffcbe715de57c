package drift

// A corpus is read once, in file order, a round of documents at a time. Each
// thread owns a share of the words and visits every document of the round, so
// a word's sums are made in corpus order however many threads there are.

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

const (
	window      = 5    // words on each side
	occurrences = 8    // of a word in a document that are looked at
	damping     = 1e-3 // a context with this share of the text has half weight
	roundWords  = 1 << 20
)

// A company holds what each word adds to the words near it.
type company struct {
	words   []string
	rows    map[string]int32
	vectors []float32 // of each row: damped by its frequency, and centred
}

func newCompany(shared *space.Space) (*company, error) {
	c := &company{rows: map[string]int32{}, vectors: make([]float32, shared.Len()*dims)}
	weights := make([]float32, shared.Len())
	var mean [dims]float32
	mass := 0.0
	for row := range shared.Len() {
		word, count, err := shared.Word(row)
		if err == nil {
			err = shared.RowVector(c.vector(row)[:], row)
		}
		if err != nil {
			return nil, err
		}
		c.words, c.rows[word] = append(c.words, word), int32(row)
		share := float64(count) / float64(shared.Info().CorpusWords)
		weight := damping / (damping + share)
		weights[row], mass = float32(weight), mass+share*weight
		vec.Normalise(c.vector(row)[:])
		asm.Mix(mean[:], 1, c.vector(row)[:], float32(share*weight))
	}
	for row, weight := range weights {
		asm.Mix(c.vector(row)[:], weight, mean[:], -weight/float32(mass))
	}
	return c, nil
}

func (c *company) vector(row int) *[dims]float32 { return (*[dims]float32)(c.vectors[row*dims:]) }

// observe returns each row's use in a corpus. If cut is set, short passages stand in for documents.
func (c *company) observe(ctx context.Context, corpus *index.Corpus, cut bool, opts job.Options) ([]use, error) {
	longest := index.MaxPassage
	if cut {
		longest = PassageWords
	}
	uses := make([]use, len(c.words))
	observers := make([]observer, min(opts.Workers(), 32))
	meter := opts.Stage("comparing", "words", int64(corpus.Tokens+corpus.Documents))
	return uses, c.rounds(corpus, longest, meter, func(documents [][]uint32) error {
		return job.For(ctx, len(observers), len(observers), func(_, share int) error {
			for _, document := range documents {
				observers[share].visit(c, uses, document, uint32(share), uint32(len(observers)))
			}
			return nil
		})
	})
}

// rounds calls each with successive documents, as rows. Tokens with no row are stepped over.
func (c *company) rounds(corpus *index.Corpus, longest int, meter *job.Meter, each func(documents [][]uint32) error) error {
	var documents [][]uint32
	var read []uint32
	buffer, start := make([]uint32, 0, roundWords+longest), 0
	return corpus.Use(func() error {
		for _, part := range corpus.Parts {
			rows := c.rowsOf(part, corpus.Rules)
			for _, chunk := range part.Chunks {
				for _, id := range chunk.Tokens(&read) {
					if row := rows[id]; row >= 0 {
						buffer = append(buffer, uint32(row))
					}
					if length := len(buffer) - start; length == 0 || length < longest && id != index.Boundary {
						continue
					}
					documents, start = append(documents, buffer[start:]), len(buffer)
					if start >= roundWords {
						if err := each(documents); err != nil {
							return err
						}
						documents, buffer, start = documents[:0], buffer[:0], 0
					}
				}
				chunk.Evict()
				meter.Add(int64(chunk.Len))
			}
		}
		return each(documents)
	})
}

// rowsOf returns the row of each of a part's ids, or -1.
func (c *company) rowsOf(part index.Part, rules text.Rules) []int32 {
	tokens, _ := part.Vocabulary()
	rows := make([]int32, len(tokens))
	for id, token := range tokens {
		if rules.Tagged {
			token, _ = text.SplitTag(token)
		}
		if row, ok := c.rows[token]; ok {
			rows[id] = row
		} else {
			rows[id] = -1
		}
	}
	return rows
}

// An observer is one thread's room. It chains the occurrences of each word in a document.
type observer struct {
	first    []int32 // for each row, 1 + its first position; 0 between visits
	next     []int32 // for each position, 1 + the next of its row, or 0
	contexts []uint32
	weights  []float32
	vector   [dims]float32
}

// visit adds a document to the uses of the rows that leave the remainder share.
func (o *observer) visit(c *company, uses []use, document []uint32, share, shares uint32) {
	if o.first == nil {
		o.first, o.next = make([]int32, len(uses)), make([]int32, index.MaxPassage)
	}
	for at := len(document) - 1; at >= 0; at-- {
		if row := document[at]; row%shares == share {
			o.next[at], o.first[row] = o.first[row], int32(at+1)
		}
	}
	for _, row := range document {
		if o.first[row] == 0 {
			continue
		}
		o.contexts, o.weights = o.contexts[:0], o.weights[:0]
		for n, at := 0, int(o.first[row])-1; n < occurrences && at >= 0; n, at = n+1, int(o.next[at])-1 {
			for near := max(at-window, 0); near < min(at+window+1, len(document)); near++ {
				if document[near] != row {
					o.contexts = append(o.contexts, document[near])
					o.weights = append(o.weights, float32(window+1-max(near-at, at-near)))
				}
			}
		}
		o.first[row], o.vector = 0, [dims]float32{}
		asm.AddRows(o.vector[:], c.vectors, dims, o.contexts, o.weights)
		if vec.Normalise(o.vector[:]) {
			uses[row].add(&o.vector)
		}
	}
}
