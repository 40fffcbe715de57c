package parquet

// The library decodes headers, levels and values, but the walk over a column's
// pages is ours. The library's holds two whole pages and a packed one at once,
// where DuckDB's are of 100 MB; it prints warnings about fastparquet's padding;
// and it fails on the empty pages that pyarrow may write.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A column reads one column of each row group in turn. A null counts as a value.
type column struct {
	leaf parquet.LeafColumn
	unpacker

	file       io.ReaderAt
	offset     int64 // of the next page
	unpaged    int64 // values in the pages from there on
	dictionary [][]byte

	// The unread part of the current page. A value's repetition level is 0 if it
	// starts a row, and its definition level is the column's highest unless it is null.
	repetitions, definitions []byte
	appendNext               appender
}

// An appender appends, as text, a page's next value that is not null.
type appender func(dst []byte) ([]byte, error)

// memoryFor estimates what reading a chunk takes. Only its dictionary is always held whole.
func memoryFor(chunk *format.ColumnMetaData) int64 {
	memory := min(chunk.TotalUncompressedSize, 2*largePage)
	if chunk.DictionaryPageOffset > 0 && chunk.TotalCompressedSize > 0 {
		share := float64(chunk.DataPageOffset-chunk.DictionaryPageOffset) / float64(chunk.TotalCompressedSize)
		memory += int64(min(max(share, 0), 1) * float64(chunk.TotalUncompressedSize))
	}
	return memory
}

func (c *column) start(file io.ReaderAt, chunk *format.ColumnMetaData) {
	*c = column{leaf: c.leaf, unpacker: c.unpacker, file: file, offset: chunk.DataPageOffset, unpaged: chunk.NumValues}
	c.codec = chunk.Codec
	if chunk.DictionaryPageOffset > 0 {
		c.offset = min(c.offset, chunk.DictionaryPageOffset)
	}
}

// appendRow appends the column's values in the next row: one, or a list's, a line each.
func (c *column) appendRow(dst []byte) (_ []byte, err error) {
	for first := true; first || c.leaf.MaxRepetitionLevel > 0; first = false {
		for len(c.definitions) == 0 && c.unpaged > 0 {
			if err := c.readPage(); err != nil {
				return dst, err
			}
		}
		switch {
		case first && len(c.definitions) == 0:
			return dst, io.ErrUnexpectedEOF
		case first:
		case len(c.definitions) == 0 || c.repetitions[0] == 0:
			return dst, nil
		default:
			dst = append(dst, '\n')
		}
		if int(c.definitions[0]) == c.leaf.MaxDefinitionLevel {
			if dst, err = c.appendNext(dst); err != nil {
				return dst, err
			}
		}
		c.repetitions, c.definitions = c.repetitions[1:], c.definitions[1:]
	}
	return dst, nil
}

// readHeader returns the next page's header, and its body as it is stored.
func (c *column) readHeader() (header format.PageHeader, body *io.SectionReader, err error) {
	rest := io.NewSectionReader(c.file, c.offset, 1<<40)
	buffered := bufio.NewReaderSize(rest, 512)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil {
		return header, nil, err
	}
	read, _ := rest.Seek(0, io.SeekCurrent)
	start := c.offset + read - int64(buffered.Buffered())
	size := int64(header.CompressedPageSize)
	c.offset = start + size
	sum := crc32.NewIEEE()
	if header.CRC != 0 {
		_, err = io.Copy(sum, io.NewSectionReader(c.file, start, size))
	}
	if err != nil || size < 0 || sum.Sum32() != uint32(header.CRC) {
		return header, nil, errGroup
	}
	return header, io.NewSectionReader(c.file, start, size), nil
}

