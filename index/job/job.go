// Package job has what callers pass to every long call: its limits, and a way to hear of its progress.
package job

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Options limit a long call. None of them changes its result.
// The zero value uses the whole machine and reports nothing.
type Options struct {
	Threads  int            // 0 means one for each core
	Memory   int64          // bytes; 0 means [DefaultMemory]
	TempDir  string         // where work that does not fit is spilled; "" means beside the output
	Progress func(Progress) // called by one goroutine at a time; it must return quickly
}

// Workers returns the number of threads to use.
func (o Options) Workers() int {
	if o.Threads > 0 {
		return o.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// WorkersWith is [Options.Workers] for a loop in which each worker needs so many
// bytes of its own. Together they take at most an eighth of the budget.
func (o Options) WorkersWith(bytes int) int { return o.afford(o.Workers(), bytes) }

// DiskWorkers is [Options.WorkersWith] for workers that wait for the disk about
// half the time, so that there are twice as many.
func (o Options) DiskWorkers(bytes int) int { return o.afford(2*o.Workers(), bytes) }

func (o Options) afford(workers, bytes int) int {
	return int(min(int64(workers), max(2, o.Budget()/8/int64(max(bytes, 1)))))
}

// Budget returns the number of bytes that the call may keep resident.
func (o Options) Budget() int64 {
	if o.Memory > 0 {
		return o.Memory
	}
	return DefaultMemory()
}

// DefaultMemory is three quarters of the least of the machine's memory, an
// enclosing cgroup's limit and a Slurm allocation: a job may pass its budget
// by a quarter.
func DefaultMemory() int64 { return defaultMemory() }

var defaultMemory = sync.OnceValue(func() int64 {
	least := uint64(1 << 50)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromSlurm} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int64(least / 4 * 3)
})

// fromSlurm reads the allocation that sbatch exports, in MiB. A job that was submitted from another
// allocation may inherit that one's variable beside its own. Nothing says which is which, and the less is safe.
func fromSlurm() (uint64, error) {
	number := func(name string) uint64 {
		n, _ := strconv.ParseUint(os.Getenv(name), 10, 32) // unset means no limit
		return n
	}
	perNode := number("SLURM_MEM_PER_NODE")
	perCPUs := number("SLURM_MEM_PER_CPU") * max(1, number("SLURM_CPUS_ON_NODE"))
	return min(cmp.Or(perNode, perCPUs), cmp.Or(perCPUs, perNode)) << 20, nil
}

// Progress says how far one stage of a call has come.
type Progress struct {
	Stage string // such as "reading"
	Unit  string // such as "bytes" or "words"
	Done  int64
	Total int64 // 0 if unknown
}

// A Meter reports the progress of one stage. Goroutines may share it.
type Meter struct {
	mu     sync.Mutex
	now    Progress
	report func(Progress)
}

// Stage announces a stage and returns its meter.
func (o Options) Stage(name, unit string, total int64) *Meter {
	m := &Meter{now: Progress{Stage: name, Unit: unit, Total: total}, report: o.Progress}
	m.Add(0)
	return m
}

// Add reports n more units done.
func (m *Meter) Add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now.Done += n
	m.report(m.now)
}
