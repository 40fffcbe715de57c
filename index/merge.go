package index

import (
	"context"
	"errors"
	"fmt"

	"github.com/lexspace/lexspace/index/job"
)

// MergeOptions say what [Merge] lets pass.
type MergeOptions struct {
	// Force is as the mode [Force]. Without it, an index at the output is
	// replaced only if the result has all its sources.
	Force bool
	// Distinct vouches that the indexes are of different text, as the shards of
	// one list of files are. Then only a source with the same path and the same
	// content is a repeat, and indexes that were deduplicated apart may be joined.
	Distinct bool
}

// A MergeReport says what [Merge] made.
type MergeReport struct {
	Info
	Repeats []string `json:"repeats,omitempty"` // indexes that were left out, since earlier ones hold all their sources
}

// Merge joins the indexes at paths, in that order, into one in the folder dir,
// which may be among them. Segments are shared by hard links where they can be,
// and else verified and copied. Until it succeeds, whatever was there stays whole.
func Merge(ctx context.Context, dir string, paths []string, how MergeOptions, opts job.Options) (report MergeReport, err error) {
	if len(paths) == 0 {
		return report, errors.New("there are no indexes to merge")
	}
	err = update(dir, how.Force, func(f *folder) error {
		m := merger{held: catalogOf(nil), distinct: how.Distinct}
		defer m.close()
		for _, path := range paths {
			if err := m.add(path); err != nil {
				return err
			}
		}
		if !how.Force {
			old, err := f.contents()
			if err != nil {
				return fmt.Errorf("%w (MergeOptions.Force replaces it)", err)
			}
			if lost := m.held.lacks(old.sources); len(lost) > 0 {
				return fmt.Errorf("%s holds %s, which is in none of the inputs; name it as an input too, or give MergeOptions.Force to replace it", dir, lost[0].Name)
			}
		}
		f.template.Version = m.version
		for _, ix := range m.inputs {
			f.template = f.template.Like(filesOf(ix.dir)...)
		}
		meter := opts.Stage("merging", "segments", int64(len(m.segments)))
		for _, s := range m.segments {
			if err := s.file.CopyTo(ctx, segmentPath(f.dir, s.file.ID()), f.template); err != nil {
				return err
			}
			meter.Add(1)
		}
		if err := f.commit(m.contents); err != nil {
			return err
		}
		ix, err := Open(f.dir)
		if err != nil {
			return err
		}
		report = MergeReport{ix.Info(), m.repeats}
		return ix.Close()
	})
	return report, err
}

// A merger lists what a merged index will hold.
type merger struct {
	contents
	segments []*Segment
	inputs   []*Index
	held     *catalog
	distinct bool
	repeats  []string
}

func (m *merger) add(path string) error {
	ix, err := Open(path)
	if err != nil {
		return err
	}
	m.inputs = append(m.inputs, ix)
	c, err := ix.contents()
	if err != nil {
		return err
	}
	if len(m.inputs) == 1 {
		m.settings = c.settings
		m.Segments = nil
		m.version = c.version
	}
	if c.version != m.version {
		return fmt.Errorf("cannot merge %s, which is in version %d of the format, with %s, which is in version %d; index the older one's text afresh, or append the newer one's text to it",
			m.inputs[0].dir, m.version, path, c.version)
	}
	if !c.agrees(m.settings) {
		return fmt.Errorf("cannot merge %s, which was read as (%s), with %s, which was read as (%s); index them with the same options",
			m.inputs[0].dir, m.describe(), path, c.describe())
	}
	if repeated, err := m.isRepeat(path, c); repeated || err != nil {
		m.repeats = append(m.repeats, path)
		return err
	}
	m.extend(c)
	m.held.add(c.sources)
	m.segments = append(m.segments, ix.segments...)
	return nil
}

// isRepeat reports whether all of c's text is held. Segments cannot be parted, so it refuses less.
func (m *merger) isRepeat(path string, c contents) (bool, error) {
	var shared *Repeat
	fresh := false
	for _, s := range c.sources {
		if s.Size == 0 {
			continue
		}
		if name, ok := m.held.holds(s, m.distinct); ok {
			shared = &Repeat{s.Name, name}
			continue
		}
		fresh = true
		if !m.distinct && m.held.changed(s) {
			return false, fmt.Errorf("%s and an index before it hold different versions of %s; index one version, or give MergeOptions.Distinct if they share no text", path, s.Name)
		}
	}
	switch {
	case !fresh:
		return true, nil
	case shared != nil && m.distinct:
		return false, fmt.Errorf("%s holds %s, and so does an index before it; index it only once", path, shared.Name)
	case shared != nil:
		return false, fmt.Errorf("%s holds %s, which an index before it holds as %s; index it only once, or give MergeOptions.Distinct if they are two files that should both count", path, shared.Name, shared.HeldAs)
	case c.Dedup && len(m.sources) > 0 && !m.distinct:
		return false, fmt.Errorf("%s was made with Format.Dedup, which has not seen the other indexes' documents; index all the text in one run, or give MergeOptions.Distinct if they share none", path)
	}
	return false, nil
}

func (m *merger) close() {
	for _, ix := range m.inputs {
		ix.Close()
	}
}
