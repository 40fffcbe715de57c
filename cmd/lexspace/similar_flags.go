package main

import (
	"errors"
	"fmt"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/spf13/cobra"
)

// guessFlags are the ways in which a command may place an unseen word.
type guessFlags struct {
	guess        space.Guess
	examplesPath string
}

func (f *guessFlags) addSpelling(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.guess.Spelling, "guess", false, "guess an unseen word's vector from its spelling")
}

func (f *guessFlags) addExamples(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.guess.Examples, "example", nil, "place the word by its use in this `SENTENCE` (may be repeated)")
	cmd.Flags().StringVar(&f.examplesPath, "examples", "", "place the word by its use in this `FILE`, a sentence a line")
	cmd.MarkFlagsMutuallyExclusive("guess", "example")
	cmd.MarkFlagsMutuallyExclusive("guess", "examples")
}

func (f *guessFlags) guessing() bool {
	return f.guess.Spelling || len(f.guess.Examples) > 0 || f.examplesPath != ""
}

func (f *guessFlags) read() (space.Guess, error) {
	guess := f.guess
	if f.examplesPath == "" {
		return guess, nil
	}
	entries, err := forms.ReadList(f.examplesPath)
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s holds no examples", f.examplesPath)
	}
	for _, entry := range entries {
		guess.Examples = append(guess.Examples, entry.Line)
	}
	return guess, err
}

// queryFlags say which neighbours a command lists.
type queryFlags struct {
	guessFlags
	query       space.Query
	minCosine   float32
	allow, deny string
}

func (f *queryFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.query.Top, "top", 10, "list `K` neighbours")
	flags.Float32Var(&f.minCosine, "min-cosine", 0, "list only neighbours with a cosine of `X` or more")
	flags.Uint64Var(&f.query.MinCount, "min-count", 0, "list only words that occur `N` times or more")
	flags.IntVar(&f.query.Limit, "limit", 0, "list only the `N` commonest words")
	flags.StringVar(&f.allow, "allow", "", "list only the words in this `FILE`, one a line")
	flags.StringVar(&f.deny, "deny", "", "never list the words in this `FILE`, one a line")
	flags.BoolVar(&f.query.HideForms, "hide-forms", false, "leave out the other forms of the words asked about, as doctors is of doctor")
	f.addSpelling(cmd)
}

// use calls use with the space at path open, and the query that the flags make.
func (f *queryFlags) use(cmd *cobra.Command, path string, use func(*space.Space, space.Query) error) (err error) {
	q := f.query
	q.Threads = threads(cmd)
	if q.Top < 1 {
		return usagef("--top must be 1 or more, not %d", q.Top)
	}
	if cmd.Flags().Changed("min-cosine") {
		q.MinCosine = &f.minCosine
	}
	if err := q.Check(); err != nil {
		return usageError{err}
	}
	if q.Guess, err = f.read(); err != nil {
		return err
	}
	return useSpace(path, func(s *space.Space) error {
		if cmd.Flags().Changed("allow") {
			if q.Allow, err = readListed(s, f.allow); err != nil {
				return err
			} else if len(q.Allow) == 0 {
				return fmt.Errorf("%s allows no word that the space knows", f.allow)
			}
		}
		if cmd.Flags().Changed("deny") {
			if q.Deny, err = readListed(s, f.deny); err != nil {
				return err
			}
		}
		return use(s, q)
	})
}

// readListed returns the words of a list that the space knows, and warns of the others.
func readListed(s *space.Space, path string) ([]string, error) {
	entries, err := forms.ReadList(path)
	if err != nil {
		return nil, err
	}
	var known, unknown []string
	for _, entry := range entries {
		if word, err := firstKnown(s, entry.Line, entry.Cell); err != nil {
			return nil, err
		} else if word != "" {
			known = append(known, word)
		} else if entry.Cell != "" {
			unknown = append(unknown, entry.Line)
		}
	}
	if len(unknown) > 0 {
		warn("%s: passed over %s that the space has no word for, such as %.60q; a list has one word a line", path, counted(len(unknown), "line"), unknown[0])
	}
	return known, nil
}

func firstKnown(s *space.Space, words ...string) (string, error) {
	for _, word := range words {
		if _, known, err := s.Row(word); known || err != nil {
			return word, err
		}
	}
	return "", nil
}

// methodFlags say whether the neighbours of many queries are found exactly.
type methodFlags struct{ exact, approximate bool }

func (f *methodFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.exact, "exact", false, "find every true neighbour, even among over 250,000")
	cmd.Flags().BoolVar(&f.approximate, "approximate", false, "find nearly all the true neighbours, sooner, even among fewer than 250,000")
	cmd.MarkFlagsMutuallyExclusive("exact", "approximate")
}

func (f *methodFlags) get() space.Method {
	switch {
	case f.exact:
		return space.Exact
	case f.approximate:
		return space.Approximate
	}
	return space.Auto
}

// noteAccuracy tells the user when neighbours are approximate, even under --quiet.
func noteAccuracy(a space.Accuracy) {
	if a.Approximate {
		warn("the neighbours are approximate: a sample got %.1f%% of its true ones; --exact finds them all, more slowly", 100*a.Recall)
	}
}

// A guessTable marks guessed results with a last column. Piped rows keep their
// usual columns, and noteSource marks them on standard error.
type guessTable struct {
	*table
	marked bool
}

func newGuessTable(cmd *cobra.Command, guess space.Guess, columns ...string) guessTable {
	if t := newTable(cmd, columns...); !t.json && !t.aligned || !guess.Spelling && len(guess.Examples) == 0 {
		return guessTable{t, false}
	}
	return guessTable{newTable(cmd, append(columns, "from")...), true}
}

func (t guessTable) rowFrom(source space.Source, cells ...any) {
	if t.marked {
		cells = append(cells, string(source))
	}
	t.row(cells...)
}

// noteSource tells the user when a text's vector is not a word's own.
func noteSource(cmd *cobra.Command, text string, source space.Source) {
	switch source {
	case space.FromSpelling:
		warn("the vector of %q is guessed from spelling", text)
	case space.FromExamples:
		say(cmd, "the vector of %q is guessed from the examples", text)
	case space.FromPhrase:
		say(cmd, "the vector of %q is the sum of its words'", text)
	}
}

// noteSources is noteSource for the texts of one result. It returns the least certain source.
func noteSources(cmd *cobra.Command, texts []string, sources []space.Source) space.Source {
	for i, source := range sources {
		noteSource(cmd, texts[i], source)
	}
	return space.LeastCertain(sources)
}

// suggestGuess adds the remedy to an error about an unknown word.
func suggestGuess(err error, s *space.Space, guess space.Guess) error {
	info := s.Info()
	canGuess := info.Settings != nil && (info.Shrunk == nil || !info.Shrunk.NoGuess)
	if !guess.Spelling && canGuess && errors.As(err, new(*vocab.UnknownError)) {
		return errors.Join(err, errors.New("--guess tries to place an unseen word by its spelling"))
	}
	return err
}
