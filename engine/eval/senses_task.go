package eval

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index/job"
)

// A SenseTask is a lexical sample: instances to learn from, and instances to tag.
type SenseTask struct {
	Train, Test []sense.Instance
	Key         []SenseAnswer // nil means the labels of Test
}

// A SenseRun is what a system made of a task, ready for [Senses] and [VMeasure].
type SenseRun struct {
	Answers, Key []SenseAnswer
	Clusters     []SenseAnswer // of the test instances, if the senses were induced
	Model        sense.Info
	Problems     []error // one for each test instance that could not be tagged
}

// Tag trains a model and tags the test instances.
func (t SenseTask) Tag(ctx context.Context, e *sense.Engine, settings sense.Settings, opts job.Options) (SenseRun, error) {
	m, err := e.Train(ctx, t.Train, settings, opts)
	if err != nil {
		return SenseRun{}, err
	}
	tags, err := e.Tag(ctx, m, t.Test, 0, opts)
	if err != nil {
		return SenseRun{}, err
	}
	return t.run(m.Info(), tags), nil
}

// Induce follows SemEval-2007 task 2. It clusters the instances of both parts
// without their labels, and answers with each cluster's commonest training sense.
// senses is as in [sense.Inquiry].
func (t SenseTask) Induce(ctx context.Context, e *sense.Engine, senses int, opts job.Options) (SenseRun, error) {
	all := slices.Concat(t.Train, t.Test)
	m, err := e.Cluster(ctx, all, senses, opts)
	if err != nil {
		return SenseRun{}, err
	}
	tags, err := e.Tag(ctx, m, all, 0, opts)
	if err != nil {
		return SenseRun{}, err
	}
	return t.mapped(m.Info(), tags), nil
}

// InduceInCorpus is [SenseTask.Induce] with the senses that [sense.Engine.Induce]
// finds in the corpus, for the forms that each word's instances have. If senses is 0, it scores their kinds of use.
func (t SenseTask) InduceInCorpus(ctx context.Context, e *sense.Engine, senses int, opts job.Options) (SenseRun, error) {
	tags, info, err := e.TagByCorpus(ctx, slices.Concat(t.Train, t.Test), sense.Inquiry{Senses: senses, Uses: senses == 0}, opts)
	if err != nil {
		return SenseRun{}, err
	}
	return t.mapped(info, tags), nil
}

// mapped answers from the clusters of the training instances and then of the test instances.
func (t SenseTask) mapped(info sense.Info, tags []sense.Tag) SenseRun {
	train := tags[:len(t.Train)]
	run := t.run(info, tags[len(t.Train):])
	run.Clusters = run.Answers
	run.Answers = MapClusters(SenseAnswers(train), labels(t.Train, train), run.Clusters)
	return run
}

func (t SenseTask) run(info sense.Info, tags []sense.Tag) SenseRun {
	run := SenseRun{Answers: SenseAnswers(tags), Key: t.Key, Model: info}
	_, run.Problems = sense.Tagged(tags)
	if run.Key == nil {
		run.Key = labels(t.Test, tags)
	}
	return run
}

// labels returns the key of labelled instances, under the words that their tags have.
func labels(instances []sense.Instance, tags []sense.Tag) (key []SenseAnswer) {
	for i, in := range instances {
		key = append(key, SenseAnswer{tags[i].Word, in.ID, in.Senses})
	}
	return key
}

// SenseAnswers returns the answers of the tags that have a sense.
func SenseAnswers(tags []sense.Tag) (answers []SenseAnswer) {
	for _, tag := range tags {
		if tag.Err == nil {
			answers = append(answers, SenseAnswer{tag.Word, tag.ID, []string{tag.Sense}})
		}
	}
	return answers
}

// A SensePart is the share of a key for one part of speech.
type SensePart struct {
	Name string
	Key  []SenseAnswer
}

// SenseParts returns those of "nouns", "verbs", "adjectives" and "adverbs" that
// a key has, going by endings such as that of "bank.n", and then "all".
func SenseParts(key []SenseAnswer) []SensePart {
	parts := []SensePart{{Name: "nouns"}, {Name: "verbs"}, {Name: "adjectives"}, {Name: "adverbs"}, {"all", key}}
	places := map[string]int{"n": 0, "v": 1, "a": 2, "j": 2, "r": 3}
	for _, answer := range key {
		if _, letter := sense.PartOfSpeech(answer.Word); letter != "" {
			parts[places[letter]].Key = append(parts[places[letter]].Key, answer)
		}
	}
	return slices.DeleteFunc(parts, func(p SensePart) bool { return p.Key == nil })
}
