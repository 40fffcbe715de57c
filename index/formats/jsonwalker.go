package formats

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A jsonWalker checks the structure of a JSON object, and visits each string,
// number and literal with the keys that lead to it, joined by dots. An array
// adds nothing to the path, and a string keeps its escapes.
type jsonWalker struct {
	visit func(path, value []byte, isString bool)
	rest  []byte
	path  []byte
}

const maxJSONDepth = 1000

// walk reports whether record is one sound object.
func (w *jsonWalker) walk(record []byte) bool {
	w.rest = bytes.TrimPrefix(record, []byte(byteOrderMark))
	w.path = w.path[:0]
	if !w.take('{') || !w.object(0) {
		return false
	}
	w.skipSpace()
	return len(w.rest) == 0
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
			dst, s = append(dst, s[:at]...), s[at:]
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
			dst, s = append(dst, "\n\"\\/\t\r\b\f"[i]), s[2:]
		} else {
			dst, s = append(dst, s[:2]...), s[2:]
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
