// Serial profiles a build on many threads, and says how much of its processor
// time only one thread can do at once, and where threads wait for a lock. It needs
// no more cores than there are.
//
//	go run ./bench/serial -corpus corpus.txt -preset ri2001
//
// A sample is serial if it is outside every parallel loop, or under one of the
// functions in [alone]. The collector's own threads count as parallel.
package main

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the corpus may quote Chinese or Japanese
)

var (
	// alone is what runs inside a parallel loop, but under a lock or as a single task.
	alone = regexp.MustCompile(`parallel\.inOrder|\(\*gatherer\)\.readRound\.func1$|vocab\.New$|matrix\.Function`)
	// waitsForDisk is the system's side of reading the text and writing the output.
	waitsForDisk = regexp.MustCompile(`^os\.\(\*File\)\.Read$|\(\*PendingFile\)\.(Write|writeDirectly|publish)$`)
	inLoop       = regexp.MustCompile(`parallel\.\(\*team\)\.work$`)
)

func main() {
	corpus := flag.String("corpus", "", "the text to build from")
	preset := flag.String("preset", "default", "the build's preset")
	threads := flag.Int("threads", 64, "threads")
	memory := flag.Int64("memory", 0, "the budget in MiB, or 0 for the default")
	timing.Main(func(ctx context.Context, dir string) error {
		return run(ctx, *corpus, *preset, job.Options{Threads: *threads, Memory: *memory << 20, TempDir: dir})
	})
}

func run(ctx context.Context, corpus, preset string, opts job.Options) error {
	debug.SetGCPercent(400) // as the command does
	runtime.SetMutexProfileFraction(1)
	var cpu, locks bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	err := build(ctx, corpus, preset, opts)
	pprof.StopCPUProfile()
	return cmp.Or(err, pprof.Lookup("mutex").WriteTo(&locks, 0),
		report("serial", cpu.Bytes(), serialPlace),
		report("the disk's own, left out of that", cpu.Bytes(), diskPlace),
		report("waiting for a lock", locks.Bytes(), firstOfOurs))
}

func build(ctx context.Context, path, preset string, opts job.Options) error {
	settings, err := space.Preset(preset)
	if err != nil {
		return err
	}
	sources, _, err := text.Find(ctx, []string{path}, text.Format{}, opts)
	if err != nil {
		return err
	}
	corpus, err := index.Read(ctx, index.Input{Sources: sources}, opts)
	if err != nil {
		return err
	}
	defer corpus.Close()
	corpus.Disposable = true
	_, err = space.Build(ctx, filepath.Join(opts.TempDir, "out.space"), corpus, settings, opts)
	return err
}

// serialPlace names the function that makes a stack serial, or returns "". The stack starts at its leaf.
func serialPlace(stack []string) string {
	if diskPlace(stack) != "" {
		return ""
	}
	if i := slices.IndexFunc(stack, alone.MatchString); i >= 0 {
		return short(stack[i])
	}
	if slices.ContainsFunc(stack, inLoop.MatchString) {
		return ""
	}
	return firstOfOurs(stack)
}

func diskPlace(stack []string) string {
	if i := slices.IndexFunc(stack, waitsForDisk.MatchString); i >= 0 {
		return short(stack[i])
	}
	return ""
}

func firstOfOurs(stack []string) string {
	for _, function := range stack {
		if strings.HasPrefix(function, "github.com/lexspace/") {
			return short(function)
		}
	}
	return ""
}

// short drops a function's folders and type arguments.
func short(function string) string {
	name, _, _ := strings.Cut(function, "[")
	return filepath.Base(name)
}

// report prints the time of a profile's samples that have a place, and the leading places.
func report(title string, encoded []byte, place func(stack []string) string) error {
	p, err := profile.ParseData(encoded)
	if err != nil {
		return err
	}
	var all, placed float64
	seconds := map[string]float64{}
	for _, sample := range p.Sample {
		var stack []string
		for _, location := range sample.Location {
			for _, line := range location.Line {
				stack = append(stack, line.Function.Name)
			}
		}
		took := float64(sample.Value[1]) / 1e9
		all += took
		if name := place(stack); name != "" {
			placed += took
			seconds[name] += took
		}
	}
	fmt.Printf("%s: %.2f s of %.2f s, %.1f%%\n", title, placed, all, 100*placed/max(all, 1e-9))
	places := slices.SortedFunc(maps.Keys(seconds), func(a, b string) int { return cmp.Compare(seconds[b], seconds[a]) })
	for _, name := range places[:min(len(places), 12)] {
		fmt.Printf("  %6.2f s  %s\n", seconds[name], name)
	}
	return nil
}
