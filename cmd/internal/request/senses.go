package request

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// TrainSenses learns senses from one file of labelled examples.
func (b *Build) TrainSenses(ctx context.Context) (info sense.Info, err error) {
	if _, err := b.Classifier.Canonical(); err != nil {
		return info, usageError{err}
	}
	path := b.Inputs[0]
	err = b.UseSenseEngine(func(engine *sense.Engine) error {
		if err := b.Check(sense.Kind, path, b.Space); err != nil {
			return err
		}
		instances, err := b.ReadInstances(path, true)
		if err != nil {
			return err
		}
		model, err := engine.Train(ctx, instances, b.Classifier, b.Job)
		if err != nil {
			return err
		}
		info = model.Info()
		return model.Save(b.Output)
	})
	return info, err
}

// UseSenseEngine calls use with the request's index and space open.
func (b *Build) UseSenseEngine(use func(*sense.Engine) error) error {
	if b.Index == "" || b.Space == "" {
		return usagef("word senses need Build.Index and Build.Space")
	}
	ix, err := index.Open(b.Index)
	if err != nil {
		return err
	}
	defer ix.Close()
	s, err := space.Open(b.Space)
	if err != nil {
		return err
	}
	defer s.Close()
	engine, err := sense.New(ix, s, b.Job)
	if err != nil {
		return err
	}
	return use(engine)
}

// ReadSample reads the instances at path, or on standard input for "-".
func (b *Build) ReadSample(path string, labelled bool) (*sense.Sample, error) {
	if _, err := text.Decode(strings.NewReader(""), b.Encoding); err != nil {
		return nil, usageError{err}
	}
	file, name, err := b.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sample, err := sense.Read(file, name, sense.ReadOptions{Encoding: b.Encoding, Word: b.Word, Labelled: labelled})
	if err == nil {
		b.warnAll(sample.Warnings)
	}
	return sample, err
}

// ReadInstances is [Build.ReadSample] for a job that must not start without every instance.
func (b *Build) ReadInstances(path string, labelled bool) ([]sense.Instance, error) {
	sample, err := b.ReadSample(path, labelled)
	if err != nil {
		return nil, err
	}
	return sample.Instances, b.Reject(sample.Rejected)
}

// Reject returns the problems of unusable instances as an error, or warns of them under SkipBad.
func (b *Build) Reject(problems []error) error {
	if len(problems) > 0 && !b.SkipBad {
		remedy := fmt.Errorf("%s could not be used; to succeed with the others, give Build.SkipBad", Counted(len(problems), "instance"))
		return errors.Join(append(problems, remedy)...)
	}
	for _, problem := range problems {
		b.Warn(problem.Error())
	}
	return nil
}
