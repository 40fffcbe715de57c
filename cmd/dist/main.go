// Dist makes the release archives, and the compiled part of the wheel. Run it at the top of the repository, as make dist does.
//
// An archive holds the program, the manual, shell completions and the notices
// of what the program links. Its bytes depend only on the commit and on Go's version.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	program    = "./cmd/lexspace"
	allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

// A target is a system and a CPU, as Go names them.
type target struct{ os, arch string }

func (t target) name() string { return t.os + "_" + t.arch }

var host = target{runtime.GOOS, runtime.GOARCH}

func main() {
	targets := flag.String("targets", allTargets, "the `list` of archives to make; host is this machine's")
	out := flag.String("o", "dist", "the `folder` to put them in")
	wheel := flag.Bool("wheel", false, "in place of archives, make what the Python package holds of Go")
	flag.Parse()
	log.SetFlags(0)
	var err error
	if *wheel {
		err = stageWheel(*out)
	} else {
		err = release(*out, *targets)
	}
	if err != nil {
		log.Fatal("dist: ", err)
	}
}

func parseTargets(list string) (targets []target, err error) {
	for name := range strings.SplitSeq(list, ",") {
		if system, arch, ok := strings.Cut(name, "/"); ok {
			targets = append(targets, target{system, arch})
		} else if name == "host" {
			targets = append(targets, host)
		} else {
			return nil, fmt.Errorf("a target is host or one of %s, not %q", allTargets, name)
		}
	}
	return targets, nil
}

func release(out, list string) error {
	targets, err := parseTargets(list)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "lexspace-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	common, err := commonFiles(scratch)
	if err != nil {
		return err
	}
	var sums []byte
	for _, t := range targets {
		name, archive, err := t.archive(scratch, common)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

// commonFiles returns what every archive has: the completions and the manual.
func commonFiles(scratch string) (files []file, err error) {
	binary, err := host.build(filepath.Join(scratch, host.name()))
	if err != nil {
		return nil, err
	}
	for _, shell := range [][2]string{{"bash", "lexspace.bash"}, {"zsh", "_lexspace"}, {"fish", "lexspace.fish"}, {"powershell", "lexspace.ps1"}} {
		script, err := output(exec.Command(binary, "completion", shell[0]))
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + shell[1], 0o644, script})
	}
	for _, pattern := range []string{"*.md", "LICEN[CS]E", "docs/*.*"} {
		names, _ := fs.Glob(os.DirFS("."), pattern) // the patterns are well formed
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, 0o644, data})
		}
	}
	return files, nil
}

// archive returns the name and the bytes of the target's archive.
func (t target) archive(scratch string, common []file) (name string, data []byte, err error) {
	path, err := t.build(filepath.Join(scratch, t.name()))
	if err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	version, date, err := stampOf(binary)
	if err != nil {
		return "", nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	files := append([]file{{filepath.Base(path), 0o755, binary}, {"NOTICES.txt", 0o644, notices}}, common...)
	folder := fmt.Sprintf("lexspace_%s_%s", version, t.name())
	if t.os == "windows" {
		data, err = packZip(folder, date, files)
		return folder + ".zip", data, err
	}
	data, err = packTar(folder, date, files)
	return folder + ".tar.gz", data, err
}

// stampOf returns the version of a program, and the time of its commit.
func stampOf(binary []byte) (version string, date time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", date, err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			date, err = time.Parse(time.RFC3339, setting.Value)
			return info.Main.Version, date, err
		}
	}
	return "devel", time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC), nil // no checkout; a zip has no earlier date
}

// build compiles the program for the target into a folder, and returns its path.
func (t target) build(folder string) (string, error) {
	path := filepath.Join(folder, "lexspace")
	if t.os == "windows" {
		path += ".exe"
	}
	_, err := output(t.goCommand("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, program))
	return path, err
}

// goCommand returns the go command for the oldest CPU of the target's kind.
func (t target) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0")
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, &messages)
	}
	return out, nil
}
