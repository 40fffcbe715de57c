package index

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// A Mode says what [Write] may do to what is already at its path.
type Mode int

const (
	// Rebuild replaces an index only if the input reads all its sources again.
	Rebuild Mode = iota
	// Force also replaces any other index, and a file. In a folder that is not
	// an index, it writes one beside the files that are there.
	Force
	// Append adds to the index, under its rules, or starts one. It leaves out a
	// source whose content the index holds, and refuses one that has changed.
	Append
	// AppendDistinct is Append, but reads a copy of a held source that has
	// another path, as one run over both would.
	AppendDistinct
)

// Write reads the input into an index in the folder dir. Until it succeeds,
// whatever was there stays whole. If it fails or is killed, the next call with
// the same files and format goes on from the segments that were finished.
func Write(ctx context.Context, dir string, in Input, mode Mode, opts job.Options) (report Report, err error) {
	if _, err := in.Format.Canonical(); err != nil {
		return report, err
	}
	if len(in.Sources) == 0 {
		return report, emptyError(nil)
	}
	appending := mode == Append || mode == AppendDistinct
	if appending && in.Format.Dedup {
		return report, errAppendDedup
	}
	err = update(dir, mode == Force, func(f *folder) (err error) {
		if appending && f.number > 0 {
			report, err = f.append(ctx, in, mode == AppendDistinct, opts)
			return err
		}
		if mode != Force {
			if err := f.checkRebuilt(ctx, in.Sources, opts); err != nil {
				return err
			}
		}
		var c contents
		if c, report, err = f.read(ctx, in, opts); err != nil {
			return err
		} else if report.Tokens == 0 {
			return emptyError(in.Sources)
		}
		return f.commit(c)
	})
	return report, err
}

// read turns the input into segments in the folder, and commits nothing.
func (f *folder) read(ctx context.Context, in Input, opts job.Options) (contents, Report, error) {
	g, progress, err := f.resume(ctx, in, opts)
	if err != nil {
		return contents{}, Report{}, err
	}
	defer g.close()
	for err == nil && !g.done() {
		err = fault.Guard(func() error {
			b, err := g.next(ctx)
			if err != nil {
				return err
			}
			defer b.arena.Recycle(opts)
			if b.tokens == 0 {
				return nil
			}
			id, err := f.addSegment(ctx, b, opts)
			if err != nil {
				return err
			}
			progress.Segments = append(progress.Segments, segmentEntry{id, b.firstSource()})
			return f.saveCheckpoint(*progress, g, in.Sources)
		})
	}
	report := g.Report
	if err != nil {
		return contents{}, report, err
	}
	c := contents{settings: settingsOf(g.reader.Format())}
	c.Segments = progress.Segments
	for i, source := range in.Sources {
		c.sources = append(c.sources, Source{source.Name, source.Path, g.reader.Digests[i], g.reader.Unpacked[i]})
	}
	return c, report, ctx.Err()
}

func (f *folder) addSegment(ctx context.Context, b *batch, opts job.Options) (store.ID, error) {
	w, err := f.template.Create(filepath.Join(f.dir, "segment"), segmentKind)
	if err != nil {
		return store.ID{}, err
	}
	defer w.Discard()
	id, err := b.seal(ctx, w, opts)
	if err != nil {
		return id, err
	}
	return id, w.PublishAs(segmentPath(f.dir, id))
}

// checkRebuilt refuses to replace an index that holds anything which sources cannot rebuild.
func (f *folder) checkRebuilt(ctx context.Context, sources []text.Source, opts job.Options) error {
	old, err := f.contents()
	if err != nil {
		return fmt.Errorf("%w (index.Force replaces it)", err)
	}
	if len(old.sources) == 0 {
		return nil
	}
	named := make([]Source, len(sources))
	for i, source := range sources {
		named[i].Path = source.Path
	}
	moved := catalogOf(named).lacks(old.sources)
	found, err := catalogOf(moved).identify(ctx, sources, opts)
	if err != nil {
		return err
	}
	if lost := catalogOf(found).lacks(moved); len(lost) > 0 {
		return fmt.Errorf("%s holds %s, which this run does not read; give index.Append to add to it, or index.Force to replace it", f.dir, lost[0].Name)
	}
	return nil
}

// ErrEmpty is wrapped by the error for an input that has no words.
var ErrEmpty = errors.New("empty")

func emptyError(sources []text.Source) error {
	if len(sources) == 1 {
		return fmt.Errorf("%s is %w: it has no words", sources[0].Name, ErrEmpty)
	}
	return fmt.Errorf("the input is %w: its %d files have no words", ErrEmpty, len(sources))
}
