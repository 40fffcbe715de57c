package text

import (
	"context"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/lexspace/lexspace/index/job"
)

// Shares cuts sources from [Find] into at most n runs of about equal size. Read
// one after another, they give the documents of the whole. A large file is cut
// into pieces if its format allows. Under Format.Dedup there is one share.
func Shares(ctx context.Context, sources []Source, format Format, n int) ([][]Source, error) {
	format, err := format.Canonical()
	if err != nil || format.Dedup || n == 1 {
		return [][]Source{sources}, err
	}
	var total, before float64
	for _, source := range sources {
		total += float64(source.TextSize())
	}
	share := total / float64(n)
	slack := max(share/16, 1) // by which a share may be off, sooner than have a file cut
	var pieces []Source
	for _, source := range sources {
		var near []int64
		for at := math.Ceil((before+slack)/share)*share - before; at+slack < float64(source.Size); at += share {
			near = append(near, int64(at))
		}
		cuts, err := source.findCuts(ctx, format, near)
		if err != nil {
			return nil, err
		}
		from := int64(0)
		for _, to := range cuts {
			pieces = append(pieces, source.Piece(from, to))
			from = to
		}
		pieces = append(pieces, source.Piece(from, source.Size))
		before += float64(source.TextSize())
	}
	return group(pieces, total, n), nil
}

// group cuts sources of a total size into at most n runs. None has under half its share.
func group(sources []Source, total float64, n int) (runs [][]Source) {
	var before, held float64
	share, start := total/float64(n), 0
	for i, source := range sources {
		size := float64(source.TextSize())
		if len(runs) < n-1 && min(held, total-before) > share/2 && before+size/2 >= float64(len(runs)+1)*share {
			runs = append(runs, sources[start:i])
			start, held = i, 0
		}
		before += size
		held += size
	}
	return append(runs, sources[start:])
}

// Piece returns the bytes [from, to) of a whole file, which [Shares] must have
// cut there. Its lines are counted from its own start, and its name says so.
func (s Source) Piece(from, to int64) Source {
	if from == 0 && to == s.Size {
		return s
	}
	s.File, s.From, s.Size = s.Name, from, to-from
	if from > 0 {
		s.Name = fmt.Sprintf("%s (from byte %d)", s.Name, from)
	}
	return s
}

// findCuts returns the first end of a document after each of some rising offsets, where one is near.
func (s Source) findCuts(ctx context.Context, format Format, near []int64) (cuts []int64, err error) {
	const step, furthest = 64 << 10, 16 << 20 // bytes that are searched at once, and in all
	if len(near) == 0 || s.Path == "" || s.File != "" || s.packed || format.Docs == Files {
		return nil, nil
	}
	opener := format.opener(job.Options{})
	file, err := s.open(ctx, &opener, sourceNotes{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw := file.Divisible()
	if raw == nil {
		return nil, nil
	}
	buffer := make([]byte, step)
	ending := regexp.MustCompile(`\n`)
	if format.Docs == Paragraphs && file.Layout == Plain {
		ending = regexp.MustCompile(`\n\r?\n`)
	}
	var last int64
	for _, offset := range near {
		for at := offset; last <= offset && at < min(offset+furthest, s.Size); at += step {
			n, err := raw.ReadAt(buffer, at)
			if err != nil && err != io.EOF {
				return nil, err
			}
			if found := ending.FindIndex(buffer[:n]); found != nil && at+int64(found[1]) < s.Size {
				last = at + int64(found[1])
				cuts = append(cuts, last)
			}
		}
	}
	return cuts, nil
}
