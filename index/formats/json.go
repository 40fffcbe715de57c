package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

var (
	errNotJSON   = errors.New("it is not a sound JSON object")
	errJSONValue = errors.New("it is not a JSON object, or is cut off; mend the file, or give Format.Layout if it is not JSON")
)

var jsonStart = lazy.Regexp(`^\s*(\[\s*)?\{\s*"`)

// isJSON reports whether head starts as a JSON object or an array of them does, and
// has a record that is sound, or is too long to tell.
func isJSON(head []byte) bool {
	if !jsonStart().Match(head) {
		return false
	}
	fields := jsonFields(head, splitterOf(head))
	return len(fields) > 0 || len(head) >= headSize && valueEnd(head[bytes.IndexByte(head, '{'):]) == 0
}

// A splitter takes the next record from a window, and returns it with its line.
type splitter func(*window) (record []byte, line uint64, err error)

// splitterOf returns the splitter of the JSON that starts with head. JSON Lines are
// split at their ends, so that a broken record costs only itself.
func splitterOf(head []byte) splitter {
	head = bytes.TrimSpace(head)
	line, _, _ := bytes.Cut(head, []byte("\n"))
	end := valueEnd(head)
	ignore := jsonWalker{visit: func(_, _ []byte, _ bool) {}}
	manyLines := end > len(line) && ignore.walk(head[:end]) || string(bytes.TrimSpace(line)) == "{"
	manyOnLine := 0 < end && end < len(line) && bytes.ContainsAny(line[end:], ",{")
	if bytes.HasPrefix(head, []byte("[")) || manyLines || manyOnLine {
		return nextValue
	}
	return (*window).next
}

// nextValue is the splitter of objects that are not one a line, and of arrays of objects or strings.
func nextValue(w *window) (record []byte, line uint64, err error) {
	for {
		between := len(w.data) - len(bytes.TrimLeft(w.data, " \t\r\n,[]"+byteOrderMark))
		if between < len(w.data) {
			if end := valueEnd(w.data[between:]); end > 0 {
				// Only the first record may be a string that starts a list, or lists of words would pass for records.
				isFirst := w.passed == 0 && bytes.Count(w.data[:between], []byte("[")) == 1
				isString := w.data[between] == '"' && (isFirst || bytes.IndexByte(w.data[:between], '[') < 0)
				w.skip(between)
				record, line = w.data[:end], w.line
				w.skip(end)
				if record[0] != '{' && !isString {
					err = errJSONValue
				}
				return record, line, err
			}
		}
		if !w.grow() {
			w.skip(between)
			if len(w.data) == 0 {
				return nil, w.line, w.failureOr(io.EOF)
			}
			return nil, w.line, w.failureOr(errJSONValue)
		}
	}
}

type jsonRecords struct {
	*File
	choice
	lines  *window
	split  splitter
	paths  []string // of the chosen fields
	values [][]byte // that the current record has in them
	found  bool     // the current record has a text field
	walker jsonWalker

	severalIDs bool // the current record has a list of them
}

func openJSON(f *File, lines *window) (_ parser, err error) {
	j := &jsonRecords{File: f, lines: lines, split: splitterOf(f.head)}
	j.walker = jsonWalker{visit: j.keep, strings: isArray(f.head)}
	var fields []Field
	for _, size := range []int{headSize, 16 << 20, MaxRecord} { // the first records may lack a field, or be long
		if len(fields) > 0 && size == MaxRecord {
			break
		}
		for len(lines.data) < size && lines.grow() {
		}
		fields = jsonFields(lines.data, j.split)
		if j.choice, err = f.chooseFields(fields); err == nil {
			break
		}
	}
	switch {
	case len(fields) == 0 && f.unpacker != nil && f.unpacker.damage != nil:
		return nil, nil // it is cut off in its first record, which Finish reports
	case len(fields) == 0:
		return nil, lines.failureOr(errors.New("it holds neither JSON objects nor an array of objects or strings; Format.Layout names another format"))
	case err != nil:
		return nil, err
	}
	for _, i := range j.fields {
		j.paths = append(j.paths, fields[i].Name)
	}
	if f.TextFields == "" && !f.Legacy && findAny(fields, Title) < 0 { // later records may have one
		j.paths = slices.Insert(j.paths, 0, Title)
		j.titled = true
		j.texts++
	}
	j.values = make([][]byte, len(j.paths))
	return j, nil
}

func isArray(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) }

// jsonFields lists the fields in the sound records of a text's start.
func jsonFields(text []byte, split splitter) (fields []Field) {
	var found []Field
	walker := jsonWalker{strings: isArray(text), visit: func(path, _ []byte, isString bool) { found = append(found, Field{string(path), isString}) }}
	index := map[string]int{}
	for sample := sampleWindow(text); ; {
		record, _, err := split(sample)
		if err != nil {
			return fields
		}
		found = found[:0]
		if !walker.walk(record) {
			continue
		}
		for _, f := range found {
			if i, ok := index[f.Name]; ok {
				fields[i].IsText = fields[i].IsText || f.IsText
			} else {
				index[f.Name] = len(fields)
				fields = append(fields, f)
			}
		}
	}
}

// keep gathers a value of the current record, if its field was chosen. Python writes NaN for a missing one.
func (j *jsonRecords) keep(path, value []byte, isString bool) {
	for i, wanted := range j.paths {
		if string(path) != wanted {
			continue
		}
		j.found = j.found || i == j.texts-1 || i < j.texts && j.TextFields != "" // a title alone is not the text
		isID := j.texts <= i && i < len(j.paths)-len(j.kept)
		if isID && !isString { // pandas writes 7.0 in a column that has a hole
			value = bytes.TrimSuffix(value, []byte(".0"))
		}
		if len(j.values[i]) > 0 {
			j.severalIDs = j.severalIDs || isID
			j.values[i] = append(j.values[i], '\n')
		}
		if isString {
			j.values[i] = appendUnescaped(j.values[i], value)
		} else if string(value) != "null" && string(value) != "NaN" {
			j.values[i] = append(j.values[i], value...)
		}
	}
}

func (j *jsonRecords) next(p *Passage) (err error) {
	var record []byte
	for isBlank(record) && err == nil {
		record, p.Line, err = j.split(j.lines)
	}
	p.EndsRecord, p.EndsParagraph = true, true
	if err != nil {
		return p.breakIfLong(err)
	}
	for i := range j.values {
		j.values[i] = j.values[i][:0]
	}
	j.found, j.severalIDs = false, false
	if !j.walker.walk(record) {
		p.broken = errNotJSON
		return nil
	}
	if !j.found {
		j.notes.Note(p.Line, fmt.Sprintf("a record has no field %q, and was read without it", j.paths[j.texts-1]))
	}
	if j.severalIDs {
		j.notes.Note(p.Line, "a record has a list of ids, and was read as one document; if it is a whole table, save that with a record for each row")
	}
	if j.Layout == Wiki && j.TextFields == "" && j.texts == 2 { // older versions of WikiExtractor repeat the title
		if first, _, _ := bytes.Cut(j.values[1], []byte("\n")); bytes.Equal(first, j.values[0]) {
			j.values[1] = bytes.TrimLeft(j.values[1][len(first):], "\n")
		}
	}
	addValues(p, j.choice, j.values)
	if j.Layout == Wiki { // where each line is a paragraph
		p.Text = bytes.ReplaceAll(stripWikiMarkup(p.Text), []byte("\n"), []byte("\n\n"))
	}
	return nil
}
