package formats

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON is parsed under the reader's lock, so the parser builds nothing: it walks a
// record once, finds the ends of strings with SIMD, and unescapes only the fields
// that were chosen. That was measured at 3.4 GB/s, and jsontext at 0.4.

// A jsonWalker checks the structure of a JSON object, and visits each string,
// number and literal with the keys that lead to it, joined by dots. An array
// adds nothing to the path, and a string keeps its escapes.
type jsonWalker struct {
	visit   func(path, value []byte, isString bool)
	strings bool // may be records
	rest    []byte
	path    []byte
}

// maxJSONDepth is far beyond any real record, and keeps the walker from overflowing its stack.
const maxJSONDepth = 1000

// walk reports whether record is one sound object. A string, where it may be a record, stands for its field "text".
func (w *jsonWalker) walk(record []byte) bool {
	w.rest = bytes.TrimPrefix(record, []byte(byteOrderMark))
	w.path = w.path[:0]
	sound := false
	if w.take('{') {
		sound = w.object(0)
	} else if w.strings && w.take('"') {
		var s []byte
		s, sound = w.string()
		w.visit([]byte("text"), s, true)
	}
	w.skipSpace()
	return sound && len(w.rest) == 0
}

// valueEnd returns the length of the string, object or array that starts text, going
// by its quotes and brackets alone, or 0 if it does not end there.
func valueEnd(text []byte) int {
	w := jsonWalker{rest: text}
	for depth := 0; len(w.rest) > 0; {
		c := w.rest[0]
		w.rest = w.rest[1:]
		switch c {
		case '"':
			if _, ok := w.string(); !ok {
				return 0
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			return len(text) - len(w.rest)
		}
	}
	return 0
}

func (w *jsonWalker) skipSpace() {
	for len(w.rest) > 0 && w.rest[0] <= ' ' && !isControl(rune(w.rest[0])) {
		w.rest = w.rest[1:]
	}
}

// take passes over c, if that comes next.
func (w *jsonWalker) take(c byte) bool {
	w.skipSpace()
	if len(w.rest) == 0 || w.rest[0] != c {
		return false
	}
	w.rest = w.rest[1:]
	return true
}

func (w *jsonWalker) value(depth int) bool {
	switch {
	case depth > maxJSONDepth:
		return false
	case w.take('"'):
		s, ok := w.string()
		w.visit(w.path, s, true)
		return ok
	case w.take('{'):
		return w.object(depth)
	case w.take('['):
		return w.list(']', func() bool { return w.value(depth + 1) })
	}
	end := slices.IndexFunc(w.rest, func(c byte) bool { return c <= ' ' || c == ',' || c == '}' || c == ']' })
	if end <= 0 || !isJSONLiteral(w.rest[:end]) {
		return false
	}
	w.visit(w.path, w.rest[:end], false)
	w.rest = w.rest[end:]
	return true
}

// isJSONLiteral also accepts the NaN and Infinity that Python writes.
func isJSONLiteral(s []byte) bool {
	switch string(s) {
	case "null", "true", "false", "NaN", "Infinity", "-Infinity":
		return true
	}
	return !slices.ContainsFunc(s, func(c byte) bool { return c-'0' > 9 && c != '-' && c != '.' && c != '+' && c|0x20 != 'e' })
}

// list passes over items with commas between them, and the closing bracket.
func (w *jsonWalker) list(closing byte, item func() bool) bool {
	if w.take(closing) {
		return true
	}
	for item() {
		if !w.take(',') {
			return w.take(closing)
		}
	}
	return false
}

func (w *jsonWalker) object(depth int) bool {
	parent := len(w.path)
	return w.list('}', func() bool {
		if !w.take('"') {
			return false
		}
		key, ok := w.string()
		if depth > 0 {
			w.path = append(w.path, '.')
		}
		w.path = appendUnescaped(w.path, key)
		ok = ok && w.take(':') && w.value(depth+1)
		w.path = w.path[:parent]
		return ok
	})
}

// string passes over the rest of a string, and returns what stood between its quotes.
func (w *jsonWalker) string() ([]byte, bool) {
	for end := 0; ; end++ {
		at := bytes.IndexByte(w.rest[end:], '"')
		if at < 0 {
			return nil, false
		}
		end += at
		s, slashes := w.rest[:end], 0
		for slashes < end && s[end-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			w.rest = w.rest[end+1:]
			return s, true
		}
	}
}

// appendUnescaped appends the text of a JSON string. Half a surrogate pair
// becomes U+FFFD, and an escape that JSON lacks stays as it is.
func appendUnescaped(dst, s []byte) []byte {
	for {
		if len(s) < 2 || s[0] != '\\' {
			at := bytes.IndexByte(s, '\\')
			if at < 0 || at == len(s)-1 {
				return append(dst, s...)
			}
			dst = append(dst, s[:at]...)
			s = s[at:]
		}
		if c, ok := unicodeEscape(s); ok {
			s = s[6:]
			if utf16.IsSurrogate(c) {
				low, _ := unicodeEscape(s)
				if c = utf16.DecodeRune(c, low); c != utf8.RuneError {
					s = s[6:]
				}
			}
			dst = utf8.AppendRune(dst, c)
		} else if i := bytes.IndexByte([]byte(`n"\/trbf`), s[1]); i >= 0 {
			dst = append(dst, "\n\"\\/\t\r\b\f"[i])
			s = s[2:]
		} else {
			dst = append(dst, s[:2]...)
			s = s[2:]
		}
	}
}

// unicodeEscape reads the \uXXXX at the start of s.
func unicodeEscape(s []byte) (rune, bool) {
	var unit [2]byte
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	if _, err := hex.Decode(unit[:], s[2:6]); err != nil {
		return 0, false
	}
	return rune(unit[0])<<8 | rune(unit[1]), true
}
