package main

// The options that several commands bind to a build request.

import (
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/tagger"
	"github.com/lexspace/lexspace/index/text"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func addOutputFlags(cmd *cobra.Command, t *output.Target, usage string) {
	addOptionalOutputFlags(cmd, t, usage)
	cmd.MarkFlagRequired("output")
}

func addOptionalOutputFlags(cmd *cobra.Command, t *output.Target, usage string) {
	cmd.Flags().StringVarP(&t.Output, "output", "o", "", usage)
	cmd.Flags().BoolVar(&t.Force, "force", false, "let the output replace an input, or something of another kind")
}

// formatFlags returns the options of the commands that read a corpus.
func formatFlags(format *text.Format) *pflag.FlagSet {
	f := pflag.NewFlagSet("input", pflag.ContinueOnError)
	f.StringVar((*string)(&format.Docs), "docs", "", "a document is a `line` or record, a paragraph or a file (default: a line, but a paragraph of hard-wrapped text)")
	f.StringVar((*string)(&format.Tokenizer), "tokenizer", "", "`unicode` words (default), or whitespace for text that is already split")
	f.BoolVar(&format.KeepCase, "keep-case", false, "do not lower-case words")
	f.BoolVar(&format.Tagged, "tagged", false, "tokens are spelled word/TAG; in CoNLL-U and vertical files, spell them so (as --pos does, unless this is =false)")
	f.StringVar(&format.Encoding, "encoding", "", "the text's encoding, such as `latin1` (default: UTF-8, or what a byte-order mark says)")
	f.StringVar((*string)(&format.Layout), "input-format", "", "`text`, jsonl, csv, tsv, parquet, conllu, vertical, wiki or wet (default: by each file's extension or content)")
	f.Var((*nameList)(&format.TextFields), "text-field", "the fields that hold the text, such as `title,body`, or lemma (default: the title, and the obvious one)")
	f.StringVar(&format.IDField, "id-field", "", "the `field` that names a document in results (default: id)")
	f.StringVar(&format.TagField, "tag-field", "", "the `column` of tags in CoNLL-U and vertical files, such as xpos; implies --tagged")
	f.Var((*nameList)(&format.Columns), "columns", "the columns of a file with no header, such as `word,tag,lemma`")
	f.BoolVar(&format.Dedup, "dedup", false, "count a repeated document once")
	return f
}

// A nameList is an option that takes names parted by commas, and may be repeated.
type nameList string

func (l *nameList) String() string { return string(*l) }
func (l *nameList) Type() string   { return "names" }

func (l *nameList) Set(names string) error {
	*l = nameList(strings.TrimPrefix(string(*l)+","+names, ","))
	return nil
}

// settingsFlags returns the options that choose and change a preset. A field of
// space.Settings needs only its line here, under its JSON name with dashes.
func settingsFlags(b *request.Build) *pflag.FlagSet {
	b.Tagger = tagger.English{}
	s := &b.Settings
	f := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	f.StringVar(&b.Preset, "preset", "default", "start from `NAME`: default, ri2001 (the paper), baskets, lsa or lsa-raw")
	f.StringVar(&b.Contexts, "contexts", "", "contexts are the words of a `window`, or documents")
	f.StringVar(&b.Window, "window", "", "`N` words on each side, or L+R such as 3+1")
	f.Float64SliceVar(&b.WindowWeights, "window-weights", nil, "the window's `WEIGHTS`, nearest first, such as 1,0.5")
	f.Lookup("window-weights").DefValue = "" // the help would show []
	f.IntVar(&s.Dims, "dims", 0, "`N` dimensions in a vector")
	f.Float64Var(&s.NonZeros, "nonzeros", 0, "`N` non-zeros in a label")
	f.BoolVar(&s.VaryLabels, "vary-labels", false, "let the non-zeros vary about their mean, as the paper's did about 8.7")
	f.Uint64Var(&s.Seed, "seed", 0, "draw labels from seed `N` (default 1)")
	f.StringVar((*string)(&s.Order), "order", "", "keep word order by permuting labels: `none`, direction or position")
	f.StringVar((*string)(&s.Weights), "weights", "", "weight counts as `raw`, log, entropy, ppmi or soft-ppmi")
	f.Uint64Var(&s.MinCount, "min-count", 0, "give a row to words seen `N` times or more")
	f.IntVar(&s.MaxWords, "max-words", 0, "give rows to only the `N` commonest words")
	f.Uint64Var(&s.MinContext, "min-context", 0, "use as contexts only words seen `N` times or more")
	f.Uint64Var(&s.MaxContext, "max-context", 0, "use as contexts only words seen at most `N` times; 0 for no limit")
	f.Float64Var(&s.Thin, "thin", 0, "subsample words that make up more than this `SHARE` of the text; 0 for none")
	f.IntVar(&s.Rounds, "rounds", 0, "`N` rounds of reflection; 0 for plain Random Indexing")
	f.IntVar(&s.Core, "core", 0, "learn the reflection from the `N` commonest words")
	f.Float64Var(&s.Power, "power", 0, "raise the singular values to `P`")
	f.Float64Var(&s.Sides, "sides", 0, "`WEIGHT` of the nearest common words, left and right apart")
	f.Float64Var(&s.Spelling, "spelling", 0, "`WEIGHT` of words that share character n-grams (with --tokenizer whitespace, off unless given)")
	f.Float64Var(&s.Families, "families", 0, "`WEIGHT` of a word's other forms, which are found by spelling; 0 for none")
	f.Float64Var(&s.Damping, "damping", 0, "lower the cosines of rare words by this `WEIGHT`")
	f.IntVar(&s.FloatRows, "float-rows", 0, "keep float32 vectors for the `N` commonest words, and a byte a dimension for the rest; 0 for all")
	f.BoolVar(&s.CapRepeats, "cap-repeats", false, "count only a few copies of text that is repeated very often (the default preset does, unless this is =false)")
	f.BoolVar(&s.Communities, "communities", false, "train apart the parts of the text that share few words, such as languages (the default preset does, unless this is =false)")

	f.StringVar(&b.StopWords, "stop-words", "", "step over the words listed in `FILE`")
	f.StringVar(&b.Lemmas, "lemmas", "", "replace words by the table in `FILE`, a form and its lemma on each line")
	f.StringVar(&s.Forms.Stem, "stem", "", "reduce words to Snowball stems of `LANGUAGE`, such as english or de")
	f.IntVar(&s.Forms.Truncate, "truncate", 0, "keep the first `N` letters of each word")
	f.BoolVar(&s.Forms.POS, "pos", false, "join each word to its part of speech, from --tagged input or else the English tagger")
	f.BoolVar(&b.Phrases, "phrases", false, "join frequent phrases into one word, such as new_york")
	f.IntVar(&s.Forms.PhrasePasses, "phrase-passes", request.PhrasePasses, "join pairs `N` times, for phrases of up to 2^N words")
	f.Uint64Var(&s.Forms.PhraseCount, "phrase-count", forms.PhraseCount, "join pairs seen `N` times or more")
	f.Float64Var(&s.Forms.PhraseScore, "phrase-score", forms.PhraseScore, "join pairs whose normalised PMI is `X` or more, up to 1")
	return f
}

// checkFormFlags refuses a 0, which a request reads as the option left out, and options that --phrases alone turns on.
func checkFormFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"truncate", "phrase-passes", "phrase-count", "phrase-score"} {
		switch flag := cmd.Flags().Lookup(name); {
		case !flag.Changed:
		case flag.Value.String() == "0":
			return usagef("--%s must be above 0", name)
		case name != "truncate" && !isOn(cmd, "phrases"):
			return usagef("--%s needs --phrases", name)
		}
	}
	return nil
}
