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

// SplitRowsFrom makes threads share the rows of words that occur n times, until the test ends.
func SplitRowsFrom(t *testing.T, n int) {
	old := count.MinHeavy
	count.MinHeavy = n
	t.Cleanup(func() { count.MinHeavy = old })
}
