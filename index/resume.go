package index

// After each segment but the last, a writer saves a checkpoint: a manifest of
// the work in hand, which readers do not look at. A segment is a function of the
// rules and of the blocks that went into it, so the checkpoint holds a hash of
// those blocks. The next writer reads as many again without tokenising them. If
// they hash alike, the segments are the ones that it would have made, whatever
// the files' format, compression or times say; if not, it starts afresh.
//
// A checkpoint is a container of kind "checkpoint", with one section of JSON, "progress".

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

const checkpointKind store.Kind = "checkpoint"

const checkpointName = ".lexspace-checkpoint"

type checkpoint struct {
	Manifest  int                 `json:"manifest"` // the last one when the work began; a later one outdates it
	Format    json.RawMessage     `json:"format"`
	Styled    bool                `json:"styled"`
	Blocks    int64               `json:"blocks"`
	Hash      store.ID            `json:"hash"`
	Segments  []segmentEntry      `json:"segments"`
	Tokens    uint64              `json:"tokens"`
	Documents uint64              `json:"documents"`
	Sources   int                 `json:"sources"` // that were begun
	Names     store.ID            `json:"names"`   // the hash of theirs
	Census    map[int]text.Census `json:"census"`
}

// A blockReader is a reader that shows its progress, and can keep a hash of the blocks that it has given out.
type blockReader struct {
	*text.Reader
	meter   *job.Meter
	metered int64 // raw bytes
	blocks  int64
	hash    *xxh3.Hasher // nil unless checkpoints are kept
	marks   []byte
}

func (r *blockReader) Next(b *text.Block) error {
	if err := r.Reader.Next(b); err != nil {
		return err
	}
	offset := r.Offset()
	r.meter.Add(offset - r.metered)
	r.metered = offset
	if r.hash == nil {
		return nil
	}
	r.marks = r.marks[:0]
	for _, m := range b.Marks {
		for _, n := range [...]uint64{uint64(m.Offset), uint64(m.Source), m.Line, uint64(len(m.Name)), uint64(len(m.Fields))} {
			r.marks = binary.AppendUvarint(r.marks, n)
		}
		r.marks = append(r.marks, m.Name...)
		r.marks = append(r.marks, m.Fields...)
		r.marks = strconv.AppendBool(r.marks, m.InTitle)
	}
	sum := xxh3.Hash128(b.Text).Bytes()
	r.marks = append(r.marks, sum[:]...)
	r.hash.Write(r.marks)
	r.blocks++
	return nil
}

// resume returns a gatherer of the input that has passed what the checkpoint covers.
func (f *folder) resume(ctx context.Context, in Input, opts job.Options) (*gatherer, *checkpoint, error) {
	g, err := newGatherer(ctx, in, 1, opts)
	if err != nil {
		return nil, nil, err
	}
	g.reader.ReadAhead(opts.Workers() / threadsPerReader)
	g.opts.Memory = g.reader.Budget
	g.marked = true
	g.styled = !in.TokensOnly && !g.reader.Format().Legacy()
	fresh := &checkpoint{Manifest: f.number, Styled: g.styled}
	if slices.ContainsFunc(in.Sources, isStream) { // it could not start afresh
		return g, fresh, nil
	}
	g.reader.hash = xxh3.New()
	if fresh.Format, err = json.Marshal(g.reader.Format()); err != nil {
		return nil, nil, err
	}
	saved := f.loadCheckpoint()
	if saved == nil {
		return g, fresh, nil
	}
	ok := bytes.Equal(saved.Format, fresh.Format) && saved.Styled == fresh.Styled &&
		saved.Names == hashNames(in.Sources[:min(saved.Sources, len(in.Sources))]) && f.hasWhole(ctx, saved.Segments, opts)
	if ok {
		ok, err = g.skip(saved)
	}
	if ok {
		return g, saved, nil
	}
	g.close()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, nil, err
	}
	if err := f.dropCheckpoint(); err != nil {
		return nil, nil, err
	}
	f.clear()
	return f.resume(ctx, in, opts)
}

func hashNames(sources []text.Source) store.ID {
	hash := xxh3.New()
	for _, source := range sources {
		hash.WriteString(source.Name + "\x00")
	}
	return hash.Sum128().Bytes()
}

// hasWhole reports whether the segments are all there and sound.
func (f *folder) hasWhole(ctx context.Context, segments []segmentEntry, opts job.Options) bool {
	for _, entry := range segments {
		file, err := store.Open(segmentPath(f.dir, entry.ID), segmentKind)
		if err != nil {
			return false
		}
		err = file.Check(ctx, opts)
		sound := err == nil && file.ID() == entry.ID
		file.Close()
		if !sound {
			return false
		}
	}
	return true
}

// skip passes the blocks that a checkpoint covers, and reports whether they are the same.
func (g *gatherer) skip(c *checkpoint) (bool, error) {
	var block text.Block
	for g.reader.blocks < c.Blocks {
		if err := g.reader.Next(&block); err == io.EOF {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	maps.Copy(g.reader.Notes.Census, c.Census)
	g.Report = Report{Tokens: c.Tokens, Resumed: c.Tokens, Documents: c.Documents}
	return g.reader.hash.Sum128().Bytes() == c.Hash, nil
}

func (f *folder) checkpointPath() string { return filepath.Join(f.dir, checkpointName) }

// saveCheckpoint records that c's segments hold all that g has read.
func (f *folder) saveCheckpoint(c checkpoint, g *gatherer, sources []text.Source) error {
	r := g.reader
	if r.hash == nil || r.Done() || g.Tokens == 0 {
		return nil
	}
	c.Blocks = r.blocks
	c.Hash = r.hash.Sum128().Bytes()
	c.Tokens, c.Documents = g.Tokens, g.Documents
	c.Sources = len(r.Digests) + 1
	c.Names = hashNames(sources[:c.Sources])
	c.Census = r.Notes.Census
	w, err := f.template.Create(f.checkpointPath(), checkpointKind)
	if err != nil {
		return err
	}
	defer w.Discard()
	w.PutJSON("progress", c)
	return w.Commit()
}

// loadCheckpoint returns the folder's checkpoint, or nil if there is none that is sound and current.
func (f *folder) loadCheckpoint() *checkpoint {
	file, err := store.Open(f.checkpointPath(), checkpointKind)
	if err != nil {
		return nil
	}
	defer file.Close()
	c := new(checkpoint)
	err = file.Use(func() error {
		file.JSON("progress", c)
		return nil
	})
	if err != nil || c.Manifest != f.number {
		return nil
	}
	return c
}

func (f *folder) dropCheckpoint() error { return os.Remove(f.checkpointPath()) }
