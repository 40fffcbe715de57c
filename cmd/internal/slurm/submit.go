package slurm

// Each stage is a job array that starts when the one before has succeeded, and
// that Slurm cancels if it has not. Jobs are named after the work folder, so
// the queue itself says whether a chain is running.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/store"
)

// TaskCommand is the lexspace command that calls [RunTask] with its two arguments.
const TaskCommand = "slurm-task"

// batchScript is all the shell text that a job has.
const batchScript = "#!/bin/sh\nexec \"$@\"\n"

// An Option is for sbatch, at some stages or, if it names none, at all.
type Option struct {
	Stages []space.Stage
	Text   string
}

// stageGroups are other names for stages, by what their tasks need.
var stageGroups = map[string][]space.Stage{
	"index": {space.ReadStage, space.SiftStage},
	"merge": {space.VocabularyStage, space.ReviseStage},
	"basis": {space.BasisStage, space.LearnStage},
	"part":  {space.CountStage, space.WeighStage, space.ProjectStage, space.FinishStage},
}

// ParseOption reads [STAGE:]--NAME[=VALUE], and refuses what would break the chain.
func ParseOption(s string) (Option, error) {
	o := Option{Text: s}
	if stage, rest, _ := strings.Cut(s, ":"); stageGroups[stage] != nil {
		o = Option{stageGroups[stage], rest}
	} else if IsStage(stage) {
		o = Option{[]space.Stage{space.Stage(stage)}, rest}
	}
	name, _, _ := strings.Cut(o.Text, "=")
	if !strings.HasPrefix(name, "--") || len(name) < 3 || strings.Contains(name, " ") {
		return o, fmt.Errorf("--sbatch takes one long option, such as --partition=big or basis:--mem=64G, not %q", s)
	}
	for _, own := range []string{"--array", "--chdir", "--clusters", "--dependency", "--error", "--job-name", "--kill-on-invalid-dep", "--output", "--quiet", "--test-only", "--wait", "--wrap"} {
		if strings.HasPrefix(own, name) { // sbatch accepts abbreviations
			return o, fmt.Errorf("--sbatch cannot take %s: the chain depends on it", own)
		}
	}
	return o, nil
}

// A Job is a stage that was submitted.
type Job struct {
	Stage space.Stage
	ID    string
	Tasks int
}

// A Submission says what [Plan.Submit] found and did.
type Submission struct {
	Running []string // the jobs of this plan that were in the queue already
	Earlier error    // why the last chain did not finish
	Jobs    []Job
}

