//go:build cgo && unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func run(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
}

// TestHosts builds the library as users do, and runs the programs in testdata against it.
func TestHosts(t *testing.T) {
	if os.Getenv("LEXSPACE_LONG") == "" && os.Getenv("CI") == "" {
		t.Skip("set LEXSPACE_LONG to build the C library")
	}
	for _, tool := range []string{"gcc", "make"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	lib, village := t.TempDir(), filepath.Join(here, "../../testdata/village.txt")
	run(t, "../..", "make", "lib", "LIB_DIR="+lib)

	t.Run("C", func(t *testing.T) {
		host := filepath.Join(lib, "host")
		run(t, here, "gcc", "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-pthread", "-I", lib, "-o", host,
			"testdata/host.c", "-L", lib, "-llexspace", "-lm", "-Wl,-rpath,"+lib)
		run(t, t.TempDir(), host, village)
	})
	python := func(t *testing.T, program, modules, library string) {
		interpreter := os.Getenv("LEXSPACE_PYTHON")
		if interpreter == "" {
			t.Skip("set LEXSPACE_PYTHON to a Python with NumPy")
		}
		t.Setenv("PYTHONPATH", modules)
		t.Setenv("LEXSPACE_LIBRARY", library)
		// The fault handler is what pytest installs, before any library is loaded.
		run(t, t.TempDir(), interpreter, "-X", "faulthandler", filepath.Join(here, "testdata", program), village)
	}
	t.Run("Python", func(t *testing.T) { python(t, "host.py", lib, "") })
	t.Run("Package", func(t *testing.T) {
		libraries, _ := filepath.Glob(filepath.Join(lib, "liblexspace.*")) // make lib wrote one
		python(t, "package.py", filepath.Join(here, "python"), libraries[0])
	})
}
