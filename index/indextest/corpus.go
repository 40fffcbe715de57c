package indextest

import (
	"context"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Corpus returns corpus, open until the test ends. If segmentTokens is 0 it is
// read as text. If not it is indexed, and has a part for each segment.
func Corpus(t T, corpus string, format text.Format, segmentTokens int) *index.Corpus {
	t.Helper()
	if segmentTokens == 0 {
		return Read(t, Input(corpus, format, 0), 64<<20)
	}
	c, err := Open(t, corpus, format, segmentTokens).Corpus()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Read reads the input as a corpus, under a memory budget. It is open until the test ends.
func Read(t T, in index.Input, memory int64) *index.Corpus {
	t.Helper()
	c, err := index.Read(context.Background(), in, job.Options{Memory: memory})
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
				tokens, err := chunk.Load(new([]uint32))
				if err != nil {
					return err
				}
				for _, id := range tokens {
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
