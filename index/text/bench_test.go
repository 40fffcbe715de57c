package text

import (
	"slices"
	"strings"
	"testing"

	"math/rand/v2"

	"github.com/lexspace/lexspace/index/job"
)

// zipf returns about size bytes of lines of made-up words.
func zipf(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	ranks := rand.NewZipf(random, 1.1, 2, 200_000)
	var text []byte
	for len(text) < size {
		for range 5 + random.IntN(60) {
			for rank := ranks.Uint64()*7 + 26; rank > 0; rank /= 26 {
				text = append(text, byte('a'+rank%26))
			}
			text = append(text, ' ')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}

// BenchmarkEncode measures one thread, from an empty memo.
func BenchmarkEncode(b *testing.B) {
	spaced := zipf(16 << 20)
	chinese := strings.Map(func(c rune) rune { return 0x4e00 + 97*c }, spaced[:1<<20])
	for _, f := range []file{{"spaced", spaced}, {"unspaced", chinese}} {
		var blocks []Block
		reader, _ := NewReader(b.Context(), streams([]file{f}), Format{}, job.Options{})
		for block := (Block{}); reader.Next(&block) == nil; block = (Block{}) {
			blocks = append(blocks, block)
		}
		b.Run(f.name, func(b *testing.B) {
			b.SetBytes(int64(len(f.data)))
			ids := make([]uint32, 4*blockSize)
			for b.Loop() {
				encoder := NewEncoder(Rules{}, 16<<20, nil, job.Options{Threads: 1})
				scanner := encoder.NewScanner()
				for _, block := range blocks {
					block.Marks = slices.Clone(block.Marks)
					scanner.Encode(ids, &block)
				}
				encoder.Close(job.Options{})
			}
		})
	}
}
