package parallel

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/plumbing/fault"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func TestOrderedCommitsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, threads := rapid.IntRange(0, 200).Draw(t, "n"), rapid.IntRange(1, 9).Draw(t, "threads")
		var got, want []int
		for i := range n {
			want = append(want, i*i)
		}
		err := Ordered(context.Background(), threads, n,
			func(_, i int, slot *int) error { runtime.Gosched(); *slot = i * i; return nil },
			func(_ int, slot *int) error { got = append(got, *slot); return nil })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestLoopsStopAtTheFirstFailure(t *testing.T) {
	broken := errors.New("broken")
	failAt := func(i int) error {
		if i == 7 {
			fault.Raise(broken)
		}
		return nil
	}
	pass := func(int, *int) error { return nil }
	for _, threads := range []int{1, 4} {
		for name, err := range map[string]error{
			"for":     For(t.Context(), threads, 1<<40, func(_, i int) error { return failAt(i) }),
			"produce": Ordered(t.Context(), threads, 1<<40, func(_, i int, _ *int) error { return failAt(i) }, pass),
			"commit":  Ordered(t.Context(), threads, 1<<40, func(int, int, *int) error { return nil }, func(i int, _ *int) error { return failAt(i) }),
		} {
			if err != broken {
				t.Errorf("%s on %d threads: got %v", name, threads, err)
			}
		}
	}
}

func TestLoopsStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Spans(ctx, 3, 1<<40, 1, func(_, _, _ int) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestRunWaitsForEveryWorker(t *testing.T) {
	for range 100 {
		var ran [5]bool
		Run(t.Context(), len(ran), func(_ context.Context, worker int) error { ran[worker] = true; return nil })
		if slices.Contains(ran[:], false) {
			t.Fatalf("ran %v", ran)
		}
	}
}
