package text

// Segmenting and normalising cost some 100 ns a word, and looking a word up in
// a large map costs a cache miss. So an Encoder finds raw tokens, the bytes
// between ASCII spaces, with SIMD, and remembers the token ids of each: "Dog-like" is
// "dog", "-" and "like". The rules then apply once to each distinct raw token. Raw tokens
// are looked up in batches, so that their cache misses overlap.

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Boundary is the token id that ends a document. Its word is empty.
const Boundary = 0

const (
	batchBytes = asm.TokenBatch  // the raw tokens in this much text are looked up together
	slack      = batchBytes + 16 // bytes that may be read past a block's end
)

// An Encoder gives ids to the tokens of a corpus. The ids depend on how threads
// happen to meet words; only the words that they stand for are repeatable.
type Encoder struct {
	// Styled makes each word a token with its [Style]. It may be set before the first scanner is made.
	Styled bool

	rules Rules
	notes *Notes
	memo  *memo

	mu       sync.Mutex
	scanners []*Scanner
}

// NewEncoder returns an encoder that keeps about memoBytes of memo, and must be closed.
// It must run under a [fault.Guard].
func NewEncoder(rules Rules, memoBytes int64, notes *Notes, opts job.Options) *Encoder {
	return &Encoder{rules: rules, notes: notes, memo: newMemo(memoBytes, opts.Workers())}
}

// Close releases the memo. The encoder's words stay available.
func (e *Encoder) Close(opts job.Options) { e.memo.arena.Recycle(opts) }

// Len returns the number of ids given out.
func (e *Encoder) Len() int { return int(e.memo.lastID.Load()) + 1 }

// Size returns about how many bytes the words take, here and while a segment
// is made of them. No scanner may be running.
func (e *Encoder) Size() int64 {
	const (
		perWord = 96 // an allowance for its string header, counts and places in a segment's tables
		copies  = 3  // of its spelling: the scanner's, that of Words, and the segment's
	)
	size := perWord * int64(e.Len())
	for _, s := range e.scanners {
		size += copies * int64(len(s.spellings))
	}
	return size
}

// Words returns the word of each id. No scanner may be running.
func (e *Encoder) Words(opts job.Options) []string {
	words := make([]string, e.Len())
	parallel.Each(opts.Workers(), len(e.scanners), 1, func(i, _ int) {
		spellings := string(e.scanners[i].spellings)
		for _, word := range e.scanners[i].found {
			words[word.id] = spellings[:word.size]
			spellings = spellings[word.size:]
		}
	})
	return words
}

// A Scanner is one goroutine's access to an encoder.
type Scanner struct {
	*Encoder
	styler
	splitter splitter
	block    *Block
	invalid  bool // the block has bytes that are not UTF-8
	err      error

	// A bit for each byte of the block. A single is a raw token of one byte, which also counts as a space.
	spaces, singles, closers []uint64

	// The current batch. A start is counted from the batch's first byte.
	base      int
	raw       asm.RawTokens
	longSlots []uint32

	// The batch's raw tokens that were not in the memo, and the tokens in them.
	// Those are prefetched, and looked up at the batch's end.
	misses    []miss
	newTokens []newToken
	newBytes  []byte

	// The words that this scanner was first to meet.
	found     []foundWord
	spellings []byte
}

type foundWord struct{ id, size uint32 }

type miss struct {
	key      asm.TokenKey
	from, to int // its places in the output
}

type newToken struct {
	key         asm.TokenKey
	place, size int // in the output, and in newBytes
}

// NewScanner returns a scanner for one goroutine.
func (e *Encoder) NewScanner() *Scanner {
	s := &Scanner{Encoder: e, splitter: splitter{rules: e.rules}}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.scanners = append(e.scanners, s)
	return s
}

// MaxTokens returns the room that [Scanner.Encode] needs for b.
func (b *Block) MaxTokens() int { return len(b.Text) + asm.EntryIDs }

