package sense

// The published lexical samples look like XML but are not: they have no root,
// bare ampersands and undeclared entities. So they are scanned for the five
// tags that matter. Other tags are dropped and their text is kept, and a "<"
// that opens no tag is text.

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

var (
	tagPattern       = lazy.Regexp(`^<(/?)([A-Za-z][\w:.-]*)((?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*)\s*(/?)>`)
	attributePattern = lazy.Regexp(`([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))`)
	startPattern     = lazy.Regexp(`(?i)^\s*(?:<[^<>]*>\s*)*<(?:instance|lexelt)[\s>]`)
)

func opensInstance(line string) bool { return startPattern().MatchString(line) }

func attribute(attributes, name string) string {
	for _, m := range attributePattern().FindAllStringSubmatch(attributes, -1) {
		if strings.EqualFold(m[1], name) {
			return strings.TrimSpace(html.UnescapeString(m[2] + m[3] + m[4]))
		}
	}
	return ""
}

// The parts of a context.
const leftPart, headPart, rightPart = 0, 1, 2

// An xmlReader holds the instance that is being read.
type xmlReader struct {
	*collector
	word      string
	open      *Instance
	inContext bool
	parts     [3]strings.Builder
	part      int
}

func (c *collector) readXML(source string) {
	r := &xmlReader{collector: c}
	for line := 1; source != ""; {
		n := r.step(source, line)
		line += strings.Count(source[:n], "\n")
		source = source[n:]
	}
	r.finish(errors.New("the file ends inside it"))
}

// step reads the text or the tag at the start of source, and returns its length.
func (r *xmlReader) step(source string, line int) int {
	if rest, ok := strings.CutPrefix(source, "<!--"); ok {
		_, after, closed := strings.Cut(rest, "-->")
		if !closed {
			r.add(Instance{Line: line}, errors.New("a comment is not closed, so the rest of the file was not read"))
		}
		return len(source) - len(after)
	}
	if rest, ok := strings.CutPrefix(source, "<![CDATA["); ok {
		inside, after, _ := strings.Cut(rest, "]]>")
		r.text(inside)
		return len(source) - len(after)
	}
	n := len(source)
	if next := strings.IndexByte(source[1:], '<'); next >= 0 {
		n = next + 1
	}
	if m := tagPattern().FindStringSubmatch(source[:n]); m != nil {
		r.tag(m[1]+strings.ToLower(m[2]), m[3], line)
		return len(m[0])
	}
	if opensInstance(source[:n]) {
		r.finish(errors.New("it is not closed"))
		r.add(Instance{Line: line}, fmt.Errorf("the tag %.60q cannot be read", strings.TrimSpace(source[:n])))
		r.open = &Instance{}
		if strings.EqualFold(source[1:2], "l") { // a broken lexelt ends the word
			r.word = ""
		}
	}
	r.text(html.UnescapeString(source[:n]))
	return n
}

func (r *xmlReader) text(s string) {
	if r.inContext {
		r.parts[r.part].WriteString(s)
	}
}

func (r *xmlReader) tag(name, attributes string, line int) {
	switch name {
	case "lexelt", "/lexelt":
		r.finish(nil)
		r.word = attribute(attributes, "item")
	case "instance":
		r.finish(nil)
		r.open = &Instance{Word: r.word, ID: attribute(attributes, "id"), Line: line}
	case "/instance":
		r.finish(nil)
	case "answer":
		if r.open != nil {
			r.open.Senses = append(r.open.Senses, attribute(attributes, "senseid"))
		}
	case "context":
		if r.open == nil {
			r.add(Instance{Line: line}, errors.New("a context lies outside any instance"))
		}
		r.inContext = r.open != nil
	case "/context":
		r.inContext = false
	case "head":
		if r.inContext && r.part == leftPart {
			r.part = headPart
		}
	case "/head":
		if r.part == headPart {
			r.part = rightPart
		}
	default:
		r.text(" ")
	}
}

// finish ends the open instance, if there is one. Line 0 means that it has been reported.
func (r *xmlReader) finish(fault error) {
	if in := r.open; in != nil && in.Line > 0 {
		in.Left = r.parts[leftPart].String()
		in.Head = strings.TrimSpace(r.parts[headPart].String())
		in.Right = r.parts[rightPart].String()
		if in.Head == "" || r.part != rightPart {
			fault = cmp.Or(fault, fmt.Errorf("%w: its context needs <head>word</head>", ErrNoTarget))
		}
		r.add(*in, fault)
	}
	*r = xmlReader{collector: r.collector, word: r.word}
}
