package formats

// Hard-wrapped text is prose whose lines were broken to fit a margin. Its sign is
// that many lines stop in the middle of a sentence, and that nearly all of those
// stop where the next word would not have fitted. Text with a sentence, verse or
// title on each line has neither. Only the start of a file is looked at, so the
// verdict is the same however the file arrives.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A proseLine is a line that is not blank.
type proseLine struct {
	text   []byte // without the white space around it
	number uint64
	indent int
	blanks int // lines before it
}

// nextProseLine returns the next line that is not blank.
func nextProseLine(w *window) (l proseLine, err error) {
	for ; ; l.blanks++ {
		if l.text, l.number, err = w.next(); err != nil {
			return l, err
		}
		if !isBlank(l.text) {
			l.indent = bytes.IndexFunc(l.text, isVisible)
			l.text = bytes.TrimSpace(l.text)
			return l, nil
		}
	}
}

const (
	stops   = ".!?…。！？؟।" // end sentences
	closers = "\"')]_*’”»«“」』） "
	// A line that ends in a letter or one of these is in the middle of a sentence.
	pauses = ",，、،" + hyphens
)

func (l proseLine) endsSentence() bool {
	last, _ := utf8.DecodeLastRune(bytes.TrimRight(l.text, closers))
	return strings.ContainsRune(stops, last)
}

// runsInto reports whether a sentence seems to go on from l into the next line.
func (l proseLine) runsInto(next proseLine) bool {
	last, _ := utf8.DecodeLastRune(l.text)
	first, _ := utf8.DecodeRune(next.text)
	capital := unicode.IsUpper(first) && bytes.ContainsFunc(next.text, unicode.IsLower)
	isRow := bytes.IndexByte(l.text, '\t') >= 0
	return (isLetter(last) || strings.ContainsRune(pauses, last)) && isLetter(first) && !capital && !isRow
}

func isLetter(c rune) bool { return unicode.IsLetter(c) || unicode.IsMark(c) }

// isUnspaced reports whether c belongs to Chinese or Japanese, whose lines break anywhere.
func isUnspaced(c rune) bool {
	const punctuationAndKana, fullWidthForms = 0x3000, 0xff00
	return c >= punctuationAndKana && (c>>8 == punctuationAndKana>>8 || c>>8 == fullWidthForms>>8 || unicode.Is(unicode.Han, c))
}

// widthOf returns how many columns text takes.
func widthOf(text []byte) (width int) {
	for _, c := range string(text) {
		width++
		if isUnspaced(c) {
			width++
		}
	}
	return width
}

// A wrapping is the way in which a text was wrapped.
type wrapping struct {
	margin int
	gap    int  // blank lines between the lines of a paragraph: 1 if it is double-spaced
	parted bool // more blank lines than that part its paragraphs
}

// fills reports whether l stops at the margin, or where the next word would have crossed it.
// A tenth of the margin allows for proportional type, and for wrapping by hand.
func (w wrapping) fills(l, next proseLine) bool {
	word := next.text
	if end := bytes.IndexFunc(word, func(c rune) bool { return c == ' ' || isUnspaced(c) }); end >= 0 {
		word = word[:end]
	}
	width := widthOf(l.text)
	slack := w.margin / 10
	return width <= w.margin+2*slack && width+1+widthOf(word) > w.margin-slack
}

// looksLikeBreak reports whether a paragraph seems to end between two lines, by their shape alone.
func (w wrapping) looksLikeBreak(l, next proseLine) bool {
	return !l.runsInto(next) && (!w.fills(l, next) || l.endsSentence() && next.indent > l.indent)
}

