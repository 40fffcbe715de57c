package main

// What is printed beside the results.

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// printable keeps a corpus's control characters from steering a terminal.
func printable(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// say prints a line of summary on standard error, unless the user asked for quiet.
func say(cmd *cobra.Command, format string, args ...any) {
	if !isOn(cmd, "quiet") {
		fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
	}
}

// warn prints what the user should know even when quiet.
func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "lexspace: warning:", printable(option.AsFlags(fmt.Sprintf(format, args...))))
}
