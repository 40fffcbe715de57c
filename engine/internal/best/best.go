// Package best picks the first few of many values without sorting them all.
package best

import "slices"

// Of returns the first n values in the order of compare, sorted. It reorders
// values, and the result is their start. No two values may compare as equal.
func Of[T any](values []T, n int, compare func(a, b T) int) []T {
	n = min(n, len(values))
	// Quickselect: all that is before lo is among the first n, and nothing from hi on.
	for lo, hi, tries := 0, len(values), 64; lo < n && n < hi; tries-- {
		if tries == 0 { // the pivots were unlucky
			slices.SortFunc(values[lo:hi], compare)
			break
		}
		middle := (lo + hi) / 2
		values[middle], values[hi-1] = values[hi-1], values[middle]
		pivot, at := values[hi-1], lo
		for i := lo; i < hi-1; i++ {
			if compare(values[i], pivot) < 0 {
				values[i], values[at] = values[at], values[i]
				at++
			}
		}
		if values[hi-1], values[at] = values[at], pivot; at < n {
			lo = at + 1
		} else {
			hi = at
		}
	}
	slices.SortFunc(values[:n], compare)
	return values[:n]
}