// findWrapping reports whether the lines are wrapped with so many blank ones between them, and how.
func findWrapping(lines []proseLine, gap int) (w wrapping, ok bool) {
	var runOn []int
	var ends, innerEnds int
	for i, l := range lines {
		if i+1 < len(lines) && lines[i+1].blanks == gap && l.runsInto(lines[i+1]) {
			runOn = append(runOn, i)
			if bytes.Contains(l.text, []byte(". ")) || bytes.ContainsAny(l.text, "。।") {
				innerEnds++
			}
		} else if l.endsSentence() {
			ends++
		}
	}
	if len(runOn) < 2 || 100*ends < len(lines) { // its sentences do not run on, or it has none
		return w, false
	}
	var widths []int
	for _, i := range runOn {
		widths = append(widths, widthOf(lines[i].text))
	}
	slices.Sort(widths)
	w = wrapping{margin: widths[len(widths)*9/10], gap: gap}
	var total, full, fullWidth int
	for _, l := range lines {
		total += widthOf(l.text)
	}
	for _, i := range runOn {
		if w.fills(lines[i], lines[i+1]) {
			full++
			fullWidth += widthOf(lines[i].text)
		}
	}
	// Two lines are enough where capitals show that sentences start elsewhere. Without
	// them, or where narrow lines may be alike by chance, sentences must end within lines.
	const narrowest, narrow, widest, longSentence = 24, 45, 250, 500 // columns
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(lines[0].text, func(c rune) bool { return !isLetter(c) }))
	enough := full >= 2 && unicode.IsUpper(first) && w.margin >= narrow || full >= 6 && longSentence*innerEnds >= fullWidth
	// In dialogue many paragraphs are one line, so the full lines may be only a third of the text.
	if !enough || w.margin < narrowest || w.margin > widest || 4*full < 3*len(runOn) || 10*fullWidth < 3*total {
		return w, false
	}
	var byBlanks, byShape int
	for i, l := range lines[1:] {
		if l.blanks > gap {
			byBlanks++
		} else if lines[i].endsSentence() && w.looksLikeBreak(lines[i], l) {
			byShape++
		}
	}
	w.parted = byBlanks > 0 && 2*byBlanks >= byShape
	return w, true
}

// An unwrapper reads hard-wrapped text. A paragraph is a record, and each of its lines a passage.
type unwrapper struct {
	wrapping
	lines    *window
	words    *speller
	last     proseLine // with a copy of its text
	line     proseLine // the next one
	unread   []byte    // of it, since its start may have been joined to the line before
	err      error     // of reading it
	unparted int       // lines since a blank one
}

// openWrapped returns a parser of the file's text, or nil if that is not hard-wrapped.
func openWrapped(f *File, lines *window) parser {
	sample := make([]proseLine, 0, 1+bytes.Count(f.head, []byte("\n")))
	for head := sampleWindow(f.head); ; {
		l, err := nextProseLine(head)
		if err != nil {
			break
		}
		sample = append(sample, l)
	}
	for gap := range 2 {
		if w, ok := findWrapping(sample, gap); ok {
			f.Wrapped = true
			u := &unwrapper{wrapping: w, lines: lines, words: &speller{sample: sample}}
			u.advance()
			return u
		}
	}
	return nil
}

func (u *unwrapper) advance() {
	u.last = proseLine{text: append(u.last.text[:0], u.line.text...), indent: u.line.indent}
	u.line, u.err = nextProseLine(u.lines)
	u.unread = u.line.text
	u.unparted++
	if u.line.blanks > u.gap {
		u.unparted = 0
	}
}

// longestPassage bounds the memory that a paragraph without spaces takes.
const longestPassage = 1 << 20

// next gives a line, with the rest of any word that is broken at its end.
func (u *unwrapper) next(p *Passage) error {
	p.Line = u.line.number
	if err := u.err; err != nil {
		u.advance()
		return p.breakIfLong(err)
	}
	for {
		p.Text = append(p.Text, u.unread...)
		u.advance()
		if u.endsParagraph() {
			p.EndsRecord, p.EndsParagraph = true, true
			return nil
		}
		kept, joined := u.words.join(p.Text, u.unread)
		if !joined || len(p.Text) > longestPassage {
			return nil
		}
		p.Text = p.Text[:kept]
		if start, rest, ok := bytes.Cut(u.unread, []byte(" ")); ok {
			p.Text = append(p.Text, start...)
			u.unread = rest
			return nil
		}
	}
}

// longestParagraph is in lines. Past it, the text no longer parts its paragraphs as its start did.
const longestParagraph = 300

// endsParagraph reports whether a paragraph ends before the next line.
func (u *unwrapper) endsParagraph() bool {
	if u.err != nil || u.line.blanks > u.gap {
		return true
	}
	return (!u.parted || u.unparted > longestParagraph) && u.looksLikeBreak(u.last, u.line)
}
