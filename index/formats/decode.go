package formats

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// Decode returns r as UTF-8. A byte-order mark is dropped and names the encoding.
// Without one it is the named encoding; or if the name is empty, the one that an
// XML declaration gives, or else UTF-8. What is not valid in the encoding comes
// out as bytes that are not valid UTF-8, for the caller to report. Lines end in
// LF or CRLF, since a CR on its own becomes an LF.
func Decode(r io.Reader, name string) (io.Reader, error) {
	const longestDeclaration = 128                         // bytes: twice an XML declaration with a version and an encoding
	buffered := bufio.NewReaderSize(r, longestDeclaration) // large reads bypass the buffer
	first, err := peekUpTo(buffered, len(byteOrderMark))
	if err == nil && name == "" && string(first) == "<?x" {
		first, err = peekUpTo(buffered, longestDeclaration)
		name = declaredEncoding(first)
	}
	if err != nil {
		return nil, err
	}
	enc, err := LookupEncoding(name)
	switch {
	case string(first) == byteOrderMark:
		buffered.Discard(len(first))
	case err != nil:
		return nil, err
	case enc != encoding.Nop || bytes.HasPrefix(first, []byte("\xff\xfe")) || bytes.HasPrefix(first, []byte("\xfe\xff")):
		buffered = bufio.NewReader(transform.NewReader(buffered, keepInvalid{unicode.BOMOverride(enc.NewDecoder())}))
	}
	return lineEndReader{buffered}, err
}

// declaredEncoding returns the encoding that an XML declaration at the start of text names, if any.
func declaredEncoding(text []byte) string {
	match := regexp.MustCompile(`^<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)["']`).FindSubmatch(text)
	// A declaration that can be read a byte at a time is not in UTF-16, whatever it says.
	if match == nil || strings.HasPrefix(strings.ToLower(string(match[1])), "utf") {
		return ""
	}
	return string(match[1])
}

// keepInvalid writes an invalid byte where its decoder would write U+FFFD, and so hide the fault.
type keepInvalid struct{ transform.Transformer }

func (k keepInvalid) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	written, read, err := k.Transformer.Transform(dst, src, atEOF)
	if replacement := []byte("\ufffd"); bytes.Contains(dst[:written], replacement) {
		written = copy(dst, bytes.ReplaceAll(dst[:written], replacement, []byte{0xff}))
	}
	return written, read, err
}

// LookupEncoding returns the encoding with a WHATWG label. For UTF-8, or no label, it is [encoding.Nop].
func LookupEncoding(name string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(name)
	if name == "" || enc == unicode.UTF8 {
		return encoding.Nop, nil
	}
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, latin1, windows-1251, shift_jis or gbk", name)
	}
	return enc, nil
}

// A lineEndReader turns each CR that ends a line on its own into an LF.
type lineEndReader struct{ text *bufio.Reader }

func (r lineEndReader) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	for rest := p[:n]; ; {
		at := bytes.IndexByte(rest, '\r')
		if at < 0 {
			return n, err
		}
		next := rest[at+1:]
		if len(next) == 0 && err == nil {
			next, err = r.text.Peek(1)
		}
		if len(next) == 0 || next[0] != '\n' {
			rest[at] = '\n'
		}
		rest = rest[at+1:]
	}
}
