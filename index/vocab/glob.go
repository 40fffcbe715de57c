package vocab

import "bytes"

// A Glob is the literal parts of a pattern. Any characters, or none, may stand between each two.
type Glob [][]byte

// Matches reports whether the whole of word fits.
func (g Glob) Matches(word []byte) bool {
	word, ok := bytes.CutPrefix(word, g[0])
	if !ok || len(g) == 1 {
		return ok && len(word) == 0
	}
	for _, part := range g[1 : len(g)-1] {
		if _, word, ok = bytes.Cut(word, part); !ok {
			return false
		}
	}
	return bytes.HasSuffix(word, g[len(g)-1])
}
