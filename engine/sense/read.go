package sense

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
	"golang.org/x/text/unicode/norm"
)

// ReadOptions say how to read a file of instances.
type ReadOptions struct {
	Encoding string // as for [text.Decode]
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
	c := &collector{name: name, opts: opts, seen: map[[2]string]int{}, spellings: map[spelling]string{}}
	var lines []string
	err := text.ReadLines(r, name, opts.Encoding, func(number int, line string) error {
		if strings.Contains(line, "\x00") {
			return errors.New("this is not a text file; if it is UTF-16, give ReadOptions.Encoding=utf-16le")
		}
		lines = append(lines, line)
		return nil
	})
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(lines, func(line string) bool { return !isBlankOrComment(line) })
	switch {
	case first < 0:
	case slices.ContainsFunc(lines, opensInstance):
		c.readXML(strings.Join(lines, "\n"))
	case slices.ContainsFunc(lines[first:min(first+5, len(lines))], opensObject):
		c.readJSON(lines)
	default:
		err = c.readTable(lines)
	}
	if err == nil && len(c.Instances)+len(c.Rejected) == 0 {
		err = fmt.Errorf("%s: the file holds no instance", name)
	}
	if err != nil {
		return nil, err
	}
	return &c.Sample, nil
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' && !isMarked(line)
}

func opensObject(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "{")
	return ok && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// A collector checks instances as the readers find them.
type collector struct {
	Sample
	name string
	opts ReadOptions
	seen map[[2]string]int // the line of each word and id

	spellings map[spelling]string // the first of each word or sense, and "" for the others that were met
}

type spelling struct {
	field  field
	name   string
	folded bool
}

func (c *collector) warnf(line int, format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf("%s:%d: %s", c.name, line, fmt.Sprintf(format, args...)))
}

// add keeps an instance, unless it is unusable or its reader found a fault.
func (c *collector) add(in Instance, fault error) {
	in.Source, in.Word, in.ID = c.name, cmp.Or(in.Word, c.opts.Word), cmp.Or(in.ID, strconv.Itoa(in.Line))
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

// A field is a part of an instance that a column or a JSON key can hold.
type field int

const (
	ignored field = iota
	textField
	senseField
	wordField
	idField
	fieldCount
)

func fieldNamed(name string) field {
	switch strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(strings.TrimSpace(name))) {
	case "text", "context", "sentence", "example":
		return textField
	case "sense", "senses", "senseid", "label", "labels", "answer", "meaning":
		return senseField
	case "word", "lexelt", "lemma", "item", "target":
		return wordField
	case "id", "instance", "instanceid":
		return idField
	}
	return ignored
}

// addRecord adds an instance from a row or an object. Bars part its senses.
func (c *collector) addRecord(line int, fields [fieldCount]string) {
	in, fault := Parse(strings.TrimSpace(fields[textField]))
	in.Line, in.Word, in.ID = line, c.respell(line, wordField, fields[wordField]), strings.TrimSpace(fields[idField])
	for sense := range strings.SplitSeq(fields[senseField], "|") {
		in.Senses = append(in.Senses, c.respell(line, senseField, sense))
	}
	c.add(in, fault)
}

// respell returns a typed name as it was first spelled, so that "River." is not a new sense beside "river".
func (c *collector) respell(line int, f field, name string) string {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || !utf8.ValidString(name) {
		return name
	}
	key := spelling{f, strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), "."), true}
	first := cmp.Or(c.spellings[key], name)
	c.spellings[key] = first
	if _, warned := c.spellings[spelling{f, name, false}]; name != first && !warned {
		c.warnf(line, "%q is read as %q", name, first)
		c.spellings[spelling{f, name, false}] = ""
	}
	return first
}

func (c *collector) readJSON(lines []string) {
	for i, line := range lines {
		if isBlankOrComment(line) {
			continue
		}
		if fields, err := jsonFields(strings.ToValidUTF8(line, " ")); err != nil {
			c.add(Instance{Line: i + 1}, err)
		} else {
			c.addRecord(i+1, fields)
		}
	}
}

func jsonFields(line string) (fields [fieldCount]string, err error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return fields, fmt.Errorf("the line is not one JSON object: %w", err)
	}
	var keys [fieldCount]string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		f := fieldNamed(key)
		if f == ignored {
			continue
		} else if keys[f] != "" {
			return fields, fmt.Errorf("the keys %q and %q mean the same: keep one", keys[f], key)
		}
		values := []json.RawMessage{object[key]}
		if f == senseField && bytes.HasPrefix(object[key], []byte("[")) {
			values = nil
			_ = json.Unmarshal(object[key], &values) // it is a valid array
		}
		parts := make([]string, len(values))
		for i, value := range values {
			if json.Unmarshal(value, &parts[i]) == nil {
				continue
			} else if value[0] == '[' || value[0] == '{' {
				return fields, fmt.Errorf("%q must be a string or a number", key)
			}
			parts[i] = string(value)
		}
		keys[f], fields[f] = key, strings.Join(parts, "|")
	}
	if keys[textField] == "" {
		return fields, fmt.Errorf(`%w: the object has no "text"`, ErrNoTarget)
	}
	return fields, nil
}
