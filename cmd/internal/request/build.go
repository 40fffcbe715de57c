// Package request is what the command and the C library share for builds: one
// request, the rules for its options, and a method for each kind of output.
// Package service does the same for queries.
//
// Messages name options as Go fields, which package option respells.
package request

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A Build asks for one output. The command binds its flags to these fields, and
// [Parse] reads them from JSON. docs/library.md says what each means.
type Build struct {
	output.Target
	Inputs []string    `json:"inputs"`
	Data   io.Reader   `json:"-"` // stands in for standard input, which is then the one input
	Format text.Format `json:"format"`
	Index  string      `json:"index"`
	Space  string      `json:"space"`
	Where  []string    `json:"where"` // conditions on the documents of an index

	// For an index, or a merge of indexes.
	Append        bool `json:"append"`
	Distinct      bool `json:"distinct"`
	SegmentTokens int  `json:"segment_tokens"`
	TokensOnly    bool `json:"tokens_only"`

	// For a space.
	Preset        string         `json:"preset"`
	Settings      space.Settings `json:"-"` // those that are Given change the preset
	Contexts      string         `json:"contexts"`
	Window        string         `json:"window"`
	WindowWeights []float64      `json:"window_weights"`
	Phrases       bool           `json:"phrases"`
	StopWords     string         `json:"stop_words"`
	StopList      []string       `json:"-"` // in place of the file StopWords
	Lemmas        string         `json:"lemmas"`
	Like          string         `json:"like"`
	Tagger        forms.Tagger   `json:"-"` // nil if the program links none

	// For a step of a split build.
	BasisOnly bool   `json:"-"`
	Basis     string `json:"-"`
	Part      string `json:"-"`

	// For senses.
	Classifier sense.Settings `json:"-"`
	Encoding   string         `json:"encoding"`
	Word       string         `json:"word"`
	SkipBad    bool           `json:"skip_bad"`

	// For a shrunk space.
	MaxWords int    `json:"max_words"`
	MinCount uint64 `json:"min_count"`
	NoGuess  bool   `json:"no_guess"`

	// For an import or an export.
	Vectors string `json:"vectors"`
	Words   string `json:"words"`

	Caller `json:"-"`
}

// A Caller is the interface that a request came through.
type Caller struct {
	Job job.Options
	// Given reports whether the user gave an option, even as its zero value.
	Given func(option.Name) bool
	// Warn hears of each problem that does not stop the work, and Inform of what is no problem.
	Warn, Inform func(message string)
}

// given is [Caller.Given] for a Go name, such as "Settings.Dims".
func (b *Build) given(goName string) bool {
	name, ok := option.Lookup(goName)
	return ok && b.Given(name)
}

func (b *Build) warnAll(messages []string) {
	for _, message := range messages {
		b.Warn(message)
	}
}

// A usageError is a fault in the options, found before any input is read.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether err is about the options, not about the files that they name.
func IsUsage(err error) bool {
	return errors.As(err, new(usageError)) || errors.Is(err, output.ErrUnnamed) || errors.Is(err, index.ErrFilter)
}

// dataName is what messages and evidence call [Build.Data].
const dataName = "memory"

// open opens the file at path, or standard input for "-", unless the request holds the data.
func (b *Build) open(path string) (r io.ReadCloser, name string, err error) {
	switch {
	case b.Data != nil:
		return io.NopCloser(b.Data), dataName, nil
	case path == "-":
		return io.NopCloser(os.Stdin), "standard input", nil
	}
	r, err = os.Open(path)
	return r, path, err
}

// Counted returns n with its noun, as in "1,024 words".
func Counted[T int | int64 | uint64](n T, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}
