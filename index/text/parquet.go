package text

// Parquet is read a page at a time, and only in the chosen columns. A row's
// number stands for its line.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// isParquet looks past the magic word, with which text might start too, for the binary header that follows it.
func isParquet(head []byte) bool {
	return len(head) > 4 && bytes.HasPrefix(head, []byte("PAR1")) && bytes.ContainsFunc(head[4:min(len(head), 12)], func(c rune) bool {
		return c < ' ' && !isASCIISpace(c)
	})
}

type parquetRows struct {
	*input
	choice
	groups  []parquet.RowGroup // those still to be read
	columns []parquetColumn    // the text, then the id if there is one
	left    int64              // rows of the current group
	damage  error              // what is wrong with the current group
	row     uint64
	rows    int64
	value   []byte
}

func openParquet(in *input, content io.Reader) (_ records, err error) {
	defer recoverParquet(&err)
	data, size := io.ReaderAt(nil), in.Size
	if file, ok := in.raw.file.(*os.File); ok && in.unpacker == nil {
		data = file
	} else if in.trial {
		return nil, nil // its fields are listed at its end, too far for a trial
	} else {
		copied, err := in.scratch()
		if err == nil {
			size, err = io.Copy(copied, content)
			err = cmp.Or(err, copied.Sync()) // a network file system reports a lost write only then
		}
		if data = copied; err != nil {
			return nil, err
		}
	}
	file, err := parquet.OpenFile(data, size, parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true), parquet.ReadBufferSize(headSize))
	if err != nil {
		return nil, fmt.Errorf("the Parquet file is cut off or damaged (%v); fetch it again, or leave it out", err)
	}
	var fields []field
	listNames := strings.NewReplacer(".list.element", "", ".list.item", "")
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		fields = append(fields, field{listNames.Replace(strings.Join(path, ".")), leaf.Node.Type().Kind() == parquet.ByteArray})
	}
	r := &parquetRows{input: in, groups: file.RowGroups(), rows: file.NumRows()}
	in.cleanUps = append(in.cleanUps, r.closeColumns)
	r.choice, err = in.chooseFields(fields)
	return r, err
}

// recoverParquet turns the library's panic at damaged data into an error.
func recoverParquet(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet data is damaged (%v)", cause)
	}
}

func (r *parquetRows) next(p *passage) error {
	for r.left <= 0 {
		if err := r.nextGroup(); err != nil {
			return err
		}
	}
	r.left--
	r.row++
	if r.damage == nil {
		r.damage = r.readRow(p)
	}
	p.line, p.endsRecord, p.endsParagraph, p.broken = r.row, true, true, r.damage
	return nil
}

func (r *parquetRows) nextGroup() (err error) {
	defer recoverParquet(&err)
	r.closeColumns()
	if len(r.groups) == 0 {
		return io.EOF
	}
	if r.unpacker == nil && r.rows > 0 { // hash the file in step with its rows, which shows progress
		due := int64(float64(r.Size) * float64(r.row) / float64(r.rows))
		if _, err := io.CopyN(io.Discard, &r.raw, due-r.raw.size); err != nil && err != io.EOF {
			return err
		}
	}
	chunks := r.groups[0].ColumnChunks()
	r.groups, r.left, r.damage = r.groups[1:], r.groups[0].NumRows(), nil
	for _, i := range r.text {
		r.columns = append(r.columns, parquetColumn{pages: chunks[i].Pages()})
	}
	if r.id >= 0 {
		r.columns = append(r.columns, parquetColumn{pages: chunks[r.id].Pages()})
	}
	return nil
}

func (r *parquetRows) closeColumns() {
	for _, c := range r.columns {
		c.pages.Close()
	}
	r.columns = nil
}

func (r *parquetRows) readRow(p *passage) (err error) {
	defer recoverParquet(&err)
	for i := range r.columns {
		if r.value, err = r.columns[i].appendRow(r.value[:0]); err != nil {
			return fmt.Errorf("the Parquet data is damaged (%v)", err)
		}
		if i < len(r.text) {
			p.addField(r.value)
		} else {
			p.name = cleanName(r.value)
		}
	}
	return nil
}

type parquetColumn struct {
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	unread []parquet.Value
	buffer []parquet.Value
}

// appendRow appends the column's values in the next row: one, or a list's, a line each.
func (c *parquetColumn) appendRow(dst []byte) ([]byte, error) {
	for first := true; ; first = false {
		if err := c.load(); err == io.EOF && !first {
			return dst, nil
		} else if err == io.EOF {
			return dst, errors.New("a column ends early")
		} else if err != nil {
			return dst, err
		}
		value := c.unread[0]
		if !first {
			if value.RepetitionLevel() == 0 {
				return dst, nil
			}
			dst = append(dst, '\n')
		}
		switch c.unread = c.unread[1:]; {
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
func (c *parquetColumn) load() (err error) {
	for len(c.unread) == 0 {
		if c.reader == nil {
			parquet.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				c.page = nil
				return err
			}
			c.reader = c.page.Values()
		}
		if c.buffer == nil {
			c.buffer = make([]parquet.Value, 256)
		}
		n, err := c.reader.ReadValues(c.buffer)
		if err != nil && err != io.EOF {
			return err
		}
		if c.unread = c.buffer[:n]; err == io.EOF || n == 0 {
			c.reader = nil
		}
	}
	return nil
}
