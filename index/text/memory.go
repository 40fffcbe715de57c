package text

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Small files are kept, and documents' hashes held, each in up to this share of a job's memory.
const heldShare, hashShare = 8, 8

// Reserve fits the reader into a job's memory budget, and returns what is left
// for the rest of the job. It must be called before the first Next.
func (r *Reader) Reserve(budget int64) (left int64) {
	var held, window int64
	for _, source := range r.sources {
		if window = max(window, source.window); source.Size <= smallFile {
			held += source.Size
		}
	}
	left = budget - min(held, budget/heldShare) - window
	if r.budget = budget; r.format.Dedup {
		r.seen.room = budget / hashShare
		left -= r.seen.room
	}
	return max(left, budget/4)
}

// fitWindow notes how much text the zstd data that starts with head keeps in
// memory, and refuses more than half of the budget, if there is one.
func (in *input) fitWindow(head []byte) error {
	if in.window = zstdWindow(head); in.window > maxZstdWindow {
		return fmt.Errorf("its zstd window of %s is over the limit of 2 GiB; unpack it with zstd -d", humanize.IBytes(uint64(in.window)))
	}
	if in.Path != "" {
		const tightest = 32 // a window is filled no further than there is text
		in.window = min(in.window, tightest*in.Size)
	}
	if in.budget > 0 && in.window > in.budget/2 {
		return fmt.Errorf("its zstd window takes %s, over half of the memory budget; give Options.Memory=%dMiB or more, or pack it again without --long",
			humanize.IBytes(uint64(in.window)), in.window>>19+1)
	}
	return nil
}
