package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/lexspace/lexspace/index/indextest/zipf"
)

// A shape is a kind of input, made from the given text.
type shape struct {
	name, language string
	make           func(text []byte) []byte
}

var shapes = []shape{
	{"tiny", "english", func(text []byte) []byte { return recut(text[:cut(text, 20_000)], 20) }},
	{"tenth", "english", func(text []byte) []byte { return text[:cut(text, len(text)/10)] }},
	{"text", "english", func(text []byte) []byte { return text }},
	{"short-lines", "english", func(text []byte) []byte { return recut(text, 8) }},
	{"one-line", "english", func(text []byte) []byte { return recut(text, math.MaxInt) }},
	{"cyrillic", "russian", func(text []byte) []byte { return bytes.Map(cipher, text) }},
	{"vocabulary", "english", manyWords},
}

func shapeNames() string {
	var names []string
	for _, s := range shapes {
		names = append(names, s.name)
	}
	return strings.Join(names, ",")
}

// cut returns the end of the word at an offset.
func cut(text []byte, at int) int {
	if at < len(text) {
		if i := bytes.IndexAny(text[at:], " \n"); i >= 0 {
			return at + i
		}
	}
	return len(text)
}

// recut puts so many words on each line.
func recut(text []byte, words int) []byte {
	out := make([]byte, 0, len(text)+1)
	n := 0
	for word := range bytes.FieldsSeq(text) {
		out = append(append(out, word...), ' ')
		n++
		if n%words == 0 {
			out[len(out)-1] = '\n'
		}
	}
	return out
}

// cipher gives each Latin letter a Cyrillic one, so that the words keep their statistics.
func cipher(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z':
		return 'а' + r - 'a'
	case 'A' <= r && r <= 'Z':
		return 'А' + r - 'A'
	}
	return r
}

// manyWords generates as many words as the text has, by Zipf's law with no
// steeper tail, so that about one in five is new.
func manyWords(text []byte) []byte {
	words := 0
	for range bytes.FieldsSeq(text) {
		words++
	}
	random := rand.New(rand.NewPCG(1, 0))
	var out []byte
	for range words {
		out = append(append(out, zipf.Word(uint64(math.Pow(2*float64(words), random.Float64())))...), ' ')
	}
	return recut(out, 200)
}
