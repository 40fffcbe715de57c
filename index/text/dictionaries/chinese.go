package dictionaries

// Chinese is split as jieba does it. The words are those whose frequencies have
// the largest product. Where that leaves single characters in a row, a hidden
// Markov model looks among them for words that the dictionary lacks, mostly names.
//
// The dictionary is 589,000 lines of "word frequency tag", and a text uses few of
// them. So one pass only notes where the words of each first character lie, and a
// character's trie is built when a text first has it.

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
	_ "unsafe" // for go:linkname

	_ "github.com/go-ego/gse"
	"github.com/zeebo/xxh3"
)

//go:linkname simplified github.com/go-ego/gse.zhS
var simplified string

//go:linkname traditional github.com/go-ego/gse.zhT
var traditional string

const (
	simplifiedHash  = 0x3692eb0a93f9bf52
	traditionalHash = 0xb4b95a97448254ba

	// totalFrequency is the sum of the simplified words' frequencies. The traditional words repeat them.
	totalFrequency = 57_622_195
	// plane is the number of characters that may start a word. Only some rare single ones lie beyond.
	plane = 1 << 16
)

// costOf turns a logarithm of probability into an integer, so that sums are the same on any machine.
func costOf(logProbability float64) int32 { return int32(math.Round(-1024 * logProbability)) }

func costOfFrequency(frequency int) int32 {
	return costOf(math.Log(float64(frequency) / totalFrequency))
}

type chinese struct {
	spans       []span
	lastSpan    [plane]int32 // of each first character, or 0
	tries       [plane]atomic.Pointer[trie]
	unknownCost int32 // of a character that is no word
}

// A span is adjacent lines that start with the same character.
type span struct {
	lines    string
	previous int32 // the span before it with that character, or 0
}

var loadChinese = sync.OnceValues(func() (*chinese, error) {
	if xxh3.HashString(simplified) != simplifiedHash || xxh3.HashString(traditional) != traditionalHash {
		return nil, errOtherData("github.com/go-ego/gse", "v0.80.3")
	}
	const spans = 60_000 // a few more than there are
	d := &chinese{spans: make([]span, 1, spans), unknownCost: costOfFrequency(1)}
	for _, text := range []string{simplified, traditional} {
		for text != "" {
			first, size := utf8.DecodeRuneInString(text)
			end := 0
			for strings.HasPrefix(text[end:], text[:size]) {
				end += strings.IndexByte(text[end:], '\n') + 1
			}
			if first < plane {
				d.spans = append(d.spans, span{text[:end], d.lastSpan[first]})
				d.lastSpan[first] = int32(len(d.spans) - 1)
			}
			text = text[end:]
		}
	}
	return d, nil
})

// A trie holds the words that start with one character. It is a hash table of
// edges, and a node is named by the slot of the edge that leads to it.
type trie []edge

type edge struct {
	parent int32
	char   rune  // 0 in an empty slot
	cost   int32 // of the word that ends here, or 0
}

// root is the parent of a trie's first character.
const root = -1

// slot returns where an edge is, or else the empty slot where it belongs.
func (t trie) slot(parent int32, char rune) int32 {
	const golden = 0x9e3779b97f4a7c15
	i := int((uint64(parent)<<21 ^ uint64(char)) * golden >> 40)
	for ; ; i++ {
		i &= len(t) - 1
		if e := &t[i]; e.char == 0 || e.char == char && e.parent == parent {
			return int32(i)
		}
	}
}

// trieOf returns the trie of a character. Threads that race build equal ones.
func (d *chinese) trieOf(first rune) trie {
	if first >= plane {
		first = 0 // which starts no word
	}
	if t := d.tries[first].Load(); t != nil {
		return *t
	}
	size := 0
	for i := d.lastSpan[first]; i != 0; i = d.spans[i].previous {
		size += len(d.spans[i].lines)
	}
	// A line has 3 bytes for each character and 5 or more besides. So there are
	// fewer edges than a third of the bytes, and mostly fewer than a tenth.
	t := make(trie, 1<<bits.Len(uint(size/3)))
	for i := d.lastSpan[first]; i != 0; i = d.spans[i].previous {
		for line := range strings.Lines(d.spans[i].lines) {
			t.add(line)
		}
	}
	d.tries[first].Store(&t)
	return t
}

func (t trie) add(line string) {
	word, rest, _ := strings.Cut(line, " ")
	digits, _, _ := strings.Cut(rest, " ")
	frequency, _ := strconv.Atoi(digits) // the data's hash has been checked
	node := int32(root)
	for _, char := range word {
		child := t.slot(node, char)
		t[child].parent, t[child].char = node, char
		node = child
	}
	if cost := costOfFrequency(frequency); t[node].cost == 0 || cost < t[node].cost {
		t[node].cost = cost
	}
}

// A step is a character, and the best split of the text from there on.
type step struct {
	char   rune
	end    int32 // the offset after the character
	cost   int32
	length int32 // of the split's first word, in characters
	from   [states]uint8
}

var stepPool = sync.Pool{New: func() any { return new([]step) }}

func splitChinese(ends []int, text []byte) ([]int, error) {
	d, err := loadChinese()
	if err != nil {
		return nil, err
	}
	buffer := stepPool.Get().(*[]step)
	defer stepPool.Put(buffer)
	steps := slices.Grow((*buffer)[:0], len(text)/3+1)
	for at, char := range string(text) {
		steps = append(steps, step{char: char, end: int32(at + utf8.RuneLen(char))})
	}
	*buffer = steps
	d.findBestWords(steps)

	for len(steps) > 0 {
		singles := 0
		for singles < len(steps) && steps[singles].length == 1 {
			singles++
		}
		if singles > 1 && !d.isWord(steps[:singles]) {
			loadModel().findUnknownWords(steps[:singles])
		}
		for done := max(singles, 1); done > 0; {
			length := int(steps[0].length)
			ends = append(ends, int(steps[length-1].end))
			steps = steps[length:]
			done -= length
		}
	}
	return ends, nil
}

// findBestWords sets each step's cost and length, from the last to the first.
func (d *chinese) findBestWords(steps []step) {
	costFrom := func(i int) int32 {
		if i == len(steps) {
			return 0
		}
		return steps[i].cost
	}
	for i := len(steps) - 1; i >= 0; i-- {
		best := &steps[i]
		best.cost = d.unknownCost + costFrom(i+1)
		best.length = 1
		t := d.trieOf(best.char)
		node := int32(root)
		for j := i; j < len(steps); j++ {
			node = t.slot(node, steps[j].char)
			if t[node].char == 0 {
				break
			}
			if cost := t[node].cost + costFrom(j+1); t[node].cost != 0 && cost <= best.cost {
				best.cost = cost
				best.length = int32(j + 1 - i)
			}
		}
	}
}

// isWord reports whether the dictionary has these characters as a word.
func (d *chinese) isWord(steps []step) bool {
	t := d.trieOf(steps[0].char)
	node := int32(root)
	for _, s := range steps {
		node = t.slot(node, s.char)
		if t[node].char == 0 {
			return false
		}
	}
	return t[node].cost != 0
}
