package embedding

// The tokenizer's fast path gives each token an id, and an id has a list of terms.
// So the space is asked only about a token that is new.

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/text"
)

const (
	batchTexts = 128 // their sums stay in L2

	// A worker forgets what it has met when that passes these sizes.
	keptRows  = 15 << 16 // just under 64 MiB, so that the last batch seldom makes the table grow
	keptLinks = 1 << 20  // from pairs to phrases, and from tokens to terms
	keptBytes = 16 << 20 // of spellings, which only a text of very long tokens reaches

	// The tokenizer's memo is cleared when it is made, so a short job takes a small one.
	leastMemo, mostMemo = 256 << 10, 32 << 20
	memoPerToken        = 128 // bytes for four entries: itself, two spellings with punctuation or capitals, and a free one
)

// batchBytes is the most text that is summed at once. Its terms are at most one and a half
// for each byte, phrases included, so they fit between keptRows and [asm.MaxColumns].
func batchBytes(dims int) int { return min(32<<10, 1<<19/panelsFor(dims)) }

// A worker embeds batches of texts on one goroutine.
type worker struct {
	table
	memory *memory

	scanner   *text.Scanner
	memoBytes int
	// Token i has the terms tokenTerms[tokenEnds[i]:tokenEnds[i+1]].
	tokenTerms, tokenEnds []uint32

	block         text.Block
	tokens, met   []uint32
	entries, ends []uint32 // the batch as a sparse matrix
	sums          []float32
	words         []string
}

// memory is the part of a worker that the collector does not see.
type memory struct {
	rows    offheap.Arena
	encoder *text.Encoder
}

var oneThread = job.Options{Threads: 1}

func newWorker(l *language) *worker {
	w := &worker{memory: new(memory)}
	panels := panelsFor(l.Dims())
	w.table = table{language: l, panels: panels, arena: &w.memory.rows, vector: make([]float32, panels*asm.PanelDims)}
	w.clear()
	w.grow()
	runtime.AddCleanup(w, func(m *memory) {
		m.rows.Free()
		if m.encoder != nil {
			m.encoder.Close(oneThread)
		}
	}, w.memory)
	return w
}

// reserve readies the memo for a job of so many bytes of text.
func (w *worker) reserve(textBytes int) {
	if size := min(max(textBytes, leastMemo), mostMemo); size > w.memoBytes {
		w.forgetTokens(size)
	}
}

// forgetTokens starts an empty memo of at least the given size. The terms stay.
func (w *worker) forgetTokens(size int) {
	if w.memory.encoder != nil {
		w.memory.encoder.Close(oneThread)
	}
	w.memoBytes = 1 << bits.Len(uint(size-1))
	w.memory.encoder = text.NewEncoder(w.tokenRules, int64(w.memoBytes), nil, oneThread)
	w.scanner = w.memory.encoder.NewScanner()
	w.tokenTerms = w.tokenTerms[:0]
	w.tokenEnds = append(w.tokenEnds[:0], 0, 0) // the boundary has none
}

// embed is [Embedder.Embed] for one batch.
func (w *worker) embed(ctx context.Context, dst []float32, known []int32, texts []string) error {
	dims, stride := w.Dims(), len(w.vector)
	w.sums = offheap.Resize(w.sums, len(texts)*stride)
	clear(w.sums)
	clear(known)
	for len(texts[0]) > batchBytes(dims) {
		end := pieceEnd(texts[0], batchBytes(dims))
		if err := cmp.Or(ctx.Err(), w.sum(known, []string{texts[0][:end]})); err != nil {
			return err
		}
		texts = []string{texts[0][end:]}
	}
	if err := w.sum(known, texts); err != nil {
		return err
	}
	for i := range texts {
		sum := w.sums[i*stride:][:stride]
		vec.Normalise(sum)
		copy(dst[i*dims:][:dims], sum)
	}
	return nil
}

