package tagger

// The library's model is in the little-endian format that its package internal/flat specifies:
//
//	"PROSETAG", and the uint32 version
//	the number of classes, and each one's name, as a uint16 length and bytes
//	the numbers of features, of weights, and of the bytes in all features' names; then those bytes
//	where each feature's name starts, and the last one's end; and the same for its weights
//	each weight's class, a byte; and each float32 weight
//	the number of words that always have one class, and each word with that class
//
// Its bytes are linked into the program, so a test, and no check here, sees that they are as expected.
// Loading only hashes the features. Their weights are spread into rows when a text first needs
// them, so a short text pays for few, and the commonest lie together.

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	prose "github.com/jdkato/prose/v3/tag"
	"github.com/jdkato/prose/v3/tag/aptagmodel"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/zeebo/xxh3"
)

// A row holds a feature's weight for each class. Row 0 is all zeros, for the features that the model lacks.
type row = uint32

// A value is a word, an affix, a shape or a tag's name, with its features of each kind.
type value struct {
	rows                                          [kinds]row
	wordAfterTags, suffixAfterTags, tagBeforeTags taggedRows
}

// A tag has the features that it gives to the next two words.
type tag struct {
	*value
	name string
	bit  uint64
}

// taggedRows are the features that pair one value with the last tag. They follow each other in the order of the tags' bits.
type taggedRows struct {
	tags  uint64
	first row
}

func (r taggedRows) row(last *tag) row {
	if r.tags&last.bit == 0 {
		return 0
	}
	return r.first + row(bits.OnesCount64(r.tags&(last.bit-1)))
}

const (
	cachedTokens = 1 << 17 // hold the common words of a corpus in some 20 MB
	buckets      = 1 << 16 // about two for each value
	width        = 56      // of a row: the classes, padded to whole AVX2 vectors
)

type model struct {
	features
	// A bucket's features are first[bucket], next[that], and so on. They count from 1.
	first  [buckets]uint32
	next   []uint32
	values []atomic.Pointer[value] // by the first feature that has each, once it is needed

	adding     sync.Mutex // guards the next two. A row never changes once it is added.
	rows       row
	tagNumbers map[string]int
	weights    []float32

	classes     []*tag
	unambiguous map[string]*tag // the words that always had one tag
	rules       *prose.Tagger   // gives "" unless one of the library's rules, as for emoticons, tags a word

	cache      [cachedTokens]atomic.Pointer[token] // by a hash of the word
	start, end [reach]*token
	startTags  [2]*tag
}

// features are the parts of the model's bytes that describe them.
type features struct{ names, nameEnds, weightEnds, weightClasses, weightValues []byte }

// element returns the ith uint32 of an array.
func element(array []byte, i uint32) uint32 { return binary.LittleEndian.Uint32(array[4*i:]) }

// split returns the parts of a feature's name. Only some kinds have a last tag.
func (f *features) split(feature uint32) (kind byte, last, value []byte) {
	name := f.names[element(f.nameEnds, feature-1):element(f.nameEnds, feature)]
	kind, value = name[0]-'a', name[1:]
	if kind == bothTags || kind == tagAndWord || kind == tagAndSuffix {
		space := bytes.IndexByte(value, ' ')
		return kind, value[:space], value[space+1:]
	}
	return kind, nil, value
}

// A cursor is the rest of the model's bytes.
type cursor []byte

func (c *cursor) take(n int) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) number() int  { return int(element(c.take(4), 0)) }
func (c *cursor) name() string { return string(c.take(int(binary.LittleEndian.Uint16(c.take(2))))) }

