package dictionaries

// Japanese is split as MeCab does it. Every word of the dictionary that starts at
// some place is a node of a lattice, and so is a guess at an unknown word. A word
// has a cost, and so has each pair of neighbours, by their parts of speech.
// Viterbi's algorithm finds the cheapest path.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"embed"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"unicode/utf8"
	_ "unsafe" // for go:linkname

	"github.com/ikawaha/kagome-dict/dict"
	_ "github.com/ikawaha/kagome-dict/ipa"
	"github.com/klauspost/compress/flate"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

//go:linkname ipaFiles github.com/ikawaha/kagome-dict/ipa.dictsrc
var ipaFiles embed.FS

// The parts of the archive that splitting needs. Each array in them follows its 8-byte length.
const (
	triePart       = iota // a double array, then the words that have homographs, and how many
	morphsPart            // the ids and cost of each word, with homographs adjacent
	connectionPart        // two lengths, then the cost of each left id after each right id
	charsPart             // each character's class
	unknownPart           // the morphs of each class's unknown words
)

var ipaParts = [...]struct {
	name string
	crc  uint32
}{
	triePart:       {dict.IndexDictFileName, 0xfb40797c},
	morphsPart:     {dict.MorphDictFileName, 0x10428cc0},
	connectionPart: {dict.ConnectionDictFileName, 0x56309bf4},
	charsPart:      {dict.CharDefDictFileName, 0x73f4acbd},
	unknownPart:    {dict.UnkDictFileName, 0x9d41d437},
}

// longestGuess is the most characters of one class that are guessed to be a word, as in MeCab.
const longestGuess = 24

type japanese struct {
	trie       []struct{ base, check int32 }
	homographs []uint8 // how many more morphs follow a word's first
	morphs     []dict.Morph
	ids        int
	connection []int16
	classOf    []byte
	classes    []class
}

// A class says how unknown words are guessed among some characters, such as katakana.
type class struct {
	morphs []dict.Morph
	always bool // even where the dictionary has a word
	whole  bool // all the adjacent characters of the class are a guess
	short  int  // and so are the first few, up to this many
}

var loadJapanese = sync.OnceValues(func() (*japanese, error) {
	parts, err := unzipParts()
	if err != nil {
		return nil, err
	}
	chars, charsErr := dict.ReadCharDef(bytes.NewReader(parts[charsPart]))
	unknown, unknownErr := dict.ReadUnkDic(bytes.NewReader(parts[unknownPart]))
	if err := errors.Join(charsErr, unknownErr); err != nil {
		return nil, err
	}
	trieEnd := 8 + 8*binary.LittleEndian.Uint64(parts[triePart])
	d := &japanese{
		trie:       offheap.Cast[struct{ base, check int32 }](parts[triePart][8:trieEnd]),
		morphs:     offheap.Cast[dict.Morph](parts[morphsPart][8:]),
		ids:        int(binary.LittleEndian.Uint64(parts[connectionPart])),
		connection: offheap.Cast[int16](parts[connectionPart][16:]),
		classOf:    chars.CharCategory,
	}
	d.homographs = make([]uint8, len(d.morphs))
	for _, word := range offheap.Cast[struct{ first, more int32 }](parts[triePart][trieEnd+8:]) {
		d.homographs[word.first] = uint8(word.more)
	}
	for i, name := range chars.CharClass {
		c := class{always: chars.InvokeList[i], whole: chars.GroupList[i]}
		c.morphs = unknown.Morphs[unknown.Index[int32(i)]:][:1+unknown.IndexDup[int32(i)]]
		if name == "KANJI" || name == "HIRAGANA" || name == "KATAKANA" {
			c.short = 2 // IPADIC's char.def says so, and the archive leaves it out
		}
		d.classes = append(d.classes, c)
	}
	return d, nil
})

// unzipParts reads the parts side by side.
func unzipParts() (parts [len(ipaParts)][]byte, err error) {
	errData := errOtherData("github.com/ikawaha/kagome-dict/ipa", "v1.2.5")
	file, err := ipaFiles.Open("ipa.dict")
	if err != nil {
		return parts, errData
	}
	defer file.Close()
	info, _ := file.Stat() // of an embedded file, which cannot fail
	archive, err := zip.NewReader(file.(io.ReaderAt), info.Size())
	if err != nil {
		return parts, errData
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)

	var group sync.WaitGroup
	var errs [len(ipaParts)]error
	for i, part := range ipaParts {
		group.Go(func() {
			at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == part.name && f.CRC32 == part.crc })
			if at < 0 {
				errs[i] = errData
				return
			}
			errs[i] = fault.Guard(func() error {
				// The pages are kept for good. Huge ones make the trie's random reads cheaper.
				parts[i] = offheap.Alloc[byte](new(offheap.Arena), int(archive.File[at].UncompressedSize64))
				return unzip(parts[i], archive.File[at])
			})
		})
	}
	group.Wait()
	return parts, cmp.Or(errs[:]...)
}

