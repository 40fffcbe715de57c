// Package store is the container of everything that lexspace saves: named
// sections in one file, checksummed in small blocks and read through a mapping.
// Opening reads a few hundred bytes whatever the file's size, and each block is
// verified the first time that it is used.
// docs/format.md gives the bytes.
//
// Programs need only its errors and [ID]. The rest is plumbing for the packages that save and open models.
package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// Version is the newest format that this package reads, and the one that it writes unless a [Template] says otherwise.
const Version = 2

const (
	magic       = "LEXSPACE"
	endMagic    = "LEXSPEND"
	headerSize  = 64
	kindSize    = 12
	nameSize    = 24
	entrySize   = nameSize + 16
	trailerSize = 48
	alignment   = 64
	blockSize   = 4096 // one page, so verifying touches nothing that reading would not
)

var le = binary.LittleEndian

// Errors from this package wrap one of these.
var (
	ErrForeign = errors.New("not a lexspace file")
	ErrKind    = errors.New("wrong kind of file")
	ErrNewer   = errors.New("made by a newer lexspace")
	ErrDamaged = errors.New("damaged")
	ErrClosed  = errors.New("the file is closed")
)

// A Kind says what a file holds, such as "space". It has at most 12 bytes.
type Kind string

// An ID names a file by its content.
type ID [16]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText returns the ID in hexadecimal.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads the form that MarshalText writes.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != 2*len(id) {
		return errors.New("an identity has 32 hexadecimal digits")
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// A Section is a named run of bytes in a file.
type Section struct {
	Name   string
	Offset int64
	Size   int64
}

// HasMagic reports whether a file that starts with head is one of ours.
func HasMagic(head []byte) bool {
	return len(head) >= 12 && bytes.HasPrefix(head, []byte(magic)) && head[11] == 0
}

func appendPadded(dst []byte, s string, size int) []byte {
	return append(append(dst, s...), make([]byte, size-len(s))...)
}

func unpadded(field []byte) string { return string(bytes.TrimRight(field, "\x00")) }