// pieceEnd returns where to cut a text that is longer than limit: after a space if it can, or else between characters.
func pieceEnd(text string, limit int) int {
	if space := strings.LastIndexAny(text[:limit], " \t\n"); space >= 0 {
		return space + 1
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// sum adds the terms of each text to its row of w.sums, and its known words to its count.
func (w *worker) sum(known []int32, texts []string) error {
	tokens, err := w.tokenise(texts)
	if err != nil {
		return err
	}
	w.entries, w.ends = w.entries[:0], w.ends[:0]
	for i := range texts {
		end := slices.Index(tokens, text.Boundary)
		w.countWords(tokens[:end])
		if w.phrased {
			if err := w.countPhrases(tokens[:end]); err != nil {
				return err
			}
		}
		known[i] += w.appendRow()
		tokens = tokens[end+1:]
	}
	for i := range w.panels {
		asm.Accumulate(w.sums[i*asm.PanelDims:], len(w.vector), w.entries, w.ends, rowScales, w.panel(i), ones)
	}
	return nil
}

var rowScales = slices.Repeat([]float32{1}, batchTexts)

// tokenise returns the ids of the texts' tokens, with a boundary after each text, and sees that they have terms.
func (w *worker) tokenise(texts []string) ([]uint32, error) {
	switch {
	case len(w.terms)*w.panels > keptRows || len(w.ofPair) > keptLinks || w.spelled > keptBytes:
		w.clear()
		w.forgetTokens(w.memoBytes)
	case len(w.tokenEnds)*memoPerToken > w.memoBytes || len(w.tokenTerms) > keptLinks:
		w.forgetTokens(min(16*w.memoBytes, mostMemo))
	}
	lines := w.block.Text[:0]
	for _, text := range texts {
		if strings.IndexByte(text, '\n') >= 0 {
			text = strings.ReplaceAll(text, "\n", " ")
		}
		lines = append(append(lines, text...), '\n')
	}
	w.block.Text = lines
	w.tokens = offheap.Resize(w.tokens, w.block.MaxTokens())
	n, err := w.scanner.Encode(w.tokens, &w.block)
	if err != nil {
		return nil, err
	}
	for _, token := range w.scanner.TakeWords() {
		if err := w.addToken(token); err != nil {
			return nil, err
		}
	}
	return w.tokens[:n], nil
}

// addToken lists the terms of the next token. Punctuation has term 0, which ends a phrase,
// and keeps the length of nearly every list at 1, so that the loops over them are predicted.
func (w *worker) addToken(token string) (err error) {
	w.words, err = w.appendWords(w.words[:0], token)
	if err != nil {
		return err
	}
	for _, word := range w.words {
		id, err := w.word(word)
		if err != nil {
			return err
		}
		w.tokenTerms = append(w.tokenTerms, id)
	}
	w.tokenEnds = append(w.tokenEnds, uint32(len(w.tokenTerms)))
	return nil
}

func (w *worker) termsOf(token uint32) []uint32 {
	return w.tokenTerms[w.tokenEnds[token]:w.tokenEnds[token+1]]
}

// count notes a term of the current text.
func (w *worker) count(id uint32) {
	t := &w.terms[id]
	w.met = append(w.met, id)[:len(w.met)+int(1-min(t.count, 1))] // kept if it is new, with no branch on a likely cache miss
	t.count++
}

func (w *worker) countWords(tokens []uint32) {
	for _, token := range tokens {
		for _, id := range w.termsOf(token) {
			w.count(id)
		}
	}
}

// countPhrases counts each of the space's phrases that is two words, or such a phrase and one more word.
func (w *worker) countPhrases(tokens []uint32) error {
	var lastWord, lastPhrase uint32
	for _, token := range tokens {
		for _, word := range w.termsOf(token) {
			phrase, err := w.phrase(lastPhrase, word)
			if phrase == 0 && err == nil {
				phrase, err = w.phrase(lastWord, word)
			}
			if err != nil {
				return err
			}
			w.count(phrase)
			lastWord, lastPhrase = word, phrase
		}
	}
	return nil
}

// appendRow turns the counted terms into a sparse row, and returns how many were known words.
// A term that occurs n times is added √n times, so that repeats say less than new words.
func (w *worker) appendRow() (known int32) {
	entries := w.entries
	for _, id := range w.met {
		t := &w.terms[id]
		column, level := id*uint32(w.panels), t.level
		if t.count > 1 {
			level = uint32(math.Round(float64(level) * math.Sqrt(float64(t.count))))
			for ; level > asm.MaxLevel; level -= asm.MaxLevel {
				entries = append(entries, asm.PackEntry(column, asm.MaxLevel))
			}
		}
		entries = append(entries, asm.PackEntry(column, level))
		known += t.known * int32(t.count)
		t.count = 0
	}
	var nothing [asm.EntryGroup]uint32
	padded := (len(entries) + asm.EntryGroup - 1) &^ (asm.EntryGroup - 1)
	w.entries = append(entries, nothing[:]...)[:padded]
	w.ends = append(w.ends, uint32(padded))
	w.met = w.met[:0]
	return known
}
