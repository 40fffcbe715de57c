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
	mu      sync.Mutex
	sources []Source
	notes   map[noteKey]tally
	census  map[int]Census // of the sources that are not yet judged
	advice  []advice
	repeats int // documents that were dropped
}

type noteKey struct {
	source  int
	message string
}

type tally struct {
	firstLine uint64
	count     int
}

// Advice is given once, however many sources it is true of.
type advice struct {
	message            string
	firstSource, count int
}

// advise records that a message is true of one more source.
func (n *Notes) advise(source int, message string) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.advice, func(a advice) bool { return a.message == message })
	if i < 0 {
		i = len(n.advice)
		n.advice = append(n.advice, advice{message: message, firstSource: source})
	}
	n.advice[i].count++
}

// sourceNotes adds to the notes on one source.
type sourceNotes struct {
	all    *Notes
	source int
}

func (n sourceNotes) Note(line uint64, message string) { n.all.add(n.source, line, 1, message) }
func (n sourceNotes) Advise(message string)            { n.all.advise(n.source, message) }

func (n *Notes) addRepeats(count int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.repeats += count
}

// add records count more cases of a problem, of which the first is at line.
func (n *Notes) add(source int, line uint64, count int, message string) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.notes == nil {
		n.notes = map[noteKey]tally{}
	}
	key := noteKey{source, message}
	if old, ok := n.notes[key]; ok {
		line = min(line, old.firstLine)
		count += old.count
	}
	n.notes[key] = tally{line, count}
}

// List returns the advice, then a message for each problem in each source, with its first line.
func (n *Notes) List() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var list []string
	for _, a := range n.advice {
		name := n.sources[a.firstSource].Name
		if a.count > 1 {
			name += fmt.Sprintf(" and %d more", a.count-1)
		}
		list = append(list, name+": "+a.message)
	}
	if n.repeats > 0 {
		list = append(list, fmt.Sprintf("repeated documents that were read as empty: %d", n.repeats))
	}
	for _, key := range slices.SortedFunc(maps.Keys(n.notes), func(a, b noteKey) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.message, b.message))
	}) {
		t := n.notes[key]
		note := formats.Place(n.sources[key.source].Name, t.firstLine) + ": " + key.message
		if t.count > 1 {
			note += fmt.Sprintf(" (and %d more in this file)", t.count-1)
		}
		list = append(list, note)
	}
	return list
}
