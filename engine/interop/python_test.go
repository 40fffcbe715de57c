package interop

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// peerScript is embedded so that a change to it invalidates a cached test result.
//
//go:embed testdata/peer.py
var peerScript string

// TestPythonPeers exchanges every format with gensim and NumPy.
func TestPythonPeers(t *testing.T) {
	python := os.Getenv("LEXSPACE_PYTHON")
	if python == "" {
		t.Skip("set LEXSPACE_PYTHON to a Python with gensim and NumPy")
	}
	dir, want := t.TempDir(), awkwardTable()
	save := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	load := func(name, words string, f Format) *Table {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		checkGuess(t, string(content), f)
		table, err := read(string(content), words, f)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return table
	}
	expected, err := json.Marshal(map[string]any{"Words": want.Words, "Bits": floatBits(want.Values)})
	if err != nil {
		t.Fatal(err)
	}
	save("want.json", string(expected))
	for _, f := range formats {
		file, _ := write(t, want, f, 2)
		save("ours."+string(f), file)
	}
	_, words := write(t, want, Npy, 2)
	save("ours.words", words)

	if out, err := exec.Command(python, "-c", peerScript, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	for _, f := range []Format{Word2Vec, Word2VecBin, GloVe} {
		checkTable(t, string(f), load("theirs."+string(f), "", f), want)
	}
	matrices, _ := filepath.Glob(filepath.Join(dir, "theirs.*.npy"))
	if len(matrices) != 24 {
		t.Fatalf("NumPy wrote %d matrices, want 24", len(matrices))
	}
	for _, path := range matrices {
		checkTable(t, path, load(filepath.Base(path), words, Npy), want)
	}
	for _, name := range []string{"halves.le.npy", "halves.be.npy"} {
		checkTable(t, name, load(name, "w", Npy), load("halves.wide.npy", "w", Npy))
	}
}
