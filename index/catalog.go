package index

// One run reads every file that it is given, equal or not. Between runs a
// source is known by its content, so that moving, copying, compressing or piping it
// does not get it counted twice. A caller that knows its copies to be distinct can say
// so, and then path and content must both agree.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// A Repeat is a source that was left out because the index holds it.
type Repeat struct {
	Name   string `json:"name"`
	HeldAs string `json:"held_as"`
}

// A catalog finds held sources by path and by content.
type catalog struct {
	exact     map[sourceKey]string // names
	byPath    map[string]Source    // the last with each path; no streams
	byContent map[hash]string      // names, by raw and by unpacked bytes; no empty sources, which are all alike
	sizes     map[int64]bool
}

type sourceKey struct {
	path string
	text.Digest
}

func catalogOf(sources []Source) *catalog {
	c := &catalog{map[sourceKey]string{}, map[string]Source{}, map[hash]string{}, map[int64]bool{}}
	c.add(sources)
	return c
}

func (c *catalog) add(sources []Source) {
	for _, s := range sources {
		c.exact[sourceKey{s.Path, s.Digest}] = s.Name
		if s.Path != "" {
			c.byPath[s.Path] = s
		}
		if s.Size > 0 {
			c.byContent[s.Hash] = s.Name
			c.sizes[s.Size] = true
		}
		if s.unpacked != (hash{}) {
			c.byContent[s.unpacked] = s.Name
		}
	}
}

// holds returns the name that s is held under.
func (c *catalog) holds(s Source, distinct bool) (name string, ok bool) {
	if name, ok = c.exact[sourceKey{s.Path, s.Digest}]; !ok && !distinct {
		name, ok = c.holdsContent(s)
	}
	return name, ok
}

func (c *catalog) holdsContent(s Source) (name string, ok bool) {
	if name, ok = c.byContent[s.Hash]; !ok {
		name, ok = c.byContent[s.unpacked]
	}
	return name, ok
}

// changed reports whether other text is held from the path of s.
func (c *catalog) changed(s Source) bool {
	old := c.byPath[s.Path]
	return old.Size > 0 && old.Digest != s.Digest
}

// lacks returns those of sources that have text, and are here neither by path nor by content.
func (c *catalog) lacks(sources []Source) []Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s Source) bool {
		_, samePath := c.byPath[s.Path]
		_, sameContent := c.holdsContent(s)
		return s.Size == 0 || samePath || sameContent
	})
}

// identify hashes the files that may be in the catalog. The others, and
// streams, are not read, and keep a zero digest.
func (c *catalog) identify(ctx context.Context, sources []text.Source, opts job.Options) ([]Source, error) {
	found := make([]Source, len(sources))
	return found, parallel.For(ctx, opts.Workers(), len(sources), func(_, i int) (err error) {
		s := sources[i]
		found[i] = Source{Name: s.Name, Path: s.Path}
		if _, known := c.byPath[s.Path]; s.Path != "" && (c.sizes[s.Size] || known && s.Size == 0) {
			found[i].Digest, err = s.Digest(ctx)
		}
		return err
	})
}
