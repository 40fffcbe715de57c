package space_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// stepFiles are the files that each stage has saved.
type stepFiles map[space.Stage][]string

// runSteps builds an index's space in steps, of which those that can be shared are three.
func runSteps(t *testing.T, ix *index.Index, s space.Settings, opts job.Options) stepFiles {
	const tasks = 3
	dir, files := t.TempDir(), stepFiles{}
	for _, stage := range s.Stages(ix.Rules().Tokenizer) {
		n := 1
		if slices.Contains([]space.Stage{space.ReadStage, space.SiftStage, space.CountStage, space.WeighStage, space.ProjectStage, space.FinishStage}, stage) {
			n = tasks
		}
		for k := range n {
			step := space.Step{Stage: stage, Part: k + 1, Parts: n, Settings: s, Inputs: files.inputs(stage, k)}
			path := filepath.Join(dir, fmt.Sprint(stage, k+1))
			var err error
			switch stage {
			case space.ReadStage:
				share, _ := ix.Share(k, n)
				_, err = step.SaveShard(t.Context(), path, share, opts)
			case space.CountStage:
				step.Part, step.Parts = 1, 1
				fallthrough
			default:
				_, err = step.Run(t.Context(), path, opts)
			}
			if err != nil {
				t.Fatalf("%s %d: %v", stage, k+1, err)
			}
			files[stage] = append(files[stage], path)
		}
	}
	return files
}

// inputs returns the files that task k of a stage needs, and others that do no harm.
func (f stepFiles) inputs(stage space.Stage, k int) (paths []string) {
	own := map[space.Stage][]space.Stage{
		space.SiftStage:  {space.ReadStage},
		space.CountStage: {space.ReadStage, space.SiftStage},
	}[stage]
	for earlier, files := range f {
		if slices.Contains(own, earlier) {
			files = files[k : k+1]
		}
		paths = append(paths, files...)
	}
	return paths
}

func TestStepsGiveTheWholeBuild(t *testing.T) {
	space.SplitRowsFrom(t, 20)
	prose := zipf.Text(20_000, 1)
	footer := "Subscribe to the weekly newsletter for more of these cookies.\n"
	cyrillic := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' {
			return c - 'a' + 'а'
		}
		return c
	}, zipf.Text(20_000, 2))
	var lexicon strings.Builder // more rows than the model is learned from
	for rank := range uint64(66_000) {
		fmt.Fprint(&lexicon, zipf.Word(rank), " ", zipf.Word(rank%50), " ")
	}
	with := func(s space.Settings, change func(*space.Settings)) space.Settings {
		s.Dims = 32
		change(&s)
		return s
	}
	for name, test := range map[string]struct {
		corpus   string
		settings space.Settings
		parted   bool
	}{
		"linear":       {prose, with(space.RI2001(), func(s *space.Settings) { s.MaxContext, s.Only = 200, []string{zipf.Word(9)} }), false},
		"long tail":    {prose, with(small(), func(s *space.Settings) { s.Core, s.FloatRows = 64, 100 }), false},
		"forms":        {prose, with(small(), func(s *space.Settings) { s.Forms = space.Forms{Truncate: 4, Stop: []string{zipf.Word(3)}} }), false},
		"positions":    {prose, with(small(), func(s *space.Settings) { s.Order, s.Weights, s.Core = space.ByPosition, space.Entropy, 64 }), false},
		"many rows":    {lexicon.String(), with(small(), func(s *space.Settings) { s.MinCount, s.Core = 1, 256 }), false},
		"documents":    {prose, with(space.LSA(true), func(*space.Settings) {}), false},
		"one document": {strings.ReplaceAll(prose, "\n", " "), with(space.Baskets(), func(s *space.Settings) { s.MinCount, s.Core = 1, 256 }), false},
		"mixed":        {strings.ReplaceAll(zipf.Text(60_000, 1)+cyrillic, "\n", "\n"+footer), with(small(), func(*space.Settings) {}), true},
	} {
		ix := indextest.Open(t, test.corpus, text.Format{}, 7000)
		corpus, _ := ix.Corpus()
		whole := buildFrom(t, corpus, test.settings, job.Options{})
		if info := whole.Info(); test.parted && (len(info.Communities) != 2 || info.Repeated == 0) {
			t.Errorf("%s: the communities are %v, and %d words are repeats", name, info.Communities, info.Repeated)
		}
		joined := runSteps(t, ix, test.settings, job.Options{Threads: 3})[space.JoinStage][0]
		whole.sameFile(t, saved{path: joined}, name)
	}
}

func TestStepsRefuseWrongFiles(t *testing.T) {
	s := small()
	s.Dims = 16
	build := func(seed uint64) stepFiles {
		files := runSteps(t, indextest.Open(t, zipf.Text(3000, seed), text.Format{}, 0), s, job.Options{})
		delete(files, space.JoinStage)
		return files
	}
	files, other := build(1), build(2)
	for stage, from := range map[space.Stage]space.Stage{
		space.VocabularyStage: space.ReadStage, space.CountStage: space.ReadStage, space.WeighStage: space.CountStage,
		space.BasisStage: space.WeighStage, space.LearnStage: space.ProjectStage, space.JoinStage: space.FinishStage,
	} {
		path := files[from][1]
		refuses := func(inputs []string, want string) {
			step := space.Step{Stage: stage, Part: 1, Parts: 1, Settings: s, Inputs: inputs}
			if _, err := step.Run(t.Context(), filepath.Join(t.TempDir(), "x"), job.Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q", stage, err, want)
			}
		}
		inputs := files.inputs(stage, 1)
		refuses(slices.DeleteFunc(slices.Clone(inputs), func(p string) bool { return p == path }), "missing")
		refuses(append(inputs, path), path)

		sound, _ := os.ReadFile(path)
		repeated, _ := os.ReadFile(files[from][0])
		foreign, _ := os.ReadFile(other[from][1])
		damaged := slices.Clone(sound)
		for at := 100; at < len(sound)*15/16; at += 1000 {
			damaged[at]++
		}
		for _, wrong := range [][]byte{repeated, foreign, damaged, sound[:len(sound)/2]} {
			os.WriteFile(path, wrong, 0o666)
			if stage != space.VocabularyStage || !slices.Equal(wrong, foreign) { // any text may be a shard, if it has its name
				refuses(inputs, path)
			}
		}
		os.WriteFile(path, sound, 0o666)
	}
}
