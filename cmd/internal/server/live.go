package server

// Taking up rebuilt files. When they have changed and then kept still for one
// look, a second set of models is opened and verified beside the first. Later
// requests get the new set, and the old is closed when its last call returns.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

// A stamp is the state of a file, or of a folder's files.
type stamp []os.FileInfo

func stampOf(path string) (s stamp) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	} else if !info.IsDir() {
		return stamp{info}
	}
	entries, _ := os.ReadDir(path) // opening the index says what is wrong with it
	for _, entry := range entries {
		if !entry.IsDir() && !store.IsPending(entry.Name()) {
			s = append(s, stampOf(filepath.Join(path, entry.Name()))...)
		}
	}
	return s
}

func (s stamp) equal(other stamp) bool {
	return slices.EqualFunc(s, other, func(a, b os.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
	})
}

type stamps struct{ index, space, senses stamp }

func stampsOf(p service.Paths) stamps {
	return stamps{stampOf(p.Index), stampOf(p.Space), stampOf(p.Senses)}
}

func (s stamps) equal(other stamps) bool {
	return s.index.equal(other.index) && s.space.equal(other.space) && s.senses.equal(other.senses)
}

// limit makes the index's size the memory budget, if opts has none. The caches
// of a batch may be many times that, and a server would be long in filling them.
func (s stamps) limit(opts job.Options) job.Options {
	const least = 128 << 20 // a quarter of it, for each cache, holds all that a small corpus needs
	if opts.Memory == 0 {
		for _, file := range s.index {
			opts.Memory += file.Size()
		}
		opts.Memory = min(max(opts.Memory, least), job.DefaultMemory())
	}
	return opts
}

// A generation is the models of one state of the files.
type generation struct {
	*service.Models
	stamps stamps
	calls  sync.WaitGroup
}

// live holds the generation that new requests get.
type live struct {
	paths    service.Paths
	opts     job.Options
	mu       sync.RWMutex
	now      *generation
	retiring sync.WaitGroup
}

func openLive(paths service.Paths, opts job.Options) (*live, error) {
	seen := stampsOf(paths) // first, so that a change while opening is noticed
	models, err := service.Open(paths, seen.limit(opts))
	return &live{paths: paths, opts: opts, now: &generation{Models: models, stamps: seen}}, err
}

// borrow returns the models, which stay open until calls.Done.
func (l *live) borrow() *generation {
	l.mu.RLock()
	defer l.mu.RUnlock()
	l.now.calls.Add(1)
	return l.now
}

func (l *live) watch(ctx context.Context, every time.Duration, reloaded func(error)) {
	tried := l.now.stamps
	last := tried
	ticks := time.Tick(every)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		seen := stampsOf(l.paths)
		if seen.equal(last) && !seen.equal(tried) {
			err := l.reload(ctx, seen)
			if ctx.Err() == nil {
				reloaded(err)
			}
			tried = seen
		}
		last = seen
	}
}

func (l *live) reload(ctx context.Context, seen stamps) error {
	models, err := service.Open(l.paths, seen.limit(l.opts))
	if err != nil {
		return err
	}
	old := l.now
	if !seen.index.equal(old.stamps.index) {
		err = models.Index.Check(ctx, l.opts)
	}
	if err == nil && !seen.space.equal(old.stamps.space) {
		err = models.Space.Check(ctx, l.opts)
	}
	if err != nil {
		models.Close()
		return err
	}
	l.mu.Lock()
	l.now = &generation{Models: models, stamps: seen}
	l.mu.Unlock()
	l.retiring.Go(func() {
		old.calls.Wait()
		old.Close()
	})
	return nil
}

func (l *live) close() {
	l.now.Close()
	l.retiring.Wait()
}
