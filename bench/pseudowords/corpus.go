package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the corpus may quote Chinese or Japanese
)

type noun struct {
	word      string
	positions []uint64
}

// drawNouns returns two nouns for each pair.
func (x experiment) drawNouns(ix *index.Index) (nouns []noun, err error) {
	words, err := oneSenseNouns(x.wordnet)
	if err != nil {
		return nil, err
	}
	rand.New(rand.NewPCG(x.seed, 0)).Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	err = ix.View(func(ix index.View) error {
		for _, word := range words {
			id, ok := ix.Lexicon().Find(word)
			if ok && x.least <= ix.Lexicon().Count(id) && ix.Lexicon().Count(id) <= x.most {
				nouns = append(nouns, noun{word, slices.Collect(concordance.Positions(ix, id))})
			}
			if len(nouns) == 2*x.pairs {
				return nil
			}
		}
		return fmt.Errorf("only %d nouns of one sense occur from %d to %d times: lower -pairs or -min", len(nouns), x.least, x.most)
	})
	return nouns, err
}

// oneSenseNouns returns the common nouns that have one sense and are no other part of speech.
// It leaves out those that may be a form of another word, such as "flies" and "selling".
func oneSenseNouns(folder string) (nouns []string, err error) {
	rows := map[string][][]string{}
	for _, name := range []string{"index.noun", "data.noun", "index.verb", "index.adj", "index.adv", "verb.exc", "noun.exc"} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > 1 && line[0] != ' ' { // the licence is indented
				rows[name] = append(rows[name], fields)
			}
		}
	}
	barred, lowerCase := map[string]bool{}, map[string]bool{}
	for _, row := range slices.Concat(rows["index.verb"], rows["index.adj"], rows["index.adv"], rows["verb.exc"], rows["noun.exc"]) {
		barred[row[0]] = true
	}
	for _, row := range rows["data.noun"] { // offset, file, part of speech, number of words, and each with a number
		for i := 4; i < len(row) && unicode.IsLetter(rune(row[i][0])); i += 2 {
			lowerCase[row[i]] = true
		}
	}
	for _, row := range rows["index.noun"] { // word, part of speech, number of senses
		word := row[0]
		inflected := strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
		if len(row) > 2 && row[2] == "1" && lowerCase[word] && !barred[word] && !inflected && len(word) > 3 {
			nouns = append(nouns, word)
		}
	}
	return nouns, nil
}

// A pseudoword stands for two nouns, or is one unmerged.
type pseudoword struct {
	word   string
	second []bool            // whether each occurrence, in corpus order, is the second noun's
	edits  map[uint64]string // what replaces the nouns: the word, or nothing
}

// merge makes a word of each two nouns, in which the rarer has the given share. The occurrences that are too many are dropped.
func (x experiment) merge(nouns []noun, share float64) (words []pseudoword) {
	random := rand.New(rand.NewPCG(x.seed, 1))
	for pair := range slices.Chunk(slices.Clone(nouns), 2) {
		slices.SortStableFunc(pair, func(a, b noun) int { return cmp.Compare(len(b.positions), len(a.positions)) })
		w := pseudoword{word: pair[0].word + "or" + pair[1].word, edits: map[uint64]string{}}
		size := min(float64(len(pair[0].positions))/(1-share), float64(len(pair[1].positions))/share)
		second := map[uint64]bool{}
		for i, part := range []float64{1 - share, share} {
			for rank, j := range random.Perm(len(pair[i].positions)) {
				position := pair[i].positions[j]
				w.edits[position] = ""
				if float64(rank) < math.Round(part*size) {
					w.edits[position] = w.word
					second[position] = i == 1
				}
			}
		}
		for _, position := range slices.Sorted(maps.Keys(second)) {
			w.second = append(w.second, second[position])
		}
		words = append(words, w)
	}
	return words
}

// build writes base.index and base.space for the corpus with the words merged, unless they are there.
func (x experiment) build(ctx context.Context, ix *index.Index, words []pseudoword, base string) error {
	if _, err := os.Stat(base + ".space"); err == nil {
		return nil
	}
	edits := map[uint64]string{}
	for _, w := range words {
		maps.Copy(edits, w.edits)
	}
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(ix.View(func(ix index.View) error { return writeEdited(w, ix, edits) })) }()
	input := index.Input{Sources: []text.Source{text.Stream("merged", r)}}
	if _, err := index.Write(ctx, base+".index", input, index.Force, x.opts); err != nil {
		return err
	}
	merged, err := index.Open(base + ".index")
	if err != nil {
		return err
	}
	defer merged.Close()
	corpus, err := merged.Corpus()
	if err != nil {
		return err
	}
	_, err = space.Build(ctx, base+".space", corpus, space.Default(), x.opts)
	return err
}

// writeEdited writes an index's documents, one a line.
func writeEdited(w io.Writer, ix index.View, edits map[uint64]string) error {
	out := bufio.NewWriter(w)
	pending := slices.Sorted(maps.Keys(edits))
	var ids []uint32
	for document := range ix.Documents() {
		lo, hi := ix.DocumentSpan(document)
		ids = ix.AppendTokens(ids[:0], lo, hi)
		for i, id := range ids {
			if len(pending) > 0 && pending[0] == lo+uint64(i) {
				out.WriteString(edits[pending[0]])
				pending = pending[1:]
			} else {
				out.Write(ix.Lexicon().Bytes(id))
			}
			out.WriteByte(' ')
		}
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
	return out.Flush()
}
