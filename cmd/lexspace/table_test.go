package main

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestStringsAreSpelledAsByEncodingJSON(t *testing.T) {
	texts := []string{"", "plain words", "é\u2028"}
	for c := range 256 {
		texts = append(texts, string([]byte{'a', byte(c)}))
	}
	for _, s := range texts {
		want, _ := json.Marshal(s)
		if got := appendJSON(nil, s); !bytes.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
