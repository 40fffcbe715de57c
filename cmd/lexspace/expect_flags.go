package main

// What expect, surprisal and substitute have in common.

import (
	"errors"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

// A modelChoice is --model, and the options of the distance model.
type modelChoice struct {
	name, divisor           string
	queryReach, corpusReach reach
}

func (c *modelChoice) addFlags(cmd *cobra.Command) {
	c.queryReach, c.corpusReach = expect.DefaultQueryReach, expect.DefaultCorpusReach
	flags := cmd.Flags()
	flags.StringVar(&c.name, "model", "sentence", "use this language `MODEL`: sentence, ngram or distance")
	addMemoryFlag(cmd)
	flags.Var(&c.queryReach, "query-reach", "with distance, read `N` tokens on each side of the gap, or unlimited")
	flags.Var(&c.corpusReach, "corpus-reach", "with distance, read `N` tokens on each side of a corpus position, or unlimited")
	flags.StringVar(&c.divisor, "divisor", "query", "with distance, divide by `DIVISOR`: query for |C|², or paper for min(|O|,|C|)²")
}

// use calls use with the chosen model of the index at path.
func (c *modelChoice) use(cmd *cobra.Command, path string, use func(expect.Model, job.Options) error) error {
	changed := cmd.Flags().Changed
	switch {
	case c.name != "sentence" && c.name != "ngram" && c.name != "distance":
		return usagef("unknown model %q: use sentence, ngram or distance", c.name)
	case c.divisor != "query" && c.divisor != "paper":
		return usagef("unknown divisor %q: use query or paper", c.divisor)
	case c.name != "distance" && (changed("query-reach") || changed("corpus-reach") || changed("divisor")):
		return usagef("--query-reach, --corpus-reach and --divisor need --model distance")
	}
	opts, err := modelLimits(cmd)
	if err != nil {
		return err
	}
	return useIndex(path, func(ix *index.Index) error {
		m, err := c.open(ix, opts)
		if err != nil {
			return err
		}
		return use(m, opts)
	})
}

func (c *modelChoice) open(ix *index.Index, opts job.Options) (expect.Model, error) {
	switch c.name {
	case "sentence":
		return expect.NewSentence(ix, opts)
	case "ngram":
		return expect.NewNgram(ix, opts)
	}
	return expect.NewDistance(ix, expect.DistanceOptions{
		QueryReach: int(c.queryReach), CorpusReach: int(c.corpusReach), PaperDivisor: c.divisor == "paper",
		Threads: opts.Threads, Cache: opts.Memory / 4,
	})
}

func addMemoryFlag(cmd *cobra.Command) {
	cmd.Flags().String("memory", "", "keep cached counts well within a budget, such as `2GiB` (default: 3/4 of the machine's, cgroup's or Slurm's limit)")
}

// modelLimits reads --threads and --memory.
func modelLimits(cmd *cobra.Command) (job.Options, error) {
	memory, err := memoryBudget(cmd)
	if memory > 0 {
		debug.SetMemoryLimit(memory / 4 * 3) // or the collector would let the heap double
	}
	return job.Options{Threads: threads(cmd), Memory: memory}, err
}

// A reach is a flag's number of tokens, or "unlimited".
type reach int

func (r *reach) String() string { return strconv.Itoa(int(*r)) }
func (r *reach) Type() string   { return "reach" }

func (r *reach) Set(s string) error {
	n, err := strconv.Atoi(s)
	if s == "unlimited" {
		n = expect.Unlimited
	} else if err != nil || n < 1 {
		return errors.New("give a number from 1, or unlimited")
	}
	*r = reach(n)
	return nil
}

// A wordList is the words of --candidates, or nil.
type wordList []string

func (l *wordList) addFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar((*[]string)(l), "candidates", nil, usage)
}

// check trims the words.
func (l wordList) check(cmd *cobra.Command) error {
	for i := range l {
		l[i] = strings.TrimSpace(l[i])
	}
	if cmd.Flags().Changed("candidates") && (len(l) == 0 || slices.Contains(l, "")) {
		return usagef("--candidates needs words with commas between them")
	}
	return nil
}
