package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/sample"
	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the corpus may quote Chinese or Japanese
)

// A system is timed as a whole process, from text to a file of vectors.
type system struct {
	label, command string
	peer           bool // it writes word2vec-bin, which is then imported
}

var systems = map[string]system{
	"lexspace":        {"lexspace", "{lexspace} build {corpus} -o {out} --threads {threads}", false},
	"ri2001":          {"lexspace ri2001", "{lexspace} build {corpus} -o {out} --threads {threads} --preset ri2001", false},
	"gensim-cbow":     {"gensim default", "{python} {script} {corpus} {out} {threads} cbow", true},
	"gensim-skipgram": {"gensim skip-gram", "{python} {script} {corpus} {out} {threads} skipgram", true},
	"gensim-fasttext": {"gensim fastText", "{python} {script} {corpus} {out} {threads} fasttext", true},
}

func systemNames() string { return strings.Join(slices.Sorted(maps.Keys(systems)), ", ") }

type measurer struct {
	program, script, corpus string
	ratings                 []string
	threads, runs           int
}

// measure times a system and scores its vectors, with its files in dir.
func (m measurer) measure(ctx context.Context, dir, name string) (p point, err error) {
	if m.program, err = timing.Lexspace(ctx, m.program, dir); err != nil {
		return p, err
	}
	s := systems[name]
	out := filepath.Join(dir, name)
	corpus := m.corpus
	if s.peer {
		corpus = filepath.Join(dir, "words.txt")
		if err := sample.Split(corpus, m.corpus, text.Rules{}.Words); err != nil {
			return p, err
		}
	}
	fill := strings.NewReplacer("{lexspace}", m.program, "{python}", cmp.Or(os.Getenv("LEXSPACE_PYTHON"), "python3"),
		"{script}", m.script, "{corpus}", corpus, "{out}", out, "{threads}", strconv.Itoa(m.threads))
	p = point{system: name, corpus: filepath.Base(m.corpus), threads: m.threads}
	if p.seconds, err = timing.Repeat(ctx, m.runs, out, timing.Split(s.command, fill)...); err != nil {
		return p, err
	}
	if s.peer {
		if _, _, err := timing.Command(ctx, nil, m.program, "import", out, "--format", "word2vec-bin", "-o", out+".space"); err != nil {
			return p, err
		}
		out += ".space"
	}
	p.spearman, p.detail, err = m.score(ctx, out)
	return p, err
}

// score returns the mean of a space's correlations with the files of ratings.
func (m measurer) score(ctx context.Context, space string) (mean float64, detail string, err error) {
	var out bytes.Buffer
	if _, _, err := timing.Command(ctx, &out, append([]string{m.program, "eval", "similarity", "--json", "--", space}, m.ratings...)...); err != nil {
		return 0, "", err
	}
	var details []string
	rows := json.NewDecoder(&out)
	for _, path := range m.ratings {
		var row struct{ Spearman, Coverage float64 }
		if err := rows.Decode(&row); err != nil {
			return 0, "", fmt.Errorf("the score for %s: %w", path, err)
		}
		mean += row.Spearman / float64(len(m.ratings))
		details = append(details, fmt.Sprintf("%s %.1f (%.0f%% covered)", filepath.Base(path), row.Spearman, row.Coverage))
	}
	return mean, strings.Join(details, ", "), nil
}
