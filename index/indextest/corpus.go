package indextest

import (
	"context"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Corpus reads corpus, and returns it, open until the test ends. segmentTokens may be 0.
func Corpus(t T, corpus string, format text.Format, segmentTokens int) *index.Corpus {
	t.Helper()
	c, err := index.Read(context.Background(), Input(corpus, format, segmentTokens), job.Options{Memory: 64 << 20})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

// Text returns a corpus's tokens, parted by spaces, with a document on each line.
func Text(t T, c *index.Corpus) string {
	t.Helper()
	var all strings.Builder
	err := c.Use(func() error {
		space := ""
		for _, part := range c.Parts {
			words, _ := part.Vocabulary()
			for _, chunk := range part.Chunks {
				for _, id := range chunk.Tokens(new([]uint32)) {
					if id == index.Boundary {
						all.WriteByte('\n')
						space = ""
					} else {
						all.WriteString(space + words[id])
						space = " "
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}
