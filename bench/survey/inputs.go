package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lexspace/lexspace/bench/internal/sample"
	"github.com/lexspace/lexspace/bench/internal/timing"
)

// inputs are the files and the queries of one shape.
type inputs struct {
	shape
	program, dir string
	passages     []sample.Passage
}

// newInputs writes a shape's texts in a new folder, and builds their index and space.
func newInputs(ctx context.Context, program, dir string, s shape, text []byte) (*inputs, error) {
	const (
		queries = 200 // more than a cell has time for
		width   = 4
	)
	text = s.make(text)
	in := &inputs{shape: s, program: program, dir: dir}
	var err error
	if in.passages, err = sample.Passages(text, queries, width); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	half := cut(text, len(text)/2)
	percent := len(text) / 100
	for name, content := range map[string][]byte{
		"text": text, "earlier": text[:half], "later": text[half:],
		"more": text[:cut(text, percent)], "last": text[cut(text, len(text)-percent):],
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return nil, err
		}
	}
	for _, command := range []string{"index {text} -o {index}", "index {in}/more -o {in}/more.index", "build {index} -o {space}"} {
		if _, err := in.run(ctx, command, 0); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// run times a command, with the ith query filled in.
func (in *inputs) run(ctx context.Context, command string, i int) (timing.Usage, error) {
	p := in.passages[i]
	second := in.passages[(i+1)%len(in.passages)].Word
	third := in.passages[(i+2)%len(in.passages)].Word
	fill := strings.NewReplacer(
		"{in}", in.dir, "{out}", in.dir+"/out", "{language}", in.language,
		"{text}", in.dir+"/text", "{index}", in.dir+"/index", "{space}", in.dir+"/space",
		"{word}", p.Word, "{second}", second, "{third}", third, "{words}", p.Word+" "+second,
		"{gap}", p.With("___"), "{marked}", p.With("["+p.Word+"]"), "{passage}", p.With(p.Word))
	return timing.Measure(ctx, nil, append([]string{in.program}, timing.Split(command, fill)...)...)
}

// once times a feature on the ith query, with {out} empty.
func (in *inputs) once(ctx context.Context, f feature, i int, timeout time.Duration) (used timing.Usage, err error) {
	out := filepath.Join(in.dir, "out")
	if err := errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o777)); err != nil {
		return used, err
	}
	if f.prepare != "" {
		if _, err := in.run(ctx, f.prepare, i); err != nil {
			return used, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	used, err = in.run(ctx, f.command, i)
	if err != nil && ctx.Err() != nil {
		return used, ctx.Err()
	}
	return used, err
}
