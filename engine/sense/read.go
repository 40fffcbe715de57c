package sense

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"golang.org/x/text/unicode/norm"
)

// ReadOptions say how to read a file of instances.
type ReadOptions struct {
	Encoding string // such as "latin1"; by default UTF-8, or what a byte-order mark says
	Labelled bool   // every instance needs a sense
	Word     string // the word of the instances that name none
}

// A Sample is what a file of instances holds.
type Sample struct {
	Instances []Instance
	Rejected  []error  // one for each instance that was left out, with its file and line
	Warnings  []string // what the user should know, though no instance was lost
}

// Read reads a Senseval or SemEval lexical sample, JSON Lines, or a table such
// as TSV or CSV. Its content tells which. An instance with no id gets its line number.
func Read(r io.Reader, name string, opts ReadOptions) (*Sample, error) {
	s, err := sheet.Read(r, name, opts.Encoding)
	if err != nil {
		return nil, err
	}
	c := &collector{name: name, opts: opts, seen: map[[2]string]int{}, spellings: map[spelling]string{}, respelled: map[spelling]bool{}}
	if slices.ContainsFunc(s.Lines, opensInstance) {
		c.readXML(strings.Join(s.Lines, "\n"))
	} else if err := c.readTable(s); err != nil {
		return nil, err
	}
	if len(c.Instances)+len(c.Rejected) == 0 {
		return nil, fmt.Errorf("%s: the file holds no instance", name)
	}
	return &c.Sample, nil
}

// A collector checks instances as the readers find them.
type collector struct {
	Sample
	name string
	opts ReadOptions
	seen map[[2]string]int // the line of each word and id

	spellings map[spelling]string // the first spelling of each word and sense, by its folded form
	respelled map[spelling]bool   // the other spellings that were reported
}

// A spelling is a name in the field of words or of senses.
type spelling struct {
	field int
	name  string
}

func (c *collector) warnf(line int, format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf("%s:%d: %s", c.name, line, fmt.Sprintf(format, args...)))
}

// add keeps an instance, unless it is unusable or its reader found a fault.
func (c *collector) add(in Instance, fault error) {
	in.Source = c.name
	in.Word = cmp.Or(in.Word, c.opts.Word)
	in.ID = cmp.Or(in.ID, strconv.Itoa(in.Line))
	in.Senses = slices.DeleteFunc(in.Senses, func(sense string) bool { return sense == "" })
	key := [2]string{in.Word, in.ID}
	switch {
	case fault != nil:
	case !utf8.ValidString(in.Word + in.ID + in.Left + in.Head + in.Right + strings.Join(in.Senses, " ")):
		fault = errors.New("it is not UTF-8: give ReadOptions.Encoding, such as latin1")
	case c.opts.Labelled && len(in.Senses) == 0:
		fault = ErrNoLabel
	case c.seen[key] > 0:
		fault = fmt.Errorf("%w: it was first used on line %d", ErrRepeated, c.seen[key])
	}
	if fault != nil {
		c.Rejected = append(c.Rejected, in.problem(fault))
		return
	}
	c.seen[key] = in.Line
	c.Instances = append(c.Instances, in)
}

// respell returns a typed name as it was first spelled, so that "River." is not a new sense beside "river".
func (c *collector) respell(line, field int, name string) string {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || !utf8.ValidString(name) {
		return name
	}
	folded := spelling{field, strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")}
	first := cmp.Or(c.spellings[folded], name)
	c.spellings[folded] = first
	if name != first && !c.respelled[spelling{field, name}] {
		c.warnf(line, "%q is read as %q", name, first)
		c.respelled[spelling{field, name}] = true
	}
	return first
}
