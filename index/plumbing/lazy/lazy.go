// Package lazy is plumbing: it keeps work that few commands need out of every program's start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled pattern. It compiles it on the first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
