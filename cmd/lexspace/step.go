package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/cmd/internal/slurm"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
	"github.com/spf13/cobra"
)

type stepFlags struct {
	request.Build
	list     string
	from, to int64
}

func stepCommand() *cobra.Command {
	var o stepFlags
	cmd := &cobra.Command{
		Use:   "step STAGE INPUT... -o FILE",
		Short: "Run one step of a build that is spread over a cluster",
		Long: `Run one of the steps that slurm submits, and that slurm --dry-run prints.
The stages are read, vocabulary, sift, revise, count, weigh, basis, project, learn, finish, join and clean.
read takes text or an index, and the others take the files of earlier steps, in any order.
The settings are given to vocabulary, and also to read if they rewrite the text.`,
		Example: `  lexspace step read a.txt --part 1/2 -o 1.shard
  lexspace step vocabulary 1.shard 2.shard --preset ri2001 -o words`,
		Args:    arguments(1, -1),
		PreRunE: checkFormFlags,
		RunE:    o.run,
	}
	cmd.Flags().AddFlagSet(formatFlags(&o.Format))
	cmd.Flags().AddFlagSet(settingsFlags(&o.Build))
	addOutputFlags(cmd, &o.Target, "write the step's result to this `FILE`")
	cmd.Flags().SetAnnotation("output", cobra.BashCompOneRequiredFlag, []string{"false"}) // clean has none
	addBudgetFlags(cmd)
	cmd.Flags().StringVar(&o.Part, "part", "1/1", "do part `K/N` of the stage; for count, of its shard")
	cmd.Flags().StringVar(&o.list, "files0-from", "", "also take the inputs named in `FILE`, each ended by a NUL")
	cmd.Flags().Int64Var(&o.from, "from", 0, "read the first file from this `BYTE`, where a document starts")
	cmd.Flags().Int64Var(&o.to, "to", 0, "read the last file up to this `BYTE`, where a document starts")
	return cmd
}

func (o *stepFlags) run(cmd *cobra.Command, args []string) (err error) {
	step := space.Step{Stage: space.Stage(args[0])}
	if !slurm.IsStage(args[0]) {
		return usagef("unknown stage %q", args[0])
	}
	if step.Inputs, err = withListed(args[1:], o.list); err != nil {
		return err
	}
	if err := arguments(1, -1)(cmd, step.Inputs); err != nil {
		return err
	}
	if step.Stage == slurm.CleanStage {
		return slurm.Clean(step.Inputs)
	}
	if step.Part, step.Parts, err = o.ParsePart(); err != nil {
		return err
	}
	return runRequest(cmd, &o.Build, func(w *work) error {
		debug.SetGCPercent(400) // as for a build
		if step.Settings, err = o.SpaceSettings(); err != nil {
			return err
		}
		info, err := o.runStep(cmd.Context(), step)
		switch {
		case err != nil:
		case step.Stage == space.JoinStage:
			summariseSpace(w, o.Output, info)
		default:
			w.summarise("%s: %s", o.Output, size(info.Bytes))
		}
		return err
	})
}

func (o *stepFlags) runStep(ctx context.Context, step space.Step) (info space.Info, err error) {
	kind := space.StepKind
	if step.Stage == space.JoinStage {
		kind = space.Kind
	}
	if err := o.Check(kind, step.Inputs...); err != nil {
		return info, err
	}
	if step.Stage != space.ReadStage {
		return step.Run(ctx, o.Output, o.Job)
	}
	source, err := o.Open(ctx, step.Inputs, step.Settings)
	if err != nil {
		return info, err
	}
	defer source.Close()
	var share *index.Corpus
	if source.Index != nil {
		step.Index = source.Index.ID()
		share, err = source.Index.Share(step.Part-1, step.Parts)
	} else {
		share, err = o.readShare(ctx, source)
	}
	if err != nil {
		return info, err
	}
	defer share.Close()
	return step.SaveShard(ctx, o.Output, share, o.Job)
}

// readShare reads text between --from and --to. One share may well have no words.
func (o *stepFlags) readShare(ctx context.Context, source request.Source) (*index.Corpus, error) {
	files := source.Input.Sources
	for i, file := range files {
		from, to := int64(0), file.Size
		if i == 0 {
			from = o.from
		}
		if i == len(files)-1 && o.to != 0 {
			to = o.to
		}
		if from < 0 || from > to || to > file.Size {
			return nil, fmt.Errorf("%s has %d bytes, so it cannot be read from %d to %d", file.Name, file.Size, from, to)
		}
		files[i] = file.Piece(from, to)
	}
	share, err := o.Read(ctx, source)
	if errors.Is(err, index.ErrEmpty) {
		var format text.Format
		format, err = source.Input.Format.Canonical()
		share = &index.Corpus{Rules: format.Rules}
	}
	return share, err
}
