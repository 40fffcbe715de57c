package index

// A segment keeps its text as it was written by storing only how that differs from its tokens: a
// table of styles, and a code for each position. Most codes take a byte, which is less than half
// of what a compressed copy takes, and a position's text is found without tokenising again.
// A code is a varint: twice the style's id, plus one for a filler, which takes no position.

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// codeStride is the positions from one stored offset to the next. Offsets then
// add a sixteenth to the codes, and a reader passes over two cache lines at most.
const codeStride = 128

// styles are a segment's. The table is nil if it has only tokens.
type styles struct {
	table   *vocab.Table
	codes   store.Array[byte]
	offsets store.Array[uint64]
}

func openStyles(f *store.File) styles {
	if !f.Has("styles") {
		return styles{}
	}
	return styles{vocab.Open(f, "styles"), store.Get[byte](f, "codes"), store.Get[uint64](f, "codes.offsets")}
}

// rankStyles gives the batch its table of styles, and returns the code of each of their ids.
func (b *batch) rankStyles(ctx context.Context, all *vocab.Union, opts job.Options) ([]uint32, error) {
	order := vocab.Sequence(len(all.Words))
	if err := vocab.Rank(ctx, order, all.Words, all.Counts, opts); err != nil {
		return nil, err
	}
	b.styles = vocab.New(vocab.Pick(all.Words, order), vocab.Pick(all.Counts, order))
	codes := vocab.Inverse(order)
	for id, style := range all.Words {
		codes[id] *= 2
		if text.Style(style).IsFiller() {
			codes[id]++
		}
	}
	return codes, nil
}

// A styledWord is what an id of a styled encoder stands for.
type styledWord struct{ id, code uint32 }

// partStyles turns a batch from a styled encoder into one of plain tokens, with codes beside them.
func (b *batch) partStyles(ctx context.Context, opts job.Options) error {
	var words, all vocab.Union
	all.Add(string(text.Ordinary), 0)
	parted := make([]styledWord, len(b.words))
	for i, word := range b.words {
		token, style := text.CutStyle(word)
		b.words[i] = token
		if style == text.Ordinary {
			all.Counts[0] += b.counts[i]
			continue
		}
		parted[i].code = all.Add(string(style), b.counts[i])
		if style.IsFiller() { // its token is empty, and must not count as a boundary
			b.tokens -= int(b.counts[i])
			b.counts[i] = 0
		}
	}
	codes, err := b.rankStyles(ctx, &all, opts)
	if err != nil {
		return err
	}
	for i, id := range words.AddAll(b.words, b.counts, opts) {
		parted[i] = styledWord{id, codes[parted[i].code]}
	}
	b.words, b.counts = words.Words, words.Counts
	buffers := make([][]byte, opts.Workers())
	return parallel.For(ctx, len(buffers), len(b.blocks), func(worker, i int) error {
		if room := binary.MaxVarintLen32 * len(b.blocks[i].tokens); len(buffers[worker]) < room {
			buffers[worker] = make([]byte, 2*room)
		}
		b.blocks[i].partStyles(buffers[worker], parted)
		return nil
	})
}

// partStyles gives the block its codes, and leaves it its words' ids without the fillers. The buffer has room for any codes.
func (b *encodedBlock) partStyles(buffer []byte, parted []styledWord) {
	done, kept, size := 0, 0, 0
	advance := func(to int) {
		tokens, bytes := partTokens(b.tokens[kept:], buffer[size:], b.tokens[done:to], parted)
		kept += tokens
		size += bytes
		done = to
	}
	for i := range b.marks {
		advance(b.marks[i].Offset)
		b.marks[i].Offset = kept
	}
	advance(len(b.tokens))
	b.tokens = b.tokens[:kept]
	b.codes = slices.Clone(buffer[:size])
}