// blankModel has one class, named "", and no features.
const blankModel = "PROSETAG\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func load() (*model, error) {
	rules, err := prose.FromBytes([]byte(blankModel))
	if err != nil {
		return nil, err
	}
	m := new(model)
	m.rules = rules
	m.tagNumbers = map[string]int{}
	c := cursor(aptagmodel.English[len("PROSETAG")+4:])
	classes := make([]string, c.number())
	for i := range classes {
		classes[i] = c.name()
	}
	err = fault.Guard(func() error {
		m.readFeatures(&c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range classes {
		m.classes = append(m.classes, m.tag(name))
	}
	words := c.number()
	m.unambiguous = make(map[string]*tag, words)
	for range words {
		word := c.name()
		m.unambiguous[word] = m.classes[c.take(1)[0]]
	}
	m.start = [reach]*token{m.neighbour("-START-"), m.neighbour("-START2-")}
	m.end = [reach]*token{m.neighbour("-END-"), m.neighbour("-END2-")}
	m.startTags = [2]*tag{m.tag("-START-"), m.tag("-START2-")}
	return m, nil
}

func (m *model) readFeatures(c *cursor) {
	n := c.number()
	weights := c.number()
	m.names = c.take(c.number())
	m.nameEnds = c.take(4 * (n + 1))
	m.weightEnds = c.take(4 * (n + 1))
	m.weightClasses = c.take(weights)
	m.weightValues = c.take(4 * weights)

	m.weights = offheap.Alloc[float32](new(offheap.Arena), (1+n)*width) // on huge pages, for the program's life
	m.values = make([]atomic.Pointer[value], 1+n)
	m.next = make([]uint32, 1+n)
	for feature := uint32(n); feature > 0; feature-- {
		_, _, value := m.split(feature)
		first := &m.first[xxh3.Hash(value)%buckets]
		m.next[feature] = *first
		*first = feature
	}
}

var noValue value

// find returns a value's features, which may be none.
func (m *model) find(name string) *value {
	for feature := m.first[xxh3.HashString(name)%buckets]; feature != 0; feature = m.next[feature] {
		if _, _, value := m.split(feature); string(value) != name {
			continue
		}
		if v := m.values[feature].Load(); v != nil {
			return v
		}
		return m.addValue(name, feature)
	}
	return &noValue
}

// addValue gives rows to the features of a value, from its first on.
func (m *model) addValue(name string, first uint32) *value {
	m.adding.Lock()
	defer m.adding.Unlock()
	if v := m.values[first].Load(); v != nil {
		return v
	}
	v := new(value)
	var tagged [kinds]*byTag
	tagged[bothTags], tagged[tagAndWord], tagged[tagAndSuffix] = new(byTag), new(byTag), new(byTag)
	for feature := first; feature != 0; feature = m.next[feature] {
		switch kind, last, value := m.split(feature); {
		case string(value) != name:
		case last == nil:
			v.rows[kind] = m.addRow(feature)
		default:
			tagged[kind][m.tagNumber(last)] = feature
		}
	}
	v.tagBeforeTags = m.addTagged(tagged[bothTags])
	v.wordAfterTags = m.addTagged(tagged[tagAndWord])
	v.suffixAfterTags = m.addTagged(tagged[tagAndSuffix])
	m.values[first].Store(v)
	return v
}

// byTag holds a feature, or 0, for each tag's number. The model and the rules have fewer tags than that.
type byTag [64]uint32

func (m *model) addTagged(features *byTag) taggedRows {
	r := taggedRows{first: m.rows + 1}
	for number, feature := range features {
		if feature != 0 {
			r.tags |= 1 << number
			m.addRow(feature)
		}
	}
	return r
}

func (m *model) addRow(feature uint32) row {
	m.rows++
	weights := m.weights[m.rows*width:][:width]
	for i := element(m.weightEnds, feature-1); i < element(m.weightEnds, feature); i++ {
		weights[m.weightClasses[i]] = math.Float32frombits(element(m.weightValues, i))
	}
	return m.rows
}

// tagNumber numbers the tags as they are met, with m.adding held.
func (m *model) tagNumber(name []byte) int {
	number, known := m.tagNumbers[string(name)]
	if !known {
		number = len(m.tagNumbers)
		m.tagNumbers[string(name)] = number
	}
	return number
}

func (m *model) tag(name string) *tag {
	v := m.find(name)
	m.adding.Lock()
	defer m.adding.Unlock()
	return &tag{v, name, 1 << m.tagNumber([]byte(name))}
}
