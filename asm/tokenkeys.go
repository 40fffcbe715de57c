// A tokenizer that looks raw tokens up in a large table spends its time on
// two things: making each token's key, and waiting for its entry. Here the entry
// is prefetched as soon as the key is hashed, so one hides the other.

package asm

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	// TokenBatch is the bytes of text whose tokens are keyed in one call.
	TokenBatch = 1024
	// ShortToken is the most bytes that a key can hold.
	ShortToken = 15

	// Odd multipliers with well-mixed bits: a prime of xxHash, and 2⁶⁴/φ.
	tokenMixer    = 0xc2b2ae3d27d4eb4f
	tokenSpreader = 0x9e3779b97f4a7c15
)

// A TokenKey is the bytes of a token, padded with zeros, and its length in the last byte.
// Go keeps a struct in registers, where an array would go through memory.
type TokenKey = struct{ Lo, Hi uint64 }

// tokenMasks[n] keeps the first n bytes of a key.
var tokenMasks = func() (masks [ShortToken + 2]TokenKey) {
	for n := range ShortToken + 1 {
		masks[n] = TokenKey{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// KeyOfToken returns the key of the first length bytes of token. A length of
// ShortToken+1 stands for any longer token, and keeps no bytes.
func KeyOfToken(token *[16]byte, length uint) TokenKey {
	keep := &tokenMasks[length]
	return TokenKey{binary.LittleEndian.Uint64(token[:8]) & keep.Lo, binary.LittleEndian.Uint64(token[8:])&keep.Hi | uint64(length)<<56}
}

// SlotOfToken hashes a key to a slot of a table of 2^(64-shift), with shift from 32 to 63.
func SlotOfToken(key TokenKey, shift uint) uint32 {
	return uint32((key.Lo ^ key.Lo>>29 ^ key.Hi*tokenMixer) * tokenSpreader >> (shift & 63))
}

// RawTokens are the pieces between white space that start in a batch of text.
type RawTokens struct {
	Keys   [TokenBatch]TokenKey
	Slots  [TokenBatch]uint32
	Long   [TokenBatch]uint16     // the tokens that are too long for their keys
	Starts [TokenBatch + 8]uint16 // the caller's to fill
}

// Key sets the keys and slots of the first n tokens, and returns how many are
// long. spaces is the batch's mask from [ScanText], and a token that starts on one of
// its bits is that byte. It prefetches each token's slot of table, which has 32 bytes for each.
func (r *RawTokens) Key(n int, text *[TokenBatch + 16]byte, spaces *[TokenBatch/8 + 8]byte, table []uint64, shift uint) (long int) {
	if n < 0 || n > TokenBatch {
		panic("asm.RawTokens.Key: too many tokens")
	}
	if n == 0 {
		return 0
	}
	return tokenKeysKernel(&r.Keys, &r.Slots, &r.Long, r.Starts[:n], text, spaces, unsafe.SliceData(table), uint64(shift))
}

func tokenKeysGo(keys *[TokenBatch]TokenKey, slots *[TokenBatch]uint32, long *[TokenBatch]uint16, starts []uint16, text *[TokenBatch + 16]byte, spaces *[TokenBatch/8 + 8]byte, table *uint64, shift uint64) (n int) {
	for i, start := range starts {
		at := uint(start) % TokenBatch
		length := uint(bits.TrailingZeros32(binary.LittleEndian.Uint32(spaces[at/8:][:4])>>(at%8) | 1<<(ShortToken+1)))
		key := KeyOfToken((*[16]byte)(text[at:]), max(length, 1))
		keys[i] = key
		slots[i] = SlotOfToken(key, uint(shift))
		long[n] = uint16(i)
		n += int(length / (ShortToken + 1))
	}
	return n
}
