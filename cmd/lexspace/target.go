package main

import (
	"errors"
	"io"
	"os"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/spf13/cobra"
)

// A target is where a command writes: -o, and --force.
type target struct {
	path  string
	force bool
}

func (t *target) addFlags(cmd *cobra.Command, usage string) {
	t.addOptionalFlags(cmd, usage)
	cmd.MarkFlagRequired("output")
}

func (t *target) addOptionalFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&t.path, "output", "o", "", usage)
	cmd.Flags().BoolVar(&t.force, "force", false, "let the output replace an input, or something of another kind")
}

// check refuses, before any long work, a file that cannot be written or should
// not be replaced. What is there may go if it is empty, or if replaceable says so.
func (t target) check(inputs []string, replaceable func(path string) bool) error {
	if err := t.checkNamed(); err != nil {
		return err
	}
	return t.file(inputs, replaceable).Check()
}

func (t target) file(inputs []string, replaceable func(path string) bool) output.File {
	return output.File{Path: t.path, Inputs: inputs, Replaceable: replaceable, Force: t.force, HowToForce: "give --force"}
}

// checkNamed refuses an output that is no place for a saved file.
func (t target) checkNamed() error {
	if t.path == "" || t.path == "-" {
		return usagef("-o needs a file name")
	}
	return nil
}

var ofKind = output.OfKind

func checkWritable(path string) error { return output.File{Path: path, Force: true}.Check() }

// isStream reports whether the target is standard output, a pipe or a device.
func (t target) isStream() bool {
	info, err := os.Stat(t.path)
	return t.path == "-" || t.path == "/dev/stdout" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// write checks the target, and gives it what produce writes. A file appears
// only once it is whole; a stream is written directly.
func (t target) write(inputs []string, replaceable func(path string) bool, produce func(io.Writer) error) error {
	if t.path == "-" || t.path == "/dev/stdout" {
		return produce(os.Stdout)
	}
	if t.isStream() {
		stream, err := os.OpenFile(t.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(produce(stream), stream.Close())
	}
	if err := t.checkNamed(); err != nil {
		return err
	}
	return t.file(inputs, replaceable).Write(produce)
}
