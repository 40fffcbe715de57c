package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
	"github.com/spf13/cobra"
)

// A textSource is a text given as an argument, or else a file.
type textSource struct{ flag, text, path, encoding string }

func (s *textSource) addFlags(cmd *cobra.Command, flag, usage string) {
	s.flag = flag
	cmd.Flags().StringVar(&s.path, flag, "", usage)
	cmd.Flags().StringVar(&s.encoding, "encoding", "", "read the file in this `ENCODING` (default: UTF-8)")
}

// choose takes the argument, if there is one.
func (s *textSource) choose(args []string) error {
	if (len(args) == 0) == (s.path == "") {
		return usagef("give either a text in quotes or --%s FILE", s.flag)
	}
	if len(args) > 0 {
		s.text = args[0]
		s.encoding = ""
	}
	return nil
}

func (s *textSource) read(use func(r io.Reader, name string) error) error {
	switch s.path {
	case "":
		return use(strings.NewReader(s.text), "the text")
	case "-":
		return use(os.Stdin, "standard input")
	}
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f, s.path)
}

func (s *textSource) addTextsFlags(cmd *cobra.Command) {
	s.addFlags(cmd, "texts", "read a text from each line of this `FILE`, or - for standard input")
	cmd.MarkFlagRequired("texts")
}

// eachLine calls use with every line of the file, blank ones included.
func (s *textSource) eachLine(ctx context.Context, use func(line string) error) error {
	if s.path == "" {
		return usagef("--%s needs a file", s.flag)
	}
	var failed error // is not the line's fault
	err := s.read(func(r io.Reader, name string) error {
		return text.ReadLines(r, name, s.encoding, func(_ int, line string) error {
			wide := 3*strings.Count(strings.TrimRight(line, "\x00"), "\x00") > len(line) // as UTF-16 is
			if wide || !utf8.ValidString(line) {
				return errors.New("this is not UTF-8 text: give --encoding, or if the file is compressed, unpack it into a pipe")
			}
			if failed = ctx.Err(); failed == nil {
				failed = use(line)
			}
			return failed
		})
	})
	return cmp.Or(failed, err)
}

// lines returns the lines of the file, in a list that is not nil.
func (s *textSource) lines(ctx context.Context) ([]string, error) {
	texts := []string{}
	err := s.eachLine(ctx, func(line string) error {
		texts = append(texts, line)
		return nil
	})
	return texts, err
}
