package text

// To keep text as it was written, an encoder tells tokens apart by their styles: "Dogs," is "dogs"
// with a capital and "," tight on its left. White space other than one space counts as a raw token,
// whose word is a filler. So the memo remembers styles as it does tokens, and the loop over
// known raw tokens does no more work. Whoever takes the words parts them with [CutStyle].

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// lineBreak stands in a block for a line's end inside a document.
const lineBreak = '\v'

// A styler is a scanner's means of finding styles.
type styler struct {
	suspects []uint64 // a bit for each byte of the block that may lie in a gap
	keyed    []keyedToken
	nextKey  int // the first of those that no batch has reached

	// The tokens of one raw token, back to back, and where they stand in it.
	tokens []byte
	ends   []int
	pieces []piece
	word   []byte
}

// A keyedToken is a raw token whose key its bytes up to the next space do not give.
type keyedToken struct {
	start int
	key   asm.TokenKey
}

// A piece is a token with its spelling, or a filler if it has no token.
type piece struct{ token, written []byte }

func isGap(c byte) bool { return c != '\n' && isASCIISpace(rune(c)) }

// findGaps makes a raw token of each gap: white space inside a document that is not just one space.
// A closer that is a raw token counts as tight on its left, so a space before any closer is a gap too.
// What touches an end of the block is always a gap, since the next block may go on with it.
func (s *Scanner) findGaps() {
	text := s.block.Text
	s.keyed, s.nextKey = s.keyed[:0], 0
	s.findSuspects()
	end := 0
	for word, suspects := range s.suspects {
		for ; suspects != 0; suspects &= suspects - 1 {
			start := 64*word + bits.TrailingZeros64(suspects)
			if start < end || start >= len(text) || !isGap(text[start]) {
				continue
			}
			for end = start; end < len(text) && isGap(text[end]); {
				end++
			}
			if start > 0 && text[start-1] == '\n' || end < len(text) && text[end] == '\n' {
				continue
			}
			for ; start < end; start += longestRemembered {
				s.singles[start/64] |= 1 << (start % 64)
				part := text[start:min(end, start+longestRemembered)]
				s.keyed = append(s.keyed, keyedToken{start, keyOf(part, longestRemembered)})
			}
		}
	}
	// A raw token that the block's end cuts has no space after it, unlike its twin in the memo.
	if last := len(text) - 1; !isASCIISpace(rune(text[last])) {
		if !hasBit(s.singles, last) {
			last = bytes.LastIndexFunc(text, isASCIISpace) + 1
		}
		s.keyed = append(s.keyed, keyedToken{last, noKey})
	}
}

func hasBit(mask []uint64, i int) bool { return mask[i/64]>>(i%64)&1 != 0 }

// findSuspects marks the first byte of every gap, and little else.
func (s *Scanner) findSuspects() {
	text := s.block.Text
	s.suspects = offheap.Resize(s.suspects, len(s.singles))
	next := uint64(1)
	for i := range slices.Backward(s.suspects) {
		following := s.spaces[i]
		if s.detaches() {
			following |= s.closers[i]
		}
		s.suspects[i] = s.spaces[i] &^ s.singles[i] & (following>>1 | next<<63)
		next = following
	}
	s.suspects[0] |= 1
	for _, c := range []byte("\t\v\f\r") {
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(text[at:], c)
			if skipped < 0 {
				break
			}
			at += skipped
			s.suspects[at/64] |= 1 << (at % 64)
		}
	}
}

// keyGaps corrects the keys of the batch's n raw tokens.
func (s *Scanner) keyGaps(n int) {
	for i := 0; s.nextKey < len(s.keyed) && s.keyed[s.nextKey].start < s.base+batchBytes; s.nextKey++ {
		token := s.keyed[s.nextKey]
		i += slices.Index(s.raw.Starts[i:n], uint16(token.start-s.base))
		s.raw.Keys[i] = token.key
		s.raw.Slots[i] = asm.SlotOfToken(token.key, s.memo.shift)
	}
}

// split calls emit with each word of the raw token that starts at an offset in the block.
func (s *Scanner) split(raw []byte, start int, emit func(word []byte)) {
	text := s.block.Text
	switch {
	case !s.Styled:
		s.splitter.split(raw, emit)
	case isGap(raw[0]):
		end := start
		for end < min(len(text), start+longestRemembered) && isGap(text[end]) {
			end++
		}
		gap := bytes.ReplaceAll(text[start:end], []byte{lineBreak}, []byte{'\n'})
		emit(s.styledWord(piece{nil, gap}, tightLeft|tightRight))
	default:
		s.splitStyled(raw, start, emit)
	}
}

