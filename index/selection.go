package index

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
)

// A Selection is some of an index's documents. Goroutines may share it.
type Selection struct {
	Documents *roaring64.Bitmap // from 0; read-only
	ix        View
}

// Select returns the documents that meet all the conditions, or nil, which stands for all, if there are none.
//
// A condition is a field, one of = != < <= > >=, and a value in any letter case. The fields are those of
// [Info] and "file", which is also called "source" unless a field has that name. With = and !=, a | parts
// alternatives and a * is any characters. A document is judged by the record and the source that it starts in.
func (ix *Index) Select(ctx context.Context, where []string) (*Selection, error) {
	if len(where) == 0 {
		return nil, nil
	}
	s := &Selection{roaring64.New(), View{ix}}
	s.Documents.AddRange(0, ix.Documents())
	for _, text := range where {
		c, err := parseCondition(text)
		if err == nil {
			err = ix.Use(func() error { return s.narrow(ctx, c) })
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// narrow drops the documents that fail a condition.
func (s *Selection) narrow(ctx context.Context, c *condition) error {
	ix := s.ix
	named := func(name string) bool { return strings.EqualFold(name, c.field) }
	switch known := ix.fields(); {
	case named(formats.Title) && ix.HasTitles():
		return s.narrowByTitle(ctx, c)
	case slices.ContainsFunc(ix.keptFields(), named):
		return s.narrowByMarks(ctx, func(segment *Segment) func(int) bool { return segment.fieldTest(c) })
	case named("file"), named("source"):
		return s.narrowByMarks(ctx, func(segment *Segment) func(int) bool { return ix.sourceTest(segment, c) })
	case slices.ContainsFunc(known, named):
		return s.narrowByMarks(ctx, func(segment *Segment) func(int) bool {
			return func(mark int) bool { return c.holds(string(segment.marks.name(mark))) }
		})
	default:
		return fmt.Errorf("%w: %s has no field %.100q, only %s; Format.KeepFields keeps others when text is indexed",
			ErrFilter, ix.dir, c.field, strings.Join(append(known, "source"), ", "))
	}
}

// fieldTest returns a test of the segment's marks, by a field that was kept.
func (s *Segment) fieldTest(c *condition) func(mark int) bool {
	if s.marks.fields == nil {
		return func(int) bool { return c.holds() }
	}
	holds := remembered(func(id uint32) bool { return c.holds(formats.Values(s.marks.fields.Word(id)).Get(c.field)...) })
	return func(mark int) bool { return holds(s.marks.fieldIDs.At(mark)) }
}

// sourceTest returns a test of a segment's marks, by their source's name. With = and !=, its last part will do.
func (ix View) sourceTest(s *Segment, c *condition) func(mark int) bool {
	holds := remembered(func(source uint32) bool {
		name := ix.manifest.names.Word(uint32(s.firstSource) + source)
		if strings.ContainsAny(c.operator, "<>") {
			return c.holds(name)
		}
		return c.holds(name, filepath.Base(name))
	})
	return func(mark int) bool { return holds(s.marks.sources.At(mark)) }
}

// remembered returns a test that is made once for each id. The ids must be dense.
func remembered(test func(id uint32) bool) func(id uint32) bool {
	var tested, passed []bool
	return func(id uint32) bool {
		for len(tested) <= int(id) {
			tested, passed = append(tested, false), append(passed, false)
		}
		if !tested[id] {
			tested[id], passed[id] = true, test(id)
		}
		return passed[id]
	}
}

// narrowByMarks drops the documents that start under a mark which fails its segment's test.
func (s *Selection) narrowByMarks(ctx context.Context, testOf func(*Segment) func(mark int) bool) error {
	failed := roaring64.New()
	for _, segment := range s.ix.segments {
		passes := testOf(segment)
		from := segment.Start // the marks from here on have failed
		for i := range segment.marks.len() {
			if i%marksPerCheck == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if !passes(i) {
				continue
			}
			lo, hi := segment.markSpan(i)
			if from < lo {
				failed.AddRange(s.ix.startsBefore(from), s.ix.startsBefore(lo))
			}
			from = hi
		}
		failed.AddRange(s.ix.startsBefore(from), s.ix.startsBefore(segment.next().Start))
	}
	s.Documents.AndNot(failed)
	return nil
}

// startsBefore returns how many documents start before a position.
func (ix View) startsBefore(position uint64) uint64 {
	if position == 0 {
		return 0
	}
	return ix.DocumentAt(position-1) + 1
}

func (s *Selection) narrowByTitle(ctx context.Context, c *condition) error {
	kept := slices.ContainsFunc(s.ix.keptFields(), func(name string) bool { return strings.EqualFold(name, formats.Title) })
	passed := roaring64.New()
	for documents := s.Documents.Iterator(); documents.HasNext(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		document := documents.Next()
		var fields formats.Values
		if kept {
			lo, _ := s.ix.DocumentSpan(document)
			fields = s.ix.fieldsAt(lo)
		}
		if c.holds(s.ix.title(document, fields)) {
			passed.Add(document)
		}
	}
	s.Documents = passed
	return nil
}

// Has reports whether a document, from 0, is selected. A nil selection has every one.
func (s *Selection) Has(document uint64) bool { return s == nil || s.Documents.Contains(document) }

// Len returns the number of documents.
func (s *Selection) Len() uint64 { return s.Documents.GetCardinality() }

// Rest returns the index's other documents.
func (s *Selection) Rest() *Selection {
	return &Selection{roaring64.Flip(s.Documents, 0, s.ix.Documents()), s.ix}
}

// Spans yields the positions [lo, hi) of each run of selected documents, with their
// boundaries. It must run inside [Index.Use].
func (s *Selection) Spans() iter.Seq2[uint64, uint64] {
	return func(yield func(lo, hi uint64) bool) {
		for documents := s.Documents.Iterator(); documents.HasNext(); {
			first := documents.Next()
			last := first
			for documents.HasNext() && documents.PeekNext() == last+1 {
				last = documents.Next()
			}
			lo, _ := s.ix.DocumentSpan(first)
			if !yield(lo, s.ix.documentEnd(last)+1) {
				return
			}
		}
	}
}

// Scan calls each with the lexicon ids of the selected documents, boundaries included,
// in stretches that may end anywhere. Each lives until the next.
func (s *Selection) Scan(ctx context.Context, each func(tokens []uint32) error) error {
	const stretch = 1 << 16 // tokens that stay in a core's cache
	return s.ix.Use(func() error {
		var tokens []uint32
		for lo, hi := range s.Spans() {
			for ; lo < hi; lo += stretch {
				if err := ctx.Err(); err != nil {
					return err
				}
				tokens = s.ix.AppendTokens(tokens, lo, min(hi, lo+stretch))
				if len(tokens) < stretch {
					continue
				}
				if err := each(tokens); err != nil {
					return err
				}
				tokens = tokens[:0]
			}
		}
		return each(tokens)
	})
}

// Corpus returns a copy of the selected documents, as if only they had been read. It must be
// closed, and does not need the index. What does not fit half the memory budget goes to temporary files.
func (s *Selection) Corpus(ctx context.Context, opts job.Options) (*Corpus, error) {
	out := &rewritten{corpus: &Corpus{Rules: s.ix.Rules()}, opts: opts}
	err := s.ix.Use(func() error {
		defer out.free()
		lexicon := s.ix.Lexicon()
		out.IDs, out.Spell = lexicon.Len(), lexicon.Word
		if err := s.Scan(ctx, func(tokens []uint32) error { return out.add(ctx, tokens) }); err != nil {
			return err
		}
		return out.finish(ctx)
	})
	if err == nil && out.corpus.Tokens == 0 {
		err = fmt.Errorf("the filter leaves no words of %s", s.ix.dir)
	}
	if err != nil {
		out.corpus.Close()
		return nil, err
	}
	return out.corpus, nil
}
