package formats

import (
	"bytes"
	"html"
	"unicode"
)

// attribute returns the value that an XML tag has for an attribute, which is named in any letter case.
// As in SGML, a value of one word needs no quotes.
func attribute(tag []byte, name string) string {
	for {
		key, rest, found := bytes.Cut(tag, []byte("="))
		if !found {
			return ""
		}
		key = bytes.TrimSpace(key)
		key = key[len(bytes.TrimRightFunc(key, isVisible)):]
		var value []byte
		value, tag = cutValue(bytes.TrimSpace(rest))
		if bytes.EqualFold(key, []byte(name)) {
			return cleanName(unescapeXML(value))
		}
	}
}

// cutValue parts an attribute's value from what follows it.
func cutValue(text []byte) (value, rest []byte) {
	if len(text) > 0 && (text[0] == '"' || text[0] == '\'') {
		value, rest, _ = bytes.Cut(text[1:], text[:1])
		return value, rest
	}
	rest = bytes.TrimLeftFunc(text, func(c rune) bool { return c != '>' && !unicode.IsSpace(c) })
	return text[:len(text)-len(rest)], rest
}

// attributes returns the values that an XML tag has for the named attributes.
func attributes(tag []byte, names []string) (v Values) {
	for _, name := range names {
		v = v.With(name, attribute(tag, name))
	}
	return v
}

func unescapeXML(text []byte) []byte {
	if at := bytes.IndexByte(text, '&'); at < 0 || bytes.IndexByte(text[at:], ';') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}
