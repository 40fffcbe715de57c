//go:build unix

// How each command of the manual is tested. Most are run as they stand. Those
// that need an outside tool or much compiling are run only in a long run, as in
// .ci/run, and those that act on the checkout are left to CI.

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
)

var longRun = os.Getenv("LEXSPACE_LONG") != "" || os.Getenv("CI") != "" && os.Getenv("LEXSPACE_PYTHON") != ""

// onCheckout lists the commands that install the program or need a cluster, which cmd/dist's tests and CI run.
var onCheckout = []string{
	"go generate",
	"go install ./cmd/lexspace",
	"go install github.com/lexspace/lexspace/cmd/lexspace@latest",
	".ci/slurm go test -run TestSlurm ./cmd/lexspace",
	".ci/wheel",
	"pip install ./cmd/liblexspace",
	"pip install dist/lexspace-*.whl",
	"pip install git+https://github.com/lexspace/lexspace#subdirectory=cmd/liblexspace",
}

// benchFlags are added to each benchmark's own, to keep it short and spare it building the program.
var benchFlags = map[string]string{
	"./bench":             "-lexspace lexspace -runs 1 -words 1000",
	"./bench/cluster":     "-lexspace lexspace -words 3000 -tasks 2",
	"./bench/chart":       "-lexspace lexspace -runs 1",
	"./bench/fitgaps":     "-weights weights.txt -epochs 1",
	"./bench/gocomments":  "",
	"./bench/load":        "-lexspace lexspace -clients 2 -time 1s",
	"./bench/pseudowords": "-wordnet wordnet -pairs 1 -min 20",
	"./bench/serial":      "",
	"./bench/split":       "",
	"./bench/survey":      "-lexspace lexspace -time 1ms -shapes tiny -rows ^(index|similar)$",
	"./bench/table2":      "",
	"./bench/table26":     "-seeds 2",
	"./bench/thesaurus":   "",
	"./bench/tasks":       "-lexspace lexspace -runs 1 -gaps 5",
	"./bench/titles":      "",
}

// dispatch is the shell's way to run a program.
func (p *page) dispatch(execute interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		err := p.run(ctx, args, func(args ...string) error { return execute(ctx, args) })
		if err != nil {
			return fmt.Errorf("%s: %v", strings.Join(args, " "), err) // not an exit status, so that it ends the script
		}
		return nil
	}
}

func (p *page) run(ctx context.Context, args []string, execute func(...string) error) error {
	if slices.Contains(onCheckout, strings.Join(args, " ")) {
		return nil
	}
	program, verb := strings.TrimPrefix(args[0], "bin/"), ""
	if len(args) > 1 {
		verb = args[1]
	}
	switch {
	case program == "lexspace" && verb == "serve":
		return p.serve(args[1:])
	case program == "lexspace":
		return execute(append([]string{program}, args[1:]...)...)
	case slices.Contains([]string{"cat", "cut", "head", "mkdir", "mv", "sort", "tail"}, program):
		return execute(args...)
	case program == "curl":
		return p.curl(args, execute)
	case program == "go" && verb == "run" && len(args) > 2:
		return p.goRun(args[2], args[3:], execute)
	case program == "go" && verb == "test":
		return p.goTest(interp.HandlerCtx(ctx).Env, args[2:], execute)
	case program == "make" && verb == "lib":
		return p.withLibrary(execute, "ln", "-s", filepath.Dir(libraryPath), "bin")
	case program == "make" && verb == "lib-compare" && len(args) > 2:
		return p.withLibrary(execute, append([]string{"make", "-C", checkout, "--old-file=lib", verb, "ROUNDS=1"}, p.absolute(args[2:])...)...)
	case program == "make": // any other target works on the checkout, so make only plans it
		return p.long(execute, "make", "--dry-run", "-C", checkout, verb)
	case program == "cc":
		if err := p.long(execute, args...); err != nil || !longRun {
			return err
		}
		return execute("./a.out")
	case program == "python3":
		return p.withLibrary(execute, args...)
	}
	return errors.New("unknown command: say in docs_commands_test.go how it is tested")
}

// long runs a command in a long run, which must have make, a C compiler and LEXSPACE_PYTHON.
func (p *page) long(execute func(...string) error, args ...string) error {
	if !longRun {
		p.t.Logf("left for a long run: %s", strings.Join(args, " "))
		return nil
	} else if os.Getenv("LEXSPACE_PYTHON") == "" {
		return errors.New("a long run needs LEXSPACE_PYTHON, a Python with NumPy and gensim")
	}
	return execute(args...)
}

// libraryPath is where make lib puts the C library.
var libraryPath = filepath.Join(checkout, "bin", "liblexspace."+cmp.Or(map[string]string{"darwin": "dylib"}[runtime.GOOS], "so"))

var makeLibrary = sync.OnceValue(func() error {
	if out, err := exec.Command("make", "-C", checkout, "lib").CombinedOutput(); err != nil {
		return fmt.Errorf("make lib: %w\n%s", err, out)
	}
	return nil
})

// withLibrary is [page.long] for a command that needs the C library, which all pages share.
func (p *page) withLibrary(execute func(...string) error, args ...string) error {
	return p.long(func(args ...string) error {
		if err := makeLibrary(); err != nil {
			return err
		}
		return execute(args...)
	}, args...)
}

