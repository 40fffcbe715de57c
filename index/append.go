package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

var (
	errDedup       = errors.New("repeats are found only within one run, so index the old and the new text together")
	errAppendDedup = fmt.Errorf("index.Append cannot go with Format.Dedup: %w", errDedup)
)

// Adopt returns the format in which text is appended to the index: format, with
// the index's rules and kind of document. It refuses one that asks for others.
func (ix *Index) Adopt(format text.Format) (text.Format, error) {
	return ix.manifest.adopt(format, ix.dir)
}

func (s settings) adopt(format text.Format, dir string) (text.Format, error) {
	if s.Dedup {
		return format, fmt.Errorf("cannot append to %s, which was made with Format.Dedup: %w", dir, errDedup)
	} else if format.Dedup {
		return format, errAppendDedup
	}
	format.Tokenizer, format.Docs = cmp.Or(format.Tokenizer, s.Rules.Tokenizer), cmp.Or(format.Docs, s.Docs)
	format.KeepCase, format.Tagged = format.KeepCase || s.Rules.KeepCase, format.Tagged || s.Rules.Tagged
	format.Version = cmp.Or(format.Version, s.Rules.Version)
	canonical, err := format.Canonical()
	if asked := settingsOf(canonical); err == nil && !asked.agrees(s) {
		err = fmt.Errorf("cannot append to %s: it was read as (%s), not as (%s); leave those options out", dir, s.describe(), asked.describe())
	}
	return format, err
}

// append adds what is new in the input, as new segments. It reads old ones only to join them.
func (f *folder) append(ctx context.Context, in Input, distinct bool, opts job.Options) (report Report, err error) {
	old, err := f.contents()
	if err != nil {
		return report, err
	}
	if in.Format, err = old.adopt(in.Format, f.dir); err != nil {
		return report, err
	}
	f.template.Version = old.version
	in.TokensOnly = in.TokensOnly || !old.written
	for _, name := range old.kept { // or a filter would silently miss the new documents
		if !strings.EqualFold(name, formats.Title) {
			in.Format.KeepFields += "," + name + formats.Optional
		}
	}
	held := catalogOf(old.sources)
	found, err := held.identify(ctx, in.Sources, opts)
	if err != nil {
		return report, err
	}
	var repeats []Repeat
	// dropHeld leaves the sources that are not held in the input, given their digests so far.
	dropHeld := func(found []Source) error {
		var fresh []text.Source
		for i, s := range found {
			if name, ok := held.holds(s, distinct); ok {
				repeats = append(repeats, Repeat{s.Name, name})
			} else if held.changed(s) {
				return fmt.Errorf("%s has changed since %s read it; index everything again, or if all its text is new, give it another name", s.Name, f.dir)
			} else {
				fresh = append(fresh, in.Sources[i])
			}
		}
		in.Sources = fresh
		return nil
	}
	if err := dropHeld(found); err != nil {
		return report, err
	}
	// A stream, or a copy that is packed otherwise, is known only once it has been read.
	// If it was held, the rest is read without it.
	for len(in.Sources) > 0 {
		added, report, err := f.read(ctx, in, opts)
		if err == nil {
			err = dropHeld(added.sources)
		}
		switch {
		case err != nil:
			return report, err
		case len(in.Sources) < len(added.sources):
			if slices.ContainsFunc(in.Sources, isStream) {
				return report, fmt.Errorf("%s already holds %s; run again without it", f.dir, repeats[len(repeats)-1].Name)
			}
		case report.Tokens == 0 && len(repeats) == 0:
			return report, emptyError(in.Sources)
		default:
			report.Repeats = repeats
			old.extend(added)
			if old.Segments, err = f.joinSmall(ctx, old.Segments, in.SegmentTokens, opts); err != nil {
				return report, err
			}
			return report, f.commit(old)
		}
	}
	return Report{Repeats: repeats}, nil
}

func isStream(s text.Source) bool { return s.Path == "" }
