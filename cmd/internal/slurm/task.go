package slurm

// A task runs one step on a node. It leaves NAME.done if the step succeeded on
// the files that were planned, and NAME.failed, with the reason, if it did not.

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/store"
)

// planFile is in gob, since JSON would change a file name that is not UTF-8.
const planFile = "plan"

func (p *Plan) save() error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p); err != nil {
		return err
	}
	return publish(p.path(planFile), encoded.Bytes())
}

// load returns the plan that was last submitted from a work folder.
func load(work string) (*Plan, error) {
	p := &Plan{Work: work}
	f, err := os.Open(p.path(planFile))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := gob.NewDecoder(f).Decode(p); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.Name(), err)
	}
	return p, nil
}

// RunTask runs a step, counted from 1, of the plan in a work folder. It changes the current folder.
func RunTask(ctx context.Context, work, stage string, task int) error {
	p, err := load(work)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(p.Stages, func(s Stage) bool { return string(s.Name) == stage })
	if i < 0 || task < 1 || task > len(p.Stages[i].Steps) {
		return fmt.Errorf("the plan in %s has no %s task %d", work, stage, task)
	}
	step := p.Stages[i].Steps[task-1]
	if err := p.run(ctx, step); err != nil {
		return errors.Join(err, publish(p.path(step.Name+".failed"), []byte(err.Error())))
	}
	return publish(p.path(step.Name+".done"), []byte(step.receipt()))
}

func (p *Plan) run(ctx context.Context, step Step) error {
	if err := os.Chdir(p.Dir); err != nil {
		return err
	}
	if err := step.checkReads(); err != nil {
		return err
	}
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, p.Program, step.Args...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = io.MultiWriter(os.Stderr, &said)
	err := cmd.Run()
	if ctx.Err() != nil {
		return errors.New("it was cancelled, or ran out of time")
	}
	if err != nil {
		if at := strings.LastIndex(said.String(), "lexspace: "); at >= 0 && cmd.ProcessState.ExitCode() == 1 {
			return errors.New(strings.TrimSpace(said.String()[at+len("lexspace: "):]))
		}
		return err
	}
	return step.checkReads()
}

func (s Step) checkReads() error {
	now, err := stamp(s.Reads...)
	if err == nil && now != s.Stamp {
		return fmt.Errorf("its input, which starts with %s, has changed since it was submitted", s.Reads[0])
	}
	return err
}

// receipt identifies a step's output as it is now, and is empty if there is none.
// It goes by content, since a task that runs twice at once may save its output again.
func (s Step) receipt() string {
	kind, _ := store.KindOf(s.Output) // Open fails too
	f, err := store.Open(s.Output, kind)
	if err != nil {
		return ""
	}
	defer f.Close()
	return f.ID().String()
}

func (p *Plan) finished(s Step) bool {
	saved, _ := os.ReadFile(p.path(s.Name + ".done"))
	return len(saved) > 0 && string(saved) == s.receipt()
}

// built reports whether the plan's space is finished.
func (p *Plan) built() bool {
	join := slices.IndexFunc(p.Stages, func(s Stage) bool { return s.Name == space.JoinStage })
	return p.finished(p.Stages[join].Steps[0])
}

// unfinished returns the tasks of each stage that have to run. After a stage
// that has any, all must: a model from another CPU would not fit the old parts.
func (p *Plan) unfinished() [][]int {
	tasks := make([][]int, len(p.Stages))
	built := p.built()
	for i, stage := range p.Stages {
		if built && stage.Name != CleanStage {
			continue
		}
		for k, step := range stage.Steps {
			if i > 0 && len(tasks[i-1]) > 0 || !p.finished(step) {
				tasks[i] = append(tasks[i], k+1)
			}
		}
	}
	return tasks
}

// failure says why a chain that has left the queue did not finish, or is nil if it did.
func (p *Plan) failure() error {
	const most = 10 // the tasks of a large array tend to fail alike
	for i, tasks := range p.unfinished() {
		var failures []error
		for _, task := range tasks[:min(most, len(tasks))] {
			stage := p.Stages[i]
			reason, err := os.ReadFile(p.path(stage.Steps[task-1].Name + ".failed"))
			if err != nil {
				reason = []byte("it was cancelled or killed, or its output is gone")
			}
			failures = append(failures, fmt.Errorf("%s task %d failed: %s (see %s)", stage.Name, task, reason, p.log(stage.Name, task)))
		}
		if failures != nil {
			return errors.Join(failures...)
		}
	}
	return nil
}
