//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lexspace/lexspace/index/job"
)

// writers are the commands that save something, each over an older output.
var writers = []struct{ name, output, args string }{
	{"index", "x.index", "index ../a.txt ../b.txt --segment-tokens 10000"},
	{"append", "x.index", "index ../b.txt --append --segment-tokens 10000"},
	{"merge", "x.index", "merge x.index ../b.index"},
	{"build", "x.space", "build ../a.txt ../b.txt --preset ri2001"},
}

// A site is a folder with older outputs in it, beside the inputs of the writers.
type site struct {
	*testing.T
	dir string
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s site) command(args string) *exec.Cmd {
	cmd := exec.Command("lexspace", strings.Fields(args)...)
	cmd.Dir = s.dir
	return cmd
}

func (s site) run(args string) string {
	s.Helper()
	said, err := s.command(args).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v: %s", args, err, said)
	}
	return string(said)
}

func newSite(t *testing.T) site {
	s := site{t, t.TempDir()}
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
	for i, name := range []string{"a.txt", "b.txt"} {
		var words []byte
		for n := range 2000 + 100_000*i {
			words = fmt.Appendf(words, "w%d%c", zipf.Uint64(), "         \n"[n%10])
		}
		s.must(os.WriteFile(filepath.Join(s.dir, name), words, 0o666))
	}
	s.must(os.Mkdir(filepath.Join(s.dir, "old"), 0o777))
	s.run("index a.txt -o old/x.index")
	s.run("build a.txt -o old/x.space --preset ri2001")
	s.run("index b.txt -o b.index --segment-tokens 3000")
	s.dir = filepath.Join(s.dir, "site")
	s.reset()
	return s
}

func (s site) reset() {
	s.must(os.RemoveAll(s.dir))
	s.must(os.CopyFS(s.dir, os.DirFS(filepath.Join(s.dir, "..", "old"))))
}

// state verifies every byte of an output, and describes it.
func (s site) state(output string) string {
	s.Helper()
	path := filepath.Join(s.dir, output)
	s.must(check(s.Context(), path, job.Options{}))
	_, info, err := describe(path)
	s.must(err)
	described, err := json.Marshal(info)
	s.must(err)
	return string(described)
}

// files lists the site, without the numbers of manifests.
func (s site) files() (names []string) {
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(path string, _ fs.DirEntry, err error) error {
		names = append(names, strings.TrimRight(path, "0123456789"))
		return err
	}))
	return names
}

// TestKill kills each writer at 3 random moments, or at 100 with LEXSPACE_LONG=1.
func TestKill(t *testing.T) {
	moments := 3
	if os.Getenv("LEXSPACE_LONG") == "1" {
		moments = 100
	}
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			s, random := newSite(t), rand.New(rand.NewPCG(3, 4))
			args := w.args + " -o " + w.output
			s.reset()
			old, started := s.state(w.output), time.Now()
			s.run(args)
			took, finished, files := time.Since(started), s.state(w.output), s.files()
			if old == finished {
				t.Fatalf("%s changes nothing", w.name)
			}
			var killed, keptOld, littered, resumed int
			for killed < moments {
				s.reset()
				before, cmd := s.files(), s.command(args)
				s.must(cmd.Start())
				moment := time.Duration(random.Float64() * float64(took))
				timer := time.AfterFunc(moment, func() { cmd.Process.Kill() })
				err := cmd.Wait()
				if timer.Stop(); cmd.ProcessState.Exited() { // too late
					s.must(err)
					took = took * 9 / 10
					continue
				}
				killed++
				if state := s.state(w.output); state == old {
					keptOld++
				} else if state != finished {
					t.Fatalf("%s, killed after %v, left %s", w.name, moment, state)
				}
				if now := s.files(); !slices.Equal(now, before) && !slices.Equal(now, files) {
					littered++
				}
				resumed += strings.Count(s.run(args), "resumed")
				if s.state(w.output) != finished || !slices.Equal(s.files(), files) {
					t.Fatalf("%s, killed after %v and run again, left %s in %q", w.name, moment, s.state(w.output), s.files())
				}
			}
			t.Logf("%s: of %d kills, %d kept the old output, %d left files to clear and %d were resumed", w.name, killed, keptOld, littered, resumed)
		})
	}
}

// expectFailure runs cmd, which must exit with 1, say why, and leave the older outputs as they were.
func (s site) expectFailure(cmd *exec.Cmd, why string, meanwhile func()) {
	s.Helper()
	old, files := s.state("x.index")+s.state("x.space"), s.files()
	var said bytes.Buffer
	cmd.Stderr = &said
	s.must(cmd.Start())
	meanwhile()
	cmd.Wait()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(said.String(), why) {
		s.Errorf("%v: %v, saying %q; want status 1 and %q", cmd.Args, cmd.ProcessState, &said, why)
	}
	if s.state("x.index")+s.state("x.space") != old || !slices.Equal(s.files(), files) {
		s.Errorf("%v changed the older output, or left %q", cmd.Args, s.files())
	}
}

