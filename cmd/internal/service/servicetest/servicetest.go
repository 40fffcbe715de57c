// Package servicetest builds small models for tests.
package servicetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Village returns the text of the project's small corpus.
func Village(t testing.TB) string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	Must(t, err)
	village, err := os.ReadFile(filepath.Join(filepath.Dir(string(module)), "testdata", "village.txt"))
	Must(t, err)
	return string(village)
}

// Build makes an index and a space of a corpus.
func Build(t testing.TB, corpus string) service.Paths {
	dir := t.TempDir()
	paths := service.Paths{Index: filepath.Join(dir, "test.index"), Space: filepath.Join(dir, "test.space")}
	_, err := index.Write(t.Context(), paths.Index, indextest.Input(corpus, text.Format{}, 0), index.Rebuild, job.Options{Memory: 64 << 20})
	Must(t, err)
	BuildSpace(t, paths.Space, corpus, text.Rules{})
	return paths
}

// BuildSpace makes or replaces a space in which every word has a row.
func BuildSpace(t testing.TB, path, corpus string, rules text.Rules) {
	settings := space.Default()
	settings.Rounds = 0
	settings.MinCount, settings.MinContext, settings.Thin = 1, 1, 0
	_, err := space.Build(t.Context(), path, indextest.Corpus(t, corpus, text.Format{Rules: rules}, 0), settings, job.Options{})
	Must(t, err)
}
