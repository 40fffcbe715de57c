// Package parquet lets a program read corpora from Parquet files. Import it for its effect:
//
//	import _ "github.com/lexspace/lexspace/index/formats/parquet"
//
// A file is read a page at a time, and only in the chosen columns.
package parquet

import (
	"errors"
	"io"
	"strings"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func init() { formats.RegisterParquet(open) }

var (
	errFile  = errors.New("the Parquet file is cut off or damaged; fetch it again, or leave it out")
	errGroup = errors.New("the Parquet data is damaged")
)

type rows struct {
	*parquet.File
	leaves  []parquet.LeafColumn
	groups  []format.RowGroup // those still to be read
	columns []column          // the chosen ones
	left    int64             // unread rows of the current group
	damaged bool              // is the current group
}

func open(data io.ReaderAt, size int64) (_ formats.Rows, err error) {
	defer func() {
		if recover() != nil { // as the library does at some damage
			err = errFile
		}
	}()
	file, err := parquet.OpenFile(data, size, parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true))
	if err != nil {
		return nil, errFile
	}
	r := &rows{File: file, groups: file.Metadata().RowGroups}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		leaf.Path = path
		r.leaves = append(r.leaves, leaf)
	}
	for _, group := range r.groups {
		if len(group.Columns) != len(r.leaves) {
			return nil, errFile
		}
	}
	return r, nil
}

func (r *rows) Fields() (fields []formats.Field) {
	listNames := strings.NewReplacer(".list.element", "", ".list.item", "")
	for _, leaf := range r.leaves {
		fields = append(fields, formats.Field{Name: listNames.Replace(strings.Join(leaf.Path, ".")), IsText: isText(leaf.Node.Type())})
	}
	return fields
}

func (r *rows) Choose(columns []int) (memory int64) {
	for _, i := range columns {
		r.columns = append(r.columns, column{leaf: r.leaves[i]})
		var most int64
		for _, group := range r.groups {
			most = max(most, memoryFor(&group.Columns[i].MetaData))
		}
		memory += most
	}
	return memory
}

func (r *rows) Next(values [][]byte) (err error) {
	for r.left <= 0 {
		if len(r.groups) == 0 {
			return io.EOF
		}
		for i := range r.columns {
			c := &r.columns[i]
			c.start(r.File, &r.groups[0].Columns[c.leaf.ColumnIndex].MetaData)
		}
		r.left = r.groups[0].NumRows
		r.groups = r.groups[1:]
		r.damaged = false
	}
	r.left--
	defer func() {
		if recover() != nil || err != nil || r.damaged {
			r.damaged, err = true, errGroup
		}
	}()
	for i := 0; i < len(r.columns) && err == nil && !r.damaged; i++ {
		values[i], err = r.columns[i].appendRow(values[i])
	}
	return err
}
