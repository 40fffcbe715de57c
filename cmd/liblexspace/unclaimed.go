//go:build cgo

package main

import (
	"slices"
	"sync"
)

// maxUnclaimed is what lexspace.h promises: enough for that many threads to ask again.
const maxUnclaimed = 16

// A question is all that an answer depends on.
type question struct {
	function, name, text string
	top                  int
}

type keptAnswer struct {
	question
	*answer
}

// unclaimed holds the latest answers that did not fit their buffers.
type unclaimed struct {
	mu   sync.Mutex
	kept []keptAnswer
}

func (u *unclaimed) keep(q question, a *answer) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.kept) == maxUnclaimed {
		u.kept = slices.Delete(u.kept, 0, 1)
	}
	u.kept = append(u.kept, keptAnswer{q, a})
}

// take removes and returns the answer to q, or nil.
func (u *unclaimed) take(q question) *answer {
	u.mu.Lock()
	defer u.mu.Unlock()
	for i, k := range u.kept {
		if k.question == q {
			u.kept = slices.Delete(u.kept, i, i+1)
			return k.answer
		}
	}
	return nil
}
