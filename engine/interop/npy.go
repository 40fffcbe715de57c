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
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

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

func readNpy(ctx context.Context, r *binaryReader, words io.Reader) (*Table, error) {
	h, err := readNpyHeader(r)
	if err != nil {
		return nil, err
	}
	wordsName := "the words of " + r.name
	if file, ok := words.(interface{ Name() string }); ok {
		wordsName = file.Name()
	}
	var list wordList
	err = text.ReadLines(cancellable{ctx, words}, wordsName, "", func(number int, line string) error {
		if line = trimBlanks(line); line == "" {
			return nil
		}
		return list.add(line, "on line", int64(number))
	})
	if err != nil {
		return nil, err
	}
	if len(list.words) != h.shape.rows {
		return nil, fmt.Errorf("%s: found %d words, but %s has %d rows: give one word a line, and no header", wordsName, len(list.words), r.name, h.shape.rows)
	}
	expected := fmt.Sprintf("the header's %d × %d values", h.shape.rows, h.shape.dims)
	values, err := r.appendValues(nil, h.shape.rows*h.shape.dims, h.shape, h.element, expected)
	if err != nil {
		return nil, err
	}
	if err := r.end(expected); err != nil {
		return nil, err
	}
	if h.byColumn {
		values = columnsToRows(values, h.shape)
	}
	return &Table{list.words, h.shape.dims, values}, nil
}

func readNpyHeader(r *binaryReader) (npyHeader, error) {
	if magic, _ := r.in.Peek(len(npyMagic)); string(magic) != npyMagic {
		return npyHeader{}, r.errorAt(0, errors.New("this is not a NumPy .npy file"))
	}
	r.skip(len(npyMagic))
	version, err := r.next(2, "the header")
	if err != nil {
		return npyHeader{}, err
	}
	if version[0] < 1 || version[0] > 3 || version[1] != 0 {
		return npyHeader{}, r.errorAt(r.offset-2, fmt.Errorf("the .npy version is %d.%d, not 1.0, 2.0 or 3.0", version[0], version[1]))
	}
	start := r.offset
	field, err := r.next(min(4, 2*int(version[0])), "the header")
	if err != nil {
		return npyHeader{}, err
	}
	var padded [4]byte
	copy(padded[:], field)
	length := binary.LittleEndian.Uint32(padded[:])
	if length > headSize {
		return npyHeader{}, r.errorAt(start, fmt.Errorf("a header of %d bytes is too long for a matrix", length))
	}
	start = r.offset
	dict, err := r.next(int(length), "the header")
	if err != nil {
		return npyHeader{}, err
	}
	h, err := parseNpyDict(string(dict))
	if err != nil {
		return npyHeader{}, r.errorAt(start, err)
	}
	return h, nil
}

var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>])f([248])['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(\s*(\d+)L?\s*,\s*(\d+)L?\s*,?\s*\)`) // Python 2 wrote 300L
)

func parseNpyDict(dict string) (npyHeader, error) {
	descr, order, size := npyDescr.FindStringSubmatch(dict), npyOrder.FindStringSubmatch(dict), npyShape.FindStringSubmatch(dict)
	if descr == nil || order == nil || size == nil {
		return npyHeader{}, fmt.Errorf("expected a matrix (two axes) of float16, float32 or float64, but the header is %.200q", strings.TrimSpace(dict))
	}
	shape, err := parseShape(size[1], size[2])
	return npyHeader{shape, floatType{size: int(descr[2][0] - '0'), bigEndian: descr[1] == ">"}, order[1] == "True"}, err
}

// columnsToRows transposes a band of rows at a time, so that the band stays in cache.
func columnsToRows(columns []float32, s shape) []float32 {
	const band = 64
	rows := make([]float32, len(columns))
	for first := 0; first < s.rows; first += band {
		for c := range s.dims {
			for i, x := range columns[c*s.rows:][first:min(first+band, s.rows)] {
				rows[(first+i)*s.dims+c] = x
			}
		}
	}
	return rows
}
