package formats

import (
	"bytes"
	"cmp"
	"errors"
	"io"
)

// Rows are the rows of an open Parquet file.
type Rows interface {
	Fields() []Field
	NumRows() int64
	// Choose sets the columns to read, and returns about how much memory that will take.
	Choose(columns []int) (memory int64)
	// Next appends the next row's value in each chosen column to its buffer in values,
	// or returns io.EOF. Any other error spoils only that row.
	Next(values [][]byte) error
}

var parquetRows func(data io.ReaderAt, size int64) (Rows, error)

// RegisterParquet is called by package parquet, when a program imports it.
func RegisterParquet(open func(data io.ReaderAt, size int64) (Rows, error)) { parquetRows = open }

// isParquet looks past the magic word, with which text might start too, for the binary header that follows it.
func isParquet(head []byte) bool {
	header, ok := bytes.CutPrefix(head[:min(len(head), 12)], []byte("PAR1"))
	return ok && bytes.ContainsFunc(header, isControl)
}

// columnar makes passages of rows. A row's number stands for its line.
type columnar struct {
	*File
	choice
	rows   Rows
	row    uint64
	values [][]byte
}

func openParquet(f *File, content io.Reader) (parser, error) {
	if parquetRows == nil {
		return nil, errors.New(`it is a Parquet file, which this program does not read; add import _ "github.com/lexspace/lexspace/index/formats/parquet"`)
	}
	size := f.size
	data, seekable := f.raw.file.(io.ReaderAt)
	if !seekable || f.unpacker != nil {
		if f.Trial {
			return nil, nil // its fields are listed at its end, too far for a trial
		}
		copied, err := f.Scratch()
		if err != nil {
			return nil, err
		}
		size, err = io.Copy(copied, content)
		if err = cmp.Or(err, copied.Sync()); err != nil { // a network file system reports a lost write only then
			return nil, err
		}
		data = copied
	}
	rows, err := parquetRows(data, size)
	if err != nil {
		return nil, err
	}
	chosen, err := f.chooseFields(rows.Fields())
	if err != nil {
		return nil, err
	}
	f.Memory += rows.Choose(chosen.fields)
	if f.Trial {
		return nil, nil // many files are tried at once, so none may take memory
	}
	return &columnar{File: f, choice: chosen, rows: rows, values: make([][]byte, len(chosen.fields))}, nil
}

func (c *columnar) next(p *Passage) error {
	const hashEvery = 1024 // rows; hashing the file in step with them shows progress
	if c.row%hashEvery == 0 && c.unpacker == nil {
		due := int64(float64(c.size) * float64(c.row) / float64(max(c.rows.NumRows(), 1)))
		if _, err := io.CopyN(io.Discard, &c.raw, due-c.Offset()); err != nil && err != io.EOF {
			return err
		}
	}
	for i := range c.values {
		c.values[i] = c.values[i][:0]
	}
	err := c.rows.Next(c.values)
	if err == io.EOF {
		return err
	}
	c.row++
	p.Line = c.row
	p.EndsRecord, p.EndsParagraph = true, true
	p.broken = err
	if err == nil {
		addValues(p, c.choice, c.values)
	}
	return nil
}
