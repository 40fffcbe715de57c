package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/formats"
)

// Notes gather what a user should hear about sources that were read all the
// same. Goroutines may share them, and a nil *Notes forgets everything.
type Notes struct {
	// Census has the sources that are not yet judged, and those with invalid bytes.
	// It alone comes from tokenising, so a run that is resumed must restore it.
	Census map[int]Census

	mu      sync.Mutex
	sources []Source
	notes   map[noteKey]tally
	repeats int // documents that were dropped
}

type noteKey struct {
	source  int // or anySource for advice, or remark
	message string
}

// Advice and remarks are given once, however many sources they are true of.
const anySource, remark = -1, -2

// A tally counts the cases of a note, and keeps the place of the first.
type tally struct {
	source int
	line   uint64
	count  int
}

// sourceNotes adds to the notes on one source.
type sourceNotes struct {
	all    *Notes
	source int
}

func (n sourceNotes) Note(line uint64, message string) { n.add(noteKey{n.source, message}, line) }
func (n sourceNotes) Advise(message string)            { n.add(noteKey{anySource, message}, 0) }
func (n sourceNotes) Inform(message string)            { n.add(noteKey{remark, message}, 0) }

func (n sourceNotes) add(key noteKey, line uint64) {
	if n.all == nil {
		return
	}
	n.all.mu.Lock()
	defer n.all.mu.Unlock()
	t := cmp.Or(n.all.notes[key], tally{source: n.source, line: line})
	t.source = min(t.source, n.source) // several readers meet sources in any order
	t.count++
	n.all.notes[key] = t
}

// Remarks says how sources were read, where the format left that open.
func (n *Notes) Remarks() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	notes := maps.Clone(n.notes)
	maps.DeleteFunc(notes, func(key noteKey, _ tally) bool { return key.source != remark })
	return n.appendMessages(nil, notes)
}

// List returns the advice, then a message for each problem in each source, with its first line.
func (n *Notes) List() (list []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	notes := maps.Clone(n.notes)
	maps.DeleteFunc(notes, func(key noteKey, _ tally) bool { return key.source == remark })
	for source, c := range n.Census {
		if c.Invalid > 0 {
			notes[noteKey{source, strayBytes}] = tally{source, c.FirstLine, c.Invalid}
		}
	}
	if n.repeats > 0 {
		list = append(list, fmt.Sprintf("repeated documents that were read as empty: %d", n.repeats))
	}
	return n.appendMessages(list, notes)
}

func (n *Notes) appendMessages(list []string, notes map[noteKey]tally) []string {
	for _, key := range slices.SortedFunc(maps.Keys(notes), func(a, b noteKey) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.message, b.message))
	}) {
		t := notes[key]
		where := formats.Place(n.sources[t.source].Name, t.line)
		message := key.message
		if t.count > 1 && key.source < 0 {
			where += fmt.Sprintf(" and %d more", t.count-1)
		} else if t.count > 1 {
			message += fmt.Sprintf(" (and %d more in this file)", t.count-1)
		}
		list = append(list, where+": "+message)
	}
	return list
}
