package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/cmd/internal/slurm"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// maxTasks keeps the files that one task opens well within the system's limit.
const maxTasks = 4000

type slurmFlags struct {
	request          request.Build
	format, settings *pflag.FlagSet
	tasks            int
	sbatch           []string
	dryRun, wait     bool
	checkDisk        bool
}

func slurmCommand() *cobra.Command {
	var o slurmFlags
	cmd := &cobra.Command{
		Use:   "slurm INPUT...|X.index -o X.space --tasks N",
		Short: "Build a word space on a Slurm cluster",
		Long: `Submit a build as a chain of Slurm jobs, none of which reads the whole corpus.
The result is the file that build would write. The nodes must share the input,
the output's folder and this program. Steps and logs are kept in X.space.work.
The same command again reports any failure, and submits only what is unfinished.
--threads and --memory are for each task.`,
		Example: `  lexspace slurm crawl/ -o english.space --tasks 100 --threads 16 --sbatch=--mem=32G
  lexspace slurm corpus.index -o paper.space --tasks 8 --preset ri2001 --wait
  lexspace slurm crawl/ -o english.space --tasks 100 --dry-run`,
		Args:    arguments(1, -1),
		PreRunE: checkFormFlags,
		RunE:    o.run,
	}
	o.format = formatFlags(&o.request.Format)
	o.settings = settingsFlags(&o.request)
	cmd.Flags().AddFlagSet(o.format)
	cmd.Flags().AddFlagSet(o.settings)
	addOutputFlags(cmd, &o.request.Target, "write the space to this `FILE`")
	addBudgetFlags(cmd)
	cmd.Flags().IntVar(&o.tasks, "tasks", 0, "split reading, counting and projecting into `N` tasks each")
	cmd.Flags().StringArrayVar(&o.sbatch, "sbatch", nil, "pass an `OPTION` to sbatch, such as --partition=big, or basis:--mem=64G for one stage; may be repeated")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "submit nothing, and print the steps as a shell script")
	cmd.Flags().BoolVar(&o.wait, "wait", false, "wait for the chain to end, and fail if it does")
	cmd.Flags().BoolVar(&o.checkDisk, "check-disk", true, "refuse a build whose files are estimated not to fit")
	cmd.MarkFlagRequired("tasks")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return cmd
}

func (o *slurmFlags) run(cmd *cobra.Command, paths []string) error {
	if o.tasks < 1 || o.tasks > maxTasks {
		return usagef("--tasks must be from 1 to %d, not %d", maxTasks, o.tasks)
	}
	var options []slurm.Option
	if cmd.Flags().Changed("threads") {
		options = append(options, slurm.Option{Text: fmt.Sprint("--cpus-per-task=", threads(cmd))})
	}
	for _, given := range o.sbatch {
		option, err := slurm.ParseOption(given)
		if err != nil {
			return usageError{err}
		}
		options = append(options, option)
	}
	var build slurm.Build
	err := runRequest(cmd, &o.request, func(*work) (err error) {
		build, err = o.build(cmd, paths)
		return err
	})
	if err != nil {
		return err
	}
	plan, err := slurm.NewPlan(build)
	if err != nil {
		return err
	}
	if !o.checkDisk {
		plan.Disk = 0
	}
	if o.dryRun {
		err = showPlan(cmd, plan)
	} else {
		err = o.submit(cmd, plan, options)
	}
	if errors.Is(err, store.ErrNoRoom) {
		return fmt.Errorf("%w; if this text needs less than ordinary prose, give --check-disk=false", err)
	}
	return err
}

// build checks all that can be checked before a job waits in a queue.
func (o *slurmFlags) build(cmd *cobra.Command, paths []string) (b slurm.Build, err error) {
	settings, err := o.request.SpaceSettings()
	if err != nil {
		return b, err
	}
	b = slurm.Build{Output: o.request.Output, Force: o.request.Force, Tasks: o.tasks, Settings: settings}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		option := "--" + f.Name + "=" + f.Value.String()
		switch f.Name {
		case "threads", "memory", "temp-dir":
			b.Limits = append(b.Limits, option)
		case "stop-words", "lemmas":
			b.SettingsFiles = append(b.SettingsFiles, f.Value.String())
		case "window-weights":
			option = "--window-weights=" + strings.ReplaceAll(strings.Trim(fmt.Sprint(o.request.WindowWeights), "[]"), " ", ",")
		}
		if o.format.Lookup(f.Name) != nil {
			b.InputOptions = append(b.InputOptions, option)
		} else if o.settings.Lookup(f.Name) != nil {
			b.SettingsOptions = append(b.SettingsOptions, option)
		}
	})
	for _, path := range b.SettingsFiles {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return b, streamError(path)
		}
	}
	source, err := o.request.Open(cmd.Context(), paths, settings)
	if err != nil {
		return b, err
	}
	defer source.Close()
	if err := o.request.Check(space.Kind, append(source.Files(), b.SettingsFiles...)...); err != nil {
		return b, err
	}
	if source.Index != nil {
		b.Index = paths[0]
		b.IndexID = source.Index.ID()
		b.Tokenizer = source.Index.Rules().Tokenizer
		b.Words = source.Index.Len()
		if err := o.request.RefuseUselessFor(b.Tokenizer); err != nil {
			return b, usageError{err}
		}
		return b, nil
	}
	err = o.shard(cmd, &b, paths, source.Input)
	return b, err
}