// Encode writes the ids of b's tokens to dst and returns how many there are.
// It changes the offsets of b's marks from bytes to tokens. It fails as [Rules.Split] does.
func (s *Scanner) Encode(dst []uint32, b *Block) (int, error) {
	b.Text = slices.Grow(b.Text, slack)
	size := (len(b.Text) + 63) / 64
	s.block = b
	s.invalid = false
	s.spaces = slices.Grow(s.spaces[:0], size+batchBytes/64+1)[:size+1]
	s.singles = offheap.Resize(s.singles, size)
	s.closers = offheap.Resize(s.closers, size)
	asm.ScanText(s.spaces, s.singles, s.closers, b.Text)
	s.spaces[size] = math.MaxUint64
	if s.detaches() {
		s.detachClosers()
	}
	if s.Styled {
		s.findGaps()
	}

	tokenOffsets := make([]int, 0, len(b.Marks))
	n := 0
	for word := 0; word < size; word += batchBytes / 64 {
		count := s.fillBatch(word, min(size, word+batchBytes/64))
		done := 0
		for _, mark := range b.Marks[len(tokenOffsets):] {
			before, _ := slices.BinarySearch(s.raw.Starts[:count], uint16(min(max(mark.Offset-s.base, 0), batchBytes)))
			if before == count {
				break
			}
			n = s.lookUp(dst, n, done, before)
			done = before
			tokenOffsets = append(tokenOffsets, n)
		}
		n = s.lookUp(dst, n, done, count)
		s.resolveMisses(dst)
	}
	if s.rules.Tokenizer != Whitespace {
		s.notes.countBlock(b, !s.invalid)
	}
	for i := range b.Marks {
		b.Marks[i].Offset = n
		if i < len(tokenOffsets) {
			b.Marks[i].Offset = tokenOffsets[i]
		}
	}
	return n, s.err
}

func (s *Scanner) detaches() bool { return s.rules.Tokenizer != Whitespace && !s.rules.Tagged }

// detachClosers makes singles of the last two closers before a space. No rule joins them to
// what stands before, and "dogs", "dogs," and "dogs)." are then one raw token, not three.
func (s *Scanner) detachClosers() {
	nextSpace, nextLast := uint64(1), uint64(0)
	for i, closers := range slices.Backward(s.closers) {
		spaces := s.spaces[i]
		last := closers & (spaces>>1 | nextSpace<<63)
		both := last | closers&(last>>1|nextLast<<63)
		nextSpace, nextLast = spaces, last
		s.spaces[i] |= both
		s.singles[i] |= both
	}
}

// fillBatch finds the raw tokens that start in mask words [lo, hi), and returns how many there are.
func (s *Scanner) fillBatch(lo, hi int) int {
	s.base = 64 * lo
	n := s.findStarts(lo, hi)
	text := (*[slack]byte)(s.block.Text[s.base:cap(s.block.Text)])
	spaces := (*[batchBytes/8 + 8]byte)(offheap.Bytes(s.spaces[lo:cap(s.spaces)]))
	long := s.raw.Key(n, text, spaces, offheap.Cast[uint64](s.memo.entries), s.memo.shift)
	for _, i := range s.raw.Long[:long] {
		s.raw.Keys[i] = keyOf(s.rawToken(int(i)), longestRemembered)
		s.raw.Slots[i] = asm.SlotOfToken(s.raw.Keys[i], s.memo.shift)
		s.longSlots = append(s.longSlots, s.raw.Slots[i])
	}
	s.keyGaps(n)
	asm.Prefetch(s.memo.entries, s.longSlots)
	s.longSlots = s.longSlots[:0]
	return n
}

// setBits lists the places of each byte's ones, as eight uint16s.
var setBits = func() (table [256]struct{ low, high, count uint64 }) {
	for mask := range table {
		var places [2]uint64
		for n, rest := 0, uint8(mask); rest != 0; n++ {
			places[n/4] |= uint64(bits.TrailingZeros8(rest)) << (n % 4 * 16)
			rest &= rest - 1
		}
		table[mask].low, table[mask].high = places[0], places[1]
		table[mask].count = uint64(bits.OnesCount8(uint8(mask)))
	}
	return table
}()

