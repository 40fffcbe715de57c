package concordance

import (
	"iter"

	"github.com/lexspace/lexspace/index"
)

// Positions yields where the token with a lexicon id stands in the whole index,
// in rising order. It must run inside [index.Index.Use].
func Positions(ix index.View, id uint32) iter.Seq[uint64] {
	return positionsOf(ix, ix.Lexicon().Word(id))
}

func positionsOf(ix index.View, word string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		buffer := make([]uint32, 256)
		for _, s := range ix.Segments() {
			local, found := s.Words.Find(word)
			if !found {
				continue
			}
			for batch := range s.Postings(local).Batches(buffer) {
				for _, position := range batch {
					if !yield(s.Start + uint64(position)) {
						return
					}
				}
			}
		}
	}
}
