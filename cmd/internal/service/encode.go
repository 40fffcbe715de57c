package service

// encoding/json cannot be stopped, and grows one buffer to twice an answer's size.
// So the long lists of an answer are given to it a batch at a time.
// It is also slow to spell numbers, so those of vectors are spelled here, in the same way.

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/lexspace/lexspace/engine/interop"
)

// encodeBatch is so many elements. As vectors of 300 dimensions they are under half a megabyte.
const encodeBatch = 100

// Encode returns the JSON of a response from [Models.Answer], in pieces. It stops when ctx ends.
func Encode(ctx context.Context, response any) (pieces [][]byte, err error) {
	object := reflect.Indirect(reflect.ValueOf(response))
	if !hasLongList(object) {
		whole, err := marshal(ctx, response)
		return [][]byte{whole}, err
	}
	opening := "{"
	for _, f := range fieldsOf(object.Type()) {
		value := object.FieldByIndex(f.Index)
		if f.omitted && (value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0) {
			continue
		}
		pieces = append(pieces, fmt.Appendf(nil, "%s%q:", opening, f.name))
		opening = ","
		if pieces, err = appendValue(ctx, pieces, value); err != nil {
			return nil, err
		}
	}
	return append(pieces, []byte("}")), nil
}

func isLongList(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Len() > encodeBatch || v.Type() == reflect.TypeFor[[][]float32]() && v.Len() > 0
}

func hasLongList(object reflect.Value) bool {
	for i := range object.NumField() {
		if isLongList(object.Field(i)) {
			return true
		}
	}
	return false
}

func appendValue(ctx context.Context, pieces [][]byte, v reflect.Value) ([][]byte, error) {
	if !isLongList(v) {
		whole, err := marshal(ctx, v.Interface())
		return append(pieces, whole), err
	}
	for lo := 0; lo < v.Len(); lo += encodeBatch {
		batch, err := marshal(ctx, v.Slice(lo, min(v.Len(), lo+encodeBatch)).Interface())
		if err != nil {
			return nil, err
		}
		if lo > 0 {
			batch[0] = ',' // in place of its [
		}
		pieces = append(pieces, batch[:len(batch)-1])
	}
	return append(pieces, []byte("]")), nil
}

func marshal(ctx context.Context, value any) (data []byte, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if vectors, ok := value.([][]float32); ok && len(vectors) > 0 {
		data, err = marshalVectors(vectors)
	} else {
		data, err = json.Marshal(value)
	}
	if err != nil {
		return nil, failure(Internal, "%v", err)
	}
	return data, nil
}

// marshalVectors is [json.Marshal] for one or more vectors, none of them nil.
func marshalVectors(vectors [][]float32) ([]byte, error) {
	data := make([]byte, 0, len(vectors)*len(vectors[0])*len("-0.012345678,"))
	data = append(data, '[')
	for _, vector := range vectors {
		data = append(data, '[')
		for i, x := range vector {
			if i > 0 {
				data = append(data, ',')
			}
			// Where a number needs no exponent, the two spell it alike.
			if size := max(x, -x); size == 0 || 1e-4 <= size && size < 1e6 {
				data = interop.AppendDecimal(data, x)
				continue
			}
			number, err := json.Marshal(x)
			if err != nil {
				return nil, err
			}
			data = append(data, number...)
		}
		data = append(data, "],"...)
	}
	return append(data[:len(data)-1], ']'), nil
}
