package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// readAll returns each row of a file as its values, with bars between them.
func readAll(t *testing.T, data []byte) (all []string) {
	t.Helper()
	r, err := open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var columns []int
	for i := range r.Fields() {
		columns = append(columns, i)
	}
	r.Choose(columns)
	for {
		values := make([][]byte, len(columns))
		if err := r.Next(values); err == io.EOF {
			return all
		} else if err != nil {
			t.Fatalf("row %d: %v", len(all), err)
		}
		all = append(all, string(bytes.Join(values, []byte("|"))))
	}
}

func TestRowsComeBackAsTheyWereWritten(t *testing.T) {
	type row struct {
		ID    uint8    `parquet:"id,plain"`
		Title *string  `parquet:"title,optional,dict"`
		Text  string   `parquet:"text,plain"`
		Tags  []string `parquet:"tags,list"`
	}
	random := rand.New(rand.NewPCG(1, 2))
	var written []row
	var want []string
	for i := range 200 {
		r, title := row{ID: uint8(i), Text: strings.Repeat(fmt.Sprint(random.Int()), random.IntN(9))}, ""
		if random.IntN(2) == 0 {
			title = fmt.Sprint(i % 7)
			r.Title = &title
		}
		r.Tags = strings.Fields(strings.Repeat("tag ", random.IntN(4)))
		written = append(written, r)
		want = append(want, fmt.Sprintf("%d|%s|%s|%s", i, title, r.Text, strings.Join(r.Tags, "\n")))
	}
	defer func(size int64) { largePage = size }(largePage)
	for _, largePage = range []int64{largePage, 1} {
		for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw} {
			for version := 1; version <= 2; version++ {
				var file bytes.Buffer
				err := parquet.Write(&file, written, parquet.Compression(codec), parquet.DataPageVersion(version), parquet.PageBufferSize(2000), parquet.MaxRowsPerRowGroup(150))
				if got := readAll(t, file.Bytes()); err != nil || !slices.Equal(got, want) {
					t.Errorf("%v pages of version %d, large from %d bytes: got %.200q (%v)", codec, version, largePage, got, err)
				}
			}
		}
	}
}

func TestSnappyInPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < 2<<20 {
		text = fmt.Appendf(text, "word %d ", random.IntN(5000))
		if random.IntN(20_000) == 0 { // which makes a long literal
			for range 1000 {
				text = binary.LittleEndian.AppendUint64(text, random.Uint64())
			}
		}
	}
	// Google's encoder packs 64 KiB at a time. This library's reaches further back.
	inBlocks := binary.AppendUvarint(nil, uint64(len(text)))
	for piece := range slices.Chunk(text, snappyReach) {
		packed := snappy.Encode(nil, piece)
		_, size := binary.Uvarint(packed)
		inBlocks = append(inBlocks, packed[size:]...)
	}
	defer func(size int64) { largePage = size }(largePage)
	largePage = 1
	for name, packed := range map[string][]byte{"in blocks": inBlocks, "whole": snappy.Encode(nil, text)} {
		u := unpacker{codec: format.Snappy}
		page := u.unpack(io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))), len(text))
		first := make([]byte, len(text)/2)
		io.ReadFull(page, first)
		if s := page.R.(*snappyReader); name == "in blocks" && s.done == len(text) {
			t.Errorf("the page was unpacked at once")
		}
		if rest, err := io.ReadAll(page); err != nil || !bytes.Equal(append(first, rest...), text) {
			t.Errorf("%s: the text differs (%v)", name, err)
		}
	}
}

func TestValuesFollowTheirLogicalTypes(t *testing.T) {
	for _, c := range []struct {
		node  parquet.Node
		value parquet.Value
		want  string
	}{
		{parquet.Uint(32), parquet.Int32Value(-1), "4294967295"},
		{parquet.Uint(64), parquet.Int64Value(-1), "18446744073709551615"},
		{parquet.Int(16), parquet.Int32Value(-5), "-5"},
		{parquet.Leaf(parquet.DoubleType), parquet.DoubleValue(987654321), "987654321"},
		{parquet.Leaf(parquet.DoubleType), parquet.DoubleValue(math.NaN()), ""},
		{parquet.Decimal(2, 9, parquet.Int32Type), parquet.Int32Value(-1250), "-12.50"},
		{parquet.Decimal(0, 4, parquet.FixedLenByteArrayType(2)), parquet.FixedLenByteArrayValue([]byte{0xff, 0}), "-256"},
		{parquet.UUID(), parquet.FixedLenByteArrayValue([]byte("0123456789abcdef")), "30313233-3435-3637-3839-616263646566"},
		{parquet.Date(), parquet.Int32Value(59), "1970-03-01"},
		{parquet.Timestamp(parquet.Millisecond), parquet.Int64Value(-500), "1969-12-31 23:59:59.500000+00:00"},
		{parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589}), "1970-01-02 00:00:01"},
	} {
		var file bytes.Buffer
		w := parquet.NewWriter(&file, parquet.NewSchema("", parquet.Group{"id": c.node}))
		w.WriteRows([]parquet.Row{{c.value.Level(0, 0, 0)}, {c.value.Level(0, 0, 0)}})
		w.Close()
		if got := readAll(t, file.Bytes()); !slices.Equal(got, []string{c.want, c.want}) {
			t.Errorf("%v: got %q, want %q", c.node.Type(), got, c.want)
		}
	}
}

// fastparquet puts eight zeros after a page's values, and pyarrow may write a page of no values.
func TestPaddedAndEmptyPages(t *testing.T) {
	var chunk []byte
	add := func(header format.PageHeader, body string) {
		header.CompressedPageSize, header.UncompressedPageSize = int32(len(body)), int32(len(body))
		encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if err != nil {
			t.Fatal(err)
		}
		chunk = append(append(chunk, encoded...), body...)
	}
	add(format.PageHeader{Type: format.DataPageV2, DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{Encoding: format.RLEDictionary})}, "\x00")
	add(format.PageHeader{DataPageHeader: thrift.New(format.DataPageHeader{NumValues: 1})}, "\x03\x00\x00\x00oak"+strings.Repeat("\x00", 8))
	c := column{leaf: parquet.LeafColumn{Node: parquet.String()}}
	c.start(bytes.NewReader(chunk), &format.ColumnMetaData{NumValues: 1})
	if got, err := c.appendRow(nil); err != nil || string(got) != "oak" {
		t.Errorf("got %q (%v)", got, err)
	}
	if got, err := c.appendRow(nil); err == nil {
		t.Errorf("the padding was read as %q", got)
	}
}
