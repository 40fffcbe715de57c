package slurm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// Readers returns the most tasks that can read the build's text.
func (b *Build) Readers() int {
	if b.Settings.Forms.PhrasePasses > 0 {
		return 1
	}
	return b.Tasks
}

// A chain adds a build's steps to a plan, a stage at a time. Its first error sticks.
type chain struct {
	*Plan
	Build
	settingsKey, settingsStamp string
	outputs                    map[space.Stage][]string
	err                        error
}

// plan adds the steps of a stage.
func (c *chain) plan(stage space.Stage) {
	shards, sifted := c.outputs[space.ReadStage], c.outputs[space.SiftStage]
	words := slices.Concat(c.outputs[space.VocabularyStage], c.outputs[space.ReviseStage])
	basis, model := c.outputs[space.BasisStage], c.outputs[space.LearnStage]
	switch stage {
	case space.ReadStage:
		c.planReading()
	case space.VocabularyStage:
		c.Key = digest(shards, c.settingsKey, c.Tasks)
		step := c.add(c.all(space.ReadStage), c.SettingsOptions)
		step.Reads, step.Stamp = c.SettingsFiles, c.settingsStamp
	case space.SiftStage:
		for i := range shards {
			c.add(words, shards[i:i+1])
		}
	case space.ReviseStage:
		c.add(words, c.all(space.SiftStage))
	case space.CountStage:
		for i, n := range c.counters() {
			for k := range n {
				c.add(words, shards[i:i+1], sifted[min(i, len(sifted)):min(i+1, len(sifted))], part(k, n))
			}
		}
	case space.WeighStage:
		c.planRanges(words, c.all(space.CountStage))
	case space.BasisStage:
		c.add(words, c.all(space.WeighStage))
	case space.ProjectStage:
		if basis == nil {
			c.planRanges(words, c.all(space.CountStage))
		} else {
			c.planRanges(words, basis, c.all(space.WeighStage))
		}
	case space.LearnStage:
		c.add(words, basis, c.all(space.ProjectStage))
	case space.FinishStage:
		c.planRanges(words, model, c.all(space.WeighStage))
	case space.JoinStage:
		args := slices.Concat(words, model, c.all(c.Stages[len(c.Stages)-2].Name))
		if c.Force {
			args = append(args, "--force")
		}
		c.addStep(c.Key+".space", c.space(), args)
	case CleanStage: // the shards stay, since a build with other settings can use them
		spent := c.list(c.Key+".clean", c.handedOn()[len(shards):])
		c.last().Steps = []Step{{Name: c.Key + ".clean", Args: append([]string{"step", string(stage)}, spent...), Output: c.space()}}
	}
}

func (c *chain) space() string { return strings.TrimSuffix(c.Work, ".work") }

func (c *chain) last() *Stage { return &c.Stages[len(c.Stages)-1] }

// part returns the option for part k, from 0, of n.
func part(k, n int) []string { return []string{fmt.Sprintf("--part=%d/%d", k+1, n)} }

// planReading adds a step for each share of the text, or of the index.
func (c *chain) planReading() {
	options, key := c.InputOptions, digest(store.Version, c.Dir, c.IndexID)
	var reads []string
	if c.Settings.RewritesText() {
		options, reads = slices.Concat(options, c.SettingsOptions), c.SettingsFiles
		key = digest(key, c.settingsKey)
	}
	n := cmp.Or(len(c.Shares), c.Readers())
	for k := range n {
		var files, bounds []string
		if c.Index == "" {
			files, bounds = filesOf(c.Shares[k])
		}
		stamped, err := stamp(slices.Concat(files, reads)...)
		c.fail(err)
		args := slices.Concat(options, bounds, part(k, n))
		name := fmt.Sprintf("%s-%d.shard", digest(key, args, stamped), k+1)
		if c.Index == "" {
			args = append(c.list(name, files), args...)
		} else {
			path, err := filepath.Abs(c.Index)
			c.fail(err)
			args = append([]string{path}, args...)
		}
		step := c.addStep(name, c.path(name), append(args, "--force"))
		step.Reads, step.Stamp = slices.Concat(files, reads), stamped
	}
}

// filesOf returns the files of a share, and the options that leave out what others read of the first and the last.
func filesOf(share []text.Source) (names, bounds []string) {
	for _, source := range share {
		name := cmp.Or(source.File, source.Name)
		if name == "-" {
			name = "./-"
		}
		names = append(names, name)
	}
	if first := share[0]; first.From > 0 {
		bounds = append(bounds, fmt.Sprint("--from=", first.From))
	}
	if last := share[len(share)-1]; last.File != "" {
		bounds = append(bounds, fmt.Sprint("--to=", last.From+last.Size))
	}
	return slices.Compact(names), bounds
}

// counters returns how many tasks count each shard. Those that found no text to read are shared out by size.
func (c *chain) counters() []int {
	sizes := slices.Repeat([]float64{1}, len(c.outputs[space.ReadStage]))
	total := float64(len(sizes))
	for i, share := range c.Shares {
		for _, source := range share {
			sizes[i] += float64(source.TextSize())
			total += float64(source.TextSize())
		}
	}
	counts := make([]int, len(sizes))
	for i, size := range sizes {
		counts[i] = 1 + int(float64(c.Tasks-len(sizes))*(size/total))
	}
	return counts
}

// planRanges adds a step for each range of the rows.
func (c *chain) planRanges(inputs ...[]string) {
	for k := range c.Tasks {
		c.add(slices.Concat(inputs...), part(k, c.Tasks))
	}
}

// add adds a step whose output is named after the plan, the stage and the task.
// The name is ours alone, so whatever lies there may be replaced.
func (c *chain) add(args ...[]string) *Step {
	name := fmt.Sprintf("%s-%d.%s", c.Key, len(c.last().Steps)+1, c.last().Name)
	return c.addStep(name, c.path(name), append(slices.Concat(args...), "--force"))
}

func (c *chain) addStep(name, output string, args []string) *Step {
	stage := c.last()
	args = slices.Concat([]string{"step", string(stage.Name)}, args, []string{"-o", output}, c.Limits)
	stage.Steps = append(stage.Steps, Step{Name: name, Args: args, Output: output})
	c.outputs[stage.Name] = append(c.outputs[stage.Name], output)
	return &stage.Steps[len(stage.Steps)-1]
}

// all returns the options that name every output of a stage.
func (c *chain) all(stage space.Stage) []string {
	return c.list(c.Key+"."+string(stage), c.outputs[stage])
}

// list saves a list of paths, which might not fit a command line, and returns the options that name it.
func (c *chain) list(name string, paths []string) []string {
	list := c.path(name + ".files")
	c.fail(publish(list, []byte(strings.Join(paths, "\x00")+"\x00")))
	return []string{"--files0-from", list}
}

func (c *chain) fail(err error) { c.err = cmp.Or(c.err, err) }
