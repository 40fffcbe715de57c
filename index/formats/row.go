package formats

import (
	"bytes"
	"encoding/csv"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// CSV and TSV are parsed by encoding/csv. It gets its lines one at a time from
// a window, which keeps the row in hand. So a quote that is never closed costs
// one line, where the library alone would take the rest of the file for its cell.

var errQuote = errors.New("a quote is not closed, or text follows the closing one")

// backslashes respells the escapes of Spark and MySQL as RFC 4180 does.
var backslashes = strings.NewReplacer(`\\`, `\`, `\"`, `""`)

// A rowReader parses the row at the start of a window.
type rowReader struct {
	lines   *window
	csv     *csv.Reader
	size    int            // of the lines that the row has taken
	unread  []byte         // of the last of them
	padding *regexp.Regexp // spaces after a closing quote
	mending bool
}

func newRowReader(lines *window, separator rune) *rowReader {
	r := &rowReader{lines: lines}
	r.csv = csv.NewReader(r)
	r.csv.Comma = separator
	r.csv.FieldsPerRecord = -1
	r.csv.TrimLeadingSpace = !unicode.IsSpace(separator)
	r.csv.ReuseRecord = true
	return r
}

// Read gives the library the row's next line.
func (r *rowReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		r.unread = r.lines.sample(r.size)[r.size:]
		r.size += len(r.unread)
		if r.mending {
			r.unread = r.padding.ReplaceAll([]byte(backslashes.Replace(string(r.unread))), []byte(`"$1`))
		}
		if len(r.unread) == 0 {
			return 0, errQuote // since only an open quote asks for a line that is not there
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// quoted returns the cells of the row, which live until the next call, and leaves it unread.
// A row that breaks RFC 4180 is tried again, as Spark writes and people type such rows.
func (r *rowReader) quoted() ([]string, error) {
	r.size = 0
	r.mending, r.csv.LazyQuotes = false, false
	cells, err := r.csv.Read()
	if err != nil {
		if r.padding == nil {
			r.padding = regexp.MustCompile(`" +(` + regexp.QuoteMeta(string(r.csv.Comma)) + `|\r?\n)`)
		}
		r.size = 0
		r.mending = true
		r.csv.LazyQuotes = errors.Is(err, csv.ErrBareQuote)
		cells, err = r.csv.Read()
	}
	if err != nil {
		r.size = len(r.lines.sample(0))
		return nil, errQuote
	}
	return cells, nil
}

// unquoted is quoted for a row of one line in which a quote is just text.
func (r *rowReader) unquoted() []string {
	line := r.lines.sample(0)
	r.size = len(line)
	return strings.Split(strings.TrimRight(string(line), "\r\n"), string(r.csv.Comma))
}

// more passes the last row and any empty lines, and reports whether a whole line follows.
func (r *rowReader) more() bool {
	for {
		r.lines.skip(r.size)
		r.lines.data = bytes.TrimPrefix(r.lines.data, []byte(byteOrderMark)) // files that were joined keep their marks
		line := r.lines.sample(0)
		if len(line) == 0 || !isBlank(line) {
			r.size = 0
			return len(line) > 0
		}
		r.size = len(line)
	}
}