// splitStyled is split for a raw token that is no gap.
func (s *Scanner) splitStyled(raw []byte, start int, emit func(word []byte)) {
	s.tokens, s.ends = s.tokens[:0], s.ends[:0]
	s.splitter.split(raw, func(token []byte) {
		s.tokens = append(s.tokens, token...)
		s.ends = append(s.ends, len(s.tokens))
	})
	s.align(raw)
	cut := start+len(raw) == len(s.block.Text)
	var flags byte
	if len(raw) == 1 && s.detaches() && hasBit(s.closers, start) {
		flags = tightLeft
	}
	// Of a word and the punctuation before it, the punctuation is tight, so that few words need a second id.
	for i, p := range s.pieces {
		last := i == len(s.pieces)-1
		if last && cut || !last && !startsWord(p.token) && startsWord(s.pieces[i+1].token) {
			flags |= tightRight
		}
		emit(s.styledWord(p, flags))
		if flags&tightRight == 0 {
			flags = tightLeft
		} else {
			flags = 0
		}
	}
}

func startsWord(token []byte) bool {
	first, _ := utf8.DecodeRune(token)
	return unicode.IsLetter(first) || unicode.IsDigit(first)
}

// styledWord returns the encoder's word for a piece, which lives until the next call.
func (s *styler) styledWord(p piece, flags byte) []byte {
	spelledBy := func(flag byte) bool {
		s.word = appendCased(s.word[:0], p.token, flag)
		return bytes.Equal(s.word, p.written)
	}
	switch {
	case p.token == nil:
		flags |= filler | literal
	case bytes.Equal(p.token, p.written):
	case spelledBy(capital):
		flags |= capital
	case spelledBy(upper):
		flags |= upper
	default:
		flags |= literal
	}
	if flags == 0 {
		return p.token
	}
	s.word = append(append(append(s.word[:0], p.token...), styleMark...), flags)
	if flags&literal != 0 {
		s.word = append(s.word, p.written...)
	}
	return s.word
}

// align cuts raw into pieces, one for each of its tokens and one for each stretch that the rules
// dropped. Where a token's own bytes cannot be told, it takes all that are left, so none is lost.
func (s *Scanner) align(raw []byte) {
	if s.rules.Tokenizer != Whitespace && !isSimple(raw) { // colour codes are no text, and bad bytes would spoil every output
		if bytes.IndexByte(raw, escape) >= 0 {
			raw = terminalCodes().ReplaceAll(raw, nil)
		}
		if !utf8.Valid(raw) {
			raw = bytes.ToValidUTF8(raw, []byte(string(utf8.RuneError)))
		}
	}
	s.pieces = s.pieces[:0]
	from := 0
	for _, to := range s.ends {
		token := s.tokens[from:to]
		from = to
		if dropped := droppedBefore(raw, token); dropped > 0 {
			s.pieces = append(s.pieces, piece{nil, raw[:dropped]})
			raw = raw[dropped:]
		}
		size := s.splitter.spellingSize(raw, token, to == len(s.tokens))
		s.pieces = append(s.pieces, piece{token, raw[:size]})
		raw = raw[size:]
	}
	if len(raw) > 0 || len(s.pieces) == 0 {
		s.pieces = append(s.pieces, piece{nil, raw})
	}
}

// droppedBefore returns how many bytes at the start of raw are in no token.
func droppedBefore(raw, token []byte) (size int) {
	for size < len(raw) && !bytes.HasPrefix(raw[size:], token) {
		c, width := utf8.DecodeRune(raw[size:])
		if !separates(c) && !isIgnorable(c) && c != '_' {
			break
		}
		size += width
	}
	return size
}

// spellingSize returns how many bytes at the start of raw spell a token. If it cannot tell, that is all of them.
func (s *splitter) spellingSize(raw, token []byte, isLast bool) int {
	if len(token) <= len(raw) && bytes.EqualFold(raw[:len(token)], token) {
		return withIgnorables(raw, len(token))
	}
	if isLast || s.rules.Tagged {
		return len(bytes.TrimRightFunc(raw, func(c rune) bool { return c == '_' || separates(c) }))
	}
	// Each length is tried from scratch, so only those of real words are, from where the two first differ.
	size := 0
	for size < min(len(raw), len(token)) && raw[size] < utf8.RuneSelf && raw[size]|0x20 == token[size]|0x20 {
		size++
	}
	for size < min(len(raw), longestRemembered) {
		_, width := utf8.DecodeRune(raw[size:])
		size += width
		if bytes.Equal(s.foldCase(foldForms(raw[:size])), token) {
			return withIgnorables(raw, size)
		}
	}
	return len(raw)
}

// withIgnorables extends raw[:size] over the invisible characters that follow it, such as an emoji's variation selector.
func withIgnorables(raw []byte, size int) int {
	for size < len(raw) && raw[size] >= utf8.RuneSelf {
		c, width := utf8.DecodeRune(raw[size:])
		if !isIgnorable(c) {
			break
		}
		size += width
	}
	return size
}
