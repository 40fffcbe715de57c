package expect

// A common word has too many positions to visit for every gap. But what a
// position near just one or two words scores depends only on their distances, so
// it is enough to list, once, which words were ever seen at each. Those lists
// are several times shorter than the positions, and need no token to be read.

import (
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
)

// sightings are the distinct pairs of a word and the state that it was seen in.
type sightings struct {
	ids    []uint32
	states []uint8 // of one word or two
}

const pairStates = asm.NearestBase * asm.NearestBase

// A sightingsKey names one common word, if first is last, or two, on one side.
type sightingsKey struct {
	first, last uint32
	step        int
}

func (k sightingsKey) words() []uint32 { return slices.Compact([]uint32{k.first, k.last}) }

// sightingsKeys names the sightings of each one or each two of the flank's common words.
func (s *flankScanner) sightingsKeys(size int) (keys []sightingsKey) {
	for i, a := range s.common {
		others := s.common[:i]
		if size == 1 {
			others = s.common[i : i+1]
		}
		for _, b := range others {
			keys = append(keys, sightingsKey{min(a, b), max(a, b), s.flank.step})
		}
	}
	return keys
}

// applySightings raises the score of every word that was seen near the key's.
func (s *flankScanner) applySightings(key sightingsKey) {
	var scores [1 << 8]uint16
	for pair := range pairStates {
		state := 0
		for _, id := range s.flank.words {
			switch state *= asm.NearestBase; id {
			case key.last:
				state += pair % asm.NearestBase
			case key.first:
				state += pair / asm.NearestBase
			}
		}
		scores[pair] = s.table[state]
	}
	cached, err := s.cache.Try(s.ctx, key, func() (any, int, error) {
		found := s.gather(key)
		return found, 5 * len(found.ids), s.ctx.Err()
	})
	if err != nil {
		return
	}
	found := cached.(sightings)
	best := s.best
	for i, id := range found.ids[:len(found.states)] {
		best[id] = max(best[id], scores[found.states[i]])
	}
}

// gather finds a key's sightings in the corpus.
func (s *flankScanner) gather(key sightingsKey) sightings {
	if s.seen == nil {
		s.seen = make([]uint64, len(s.best))
	}
	clear(s.seen)
	s.found.ids, s.found.states = s.found.ids[:0], s.found.states[:0]
	words := key.words()
	var bitOf [1 << 8]uint64 // of each state that has all the words
	for slot := range 1 << (3 * len(words)) {
		state := 0
		for k := range words {
			state = state*asm.NearestBase + 1 + slot>>(3*k)&7
		}
		bitOf[state] = 1 << slot
	}
	for segment := range s.ix.Segments() {
		var places anchors
		if len(words) == 1 {
			places = s.occurrences(segment, words[0])
		} else {
			places = s.crowds(segment, words, 2)
		}
		s.visit(segment, places, words, runAfter(key.step), func(heads, states []uint32) { s.found.add(s.seen, &bitOf, heads, states) })
	}
	return sightings{slices.Clone(s.found.ids), slices.Clone(s.found.states)}
}

// add appends those of heads whose state's bit is not yet in seen, without a branch.
func (f *sightings) add(seen []uint64, bitOf *[1 << 8]uint64, heads, states []uint32) {
	n := len(f.ids)
	most := n + len(states)
	ids, kept := slices.Grow(f.ids, len(states))[:most], slices.Grow(f.states, len(states))[:most]
	for i, id := range heads[:len(states)] {
		state := uint8(states[i])
		fresh := bitOf[state] &^ seen[id]
		seen[id] |= fresh
		ids[n], kept[n] = id, state
		n += int(-fresh >> 63)
	}
	f.ids, f.states = ids[:n], kept[:n]
}

// positionBits returns a bit for each position of a segment, set where a word
// stands. They start at element 1, and are padded to whole blocks.
func (s *flankScanner) positionBits(segment int, id uint32) []uint64 {
	type key struct {
		segment int
		id      uint32
	}
	return s.cache.Get(key{segment, id}, func() (any, int) {
		blocks := s.ix.Segments()[segment].Tokens.Len()/(64*crowdBlock) + 1
		postings := s.postings(segment, id)
		set := make([]uint64, 1+blocks*crowdBlock)
		clear(set) // a new page that is read before it is written faults twice, and stops the other cores
		if postings.Bitmap != nil {
			postings.Bitmap.WriteDenseTo(set[1:])
		}
		for _, position := range postings.List {
			set[1+position/64] |= 1 << (position % 64)
		}
		return set, 8 * len(set)
	}).([]uint64)
}

// crowds yields each position of one of words at which the last 8 tokens hold
// at least 2 or 3 of them. Such a crowd's last word is within reach of every
// position that has the whole crowd within reach, on either side.
func (s *flankScanner) crowds(segment int, words []uint32, least int) anchors {
	sets := make([][]uint64, len(words))
	for k, id := range words {
		sets[k] = s.positionBits(segment, id)
	}
	return func(yield func([]uint32) bool) {
		var block [crowdBlock]uint64
		n := 0
		for lo := 0; 1+lo < len(sets[0]); lo += crowdBlock {
			asm.Crowds(block[:], sets, 1+lo, least)
			for held := nonZero(&block); held != 0; held &= held - 1 {
				i := bits.TrailingZeros64(held) % crowdBlock
				for found := block[i]; found != 0; found &= found - 1 {
					s.anchors[n] = uint32(64*(lo+i) + bits.TrailingZeros64(found))
					n = (n + 1) % scanBatch
					if n == 0 && !yield(s.anchors[:]) {
						return
					}
				}
			}
		}
		yield(s.anchors[:n])
	}
}

const crowdBlock = 64 // so that nonZero's bits fit a register

// nonZero has a bit for each element that is not 0. It saves a branch that cannot be predicted.
func nonZero(block *[crowdBlock]uint64) (held uint64) {
	for _, element := range block {
		held = held>>1 | (element|-element)&(1<<63)
	}
	return held
}