// partTokens writes the ids and the codes of styled tokens, and returns the lengths of both.
// It looks up a batch first: where each goes depends on the last, so their cache misses would not overlap.
func partTokens(ids []uint32, codes []byte, tokens []uint32, parted []styledWord) (n, size int) {
	var words [128]styledWord
	for batch := range slices.Chunk(tokens, len(words)) {
		for i, id := range batch {
			words[i] = parted[id]
		}
		for _, word := range words[:len(batch)] {
			size += binary.PutUvarint(codes[size:], uint64(word.code))
			ids[n] = word.id
			n += int(1 - word.code%2)
		}
	}
	return n, size
}

// joinStyles gives a batch the styles of the segments that are its blocks, if any has them.
func (b *batch) joinStyles(ctx context.Context, segments []*Segment, opts job.Options) error {
	if !slices.ContainsFunc(segments, (*Segment).isWritten) {
		return nil
	}
	var all vocab.Union
	ids := make([][]uint32, len(segments))
	for i, s := range segments {
		if s.isWritten() {
			ids[i] = all.AddAll(s.styles.table.Words(), s.styles.table.Counts(), opts)
		} else {
			ids[i] = []uint32{all.Add(string(text.Ordinary), uint64(s.Tokens.Len()))}
		}
	}
	codes, err := b.rankStyles(ctx, &all, opts)
	if err != nil {
		return err
	}
	return parallel.For(ctx, opts.Workers(), len(segments), func(_, i int) error {
		block := b.blocks[i]
		for code := range segments[i].codes(0) {
			block.codes = binary.AppendUvarint(block.codes, uint64(codes[ids[i][code/2]]))
		}
		return nil
	})
}

// writeStyles stores the batch's styles, if it has any.
func (b *batch) writeStyles(w *store.Writer) {
	if b.styles == nil {
		return
	}
	b.styles.Write(w, "styles")
	w.Begin("codes")
	offsets := []uint64{0}
	size := 0
	position := 0 // counted from the last offset
	for _, block := range b.blocks {
		codes := block.codes
		for at := 0; at < len(codes); at++ {
			plain := plainCodes(codes[at:], codeStride-position-1)
			position += plain
			at += plain
			position += int(1 - codes[at]%2)
			for codes[at] >= 0x80 {
				at++
			}
			if position == codeStride {
				offsets = append(offsets, uint64(size+at+1))
				position = 0
			}
		}
		_, _ = w.Write(codes) // the error sticks
		size += len(codes)
	}
	store.Put(w, "codes.offsets", offsets)
}

// plainCodes returns how many of the first codes are known to take one byte and one position each.
// It looks at eight at a time, at no more than limit, and never at the last.
func plainCodes(codes []byte, limit int) (n int) {
	const longOrFiller = 0x8181818181818181
	for n+8 <= min(limit, len(codes)-1) && binary.LittleEndian.Uint64(codes[n:])&longOrFiller == 0 {
		n += 8
	}
	return n
}

func (s *Segment) isWritten() bool { return s.styles.table != nil }

// codes yields the segment's codes, starting with those of the fillers before a position.
func (s *Segment) codes(position int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if !s.isWritten() {
			for at := position; at < s.Tokens.Len() && yield(0); {
				at++
			}
			return
		}
		all := s.styles.codes
		skip := position % codeStride
		for at := int(s.styles.offsets.At(position / codeStride)); at < all.Len(); {
			window := all.Slice(at, min(at+codeStride, all.Len()))
			for first := true; len(window) > 0; first = false {
				plain := plainCodes(window, skip)
				window = window[plain:]
				at += plain
				skip -= plain
				code, size := binary.Uvarint(window)
				if size <= 0 { // the window cuts it
					s.file.Require(!first || plain > 0, "its styles cannot be read")
					break
				}
				window = window[size:]
				at += size
				if skip > 0 {
					skip -= int(1 - code%2)
				} else if !yield(uint32(code)) {
					return
				}
			}
		}
	}
}

// style returns the style of one of the segment's codes.
func (s *Segment) style(code uint32) text.Style {
	if !s.isWritten() {
		return text.Ordinary
	}
	style := s.styles.table.Word(code / 2)
	s.file.Require(style != "", "its styles cannot be read")
	return text.Style(style)
}