func streamError(name string) error {
	return fmt.Errorf("%s is a stream, which other nodes cannot read; save it as a file", name)
}

// shard shares the text under paths among the tasks.
func (o *slurmFlags) shard(cmd *cobra.Command, b *slurm.Build, paths []string, input index.Input) error {
	if input.Format.Tagged && !cmd.Flags().Changed("tagged") {
		b.InputOptions = append(b.InputOptions, "--tagged")
	}
	if input.Format.Tokenizer != "" && !cmd.Flags().Changed("tokenizer") {
		b.InputOptions = append(b.InputOptions, "--tokenizer="+string(input.Format.Tokenizer))
	}
	b.Tokenizer = input.Format.Tokenizer
	for _, source := range input.Sources {
		if source.Path == "" {
			return streamError(source.Name)
		}
		const bytesPerWord = 6 // in English; other scripts and markup take more
		b.Words += uint64(source.TextSize() / bytesPerWord)
	}
	work, err := slurm.WorkFolder(o.request.Output)
	if err != nil {
		return err
	}
	for _, path := range paths {
		folder, _ := os.Stat(path)
		for dir := work; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if above, err := os.Stat(dir); err == nil && os.SameFile(folder, above) {
				return fmt.Errorf("%s is inside the input %s, so its logs would be read as text; put the output elsewhere", work, path)
			}
		}
	}
	b.Shares, err = text.Shares(cmd.Context(), input.Sources, input.Format, b.Readers())
	switch {
	case input.Format.Dedup:
		say(cmd, "--dedup must see every document, so one task reads the text")
	case b.Readers() < o.tasks:
		say(cmd, "phrases are found in all the text at once, so one task reads it")
	case err == nil && len(b.Shares) <= o.tasks/2:
		say(cmd, "the text is read by only %s: a file is shared only if it is plain text or JSON Lines, in UTF-8, and neither compressed nor hard-wrapped", counted(len(b.Shares), "task"))
	}
	return err
}

func (o *slurmFlags) submit(cmd *cobra.Command, plan *slurm.Plan, options []slurm.Option) error {
	done, err := plan.Submit(cmd.Context(), options)
	if done.Earlier != nil {
		for line := range strings.SplitSeq(done.Earlier.Error(), "\n") {
			warn("last time, %s", line)
		}
	}
	if err != nil {
		return err
	}
	t := newTable(cmd, "stage", "job", "tasks")
	for _, job := range done.Jobs {
		t.row(string(job.Stage), job.ID, job.Tasks)
	}
	if err := t.flush(); err != nil {
		return err
	}
	if len(done.Running) > 0 {
		say(cmd, "nothing submitted: the chain is still running, as jobs %s", strings.Join(done.Running, " "))
	} else if len(done.Jobs) > 0 {
		say(cmd, "logs go to %s", filepath.Join(plan.Work, "logs"))
	}
	if len(done.Running)+len(done.Jobs) > 0 {
		if !o.wait {
			return nil
		} else if err := plan.Wait(cmd.Context()); err != nil {
			return err
		}
	}
	say(cmd, "%s is finished, and %s may be deleted", o.request.Output, plan.Work)
	return nil
}

func showPlan(cmd *cobra.Command, plan *slurm.Plan) error {
	if err := plan.CheckRoom(); err != nil {
		return err
	}
	t := newTable(cmd, "stage", "task", "folder", "command")
	if !t.json {
		_, err := os.Stdout.WriteString(plan.Script())
		return err
	}
	for _, stage := range plan.Stages {
		for i, step := range stage.Steps {
			t.row(string(stage.Name), i+1, plan.Dir, append([]string{plan.Program}, step.Args...))
		}
	}
	return t.flush()
}

func slurmTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    slurm.TaskCommand + " WORK STAGE",
		Short:  "Run one task of a chain that slurm submitted",
		Hidden: true,
		Args:   arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
			if err != nil {
				return usagef("SLURM_ARRAY_TASK_ID does not name a task")
			}
			return slurm.RunTask(cmd.Context(), args[0], args[1], task)
		},
	}
}
