package index

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/lexspace/lexspace/index/vocab"
)

// ErrFilter is wrapped by the error for a condition that cannot be read, or that names no field of the index.
var ErrFilter = errors.New("bad filter")

// A condition compares a field's values with a wanted one, such as year>=1990.
type condition struct {
	field, operator, wanted string

	// For = and !=, the alternatives in lower case, by their kind.
	texts   map[string]bool
	numbers map[float64]bool
	globs   []vocab.Glob
}

// maxGlobs bounds the work on one value, between two looks at a context. Other alternatives cost nothing.
const maxGlobs = 100

var (
	conditionParts = lazy.Regexp(`(?s)^\s*(.*?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*$`)
	// alternative matches up to a bar, and literalPart up to an asterisk, that has no backslash before it.
	alternative = lazy.Regexp(`(?s)((?:\\\||[^|])*)\|`)
	literalPart = lazy.Regexp(`(?s)((?:\\\*|[^*])*)\*`)
)

func parseCondition(text string) (*condition, error) {
	parts := conditionParts().FindStringSubmatch(text)
	if parts == nil || parts[1] == "" {
		return nil, fmt.Errorf("%w: %.100q is not a field, one of = != < <= > >=, and a value, such as year>=1990 (put it in quotes for a shell)", ErrFilter, text)
	}
	c := &condition{field: parts[1], operator: strings.Replace(parts[2], "==", "=", 1), wanted: strings.ToLower(parts[3])}
	c.texts, c.numbers = map[string]bool{}, map[float64]bool{}
	unescape := strings.NewReplacer(`\|`, "|", `\*`, "*")
	for _, found := range alternative().FindAllStringSubmatch(c.wanted+" |", -1) {
		var glob vocab.Glob
		for _, part := range literalPart().FindAllStringSubmatch(strings.TrimSpace(found[1])+" *", -1) {
			glob = append(glob, []byte(unescape.Replace(part[1])))
		}
		last := &glob[len(glob)-1]
		*last = bytes.TrimSuffix(*last, []byte(" ")) // which kept a final backslash from the added asterisk
		if len(glob) > 1 {
			c.globs = append(c.globs, glob)
			continue
		}
		c.texts[string(glob[0])] = true
		if number, rest, ok := cutNumber(string(glob[0])); ok && rest == "" {
			c.numbers[number] = true
		}
	}
	if len(c.globs) > maxGlobs {
		return nil, fmt.Errorf("%w: a condition may have up to %d alternatives with a *, not %d", ErrFilter, maxGlobs, len(c.globs))
	}
	return c, nil
}

// cutNumber parses the decimal number that s starts with.
func cutNumber(s string) (number float64, rest string, ok bool) {
	rest = strings.TrimLeft(strings.TrimPrefix(s, "-"), "0123456789.")
	number, err := strconv.ParseFloat(s[:len(s)-len(rest)], 64)
	return number, rest, err == nil
}

// holds reports whether a document with these values meets the condition. One that has none equals only the empty value.
func (c *condition) holds(values ...string) bool {
	if len(values) == 0 {
		values = []string{""}
	}
	switch c.operator {
	case "=":
		return slices.ContainsFunc(values, c.equals)
	case "!=":
		return !slices.ContainsFunc(values, c.equals)
	}
	return slices.ContainsFunc(values, c.inRange)
}

// equals takes 1990.0 for 1990, as pandas writes a column of years that has a hole in it.
func (c *condition) equals(value string) bool {
	value = strings.ToLower(value)
	if c.texts[value] {
		return true
	}
	if len(c.numbers) > 0 && strings.Contains(value, ".") {
		if number, rest, ok := cutNumber(value); ok && rest == "" && c.numbers[number] {
			return true
		}
	}
	return value != "" && slices.ContainsFunc(c.globs, func(g vocab.Glob) bool { return g.Matches([]byte(value)) })
}

// inRange compares a number with the one that value starts with, so that a year bounds dates, and
// other text with as much of value, so that a day bounds times.
func (c *condition) inRange(value string) bool {
	value = strings.ToLower(value)
	order := strings.Compare(value[:min(len(value), len(c.wanted))], c.wanted)
	if bound, rest, ok := cutNumber(c.wanted); ok && rest == "" {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil {
			number, _, ok = cutNumber(value)
		}
		if !ok || math.IsNaN(number) {
			return false
		}
		order = cmp.Compare(number, bound)
	}
	sign := "<=>"[order+1:][:1]
	return value != "" && strings.Contains(c.operator, sign)
}
