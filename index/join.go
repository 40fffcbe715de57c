package index

// Every query pays for each segment, so an append joins small ones, as a log-structured
// merge tree does. A segment is taken in only by later ones that are not much smaller.
// So sizes fall geometrically, and a token is rewritten a logarithmic number of times.

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	// joinRatio keeps all later segments together under an eighth of a joined one,
	// so that merging their vocabularies into its own is little work for a query.
	joinRatio = 8
	// leastSaved is the fewest segments that a join must get rid of, so most appends read no old text.
	leastSaved = 4
	// maxJoined bounds the tokens that a small append may have to rewrite into one segment.
	maxJoined = 1 << 26
)

// joinRuns cuts a list of sizes into runs of at most limit, and returns where each starts.
func joinRuns(sizes []int, limit int) (starts []int) {
	total := 0
	for i, size := range slices.Backward(sizes) {
		if size > joinRatio*total || total+size > limit {
			starts = append(starts, 0)
			total = 0
		}
		starts[len(starts)-1] = i
		total += size
	}
	slices.Reverse(starts)
	return starts
}

// joinSmall writes segments that can stand for runs of small ones, and returns the new list.
// None is joined to more than segmentTokens, unless that is 0.
func (f *folder) joinSmall(ctx context.Context, entries []segmentEntry, segmentTokens int, opts job.Options) ([]segmentEntry, error) {
	segments, err := openSegments(f.dir, entries)
	if errors.Is(err, fs.ErrNotExist) { // a rival has won, and cleared ours
		return nil, f.busy()
	} else if err != nil {
		return nil, err
	}
	defer closeSegments(segments)
	sizes := make([]int, len(segments)) // the memory that joining takes, counted in tokens
	for i, s := range segments {
		sizes[i] = s.Tokens.Len() + s.Words.Len()*bytesPerWord/bytesPerToken
	}
	limit := int(min(maxJoined, opts.Budget()/2/bytesPerToken))
	if segmentTokens > 0 {
		limit = min(limit, segmentTokens)
	}
	starts := append(joinRuns(sizes, limit), len(sizes))
	if len(starts)-1 > len(sizes)-leastSaved {
		return entries, nil
	}
	var joined []segmentEntry
	for i, start := range starts[:len(starts)-1] {
		entry := entries[start]
		if run := segments[start:starts[i+1]]; len(run) > 1 {
			err := fault.Guard(func() (err error) {
				b := batchOf(run, opts)
				defer b.arena.Free()
				if err := b.joinStyles(ctx, run, opts); err != nil {
					return err
				}
				entry.ID, err = f.addSegment(ctx, b, opts)
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		joined = append(joined, entry)
	}
	return joined, nil
}

// batchOf returns the text of successive segments, as if it had just been read.
func batchOf(segments []*Segment, opts job.Options) *batch {
	b := new(batch)
	var words vocab.Union
	for _, s := range segments {
		block := &encodedBlock{tokens: offheap.Reuse[uint32](&b.arena, s.Tokens.Len()), boundaries: s.Ends.Len()}
		renumber(block.tokens, s.Tokens.All(), words.AddAll(s.Words.Words(), s.Words.Counts(), opts))
		s.Tokens.Evict()
		s.Words.Evict()
		for i := range s.marks.len() {
			block.marks = append(block.marks, s.mark(i))
		}
		block.heldTitleEnds = slices.DeleteFunc(slices.Clone(s.TitleEnds.All()), func(end uint32) bool { return end == 0 })
		b.blocks = append(b.blocks, block)
		b.tokens += len(block.tokens)
	}
	b.words, b.counts = words.Words, words.Counts
	return b
}
