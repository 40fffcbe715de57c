// Package slurm spreads a build over a cluster, as a chain of ordinary commands.
//
// Each step's output is named by a hash of all that it depends on, so a step
// whose files or settings have changed is a new step, and one that is finished
// need never run again. A job is given only the work folder and a stage, and
// reads the rest from the saved plan: no file name or option becomes shell text.
package slurm

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// stageNames are the stages of a chain, in order.
var stageNames = []string{"index", "merge", "basis", "part", "join"}

// A Build is what a user asked for. Relative paths start at the current folder.
type Build struct {
	Shards  [][]text.Source // the text; or else
	Index   string          // an index,
	IndexID store.ID        // and its content
	Output  string
	Force   bool
	Parts   int

	InputOptions, SettingsOptions []string
	Settings                      string   // as they are in effect, defaults included
	SettingsFiles                 []string // that the options name
	Limits                        []string // options for every step, which change no result
}

// A Plan is a chain of stages. The steps of a stage may run at the same time.
type Plan struct {
	Key     string // differs if the result or its steps would
	Program string
	Dir     string // where the commands run
	Work    string // holds all but the result
	Stages  []Stage
}

// A Stage is one job array.
type Stage struct {
	Name  string
	Steps []Step
}

// A Step is one command.
type Step struct {
	Name   string // in the work folder
	Args   []string
	Output string
	Reads  []string // users' files
	Stamp  string   // of those, when the plan was made
}

// WorkFolder returns where the steps towards an output are kept.
func WorkFolder(output string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(output))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, filepath.Base(output)+".work"), err
}

// Shards cuts sources into at most n runs of about equal size. None has under
// half its share, so that a small file with no words is never a shard alone.
func Shards(sources []text.Source, n int) (shards [][]text.Source) {
	var total, before, held float64
	for _, source := range sources {
		total += float64(source.TextSize())
	}
	share, start := total/float64(n), 0
	for i, source := range sources {
		size := float64(source.TextSize())
		if len(shards) < n-1 && min(held, total-before) > share/2 && before+size/2 >= float64(len(shards)+1)*share {
			shards = append(shards, sources[start:i])
			start, held = i, 0
		}
		before += size
		held += size
	}
	return append(shards, sources[start:])
}

// NewPlan works out the steps of a build, and writes the lists of files that they read.
func NewPlan(b Build) (p *Plan, err error) {
	p = new(Plan)
	if p.Program, err = os.Executable(); err != nil {
		return nil, err
	} else if p.Dir, err = os.Getwd(); err != nil {
		return nil, err
	} else if p.Work, err = WorkFolder(b.Output); err != nil {
		return nil, err
	} else if err = os.MkdirAll(p.path("logs"), 0o777); err != nil {
		return nil, err
	}
	corpus := b.Index
	key := digest(b.IndexID)
	if corpus == "" {
		if corpus, key, err = p.planIndex(b); err != nil {
			return nil, err
		}
	} else if corpus, err = filepath.Abs(corpus); err != nil {
		return nil, err
	}
	stamped, err := stamp(b.SettingsFiles...)
	if err != nil {
		return nil, err
	}
	key = digest(key, b.Settings, stamped)
	basis := p.step(key+".basis", b, slices.Concat([]string{"build", corpus, "--basis-only"}, b.SettingsOptions)...)
	basis.Reads, basis.Stamp = b.SettingsFiles, stamped
	var parts []Step
	join := Step{Args: []string{"merge", basis.Output}, Output: strings.TrimSuffix(p.Work, ".work")}
	for k := 1; k <= b.Parts; k++ {
		part := p.step(fmt.Sprintf("%s-%d-of-%d.part", key, k, b.Parts), b, "build", corpus, "--basis", basis.Output, "--part", fmt.Sprintf("%d/%d", k, b.Parts))
		parts = append(parts, part)
		join.Args = append(join.Args, part.Output)
	}
	join.Args = slices.Concat(join.Args, []string{"-o", join.Output}, b.Limits)
	if b.Force {
		join.Args = append(join.Args, "--force")
	}
	p.Key = digest(key, b.Parts)
	join.Name = p.Key + ".space"
	p.Stages = append(p.Stages, Stage{"basis", []Step{basis}}, Stage{"part", parts}, Stage{"join", []Step{join}})
	return p, nil
}

// planIndex adds the stages that make one index, and returns its path and key.
func (p *Plan) planIndex(b Build) (path, key string, err error) {
	var shards []Step
	merge := []string{"merge", "--distinct", "--force"}
	for _, sources := range b.Shards {
		names := make([]string, len(sources))
		for i, source := range sources {
			names[i] = source.Name
			if source.Name == "-" {
				names[i] = "./-"
			}
		}
		stamped, err := stamp(names...)
		if err != nil {
			return "", "", err
		}
		name := "shard-" + digest(store.Version, p.Dir, b.InputOptions, stamped)
		list := p.path(name + ".files")
		if err := publish(list, []byte(strings.Join(names, "\x00")+"\x00")); err != nil {
			return "", "", err
		}
		shard := p.step(name+".index", b, slices.Concat([]string{"index", "--files0-from", list, "--force"}, b.InputOptions)...)
		shard.Reads, shard.Stamp = names, stamped
		shards = append(shards, shard)
		merge = append(merge, shard.Output)
		key = digest(key, name)
	}
	whole := p.step("corpus-"+key+".index", b, merge...)
	p.Stages = append(p.Stages, Stage{"index", shards}, Stage{"merge", []Step{whole}})
	return whole.Output, key, nil
}

// step returns a command that writes name in the work folder.
func (p *Plan) step(name string, b Build, args ...string) Step {
	return Step{Name: name, Output: p.path(name), Args: slices.Concat(args, []string{"-o", p.path(name)}, b.Limits)}
}

func (p *Plan) path(name string) string { return filepath.Join(p.Work, name) }

// Script returns the plan as a POSIX shell script.
func (p *Plan) Script() string {
	quote := func(word string) string {
		if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=,+") == "" {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var script strings.Builder
	fmt.Fprintf(&script, "set -e\ncd %s\n", quote(p.Dir))
	for _, stage := range p.Stages {
		fmt.Fprintf(&script, "# %s\n", stage.Name)
		for _, step := range stage.Steps {
			script.WriteString(quote(p.Program))
			for _, arg := range step.Args {
				script.WriteString(" " + quote(arg))
			}
			script.WriteString("\n")
		}
	}
	return script.String()
}

func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return fmt.Sprintf("%x", sum[:10])
}

// stamp sums up the names, sizes and times of files. Reading them would take as long as indexing them.
func stamp(paths ...string) (sum string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		sum = digest(sum, path, info.Size(), info.ModTime().UnixNano())
	}
	return sum, nil
}

// publish replaces a file at one stroke.
func publish(path string, content []byte) error {
	pending, err := store.CreatePending(path)
	if err != nil {
		return err
	}
	defer pending.Discard()
	if _, err := pending.Write(content); err != nil {
		return err
	}
	return pending.Publish()
}