// findStarts writes eight starts for each byte of a mask, however many it has. A loop that stopped
// at the last one would be mispredicted, and Go counts zeros by an instruction that is slow on a Zen 3.
func (s *Scanner) findStarts(lo, hi int) int {
	const each = 0x0001_0001_0001_0001 // of four uint16s
	var masks [batchBytes / 64]uint64
	afterSpace := uint64(1)
	if lo > 0 {
		afterSpace = s.spaces[lo-1] >> 63
	}
	for i, spaces := range s.spaces[lo:hi] {
		masks[i] = ^spaces&(spaces<<1|afterSpace) | s.singles[lo+i]
		afterSpace = spaces >> 63
	}
	starts := (*[2 * len(s.raw.Starts)]byte)(offheap.Bytes(s.raw.Starts[:]))
	var n, offset uint64
	for _, mask := range offheap.Bytes(masks[:hi-lo]) {
		places := &setBits[mask]
		out := (*[16]byte)(starts[n%batchBytes*2:])
		binary.LittleEndian.PutUint64(out[:], places.low+offset)
		binary.LittleEndian.PutUint64(out[8:], places.high+offset)
		n += places.count
		offset += 8 * each
	}
	return int(n)
}

// rawToken returns the bytes of the batch's raw token i.
func (s *Scanner) rawToken(i int) []byte {
	start := uint(s.base) + uint(s.raw.Starts[i])
	word := start / 64
	spaces := s.spaces[word] >> (start % 64) << (start % 64)
	for spaces == 0 {
		word++
		spaces = s.spaces[word]
	}
	return s.block.Text[start:max(start+1, word*64+uint(bits.TrailingZeros64(spaces)))]
}

// lookUp writes the ids of the batch's raw tokens [lo, hi) at dst[n:], and returns the new n.
func (s *Scanner) lookUp(dst []uint32, n, lo, hi int) int {
	for ; lo < hi; lo++ {
		var found int
		found, lo = s.raw.LookUp(dst[n:], lo, hi, s.memo.entries)
		n += found
		if lo < hi {
			n = len(s.lookUpSlowly(dst[:n], lo))
		}
	}
	return n
}

// lookUpSlowly appends the ids of the batch's raw token i, or places for resolveMisses to fill.
func (s *Scanner) lookUpSlowly(dst []uint32, i int) []uint32 {
	known, free, found := s.memo.find(s.raw.Keys[i])
	if found {
		return append(dst, known...)
	}
	raw := s.rawToken(i)
	from := len(dst)
	s.split(raw, s.base+int(s.raw.Starts[i]), func(token []byte) {
		key := keyOf(token, math.MaxInt)
		slot := asm.SlotOfToken(key, s.memo.shift)
		asm.Prefetch(s.memo.entries, []uint32{slot, slot ^ 2})
		s.newBytes = append(s.newBytes, token...)
		s.newTokens = append(s.newTokens, newToken{key, len(dst), len(token)})
		dst = append(dst, 0)
	})
	if s.notes == nil { // there are no sources to name
		s.err = s.splitter.err
	} else if s.splitter.err != nil && s.err == nil {
		mark := s.block.markAt(s.base + int(s.raw.Starts[i]))
		s.err = fmt.Errorf("%s: %w", formats.Place(s.notes.sources[mark.Source].Name, mark.Line), s.splitter.err)
	}
	if s.rules.Tokenizer != Whitespace && !isASCII(raw) && !utf8.Valid(raw) {
		s.invalid = true // and the raw token is not remembered, so that every such block is known
	} else if free {
		s.misses = append(s.misses, miss{s.raw.Keys[i], from, len(dst)})
	}
	return dst
}

// resolveMisses gives the batch's new tokens their ids, and remembers its new raw tokens.
func (s *Scanner) resolveMisses(dst []uint32) {
	spellings := s.newBytes
	for _, token := range s.newTokens {
		id, isNew := s.memo.wordID(token.key)
		dst[token.place] = id
		if isNew {
			s.found = append(offheap.Grow(s.found, 1), foundWord{id, uint32(token.size)})
			s.spellings = append(offheap.Grow(s.spellings, token.size), spellings[:token.size]...)
		}
		spellings = spellings[token.size:]
	}
	for _, raw := range s.misses {
		s.memo.add(raw.key, dst[raw.from:raw.to])
	}
	s.misses = s.misses[:0]
	s.newTokens = s.newTokens[:0]
	s.newBytes = s.newBytes[:0]
}

// TakeWords returns the words that s has been first to meet since the last call, by rising id.
// [Encoder.Words] then no longer has them.
func (s *Scanner) TakeWords() []string {
	words := make([]string, len(s.found))
	spellings := string(s.spellings)
	for i, word := range s.found {
		words[i] = spellings[:word.size]
		spellings = spellings[word.size:]
	}
	s.found, s.spellings = s.found[:0], s.spellings[:0]
	return words
}
