// A limit is the longest of moving a job's bytes and doing its arithmetic, since
// these may overlap, plus what the interface costs with nothing to do. Inputs
// are taken to be in the page cache, and outputs must reach the disk. Work is
// counted low, so a gap says where to look, not how much can be won; and data
// that stays in the CPU's caches can beat its limit.

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/bench/internal/timing"
)

// work is the least that a job must do.
type work struct {
	read, written float64 // bytes
	flops         float64
	byteOps       float64 // multiplications and additions of bytes
}

type machine struct {
	memory, disk, flops, byteOps    float64 // a second, on all cores
	fetch, sync, process, roundTrip float64 // seconds
}

// limit returns a job's least time, and its largest part.
func (m machine) limit(w work, through string) (seconds float64, bound string) {
	var disk float64
	if w.written > 0 {
		disk = m.sync + w.written/m.disk
	}
	times := []float64{m.fetch + w.read/m.memory, disk, w.flops/m.flops + w.byteOps/m.byteOps}
	seconds = slices.Max(times)
	bound = []string{"memory", "disk", "arithmetic"}[slices.Index(times, seconds)]
	idle := map[string]float64{"command": m.process, "HTTP": m.roundTrip}[through]
	if idle > seconds {
		bound = map[string]string{"command": "start-up", "HTTP": "round trip"}[through]
	}
	return seconds + idle, bound
}

func (m machine) String() string {
	return fmt.Sprintf("%d threads, %s kernels. Memory: %.1f GB/s, and %s for one fetch. Disk: %.2f GB/s, and %s to sync.\n"+
		"Arithmetic: %.0f GFLOP/s, and %.0f G/s on bytes. An empty Go program: %s. An empty HTTP request: %s.",
		runtime.GOMAXPROCS(0), asm.Active(), m.memory/1e9, duration(m.fetch), m.disk/1e9, duration(m.sync),
		m.flops/1e9, m.byteOps/1e9, duration(m.process), duration(m.roundTrip))
}

func measureMachine(ctx context.Context, dir string) (m machine, failed error) {
	// best returns the seconds of the fastest of some runs.
	best := func(runs int, run func() error) float64 {
		least := math.Inf(1)
		for ; runs > 0 && failed == nil; runs-- {
			start := time.Now()
			failed = run()
			least = min(least, time.Since(start).Seconds())
		}
		return least
	}
	threads := runtime.GOMAXPROCS(0)
	// rate returns how much all threads do in a second, if a call does so much.
	rate := func(amount int, prepare func(thread int) (call func())) float64 {
		calls := make([]func(), threads)
		for i := range calls {
			calls[i] = prepare(i)
		}
		return float64(threads) * float64(amount) / best(5, func() error {
			var all sync.WaitGroup
			for _, call := range calls {
				all.Go(call)
			}
			all.Wait()
			return nil
		})
	}
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }

	const floats = 1 << 27 // half a gigabyte, which is past the caches
	large, share := ones(floats), floats/threads
	m.memory = rate(4*share, func(thread int) func() {
		mine := large[thread*share:][:share]
		return func() { asm.Dot(mine[:share/2], mine[share/2:][:share/2]) }
	})
	const hops = 100_000
	at := uint32(0)
	m.fetch = best(3, func() error {
		for range hops { // each address waits for the last value
			at = (at*1664525 + 1013904223 + math.Float32bits(large[at])) % floats
		}
		return nil
	}) / hops

	const rows, dims, repeats = 512, 320, 10
	m.flops = rate(repeats*2*rows*dims*dims, func(int) func() {
		a, b, c := ones(rows*dims), ones(dims*dims), ones(rows*dims)
		return func() {
			for range repeats {
				asm.MulAdd(c, dims, a, dims, 1, b, dims, rows, dims, dims)
			}
		}
	})
	const probes, tiles = 96, 500
	m.byteOps = rate(2*tiles*probes*asm.TileRows*dims, func(int) func() {
		var p asm.Probes
		p.Reset(dims)
		for range probes {
			p.Add(append(make([]float32, dims-1), 1))
		}
		masks, tile := make([]uint64, probes), make([]uint32, asm.TileRows*asm.QuantisedWords(dims))
		return func() {
			for range tiles {
				p.Prefilter(masks, tile)
			}
		}
	})

	noise := make([]byte, 1<<20) // which no file system can compress
	rand.NewChaCha8([32]byte{}).Read(noise)
	const files, blocks = 8, 16
	m.sync = best(5, func() error { return writeSynced(dir, noise[:1], 1) })
	m.disk = float64(files*blocks*len(noise)) / best(2, func() error { // at once, so that copying and syncing overlap
		var all sync.WaitGroup
		var errs [files]error
		for i := range errs {
			all.Go(func() { errs[i] = writeSynced(dir, noise, blocks) })
		}
		all.Wait()
		return errors.Join(errs[:]...)
	})

	source, empty := filepath.Join(dir, "empty.go"), filepath.Join(dir, "empty.exe")
	if err := errors.Join(failed, os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o666)); err != nil {
		return m, err
	} else if _, _, err := timing.Command(ctx, nil, "go", "build", "-o", empty, source); err != nil {
		return m, err
	}
	m.process = best(20, func() error {
		_, _, err := timing.Command(ctx, nil, empty)
		return err
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "{}") }))
	defer server.Close()
	m.roundTrip = best(200, func() error { return post(ctx, server.URL, "{}") })
	return m, failed
}

func writeSynced(dir string, block []byte, times int) error {
	f, err := os.CreateTemp(dir, "disk")
	if err != nil {
		return err
	}
	for ; times > 0 && err == nil; times-- {
		_, err = f.Write(block)
	}
	return errors.Join(err, f.Sync(), f.Close())
}
