package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"lexspace": main}) }

// TestScripts runs the command as a user does. In a script, $DATA is the
// testdata folder, and "status N lexspace ..." expects that exit status.
func TestScripts(t *testing.T) {
	data, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(data, "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("LEXSPACE_ISA", os.Getenv("LEXSPACE_ISA"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func TestEachCommandIsMadeAlone(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		if made := rootFor([]string{cmd.Name()}).Commands(); len(made) != 1 || made[0].Name() != cmd.Name() {
			t.Errorf("%s is not listed under its name in sections", cmd.Name())
		}
	}
}
