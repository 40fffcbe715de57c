package main

import (
	"strings"
	"testing"
)

func TestStacksAreSortedBySeriality(t *testing.T) {
	const ours = "github.com/lexspace/lexspace/"
	for stack, want := range map[string]string{
		"runtime.memmove @index/vocab.Pick main.main":                                   "vocab.Pick",
		"@asm.Dot @index/job.(*crew).work main.main":                                    "",
		"runtime.memmove @index/job.inOrder[...] @index/job.(*crew).work":               "job.inOrder",
		"@index/store.(*Draft).Write @index/job.inOrder[...] @index/job.(*crew).work":   "",
		"os.(*File).Read @index.(*gatherer).readRound.func1 @index/job.(*crew).work":    "",
		"bytes.Count @index.(*gatherer).readRound.func1 @index/job.(*crew).work":        "index.(*gatherer).readRound.func1",
		"@index/text.Encode @index.(*gatherer).readRound.func2 @index/job.(*crew).work": "",
		"runtime.gcBgMarkWorker": "",
	} {
		if got := serialPlace(strings.Fields(strings.ReplaceAll(stack, "@", ours))); got != want {
			t.Errorf("%s: got %q, want %q", stack, got, want)
		}
	}
}
