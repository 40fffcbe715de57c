// Package slurm spreads a build over a cluster, as a chain of ordinary commands.
//
// Each step's output is named by a hash of all that it depends on, so a step
// whose files or settings have changed is a new step, and one that is finished
// need never run again. A job is given only the work folder and a stage, and
// reads the rest from the saved plan: no file name or option becomes shell text.
package slurm

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// CleanStage follows a build's own stages. It removes the files that no later run can use.
const CleanStage space.Stage = "clean"

// stageNames are the stages that a chain may have, in order.
var stageNames = append(space.Default().Stages(""), CleanStage)

// IsStage reports whether a chain may have a stage of that name.
func IsStage(name string) bool { return slices.Contains(stageNames, space.Stage(name)) }

// A Build is what a user asked for. Relative paths start at the current folder.
type Build struct {
	Shares    [][]text.Source // the text; or else
	Index     string          // an index,
	IndexID   store.ID        // and its content
	Tokenizer text.Tokenizer
	Words     uint64 // about
	Output    string
	Force     bool
	Tasks     int

	Settings                      space.Settings
	InputOptions, SettingsOptions []string
	SettingsFiles                 []string // that the options name
	Limits                        []string // options for every step, which change no result
}

// A Plan is a chain of stages. The steps of a stage may run at the same time.
type Plan struct {
	Key     string // differs if the result or its steps would
	Program string
	Dir     string // where the commands run
	Work    string // holds all but the result
	Disk    int64  // about how many bytes the steps write
	Stages  []Stage
}

// A Stage is one job array.
type Stage struct {
	Name  space.Stage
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

// NewPlan works out the steps of a build, and writes the lists of files that they read.
func NewPlan(b Build) (p *Plan, err error) {
	p = &Plan{Disk: b.Settings.SplitBuildSize(b.Words, b.Tasks)}
	if p.Program, err = os.Executable(); err != nil {
		return nil, err
	}
	if p.Dir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if p.Work, err = WorkFolder(b.Output); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.path("logs"), 0o777); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(b.Settings)
	if err != nil {
		return nil, err
	}
	c := &chain{Plan: p, Build: b, outputs: map[space.Stage][]string{}}
	c.settingsStamp, c.err = stamp(b.SettingsFiles...)
	c.settingsKey = digest(string(settings), c.settingsStamp)
	for _, stage := range append(b.Settings.Stages(b.Tokenizer), CleanStage) {
		p.Stages = append(p.Stages, Stage{Name: stage})
		c.plan(stage)
	}
	return p, c.err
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

// CheckRoom refuses a plan whose unfinished steps would not fit on the disk.
func (p *Plan) CheckRoom() error {
	if p.built() {
		return nil
	}
	need := p.Disk
	for _, path := range p.handedOn() {
		if info, err := os.Stat(path); err == nil {
			need -= info.Size()
		}
	}
	return store.CheckRoom(p.Work, max(need, 0))
}

// handedOn returns the files that the steps save in the work folder.
func (p *Plan) handedOn() (paths []string) {
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if filepath.Dir(step.Output) == p.Work {
				paths = append(paths, step.Output)
			}
		}
	}
	return paths
}

// Clean removes those of some files that are the files of steps, and what killed tasks have left beside them.
func Clean(paths []string) (err error) {
	for _, path := range paths {
		if kind, _ := store.KindOf(path); kind != space.StepKind {
			continue
		}
		if failed := os.Remove(path); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	if len(paths) > 0 {
		store.ClearAbandoned(filepath.Dir(paths[0]))
	}
	return err
}
