package eval

import (
	"fmt"
	"strings"
)

// A Half selects items of a test, so that settings can be chosen on one half
// and reported on the other. The zero value selects them all.
type Half string

// Items are counted from 1, in file order.
const (
	All  Half = "all"
	Odd  Half = "odd"
	Even Half = "even"
)

// ParseHalf returns the Half with the given name.
func ParseHalf(name string) (Half, error) {
	switch h := Half(strings.ToLower(name)); h {
	case All, Odd, Even:
		return h, nil
	}
	return "", fmt.Errorf("unknown half %q: use all, odd or even", name)
}

// Select returns the items in the half.
func Select[T any](half Half, items []T) (selected []T) {
	for i, item := range items {
		if odd := i%2 == 0; odd && half != Even || !odd && half != Odd {
			selected = append(selected, item)
		}
	}
	return selected
}
