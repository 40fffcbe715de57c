package formats

// JSON Lines are parsed under the reader's lock, so the parser builds nothing:
// it walks a record once, finds the ends of strings with SIMD, and unescapes
// only the fields that were chosen. That was measured at 3.4 GB/s, and jsontext at 0.4.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

var errNotJSON = errors.New("it is not a JSON object on one line")

type jsonLines struct {
	*File
	choice
	lines  *window
	paths  []string // of the chosen fields
	values [][]byte // that the current record has in them
	found  bool     // the current record has a text field
	walker jsonWalker
}

func openJSON(f *File, lines *window) (_ parser, err error) {
	j := &jsonLines{File: f, lines: lines}
	var fields []Field
	for _, size := range []int{headSize, 16 << 20} { // the first records may lack a field
		fields = jsonFields(lines.sample(size))
		if j.choice, err = f.chooseFields(fields); err == nil {
			break
		}
	}
	switch {
	case len(fields) == 0 && lines.err == io.EOF && f.unpacker != nil && f.unpacker.damage != nil:
		return nil, nil // it is cut off in its first record, which Finish reports
	case len(fields) == 0:
		return nil, lines.failureOr(errors.New("it is not JSON Lines, which has one object a line; jq -c '.[]' makes that of an array, and Format.Layout names another format"))
	case err != nil:
		return nil, err
	}
	for _, i := range j.fields {
		j.paths = append(j.paths, fields[i].Name)
	}
	j.values = make([][]byte, len(j.paths))
	j.walker.visit = j.keep
	return j, nil
}

// jsonFields lists the fields in the sound records among lines.
func jsonFields(lines []byte) (fields []Field) {
	var record []Field
	walker := jsonWalker{visit: func(path, _ []byte, isString bool) { record = append(record, Field{string(path), isString}) }}
	index := map[string]int{}
	for line := range bytes.Lines(lines) {
		record = record[:0]
		if !walker.walk(line) {
			continue
		}
		for _, f := range record {
			if i, ok := index[f.Name]; ok {
				fields[i].IsText = fields[i].IsText || f.IsText
			} else {
				index[f.Name] = len(fields)
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// keep gathers a value of the current record, if its field was chosen.
func (j *jsonLines) keep(path, value []byte, isString bool) {
	for i, wanted := range j.paths {
		if string(path) != wanted {
			continue
		}
		j.found = j.found || i < j.texts
		if len(j.values[i]) > 0 {
			j.values[i] = append(j.values[i], '\n')
		}
		if isString {
			j.values[i] = appendUnescaped(j.values[i], value)
		} else if string(value) != "null" {
			j.values[i] = append(j.values[i], value...)
		}
	}
}

func (j *jsonLines) next(p *Passage) (err error) {
	var line []byte
	for isBlank(line) && err == nil {
		line, p.Line, err = j.lines.next()
	}
	p.EndsRecord, p.EndsParagraph = true, true
	if err != nil {
		return p.breakIfLong(err)
	}
	for i := range j.values {
		j.values[i] = j.values[i][:0]
	}
	j.found = false
	if !j.walker.walk(line) {
		p.broken = errNotJSON
		return nil
	}
	if !j.found {
		j.notes.Note(p.Line, fmt.Sprintf("a record has no field %q, and was read as empty", j.paths[0]))
	}
	addValues(p, j.choice, j.values)
	if j.Layout == Wiki { // where each line is a paragraph
		p.Text = bytes.ReplaceAll(stripWikiMarkup(p.Text), []byte("\n"), []byte("\n\n"))
	}
	return nil
}