func unzip(dst []byte, f *zip.File) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.ReadFull(r, dst)
	return err
}

// A node is a word, with the cheapest path that ends in it.
type node struct {
	cost     int32
	rightID  int32
	start    int32 // its offset in the text
	previous int32 // its place among the nodes that end there
}

// A lattice holds the nodes that end at each offset.
type lattice struct {
	*japanese
	ending [][]node
}

var latticePool = sync.Pool{New: func() any { return new(lattice) }}

// boundary stands before and after a text.
var boundary = []dict.Morph{{}}

func splitJapanese(ends []int, text []byte) ([]int, error) {
	d, err := loadJapanese()
	if err != nil {
		return nil, err
	}
	l := latticePool.Get().(*lattice)
	defer latticePool.Put(l)
	l.japanese = d
	l.ending = offheap.Resize(l.ending, len(text)+2)
	for i := range l.ending {
		l.ending[i] = l.ending[i][:0]
	}
	l.ending[0] = append(l.ending[0], node{})
	for start := range string(text) {
		if len(l.ending[start]) > 0 {
			l.addGuesses(text, start, l.addWords(text, start))
		}
	}
	l.add(boundary, len(text), len(text)+1)

	first := len(ends)
	for n := l.ending[len(text)+1][0]; n.start > 0; n = l.ending[n.start][n.previous] {
		ends = append(ends, int(n.start))
	}
	slices.Reverse(ends[first:])
	return ends, nil
}

// addWords adds the dictionary's words that start at an offset, and reports whether there are any.
func (l *lattice) addWords(text []byte, start int) (found bool) {
	trie := l.trie
	var state int32
	for at := start; at < len(text); at++ {
		next := trie[state].base + int32(text[at])
		if int(next) >= len(trie) || trie[next].check != state {
			break
		}
		state = next
		if at+1 < len(text) && !utf8.RuneStart(text[at+1]) {
			continue
		}
		// A word ends in a zero byte, whose state holds minus its first morph.
		if leaf := trie[state].base; int(leaf) < len(trie) && trie[leaf].check == state {
			first := -trie[leaf].base
			l.add(l.morphs[first:][:1+int(l.homographs[first])], start, at+1)
			found = true
		}
	}
	return found
}

// addGuesses adds the unknown words that may start at an offset. Some word always starts there afterwards.
func (l *lattice) addGuesses(text []byte, start int, found bool) {
	first, size := l.classAt(text[start:])
	c := &l.classes[first]
	if found && !c.always {
		return
	}
	end := start + size
	for length := 1; length <= longestGuess; length++ {
		next, size := l.classAt(text[end:])
		isLast := end == len(text) || next != first
		if length <= c.short || isLast && c.whole || length == 1 && !found {
			l.add(c.morphs, start, end)
		}
		if isLast || length >= c.short && !c.whole {
			return
		}
		end += size
	}
}

// classAt returns the class and size of text's first character. The rarest Han characters are in the default class.
func (d *japanese) classAt(text []byte) (class byte, size int) {
	char, size := utf8.DecodeRune(text)
	if int(char) < len(d.classOf) {
		class = d.classOf[char]
	}
	return class, size
}

// add adds a node for each morph of a word, after the best of those that end where it starts.
func (l *lattice) add(morphs []dict.Morph, start, end int) {
	before, nodes := l.ending[start], l.ending[end]
	for _, m := range morphs {
		costs := l.connection[l.ids*int(m.LeftID):][:l.ids]
		// The cost and the place share a number, so that the least is found without branches.
		best := int64(math.MaxInt64)
		for i := range before {
			best = min(best, int64(before[i].cost+int32(costs[before[i].rightID]))<<32|int64(i))
		}
		nodes = append(nodes, node{int32(best>>32) + int32(m.Weight), int32(m.RightID), int32(start), int32(best)})
	}
	l.ending[end] = nodes
}
