package formats

import (
	"bytes"
	"cmp"
	"regexp"
	"sync"
)

// wiki reads the <doc> form of WikiExtractor's output. An article is a record,
// and each of its lines a paragraph.
type wiki struct {
	Options
	lines     *window
	name      string
	fields    Values
	title     string // until the article's first line, which repeats it
	inArticle bool
}

// isWiki reports whether head starts as WikiExtractor's output does, in either form.
func isWiki(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	has := func(s string) bool { return bytes.Contains(first, []byte(s)) }
	if bytes.HasPrefix(first, []byte("{")) {
		return has(`"id":`) && has(`"url":`) && has(`"title":`) && has(`"text":`) && (has("curid=") || has(`"revid":`) || has("wikipedia.org"))
	}
	return isArticleStart(first) && has(` url="`) && has(` title="`)
}

func isArticleStart(line []byte) bool { return bytes.HasPrefix(line, []byte(`<doc id="`)) }

func (w *wiki) next(p *Passage) error {
	line, number, err := w.lines.next()
	p.Line, p.Name, p.Fields = number, w.name, w.fields
	p.EndsParagraph = true
	if err != nil {
		return p.breakIfLong(err)
	}
	switch line = bytes.TrimSpace(line); {
	case isArticleStart(line):
		p.EndsRecord, w.inArticle = w.inArticle, true // the last one may have been cut off
		w.name = attribute(line, cmp.Or(w.IDField, "id"))
		w.fields = attributes(line, w.keptNames())
		w.title = cleanName(stripWikiMarkup([]byte(attribute(line, Title))))
	case string(line) == "</doc>":
		p.EndsRecord, w.inArticle = w.inArticle, false
	case len(line) > 0:
		p.Text = append(p.Text, stripWikiMarkup(line)...)
		w.inArticle = true
		w.takeTitle(p)
	}
	return nil
}

// takeTitle gives the article its title: p, if that is the first line and repeats it, or else a field.
func (w *wiki) takeTitle(p *Passage) {
	if w.title == "" || w.Legacy {
		return
	}
	p.Titled = cleanName(p.Text) == w.title
	if !p.Titled && w.fields.Get(Title) == nil {
		w.fields = w.fields.With(Title, w.title)
		p.Fields = w.fields
	}
	w.title = ""
}

// leftoverTag matches the tags that WikiExtractor lets through, or keeps on request.
var leftoverTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)</?(a|b|i|u|br|ref|references|nowiki|su[bp]|small|big|span|div|center|blockquote|poem|math|section|templatestyles|` +
		`onlyinclude|includeonly|noinclude|h[1-6]|[uod]l|li|d[dt])(\s+[\w-]+\s*=[^<>]*)?\s*/?>`)
})

// stripWikiMarkup returns text with its entities read and its tags gone.
func stripWikiMarkup(text []byte) []byte {
	text = unescapeXML(unescapeXML(text)) // WikiExtractor escapes the page's own entities again
	if bytes.IndexByte(text, '<') < 0 {
		return text
	}
	return leftoverTag().ReplaceAllLiteral(text, []byte(" "))
}