func TestNoRoomToWrite(t *testing.T) {
	s := newSite(t)
	for _, w := range writers {
		cmd := exec.Command("sh", "-c", "ulimit -f 1 && exec lexspace "+w.args+" -o "+w.output)
		cmd.Dir = s.dir
		s.expectFailure(cmd, "file too large", func() {})
	}
}

func TestUnwritableFolder(t *testing.T) {
	s := newSite(t)
	program, err := exec.LookPath("lexspace")
	s.must(err)
	var user *syscall.Credential
	if os.Getuid() == 0 { // root may write anywhere, so run as nobody
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
		content, err := os.ReadFile(program)
		s.must(err)
		program = filepath.Join(s.dir, "..", "lexspace")
		s.must(os.WriteFile(program, content, 0o755))
		s.must(os.Chmod(filepath.Join(s.dir, "..", ".."), 0o755))
	}
	for _, dir := range []string{s.dir, filepath.Join(s.dir, "x.index")} {
		s.must(os.Chmod(dir, 0o555))
		defer os.Chmod(dir, 0o755)
	}
	for _, w := range writers {
		for _, output := range []string{w.output, "new"} {
			cmd := s.command(w.args + " -o " + output)
			cmd.Path, cmd.SysProcAttr = program, &syscall.SysProcAttr{Credential: user}
			s.expectFailure(cmd, "permission denied", func() {})
		}
	}
}

func TestInterruptAndSecondWriter(t *testing.T) {
	s := newSite(t)
	for _, args := range []string{"index - -o x.index --append", "index - -o x.index --force", "build - -o x.space"} {
		cmd := s.command(args)
		input, err := cmd.StdinPipe()
		s.must(err)
		s.expectFailure(cmd, "lexspace: interrupted", func() {
			// This is more than a pipe holds, so the command is at work when it returns.
			_, err := input.Write(bytes.Repeat([]byte("some more words\n"), 100_000))
			s.must(err)
			if strings.HasPrefix(args, "index") {
				s.expectFailure(s.command("index ../b.txt -o x.index --append"), "another process is writing", func() {})
			}
			s.must(cmd.Process.Signal(os.Interrupt))
		})
	}
}

func TestHangUpCleansUpButNotUnderNohup(t *testing.T) {
	s := newSite(t)
	hangUp := func(cmd *exec.Cmd, input io.Writer) {
		_, err := input.Write(bytes.Repeat([]byte("some more words\n"), 100_000))
		s.must(err)
		s.must(cmd.Process.Signal(syscall.SIGHUP))
	}
	cmd := exec.Command("sh", "-c", "trap '' HUP && exec lexspace index - -o x.index --force")
	cmd.Dir = s.dir
	input, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	hangUp(cmd, input)
	hangUp(cmd, input)
	s.must(errors.Join(input.Close(), cmd.Wait()))

	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the tests themselves run under nohup")
	}
	cmd = s.command("index - -o x.index --force")
	input, err = cmd.StdinPipe()
	s.must(err)
	s.expectFailure(cmd, "lexspace: interrupted", func() { hangUp(cmd, input) })
}

func TestAKilledDriftIsClearedByTheNext(t *testing.T) {
	s := newSite(t)
	const args = "drift ../b.txt ../a.txt --temp-dir ."
	files := s.files()
	for slices.Equal(s.files(), files) { // a run may end before it is caught
		cmd := s.command(args)
		s.must(cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(ended) == 0 {
			if folders, _ := filepath.Glob(filepath.Join(s.dir, ".lexspace-*.d")); len(folders) > 0 {
				cmd.Process.Kill()
			}
			time.Sleep(time.Millisecond)
		}
		if cmd.ProcessState.ExitCode() > 0 {
			t.Fatal(<-ended)
		}
	}
	s.run(args)
	if left := s.files(); !slices.Equal(left, files) {
		t.Errorf("it left %q", left)
	}
}

func TestForceSparesAPipe(t *testing.T) {
	s := newSite(t)
	s.must(syscall.Mkfifo(filepath.Join(s.dir, "pipe"), 0o666))
	for _, args := range []string{"index ../a.txt -o pipe --force", "build ../a.txt -o pipe --force", "info pipe"} {
		s.expectFailure(s.command(args), "a device", func() {})
	}
}