// absolute spells out the page's files, for a command that runs in the checkout.
func (p *page) absolute(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		at := strings.Index(arg, "=") + 1
		if _, err := os.Stat(filepath.Join(p.dir, arg[at:])); err == nil && namesFileAlone.MatchString(arg[at:]) {
			args[i] = arg[:at] + filepath.Join(p.dir, arg[at:])
		}
	}
	return args
}

var namesFileAlone = regexp.MustCompile(`^[\w-]+\.\w+$`)

// serve starts a server on a free loopback port, until the page ends.
func (p *page) serve(args []string) error {
	server := exec.CommandContext(p.t.Context(), "lexspace", append(args, "--host", "127.0.0.1", "--port", "0")...)
	server.Dir = p.dir
	out, err := server.StdoutPipe()
	if err != nil {
		return err
	} else if err := server.Start(); err != nil {
		return err
	}
	p.t.Cleanup(func() { server.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	p.server = strings.TrimSuffix(address, "/\n")
	return err
}

// curl sends a request for the default port to the page's server, and no other request.
func (p *page) curl(args []string, execute func(...string) error) error {
	path, ok := strings.CutPrefix(strings.Join(args[1:min(2, len(args))], ""), "localhost:"+serveCommand().Flag("port").DefValue+"/")
	if !ok || p.server == "" || len(args) != 4 || args[2] != "-d" {
		return errors.New("the page started no server there, or this is not curl URL -d BODY")
	} else if _, err := exec.LookPath("curl"); err != nil && !longRun {
		p.t.Log(err)
		return nil
	}
	return execute("curl", "-q", "--silent", "--show-error", "--fail", "--noproxy", "*", p.server+"/"+path, "-d", args[3])
}

// goRun builds a benchmark in the checkout, and runs it on the page's stand-ins.
func (p *page) goRun(pkg string, args []string, execute func(...string) error) error {
	flags, ok := benchFlags[pkg]
	if !ok {
		return errors.New("unknown command: add it to benchFlags")
	}
	program := filepath.Join(p.dir, filepath.Base(pkg)+".exe")
	if err := execute("go", "build", "-C", checkout, "-buildvcs=false", "-o", program, pkg); err != nil {
		return err
	}
	end := 0 // of its flags, which all take a value
	for ; end < len(args) && strings.HasPrefix(args[end], "-"); end++ {
		if !strings.Contains(args[end], "=") {
			end++
		}
	}
	command := slices.Concat([]string{program}, args[:end], strings.Fields(flags), args[end:])
	if slices.ContainsFunc(args, regexp.MustCompile(`gensim|fasttext`).MatchString) {
		return p.long(execute, command...)
	}
	return execute(command...)
}

// goTest checks that a go test command selects tests, and that they read its
// variables. CI runs all tests anyway, so LEXSPACE_LONG adds only the commands
// that do more: those with benchmarks, fuzzing or data, which take minutes to compile and set up.
func (p *page) goTest(env expand.Environ, args []string, execute func(...string) error) error {
	source, err := testSources(args)
	if err != nil {
		return err
	}
	more := !slices.Equal(args, p.absolute(args))
	for name, variable := range env.Each {
		if value := variable.String(); strings.HasPrefix(name, "LEXSPACE_") && name != "LEXSPACE_LIBRARY" && value != os.Getenv(name) {
			if more = more || strings.HasPrefix(value, p.dir); name != "LEXSPACE_ISA" && !strings.Contains(source, `"`+name+`"`) {
				return fmt.Errorf("no test there reads %s", name)
			}
		}
	}
	for flag, prefix := range map[string]string{"-run": "Test", "-bench": "Benchmark", "-fuzz": "Fuzz"} {
		at := slices.Index(args, flag) + 1
		if at == 0 || at == len(args) || args[at] == "^$" {
			continue
		}
		top, _, _ := strings.Cut(args[at], "/")
		pattern, err := regexp.Compile(top)
		if err != nil {
			return err
		}
		functions := regexp.MustCompile(`(?m)^func (`+prefix+`\w*)\(`).FindAllStringSubmatch(source, -1)
		if !slices.ContainsFunc(functions, func(f []string) bool { return pattern.MatchString(f[1]) }) {
			return fmt.Errorf("%s %s selects nothing", flag, args[at])
		}
		more = more || flag != "-run"
	}
	if !more || os.Getenv("LEXSPACE_LONG") == "" {
		return nil
	}
	brief := []string{"go", "test", "-C", checkout, "-run", "^$", "-benchtime", "1x", "-fuzztime", "1x"}
	return p.long(execute, append(brief, p.absolute(args)...)...)
}

// testSources returns the text of the tests in the packages among args.
func testSources(args []string) (string, error) {
	var all strings.Builder
	for _, arg := range args {
		if !strings.HasPrefix(arg, "./") {
			continue
		}
		folder, below := strings.CutSuffix(arg, "...")
		root := filepath.Join(checkout, folder)
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") || !below && filepath.Dir(path) != root {
				return err
			}
			source, err := os.ReadFile(path)
			all.Write(source)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	if all.Len() == 0 {
		return "", errors.New("it selects nothing: name a package that has tests")
	}
	return all.String(), nil
}
