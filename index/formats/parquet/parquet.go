// Package parquet lets a program read corpora from Parquet files. Import it for its effect:
//
//	import _ "github.com/lexspace/lexspace/index/formats/parquet"
//
// A file is read a page at a time, and only in the chosen columns.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/parquet-go/parquet-go"
)

func init() { formats.RegisterParquet(open) }

var (
	errFile  = errors.New("the Parquet file is cut off or damaged; fetch it again, or leave it out")
	errGroup = errors.New("the Parquet data is damaged")
)

type rows struct {
	file    *parquet.File
	fields  []formats.Field
	groups  []parquet.RowGroup // those still to be read
	columns []column           // of the current group
	left    int64              // its unread rows
	damaged bool
}

func open(data io.ReaderAt, size int64) (_ formats.Rows, err error) {
	defer func() {
		if recover() != nil { // as the library does at some damage
			err = errFile
		}
	}()
	file, err := parquet.OpenFile(data, size, parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, errFile
	}
	r := &rows{file: file, groups: file.RowGroups()}
	listNames := strings.NewReplacer(".list.element", "", ".list.item", "")
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		r.fields = append(r.fields, formats.Field{Name: listNames.Replace(strings.Join(path, ".")), IsText: leaf.Node.Type().Kind() == parquet.ByteArray})
	}
	return r, nil
}

func (r *rows) Fields() []formats.Field { return r.fields }
func (r *rows) Len() int64              { return r.file.NumRows() }

func (r *rows) Next(columns []int, values [][]byte) (err error) {
	defer func() {
		if recover() != nil || err != nil && err != io.EOF {
			r.damaged, err = true, errGroup
		}
	}()
	for r.left <= 0 {
		if len(r.groups) == 0 {
			return io.EOF
		}
		r.nextGroup(columns)
	}
	r.left--
	if r.damaged {
		return errGroup
	}
	for i := range r.columns {
		if values[i], err = r.columns[i].appendRow(values[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *rows) nextGroup(columns []int) {
	r.Close()
	group := r.groups[0]
	r.groups = r.groups[1:]
	r.left = group.NumRows()
	r.damaged = false
	for _, i := range columns {
		r.columns = append(r.columns, column{ColumnChunkValueReader: parquet.NewColumnChunkValueReader(group.ColumnChunks()[i])})
	}
}

func (r *rows) Close() error {
	for _, c := range r.columns {
		c.Close()
	}
	r.columns = nil
	return nil
}

// A column is one column of a row group.
type column struct {
	parquet.ColumnChunkValueReader
	unread []parquet.Value
	buffer [256]parquet.Value
}

// appendRow appends the column's values in the next row: one, or a list's, a line each.
func (c *column) appendRow(dst []byte) ([]byte, error) {
	for first := true; ; first = false {
		if err := c.load(); err == io.EOF && !first {
			return dst, nil
		} else if err != nil {
			return dst, errGroup
		}
		value := c.unread[0]
		if !first {
			if value.RepetitionLevel() == 0 {
				return dst, nil
			}
			dst = append(dst, '\n')
		}
		c.unread = c.unread[1:]
		switch {
		case value.IsNull():
		case value.Kind() == parquet.ByteArray:
			dst = append(dst, value.ByteArray()...)
		case value.Kind() == parquet.FixedLenByteArray: // such as a UUID
			dst = fmt.Appendf(dst, "%x", value.ByteArray())
		default:
			dst = append(dst, value.String()...)
		}
	}
}

// load makes sure that there is an unread value.
func (c *column) load() error {
	for len(c.unread) == 0 {
		n, err := c.ReadValues(c.buffer[:])
		if n == 0 && err != nil {
			return err
		}
		c.unread = c.buffer[:n]
	}
	return nil
}
