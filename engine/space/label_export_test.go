package space

import (
	"testing"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/train"
)

// Label returns the label of a name.
func Label(name string, s Settings) (plus, minus []uint16) {
	var l train.Label
	l.Draw(name, s.plan(0).Labels)
	return l.Plus, l.Minus
}

// SplitRowsFrom treats the words that occur n times as common, until the test ends: threads share their rows, and runs tally them.
func SplitRowsFrom(t *testing.T, n int) {
	heavy, windows := count.MinHeavy, count.MaxWindows
	count.MinHeavy, count.MaxWindows = n, n
	t.Cleanup(func() { count.MinHeavy, count.MaxWindows = heavy, windows })
}
