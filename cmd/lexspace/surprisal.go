package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func surprisalCommand() *cobra.Command {
	var (
		model  modelChoice
		source textSource
		opts   expect.SurprisalOptions
		colour string
	)
	cmd := &cobra.Command{
		Use:   "surprisal X.index 'TEXT'|--text FILE",
		Short: "Show how unexpected each word of a text is",
		Long: `Show how unexpected each word of a text is, in the gap that it would leave.

A row is the line, the token's position in it, the word, its rank among all
words, and its improbability in bits. The last two are NA for a word that the
index does not have. A terminal shows the text itself, coloured by bits.`,
		Example: `  lexspace surprisal corpus.index 'He poured a cup of gravel.'
  lexspace surprisal corpus.index --text essay.txt --json`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := source.choose(args[1:]); err != nil {
				return err
			}
			out := newTable(cmd, "line", "position", "word", "rank", "bits")
			finish := out.flush
			show := func(s expect.Surprise) {
				if s.Rank == 0 {
					out.row(s.Line, s.Position, s.Word, absent{}, absent{})
				} else {
					out.row(s.Line, s.Position, s.Word, s.Rank, fixed(s.Bits, 4))
				}
			}
			switch {
			case colour != "auto" && colour != "always" && colour != "never":
				return usagef("--color must be auto, always or never, not %q", colour)
			case colour == "always" && !out.json, colour == "auto" && out.aligned && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb":
				p := painter{out: out.out}
				show, finish = p.word, p.finish
			}
			return model.use(cmd, args[0], func(m expect.Model, limits job.Options) error {
				return source.read(func(r io.Reader, name string) error {
					opts.Name = name
					opts.Encoding = source.encoding
					opts.Options = limits
					words := 0
					err := expect.Surprisal(cmd.Context(), m, r, opts, func(s expect.Surprise) error {
						words++
						show(s)
						return nil
					})
					if err == nil && words == 0 {
						return fmt.Errorf("%s has no words", name)
					}
					return errors.Join(finish(), err)
				})
			})
		},
	}
	model.addFlags(cmd)
	source.addFlags(cmd, "text", "read this `FILE`, or standard input for -; each line is a context of its own")
	cmd.Flags().BoolVar(&opts.Punctuation, "punctuation", false, "also report punctuation, and let it take up ranks")
	cmd.Flags().StringVar(&colour, "color", "auto", "show coloured text in place of rows: `WHEN` is auto, always or never")
	return cmd
}

// shades are the terminal styles of each band of bits, and last that of unknown words.
var shades = [...]struct{ label, style string }{
	{"0-4", "2"}, {"4-8", "0"}, {"8-12", "33"}, {"12-16", "31"}, {"16+", "1;35"}, {"unknown", "4"},
}

const bitsPerShade = 4

// A painter prints a text with each word in the shade of its surprisal.
type painter struct {
	out  *bufio.Writer
	line int
}

func (p *painter) word(s expect.Surprise) {
	if p.line == s.Line {
		p.out.WriteByte(' ')
	} else if p.line > 0 {
		p.out.WriteByte('\n')
	}
	shade := len(shades) - 1
	p.line = s.Line
	if s.Rank > 0 {
		shade = min(shade-1, int(s.Bits/bitsPerShade))
	}
	p.paint(shades[shade].style, s.Word)
}

func (p *painter) paint(style, text string) {
	fmt.Fprintf(p.out, "\x1b[%sm%s\x1b[0m", style, printable(text))
}

// finish prints the key.
func (p *painter) finish() error {
	if p.line > 0 {
		p.out.WriteString("\n\nbits:")
		for _, shade := range shades {
			p.out.WriteByte(' ')
			p.paint(shade.style, shade.label)
		}
		p.out.WriteByte('\n')
	}
	return p.out.Flush()
}
