package request

import (
	"context"
	"fmt"

	"github.com/lexspace/lexspace/index"
)

// An IndexReport says what [Build.WriteIndex] added.
type IndexReport struct {
	index.Report
	Sources int  // that were read
	Grew    bool // the text was added to an index that existed
}

// WriteIndex reads text into an index.
func (b *Build) WriteIndex(ctx context.Context) (report IndexReport, err error) {
	mode, err := b.indexMode()
	if err != nil {
		return report, err
	}
	if err := b.CheckNamed(); err != nil {
		return report, err
	}
	report.Grew = b.Append && index.Exists(b.Output)
	if report.Grew {
		if err := b.adoptFormat(); err != nil {
			return report, err
		}
	}
	in, err := b.findText(ctx, b.Inputs)
	if err != nil {
		return report, err
	}
	report.Report, err = index.Write(ctx, b.Output, in, mode, b.Job)
	report.Sources = len(in.Sources) - len(report.Repeats)
	b.report(report.Report)
	return report, err
}

func (b *Build) indexMode() (index.Mode, error) {
	switch {
	case b.Append && b.Force:
		return 0, usagef("Build.Append adds to an index and Build.Force replaces it: give one of them")
	case b.SegmentTokens < 0:
		return 0, usagef("Build.SegmentTokens cannot be negative")
	case b.Append && b.Distinct:
		return index.AppendDistinct, nil
	case b.Append:
		return index.Append, nil
	case b.Distinct:
		return 0, usagef("Build.Distinct goes with Build.Append")
	case b.Force:
		return index.Force, nil
	}
	return index.Rebuild, nil
}

// adoptFormat takes the rules of the index that text will be appended to.
func (b *Build) adoptFormat() error {
	if _, err := b.Format.Canonical(); err != nil {
		return usageError{err}
	}
	ix, err := index.Open(b.Output)
	if err != nil {
		return err
	}
	defer ix.Close()
	adopted, err := ix.Adopt(b.Format)
	if err != nil {
		return err
	}
	// Adopt cannot tell an option that was given as false from one that was left out.
	if field, ok := b.overruled(adopted); ok {
		return fmt.Errorf("cannot append to %s: it was read with %s=%v; leave that option out", b.Output, field.Go, field.Value)
	}
	b.Format = adopted
	return nil
}
