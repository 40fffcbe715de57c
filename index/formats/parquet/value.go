package parquet

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

func logicalType(kind parquet.Type) any {
	if logical := kind.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func isText(kind parquet.Type) bool {
	_, isDecimal := logicalType(kind).(*format.DecimalType)
	return kind.Kind() == parquet.ByteArray && !isDecimal
}

var plainWidths = map[parquet.Kind]int{parquet.Int32: 4, parquet.Int64: 8, parquet.Int96: 12, parquet.Float: 4, parquet.Double: 8}

// decode returns the appender of count values in one of the library's encodings.
func decode(kind parquet.Type, enc encoding.Encoding, packed []byte, count int) (appender, error) {
	if width := plainWidths[kind.Kind()]; enc.Encoding() == format.Plain && width > 0 {
		packed = packed[:count*width] // without fastparquet's padding
	}
	values, err := kind.Decode(kind.NewValues(nil, nil), packed, enc)
	if err != nil {
		return nil, err
	}
	page := kind.NewPage(0, count, values).Values()
	logical := logicalType(kind)
	var value [1]parquet.Value
	return func(dst []byte) ([]byte, error) {
		if n, _ := page.ReadValues(value[:]); n == 0 {
			return nil, errGroup
		}
		return appendValue(dst, value[0], logical), nil
	}, nil
}

// appendValue appends a value as Python prints it, but whole numbers without ".0", and NaN as nothing.
func appendValue(dst []byte, v parquet.Value, logical any) []byte {
	switch logical := logical.(type) {
	case *format.IntType:
		if !logical.IsSigned && v.Kind() == parquet.Int32 {
			return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
		} else if !logical.IsSigned {
			return strconv.AppendUint(dst, v.Uint64(), 10)
		}
	case *format.DecimalType:
		scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(logical.Scale)), nil)
		return append(dst, new(big.Rat).SetFrac(wholeNumber(v), scale).FloatString(int(logical.Scale))...)
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case *format.DateType:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).AppendFormat(dst, time.DateOnly)
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		dst = appendTime(dst, time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(logical.Unit.Value.Duration())))
		if logical.IsAdjustedToUTC {
			dst = append(dst, "+00:00"...)
		}
		return dst
	}
	switch v.Kind() {
	case parquet.ByteArray:
		return append(dst, v.ByteArray()...)
	case parquet.FixedLenByteArray:
		return fmt.Appendf(dst, "%x", v.ByteArray())
	case parquet.Float:
		return appendFloat(dst, float64(v.Float()))
	case parquet.Double:
		return appendFloat(dst, v.Double())
	case parquet.Int96: // Spark's timestamp: nanoseconds, and a Julian day
		const unixEpoch = 2440588 // the Julian day of 1970-01-01
		parts := v.Int96()
		return appendTime(dst, time.Unix((int64(parts[2])-unixEpoch)*24*60*60, int64(parts[1])<<32|int64(parts[0])))
	}
	return append(dst, v.String()...)
}

// wholeNumber returns the digits of a decimal: an integer, or bytes in big-endian two's complement.
func wholeNumber(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

func appendFloat(dst []byte, x float64) []byte {
	if math.IsNaN(x) {
		return dst
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

func appendTime(dst []byte, t time.Time) []byte {
	layout := time.DateTime
	if t.Nanosecond()%1000 != 0 {
		layout += ".000000000"
	} else if t.Nanosecond() != 0 {
		layout += ".000000"
	}
	return t.UTC().AppendFormat(dst, layout)
}
