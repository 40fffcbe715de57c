package text

// A file may be ASCII for a long way before its encoding shows, and a crawl may
// have a few garbled documents that should not stop the run. What tells them
// apart is proportion. So a watch judges short stretches as the text goes by,
// all of them at first and then a sample, and refuses a source in which too
// many are in another encoding.

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	stretchSize = 4 << 10
	// A step between samples is a stretch longer for each stepGrowth of text, up to longestStep.
	stepGrowth, longestStep = 256 << 10, 16 * stretchSize
	// A source is judged at its end, unless this much, and a tenth of its expected size, is wrong before.
	plainlyWrong = 16 << 20
)

// A lineError is a failure of reading that knows its line.
type lineError struct {
	line uint64
	error
}

// A watch passes on what it reads.
type watch struct {
	io.Reader
	// judge returns an error, and where its cause is, if a stretch is in another encoding.
	judge func(stretch []byte) (at int, err error)
	early int64 // see plainlyWrong

	stretch             []byte // so far
	offset, next        int64  // of the next byte, and of the next stretch
	lines               uint64 // that end before the stretch; counted until the first fault
	ascii, sound, wrong int64  // the bytes that each kind of stretch stands for
	faults              int
	first, verdict      error
}

func (in *input) watch(r io.Reader, judge func([]byte) (int, error)) io.Reader {
	return &watch{Reader: r, judge: judge, early: max(plainlyWrong, in.TextSize()/10)}
}

func (w *watch) Read(p []byte) (int, error) {
	if w.verdict != nil {
		return 0, w.verdict
	}
	n, err := w.Reader.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		var part []byte
		if w.offset < w.next {
			part = rest[:min(int64(len(rest)), w.next-w.offset)]
			w.countLines(part)
		} else {
			part = rest[:min(len(rest), stretchSize-len(w.stretch))]
			if w.stretch = append(w.stretch, part...); len(w.stretch) == stretchSize {
				w.weigh(min(longestStep, stretchSize*(1+w.next/stepGrowth)))
			}
		}
		w.offset, rest = w.offset+int64(len(part)), rest[len(part):]
	}
	if err == io.EOF {
		w.weigh(int64(len(w.stretch)))
	}
	// ASCII is no evidence for an encoding, so it counts a tenth as much as sound text does.
	if (err == io.EOF || w.wrong > w.early) && w.faults > 1 && 10*w.wrong > w.sound+w.ascii/10 {
		w.verdict = w.first
		return n, w.verdict
	}
	return n, err
}

// weigh judges the stretch, which stands for so many bytes.
func (w *watch) weigh(size int64) {
	text := wholeRunes(w.stretch)
	for range utf8.UTFMax - 1 {
		if len(text) > 0 && !utf8.RuneStart(text[0]) {
			text = text[1:]
		}
	}
	if isASCII(text) {
		w.ascii += size
	} else if at, err := w.judge(text); err == nil {
		w.sound += size
	} else if w.wrong, w.faults = w.wrong+size, w.faults+1; w.first == nil {
		w.first = lineError{w.lines + lineAt(text, at), fmt.Errorf("%w; if the file joins several encodings, convert it to one", err)}
	}
	w.countLines(w.stretch)
	w.stretch, w.next = w.stretch[:0], w.next+size
}

func (w *watch) countLines(text []byte) {
	if w.first != nil {
		return
	}
	ends := bytes.Count(text, []byte{'\n'})
	if ends == 0 {
		ends = bytes.Count(bytes.TrimSuffix(text, []byte{'\r'}), []byte{'\r'})
	}
	w.lines += uint64(ends)
}
