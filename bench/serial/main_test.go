package main

import (
	"strings"
	"testing"
)

func TestStacksAreSortedBySeriality(t *testing.T) {
	const ours = "github.com/lexspace/lexspace/"
	for stack, want := range map[string]string{
		"runtime.memmove @index/vocab.Pick main.main":                                                 "vocab.Pick",
		"@asm.Dot @index/parallel.(*team).work main.main":                                             "",
		"runtime.memmove @index/parallel.inOrder[...] @index/parallel.(*team).work":                   "parallel.inOrder",
		"@index/store.(*PendingFile).Write @index/parallel.inOrder[...] @index/parallel.(*team).work": "",
		"os.(*File).Read @index.(*gatherer).readRound.func1 @index/parallel.(*team).work":             "",
		"bytes.Count @index.(*gatherer).readRound.func1 @index/parallel.(*team).work":                 "index.(*gatherer).readRound.func1",
		"@index/text.Encode @index.(*gatherer).readRound.func2 @index/parallel.(*team).work":          "",
		"runtime.gcBgMarkWorker": "",
	} {
		if got := serialPlace(strings.Fields(strings.ReplaceAll(stack, "@", ours))); got != want {
			t.Errorf("%s: got %q, want %q", stack, got, want)
		}
	}
}