func (c *column) readPage() error {
	header, body, err := c.readHeader()
	if err != nil {
		return err
	}
	size := int(header.UncompressedPageSize)
	switch header.Type {
	case format.DictionaryPage:
		return c.readDictionary(c.unpack(body, size), int(header.DictionaryPageHeader.V.NumValues))
	case format.DataPage: // whose levels are packed with its values
		h := header.DataPageHeader.V
		data := c.unpack(body, size)
		if err := c.readLevels(data, int(h.NumValues), -1, -1); err != nil {
			return err
		}
		c.appendNext, err = c.values(data, h.Encoding, c.nonNulls())
	case format.DataPageV2:
		h := header.DataPageHeaderV2.V
		levels := int64(h.RepetitionLevelsByteLength + h.DefinitionLevelsByteLength)
		data := &io.LimitedReader{R: bufio.NewReader(body), N: int64(size)}
		if err := c.readLevels(data, int(h.NumValues), int(h.RepetitionLevelsByteLength), int(h.DefinitionLevelsByteLength)); err != nil {
			return err
		}
		if !h.IsCompressed.Valid || h.IsCompressed.V {
			data = c.unpack(io.NewSectionReader(body, levels, body.Size()-levels), size-int(levels))
		}
		c.appendNext, err = c.values(data, h.Encoding, c.nonNulls())
	}
	return err
}

func (c *column) nonNulls() int {
	return bytes.Count(c.definitions, []byte{byte(c.leaf.MaxDefinitionLevel)})
}

// readLevels reads the levels of count values. A size of -1 says that they are stored after their size.
func (c *column) readLevels(data *io.LimitedReader, count, repetitionsSize, definitionsSize int) (err error) {
	if int64(count) > c.unpaged {
		return errGroup
	}
	c.unpaged -= int64(count)
	read := func(size, highest int) (packed []byte, err error) {
		if size >= 0 {
			packed, err = appendBytes(nil, data, size)
		} else if highest > 0 {
			packed, err = appendSized(nil, data)
		}
		if err != nil || highest == 0 {
			return make([]byte, count), err
		}
		levels, err := (&rle.Encoding{BitWidth: bits.Len(uint(highest))}).DecodeLevels(nil, packed)
		if err != nil || len(levels) < count {
			return nil, errGroup
		}
		return levels[:count], nil
	}
	if c.repetitions, err = read(repetitionsSize, c.leaf.MaxRepetitionLevel); err == nil {
		c.definitions, err = read(definitionsSize, c.leaf.MaxDefinitionLevel)
	}
	return err
}

func (c *column) readDictionary(data *io.LimitedReader, count int) error {
	text := make([]byte, 0, data.N)
	appendNext, err := c.values(data, format.Plain, count)
	for ; count > 0 && err == nil; count-- {
		text, err = appendNext(text[len(text):])
		c.dictionary = append(c.dictionary, text)
	}
	return err
}

// values returns the appender of count values in data. Plain strings are read only as they are wanted.
func (c *column) values(data *io.LimitedReader, encoding format.Encoding, count int) (appender, error) {
	kind := c.leaf.Node.Type()
	if encoding == format.Plain && isText(kind) || count == 0 {
		return func(dst []byte) ([]byte, error) { return appendSized(dst, data) }, nil
	}
	packed, err := appendBytes(nil, data, int(data.N))
	if err != nil {
		return nil, err
	}
	//lint:ignore SA1019 files are still written in it
	if encoding == format.RLEDictionary || encoding == format.PlainDictionary {
		const widestGroup = 8 * 4 // bytes; fastparquet does not fill its last group of eight entries
		entries, err := parquet.RLEDictionary.DecodeInt32(nil, append(packed, make([]byte, widestGroup)...))
		return func(dst []byte) ([]byte, error) {
			dst = append(dst, c.dictionary[entries[0]]...)
			entries = entries[1:]
			return dst, nil
		}, err
	}
	return decode(kind, parquet.LookupEncoding(encoding), packed, count)
}

// appendSized appends bytes that are stored after their number.
func appendSized(dst []byte, data *io.LimitedReader) ([]byte, error) {
	start := len(dst)
	dst, err := appendBytes(dst, data, 4)
	if err != nil {
		return nil, err
	}
	return appendBytes(dst[:start], data, int(binary.LittleEndian.Uint32(dst[start:])))
}

func appendBytes(dst []byte, data *io.LimitedReader, n int) ([]byte, error) {
	if int64(n) > data.N {
		return nil, io.ErrUnexpectedEOF
	}
	dst = slices.Grow(dst, n)[:len(dst)+n]
	_, err := io.ReadFull(data, dst[len(dst)-n:])
	return dst, err
}
