package dictionaries

// Chinese is split as jieba does it. The words are those whose frequencies have
// the largest product. Where that leaves single characters in a row, a hidden
// Markov model looks among them for words that the dictionary lacks, mostly names.
//
// The dictionary is 589,000 lines of "word frequency tag", and a text uses few of
// them. So one pass only sorts the lines into buckets by their first two
// characters, and a bucket's trie is built when a text first needs it.

import (
	"cmp"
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
	// The hashes pin the lists, since other data would split text differently.
	simplifiedHash  = 0x3692eb0a93f9bf52
	traditionalHash = 0xb4b95a97448254ba

	// totalFrequency is the sum of the simplified words' frequencies. The traditional words repeat them.
	totalFrequency = 57_622_195
	// With some 36 lines in a bucket, a stray name parses a few hundred, and the list of tries stays in the cache.
	bucketBits = 14
)

// costOf turns a logarithm of probability into an integer, so that sums are the same on any machine.
func costOf(logProbability float64) int32 { return int32(math.Round(-1024 * logProbability)) }

func costOfFrequency(frequency int) int32 {
	return costOf(math.Log(float64(frequency) / totalFrequency))
}

type chinese struct {
	lines       []int32                  // where each starts, counting through both dictionaries, by bucket
	firstLine   [1<<bucketBits + 1]int32 // of each bucket
	tries       [1 << bucketBits]atomic.Pointer[trie]
	unknownCost int32 // of a character that is no word
}

// bucketOf hashes a word's first two characters, or its only one. It takes them to
// have three bytes each, and so misses only the few words that are one rarer character.
func bucketOf[T string | []byte](word T) uint32 {
	const golden = 0x9e3779b1
	key := uint32(word[1]) | uint32(word[2])<<8
	if len(word) >= 6 && word[3] != ' ' {
		key |= uint32(word[4])<<16 | uint32(word[5])<<24
	}
	return key * golden >> (32 - bucketBits)
}

var loadChinese = sync.OnceValues(func() (*chinese, error) {
	if xxh3.HashString(simplified) != simplifiedHash || xxh3.HashString(traditional) != traditionalHash {
		return nil, errOtherData("github.com/go-ego/gse", "v0.80.3")
	}
	const lines = 589_033 // of both lists, which the hashes fix
	d := &chinese{lines: make([]int32, lines), unknownCost: costOfFrequency(1)}
	// A counting sort. It fills each bucket from its end, which leaves firstLine at its start.
	type entry struct{ bucket, size uint16 }
	found := make([]entry, 0, lines)
	for _, dictionary := range []string{simplified, traditional} {
		for line := range strings.Lines(dictionary) {
			bucket := bucketOf(line)
			found = append(found, entry{uint16(bucket), uint16(len(line))})
			d.firstLine[bucket]++
		}
	}
	for bucket := range d.tries {
		d.firstLine[bucket+1] += d.firstLine[bucket]
	}
	var start int32
	for _, line := range found {
		d.firstLine[line.bucket]--
		d.lines[d.firstLine[line.bucket]] = start
		start += int32(line.size)
	}
	return d, nil
})

// lineAt returns the word of the line at an offset, and all that follows its space.
func lineAt(start int32) (word, rest string) {
	if int(start) < len(simplified) {
		word, rest, _ = strings.Cut(simplified[start:], " ")
	} else {
		word, rest, _ = strings.Cut(traditional[int(start)-len(simplified):], " ")
	}
	return word, rest
}

// A trie holds the words of a bucket. It is a hash table of edges. A node is named by
// the slot of the edge that leads to it, but a first character's is minus that character.
type trie []edge

type edge struct {
	parent int32
	char   rune  // 0 in an empty slot
	cost   int32 // of the word that ends here, or 0
}

// alone stands for the second character of a word that has only one.
const alone = ' '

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

// trieOf returns the trie of a bucket. Threads that race build equal ones.
func (d *chinese) trieOf(bucket uint32) trie {
	if t := d.tries[bucket].Load(); t != nil {
		return *t
	}
	lines := d.lines[d.firstLine[bucket]:d.firstLine[bucket+1]]
	edges := 0 // at most. This short loop also overlaps the lines' cache misses.
	for _, start := range lines {
		word, _ := lineAt(start)
		edges += max(1, len(word)/3-1)
	}
	t := make(trie, 1<<bits.Len(uint(edges)))
	for _, start := range lines {
		t.add(lineAt(start))
	}
	d.tries[bucket].Store(&t)
	return t
}

func (t trie) add(word, rest string) {
	digits, _, _ := strings.Cut(rest, " ")
	frequency, _ := strconv.Atoi(digits) // the data's hash has been checked
	if 3*utf8.RuneCountInString(word) > len(word) {
		return // it has Latin letters or digits, which are never given to a dictionary
	}
	first, size := utf8.DecodeRuneInString(word)
	node := -first
	for _, char := range cmp.Or(word[size:], string(alone)) {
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
	start  int32 // its offset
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
		steps = append(steps, step{char: char, start: int32(at)})
	}
	*buffer = steps
	d.findBestWords(text, steps)

	for len(steps) > 0 {
		singles := 0
		for singles < len(steps) && steps[singles].length == 1 {
			singles++
		}
		if singles > 1 && !d.isWord(text, steps[:singles]) {
			loadModel().findUnknownWords(steps[:singles])
		}
		for done := max(singles, 1); done > 0; {
			length := int(steps[0].length)
			ends = append(ends, int(steps[length-1].start)+utf8.RuneLen(steps[length-1].char))
			steps = steps[length:]
			done -= length
		}
	}
	return ends, nil
}

// findBestWords sets each step's cost and length, from the last to the first.
func (d *chinese) findBestWords(text []byte, steps []step) {
	costFrom := func(i int) int32 {
		if i == len(steps) {
			return 0
		}
		return steps[i].cost
	}
	for i := len(steps) - 1; i >= 0; i-- {
		best := &steps[i]
		t := d.trieOf(bucketOf(text[best.start:][:3]))
		best.cost = cmp.Or(t[t.slot(-best.char, alone)].cost, d.unknownCost) + costFrom(i+1)
		best.length = 1
		t = d.trieOf(bucketOf(text[best.start:]))
		node := -best.char
		for j := i + 1; j < len(steps); j++ {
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

// isWord reports whether the dictionary has these characters, two or more, as a word.
func (d *chinese) isWord(text []byte, steps []step) bool {
	t := d.trieOf(bucketOf(text[steps[0].start:]))
	node := -steps[0].char
	for _, s := range steps[1:] {
		node = t.slot(node, s.char)
		if t[node].char == 0 {
			return false
		}
	}
	return t[node].cost != 0
}
