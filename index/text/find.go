package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Skipped counts what [Find] left out.
type Skipped struct {
	Hidden     int // entries whose names start with a dot
	Cycles     int // links to a folder that contains them
	Own        int // lexspace's own files
	Special    int // broken links, pipes, sockets and devices in folders
	Repeats    int // files that were named twice
	Side       int // entries that come with a data set, such as its README or _SUCCESS
	Unfinished int // shards that are still being written or fetched
}

// Find lists the sources under paths, in the order given. A folder is read in
// byte order of path, and "-" is standard input. Each file is opened and its
// start checked against format, so that a bad one stops a job before it begins.
// Small files are read whole, once, and their sources hold what was read.
func Find(ctx context.Context, paths []string, format Format, opts job.Options) ([]Source, Skipped, error) {
	format, err := format.Canonical()
	if err != nil {
		return nil, Skipped{}, err
	}
	f := finder{ctx: ctx, seen: map[string]bool{}}
	for _, path := range paths {
		if err := f.add(path); err != nil {
			return nil, f.skipped, err
		}
	}
	f.seen = nil
	if err := f.check(format.opener(opts), opts.Workers()); err != nil {
		return nil, f.skipped, err
	}
	for _, span := range f.folders {
		if files := f.found[span[0]:span[1]]; isDataSet(files) {
			for i := range files {
				if files[i].role == paperwork {
					files[i].role = sideFile
				}
			}
		}
	}
	sources := make([]Source, 0, len(f.found))
	for _, c := range f.found {
		switch {
		case c.role == sideFile:
			f.skipped.Side++
		case c.problem == nil:
			sources = append(sources, c.Source)
		case errors.Is(c.problem, formats.ErrOwnFile) && c.inFolder:
			f.skipped.Own++
		default:
			return nil, f.skipped, c.problem
		}
	}
	if len(sources) == 0 {
		return nil, f.skipped, fmt.Errorf("no text files in %s", strings.Join(paths, ", "))
	}
	return sources, f.skipped, nil
}

type finder struct {
	ctx     context.Context
	found   []candidate
	folders [][2]int        // where each named folder's files start and end in found
	seen    map[string]bool // paths with links resolved
	skipped Skipped
}

type candidate struct {
	Source
	inFolder bool
	role     role
	problem  error
}

// opensAtOnce is how many files are opened at a time, however few the threads. For a small
// file that is not cached, opening and reading are nearly all waiting, and a disk can serve many.
const opensAtOnce = 16

// check notes the problem of each file that was found.
func (f *finder) check(opener formats.Opener, threads int) error {
	each := func(workers int, try func(worker int, s *Source) error) error {
		return parallel.For(f.ctx, workers, len(f.found), func(worker, i int) error {
			if c := &f.found[i]; c.Path != "" && c.problem == nil {
				c.problem = try(worker, &c.Source)
			}
			return nil
		})
	}
	var room atomic.Int64
	room.Store(opener.Budget / heldShare)
	if err := each(max(threads, opensAtOnce), func(_ int, s *Source) error { return s.measure(&room) }); err != nil {
		return err
	}
	opener.Trial = true
	openers := slices.Repeat([]formats.Opener{opener}, threads)
	return each(threads, func(worker int, s *Source) error { return s.check(f.ctx, &openers[worker]) })
}

func (f *finder) add(path string) error {
	if path == "-" {
		f.keep(candidate{Source: Stream("standard input", os.Stdin)}, path)
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file or folder", path)
	} else if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() { // a pipe, as from <(command)
		f.keep(candidate{Source: Source{Name: path, stream: func() (io.ReadCloser, error) { return os.Open(path) }}}, path)
		return nil
	}
	real, err := resolve(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		f.keep(candidate{Source: Source{Name: filepath.Clean(path), Path: real}}, real)
		return nil
	}
	var files []candidate
	if err := f.walk(&files, path, []string{real}); err != nil {
		return err
	}
	slices.SortFunc(files, func(a, b candidate) int {
		return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name))
	})
	f.found = slices.Grow(f.found, len(files))
	start := len(f.found)
	for _, file := range files {
		f.keep(file, file.Path)
	}
	f.folders = append(f.folders, [2]int{start, len(f.found)})
	return nil
}

func (f *finder) keep(c candidate, identity string) {
	if f.seen[identity] {
		f.skipped.Repeats++
		return
	}
	f.seen[identity] = true
	f.found = append(f.found, c)
}

// walk adds the files under dir. The last of ancestors is dir with its links resolved.
func (f *finder) walk(files *[]candidate, dir string, ancestors []string) error {
	parent := ancestors[len(ancestors)-1]
	entries, err := os.ReadDir(parent)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		role := roleOf(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			f.skipped.Hidden++
			continue
		case role == sideFile:
			f.skipped.Side++
			continue
		case role == unfinished:
			f.skipped.Unfinished++
			continue
		}
		name, real := filepath.Join(dir, entry.Name()), filepath.Join(parent, entry.Name())
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if real, err = resolve(real); errors.Is(err, fs.ErrPermission) {
				return err
			} else if err != nil {
				f.skipped.Special++
				continue
			}
		}
		if !kind.IsRegular() {
			info, err := os.Stat(real)
			if err != nil {
				return err
			}
			kind = info.Mode()
		}
		switch {
		case kind.IsRegular():
			*files = append(*files, candidate{Source: Source{Name: name, Path: real}, inFolder: true, role: role})
		case !kind.IsDir():
			f.skipped.Special++
		case slices.ContainsFunc(ancestors, func(a string) bool { return contains(real, a) }):
			f.skipped.Cycles++
		default:
			if err := f.walk(files, name, append(ancestors, real)); err != nil {
				return err
			}
		}
	}
	return nil
}

// contains reports whether path is dir or lies under it. Both must be absolute.
func contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
