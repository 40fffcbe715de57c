package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	_ "github.com/lexspace/lexspace/index/formats/parquet" // the command and the C library read every format
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // and every language
)

// A Source is where a corpus comes from: an open index, or text that has been found but not read.
type Source struct {
	Index *index.Index     // or nil
	Part  *index.Selection // of the index, or nil for all
	Input index.Input
}

// Open finds the corpus at paths, which name one index, or text. Unless the user
// says otherwise, text is read as a space of these settings needs it: with its own
// tags for parts of speech, and with ids kept as they are for baskets.
func (b *Build) Open(ctx context.Context, paths []string, settings space.Settings) (Source, error) {
	switch {
	case b.Index != "":
		return b.openPart(ctx, b.Index)
	case b.Data == nil && len(paths) == 1 && index.Exists(paths[0]):
		return b.openPart(ctx, paths[0])
	case len(b.Where) > 0:
		return Source{}, usagef("Build.Where needs an index: index the text first, and name the fields with Format.KeepFields")
	}
	if settings.Baskets {
		b.Format.Tokenizer = cmp.Or(b.Format.Tokenizer, text.Whitespace)
	}
	in, err := b.findText(ctx, paths)
	if settings.Forms.POS && !b.given("Rules.Tagged") {
		untagged := func(s text.Source) bool { return !in.Format.HasTagColumn(s) }
		in.Format.Tagged = !slices.ContainsFunc(in.Sources, untagged)
	}
	return Source{Input: in}, err
}

// Close releases the source's index, if it has one.
func (s Source) Close() {
	if s.Index != nil {
		s.Index.Close()
	}
}

// Files returns the paths of the text that will be read.
func (s Source) Files() (paths []string) {
	for _, source := range s.Input.Sources {
		paths = append(paths, source.Path)
	}
	return paths
}

// Read returns a source's corpus, which must be closed before the source.
func (b *Build) Read(ctx context.Context, s Source) (*index.Corpus, error) {
	if s.Part != nil {
		return s.Part.Corpus(ctx, b.Job)
	}
	if s.Index != nil {
		return s.Index.Corpus()
	}
	corpus, err := index.Read(ctx, s.Input, b.Job)
	if err == nil {
		b.report(corpus.Report)
	}
	return corpus, err
}

// report tells the user how text was read, and of its problems.
func (b *Build) report(r index.Report) {
	for _, remark := range r.Remarks {
		b.Inform(remark)
	}
	b.warnAll(r.Notes)
}

// openPart opens an index, and selects the documents that the request asks for.
func (b *Build) openPart(ctx context.Context, path string) (Source, error) {
	s, err := b.openIndex(path)
	if err != nil {
		return s, err
	}
	if s.Part, err = s.Index.Select(ctx, b.Where); err != nil {
		s.Close()
		return Source{}, err
	}
	return s, nil
}

// openIndex refuses options of the format that the index was not read with.
func (b *Build) openIndex(path string) (Source, error) {
	ix, err := index.Open(path)
	if err != nil {
		return Source{}, err
	}
	info := ix.Info()
	if field, ok := b.overruled(text.Format{Rules: info.Rules, Docs: info.Docs, Dedup: info.Dedup}); ok {
		ix.Close()
		return Source{}, usagef("%s cannot change how %s was read; give it when the index is made", field.Go, path)
	}
	return Source{Index: ix}, nil
}

// overruled returns a field of held for which the user gave another value.
func (b *Build) overruled(held text.Format) (option.Field, bool) {
	asked := option.Fields(&b.Format)
	for i, field := range option.Fields(&held) {
		if b.Given(field.Name) && !field.Value.Equal(asked[i].Value) {
			return field, true
		}
	}
	return option.Field{}, false
}

// findText lists and checks the text under paths.
func (b *Build) findText(ctx context.Context, paths []string) (index.Input, error) {
	in := index.Input{Format: b.Format, SegmentTokens: b.SegmentTokens, TokensOnly: b.TokensOnly}
	if _, err := b.Format.Canonical(); err != nil {
		return in, usageError{err}
	}
	if b.Data != nil {
		in.Sources = []text.Source{text.Stream(dataName, b.Data)}
		return in, nil
	}
	if i := slices.IndexFunc(paths, index.Exists); i >= 0 {
		return in, fmt.Errorf("%s is an index, where text is needed; to join indexes, use merge", paths[i])
	}
	sources, skipped, err := text.Find(ctx, paths, b.Format, b.Job)
	b.reportSkipped(skipped)
	in.Sources = sources
	return in, err
}

func (b *Build) reportSkipped(skipped text.Skipped) {
	var parts []string
	add := func(count int, noun string) {
		if count > 0 {
			parts = append(parts, Counted(count, noun))
		}
	}
	add(skipped.Hidden, "hidden entry")
	add(skipped.Cycles, "link cycle")
	add(skipped.Own, "lexspace file")
	add(skipped.Special, "broken link or special file")
	add(skipped.Repeats, "repeated file")
	add(skipped.Side, "side file")
	add(skipped.Unfinished, "unfinished shard")
	if len(parts) > 0 {
		b.Inform("skipped " + strings.Join(parts, ", "))
	}
}
