package interop

// A .npy file, as numpy.lib.format specifies it, is:
//
//	"\x93NUMPY", then a major and a minor version byte
//	the header's length, little-endian: 2 bytes in version 1, and 4 in versions 2 and 3
//	a Python dict of descr, fortran_order and shape, padded with spaces and a newline
//	the values, starting at a multiple of 64 bytes

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/lexspace/lexspace/index/text"
)

const npyMagic = "\x93NUMPY"

// WriteNpyHeader begins a NumPy file of float32s. The caller follows it with
// rows × cols values, row by row, as [AppendFloats] encodes them.
func WriteNpyHeader(w io.Writer, rows, cols int) error {
	if rows < 0 || cols < 0 {
		return fmt.Errorf("a matrix cannot have %d rows and %d columns", rows, cols)
	}
	const prefix = npyMagic + "\x01\x00"
	dict := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", rows, cols)
	dict += strings.Repeat(" ", -(len(prefix)+2+len(dict)+1)&63) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(prefix), uint16(len(dict))), dict...))
	return err
}

type npyHeader struct {
	shape    shape
	element  floatType
	byColumn bool
}

func (t *reading) readNpy(ctx context.Context, r *binaryReader, words io.Reader) error {
	h, err := readNpyHeader(r)
	if err != nil {
		return err
	}
	t.name = "the words of " + r.name
	if file, ok := words.(interface{ Name() string }); ok {
		t.name = file.Name()
	}
	err = text.ReadLines(cancellable{ctx, words}, t.name, "", func(number int, line string) error {
		if line = trimBlanks(line); line != "" {
			t.add(line, int64(number))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(t.Words) != h.shape.rows {
		return fmt.Errorf("%s: found %d words, but %s has %d rows: give one word a line, and no header", t.name, len(t.Words), r.name, h.shape.rows)
	}
	r.shape = h.shape
	t.Dims = h.shape.dims
	if t.Values, err = r.appendValues(nil, h.shape.rows*h.shape.dims, h.element); err != nil {
		return err
	}
	if h.byColumn {
		t.Values = columnsToRows(t.Values, h.shape)
	}
	return r.end("")
}

func readNpyHeader(r *binaryReader) (h npyHeader, err error) {
	if magic, _ := r.next(len(npyMagic)); string(magic) != npyMagic {
		return h, r.errorf(0, "this is not a NumPy .npy file")
	}
	version, err := r.next(2)
	if err != nil {
		return h, err
	}
	if version[0] < 1 || version[0] > 3 || version[1] != 0 {
		return h, r.errorf(r.offset-2, "the .npy version is %d.%d, not 1.0, 2.0 or 3.0", version[0], version[1])
	}
	field, err := r.next(min(4, 2*int(version[0])))
	if err != nil {
		return h, err
	}
	length := binary.LittleEndian.Uint32(slices.Concat(field, []byte{0, 0}))
	if length > headSize {
		return h, r.errorf(r.offset-int64(len(field)), "a header of %d bytes is too long for a matrix", length)
	}
	dict, err := r.next(int(length))
	if err != nil {
		return h, err
	}
	if h, err = parseNpyDict(string(dict)); err != nil {
		return h, r.errorf(r.offset-int64(length), "%w", err)
	}
	return h, nil
}

var (
	npyDescr = lazy.Regexp(`['"]descr['"]\s*:\s*['"]([<>])f([248])['"]`)
	npyOrder = lazy.Regexp(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = lazy.Regexp(`['"]shape['"]\s*:\s*\(\s*(\d+)L?\s*,\s*(\d+)L?\s*,?\s*\)`) // Python 2 wrote 300L
)

func parseNpyDict(dict string) (npyHeader, error) {
	descr := npyDescr().FindStringSubmatch(dict)
	order := npyOrder().FindStringSubmatch(dict)
	size := npyShape().FindStringSubmatch(dict)
	if descr == nil || order == nil || size == nil {
		return npyHeader{}, fmt.Errorf("expected a matrix (two axes) of float16, float32 or float64, but the header is %.200q", strings.TrimSpace(dict))
	}
	shape, err := parseShape(size[1], size[2])
	return npyHeader{shape, floatType{size: int(descr[2][0] - '0'), bigEndian: descr[1] == ">"}, order[1] == "True"}, err
}

// columnsToRows transposes a block of rows at a time, so that the block stays in cache.
func columnsToRows(columns []float32, s shape) []float32 {
	const block = 64 // reads four whole cache lines of each column
	rows := make([]float32, len(columns))
	for first := 0; first < s.rows; first += block {
		for c := range s.dims {
			for i, x := range columns[c*s.rows:][first:min(first+block, s.rows)] {
				rows[(first+i)*s.dims+c] = x
			}
		}
	}
	return rows
}
