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

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"
	"sync/atomic"

	prose "github.com/jdkato/prose/v3/tag"
	"github.com/jdkato/prose/v3/tag/aptagmodel"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A row holds a feature's weight for each class. Row 0 is all zeros, for the features that the model lacks.
type row = uint32

// A tag has the features that it gives to the next two words.
type tag struct {
	name      string
	rows      [kinds]row
	afterTags taggedRows // as the tag before last
}

// taggedRows are features that pair one value with the last tag.
type taggedRows []taggedRow

type taggedRow struct {
	last *tag
	row  row
}

func (rows taggedRows) row(last *tag) row {
	for _, r := range rows {
		if r.last == last {
			return r.row
		}
	}
	return 0
}

// A value is a word, an affix or a shape, with its features of each kind.
type value struct {
	rows                           [kinds]row
	wordAfterTags, suffixAfterTags taggedRows
	unambiguous                    *tag // the one tag that it always had as a word
}

// cachedTokens hold the common words of a corpus in some 20 MB.
const cachedTokens = 1 << 17

type model struct {
	weights []float32
	width   int // of a row: the classes, padded to whole vectors
	classes []*tag
	tags    map[string]*tag
	values  map[string]*value
	rules   *prose.Tagger // gives "" unless one of the library's rules, as for emoticons, tags a word

	cache      [cachedTokens]atomic.Pointer[token] // by a hash of the word
	start, end [reach]*token
	startTags  [2]*tag
}

var noValue value

// find returns a value's features, which may be none.
func (m *model) find(name string) *value { return cmp.Or(m.values[name], &noValue) }

// blankModel has one class, named "", and no features.
const blankModel = "PROSETAG\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func load() (*model, error) {
	rules, err := prose.FromBytes([]byte(blankModel))
	if err != nil {
		return nil, err
	}
	m := &model{rules: rules, tags: map[string]*tag{}}
	if err := fault.Guard(func() error { return m.read(aptagmodel.English) }); err != nil {
		return nil, err
	}
	m.start = [reach]*token{m.neighbour("-START-"), m.neighbour("-START2-")}
	m.end = [reach]*token{m.neighbour("-END-"), m.neighbour("-END2-")}
	m.startTags = [2]*tag{m.tag("-START-"), m.tag("-START2-")}
	return m, nil
}

// A cursor is the rest of the model's bytes.
type cursor []byte

func (c *cursor) take(n int) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) number() int  { return int(binary.LittleEndian.Uint32(c.take(4))) }
func (c *cursor) name() string { return string(c.take(int(binary.LittleEndian.Uint16(c.take(2))))) }

func (m *model) read(c cursor) error {
	const lanes = 8 // float32s in an AVX2 vector

	c.take(len("PROSETAG") + 4)
	for range c.number() {
		m.classes = append(m.classes, m.tag(c.name()))
	}
	features := c.number()
	m.values = make(map[string]*value, features/2) // most values have several features
	weights := c.number()
	names := string(c.take(c.number()))
	nameEnds := cursor(c.take(4 * (features + 1))[4:])
	weightEnds := cursor(c.take(4 * (features + 1))[4:])
	classes := c.take(weights)

	m.width = (len(m.classes) + lanes - 1) / lanes * lanes
	m.weights = offheap.Alloc[float32](new(offheap.Arena), (1+features)*m.width) // on huge pages, for the program's life
	var name, weight int
	for r := 1; r <= features; r++ {
		nameEnd := nameEnds.number()
		m.addFeature(names[name:nameEnd], row(r))
		name = nameEnd
		for end := weightEnds.number(); weight < end; weight++ {
			m.weights[r*m.width+int(classes[weight])] = math.Float32frombits(uint32(c.number()))
		}
	}
	for range c.number() {
		word := m.value(c.name())
		word.unambiguous = m.classes[c.take(1)[0]]
	}
	return nil
}

// addFeature files a row under its feature's name.
func (m *model) addFeature(name string, r row) {
	kind, value := name[0]-'a', name[1:]
	last, paired, _ := strings.Cut(value, " ")
	add := func(rows *taggedRows) { *rows = append(*rows, taggedRow{m.tag(last), r}) }
	switch kind {
	case lastTag, tagBeforeLast:
		m.tag(value).rows[kind] = r
	case bothTags:
		add(&m.tag(paired).afterTags)
	case tagAndWord:
		add(&m.value(paired).wordAfterTags)
	case tagAndSuffix:
		add(&m.value(paired).suffixAfterTags)
	default:
		m.value(value).rows[kind] = r
	}
}

// tag returns the tag of a name, and adds it if it is new.
func (m *model) tag(name string) *tag {
	if m.tags[name] == nil {
		m.tags[name] = &tag{name: name}
	}
	return m.tags[name]
}

// value returns the value of a name, and adds it if it is new.
func (m *model) value(name string) *value {
	v := m.values[name]
	if v == nil {
		v = new(value)
		m.values[name] = v
	}
	return v
}