// Submit queues the steps that are unfinished, unless the chain is still running.
func (p *Plan) Submit(ctx context.Context, options []Option) (s Submission, err error) {
	lock, err := os.OpenFile(p.path("lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return s, err
	}
	defer lock.Close()
	if !store.TryLock(lock) {
		return s, fmt.Errorf("another process is submitting from %s", p.Work)
	}
	if s.Running, err = p.queued(ctx); err != nil {
		return s, err
	}
	last, _ := load(p.Work)
	if len(s.Running) > 0 {
		if last == nil || last.Key != p.Key {
			err = fmt.Errorf("a chain with other inputs or settings is still building this output; wait for it, or run: scancel %s", strings.Join(s.Running, " "))
		}
		return s, err
	}
	if last != nil {
		s.Earlier = last.failure()
		if err := Clean(p.outdates(last)); err != nil {
			return s, err
		}
	}
	if err := p.CheckRoom(); err != nil {
		return s, err
	}
	if err := errors.Join(p.save(), publish(p.path("task.sh"), []byte(batchScript))); err != nil {
		return s, err
	}
	var ids []string
	for i, tasks := range p.unfinished() {
		if len(tasks) == 0 {
			continue
		}
		id, err := p.submit(ctx, p.Stages[i], tasks, ids, options)
		if err != nil {
			return s, errors.Join(err, p.withdraw(context.WithoutCancel(ctx), ids), os.Remove(p.path(planFile)))
		}
		ids = append(ids, id)
		s.Jobs = append(s.Jobs, Job{p.Stages[i].Name, id, len(tasks)})
	}
	return s, nil
}

// outdates returns the files of an earlier plan that p has no use for.
func (p *Plan) outdates(last *Plan) []string {
	kept := map[string]bool{}
	for _, path := range p.handedOn() {
		kept[path] = true
	}
	return slices.DeleteFunc(last.handedOn(), func(path string) bool { return kept[path] })
}

// withdraw cancels half a chain, which would pass for a running one. It asks the
// queue too, since sbatch may have queued a job whose id it did not tell.
func (p *Plan) withdraw(ctx context.Context, ids []string) error {
	queued, _ := p.queued(ctx) // the known ids must go even so
	ids = slices.Compact(slices.Sorted(slices.Values(append(queued, ids...))))
	if len(ids) == 0 {
		return nil
	}
	_, err := call(ctx, "scancel", ids...)
	return err
}

// submit queues tasks of a stage to follow the earlier jobs, and returns the job's id.
func (p *Plan) submit(ctx context.Context, stage Stage, tasks []int, earlier []string, options []Option) (string, error) {
	for _, task := range tasks {
		for _, mark := range []string{".done", ".failed"} {
			if err := os.Remove(p.path(stage.Steps[task-1].Name + mark)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return "", err
			}
		}
	}
	args := []string{"--nodes=1", "--ntasks=1"}
	for _, own := range []bool{false, true} { // the later of two options wins
		for _, o := range options {
			if !own && o.Stages == nil || own && slices.Contains(o.Stages, stage.Name) {
				args = append(args, o.Text)
			}
		}
	}
	args = append(args, "--job-name="+p.jobName(stage.Name), "--parsable", "--array="+ranges(tasks), "--chdir=/", "--output="+p.logPattern(stage.Name), "--open-mode=append")
	if len(earlier) > 0 {
		// Naming them all lets Slurm cancel the rest of a failed chain at once.
		args = append(args, "--dependency=afterok:"+strings.Join(earlier, ":"), "--kill-on-invalid-dep=yes")
	}
	out, err := call(ctx, "sbatch", append(args, p.path("task.sh"), p.Program, TaskCommand, p.Work, string(stage.Name))...)
	if err != nil {
		return "", err
	}
	id := regexp.MustCompile(`(?m)^(\d+)(;.*)?$`).FindStringSubmatch(out)
	if id == nil {
		return "", fmt.Errorf("sbatch printed no job id, but %q", out)
	}
	return id[1], nil
}

// logPattern spells the logs of a stage for sbatch. A % is doubled. A backslash
// turns all patterns off, so then the tasks of the stage have to share one log.
func (p *Plan) logPattern(stage space.Stage) string {
	if strings.Contains(p.Work, `\`) {
		return strings.ReplaceAll(p.log(stage, 0), `\`, `\\`)
	}
	return strings.ReplaceAll(p.path("logs"), "%", "%%") + "/" + string(stage) + "-%a.log"
}

// log returns the file that logPattern gives a task.
func (p *Plan) log(stage space.Stage, task int) string {
	if strings.Contains(p.Work, `\`) {
		return p.path("logs/" + string(stage) + ".log")
	}
	return p.path(fmt.Sprintf("logs/%s-%d.log", stage, task))
}

// Wait returns when the chain has left the queue, with the reason if it did not finish.
func (p *Plan) Wait(ctx context.Context) error {
	// A busy or restarting controller lets squeue time out. Once the pause
	// has grown to a minute, this many failures in a row last as many minutes.
	const patience = 20
	failures := 0
	for pause := time.Second / 2; ; pause = min(pause+pause/8, time.Minute) {
		jobs, err := p.queued(ctx)
		switch {
		case err == nil && len(jobs) == 0:
			return p.failure()
		case err == nil:
			failures = 0
		case p.failure() == nil:
			return nil
		case failures == patience:
			return fmt.Errorf("%w; the chain may still be running, so give the same command again later", err)
		default:
			failures++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (p *Plan) jobName(stage space.Stage) string {
	return fmt.Sprintf("lexspace-%s-%s", stage, digest(p.Work))
}

// queued returns the ids of the work folder's jobs that have not ended.
func (p *Plan) queued(ctx context.Context) ([]string, error) {
	var names []string
	for _, stage := range stageNames {
		names = append(names, p.jobName(stage))
	}
	out, err := call(ctx, "squeue", "--all", "--noheader", "--format=%F", "--name="+strings.Join(names, ","))
	return slices.Compact(slices.Sorted(strings.FieldsSeq(out))), err
}

// ranges spells rising numbers as 1-3,7.
func ranges(numbers []int) string {
	var runs []string
	for i, n := range numbers {
		switch {
		case i == 0 || numbers[i-1] != n-1:
			runs = append(runs, strconv.Itoa(n))
		case i == len(numbers)-1 || numbers[i+1] != n+1:
			runs[len(runs)-1] += "-" + strconv.Itoa(n)
		}
	}
	return strings.Join(runs, ",")
}

// call runs one of Slurm's commands, without the user's defaults that would hide our jobs or block,
// and without the memory of an allocation that we run in, which jobs would take for their own.
func call(ctx context.Context, program string, args ...string) (string, error) {
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &said
	cmd.Env = slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SLURM_MEM_PER_|SBATCH_(WAIT|ERROR|CLUSTERS)=)`).MatchString)
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not installed here, so this is no Slurm cluster; --dry-run prints the steps for another scheduler", program)
	}
	return "", fmt.Errorf("%s failed (%w): %s", program, err, bytes.TrimSpace(said.Bytes()))
}
