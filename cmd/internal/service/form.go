package service

// A request is a flat struct, whose tags say what each field may hold:
//
//	default   its value when it is absent, as JSON or as a bare string
//	range     "least,most": of a number's value, a string's bytes or a list's length
//	enum      the strings that it may be
//	doc       what it means
//
// A field that has no default, and whose range leaves out 0, is required.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxRequest is the most bytes that a request may have: room for a novel, and little for a server to hold.
const MaxRequest = 1 << 20

// A field is a member of a JSON object, as its tags describe it.
type field struct {
	reflect.StructField
	name        string
	omitted     bool // when it is empty
	limited     bool
	least, most float64
	enum        []string
	fallback    any // the default, or nil
}

// fieldsOf returns what encoding/json makes of a struct type.
func fieldsOf(t reflect.Type) (fields []field) {
	for _, sf := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := field{StructField: sf, name: name, omitted: options != "", enum: strings.Fields(sf.Tag.Get("enum"))}
		if least, most, ok := strings.Cut(sf.Tag.Get("range"), ","); ok {
			f.limited = true
			f.least, f.most = number(least), number(most)
		}
		if tag, ok := sf.Tag.Lookup("default"); ok && sf.Type.Kind() == reflect.String {
			f.fallback = tag
		} else if ok {
			f.fallback = number(tag)
		}
		fields = append(fields, f)
	}
	return fields
}

// number reads a tag, which is a constant of this package, and so cannot be wrong at run time.
func number(tag string) float64 {
	n, _ := strconv.ParseFloat(tag, 64)
	return n
}

func (f *field) required() bool { return f.fallback == nil && f.least > 0 }

func (f *field) check(v reflect.Value) error {
	v = reflect.Indirect(v)
	switch {
	case !v.IsValid():
		return nil
	case len(f.enum) > 0 && !slices.Contains(f.enum, v.String()):
		return fmt.Errorf("%q must be %s, not %.100q", f.name, strings.Join(f.enum, " or "), v.String())
	case !f.limited:
		return nil
	}
	size, unit := 0.0, ""
	switch v.Kind() {
	case reflect.String:
		size, unit = float64(v.Len()), " bytes long"
	case reflect.Slice:
		size, unit = float64(v.Len()), " items long"
	default:
		size = v.Convert(reflect.TypeFor[float64]()).Float()
	}
	if size == 0 && f.required() {
		return fmt.Errorf("%q is missing or empty", f.name)
	} else if size < f.least || size > f.most {
		return fmt.Errorf("%q must be from %.0f to %.0f%s, not %s", f.name, f.least, f.most, unit, strconv.FormatFloat(size, 'f', -1, 64))
	}
	return nil
}

// A form reads requests of one type.
type form struct {
	fields []field
	blank  reflect.Value // holds the defaults
}

func newForm(t reflect.Type) *form {
	f := &form{fieldsOf(t), reflect.New(t).Elem()}
	for _, field := range f.fields {
		if field.fallback != nil {
			f.blank.FieldByIndex(field.Index).Set(reflect.ValueOf(field.fallback).Convert(field.Type))
		}
	}
	return f
}

// read returns a pointer to the request.
func (f *form) read(data []byte) (any, error) {
	if len(data) > MaxRequest {
		return nil, fmt.Errorf("the request is over the limit of %d bytes", MaxRequest)
	} else if !utf8.Valid(data) {
		return nil, errors.New("the request is not UTF-8")
	}
	request := reflect.New(f.blank.Type())
	request.Elem().Set(f.blank)
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request.Interface()); err != nil && err != io.EOF {
		return nil, f.explain(err)
	} else if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("the request goes on after its JSON object")
	}
	for i := range f.fields {
		if err := f.fields[i].check(request.Elem().FieldByIndex(f.fields[i].Index)); err != nil {
			return nil, err
		}
	}
	return request.Interface(), nil
}

// explain words a decoder's error without Go's type names.
func (f *form) explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "" {
		return errors.New("the request must be a JSON object")
	} else if ok {
		name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("%q cannot hold this %.100s: expected %s", name, wrong.Value, jsonType(wrong.Type))
	} else if unknown, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		var names []string
		for _, field := range f.fields {
			names = append(names, field.name)
		}
		return fmt.Errorf("unknown field %.100s: the fields are %v", unknown, names)
	}
	return fmt.Errorf("the request is not JSON: %w", err)
}
