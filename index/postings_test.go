package index

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func TestBitmapsHaveTheLibrarysBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, last := range []int{1, 2, longestArray - 1, longestArray, longestArray + 1, 1 << 16} {
		want := roaring.New()
		for key, n := range map[uint32]int{0: 31, 5: longestArray + 1, 1<<16 - 1: last} {
			for _, low := range random.Perm(1 << 16)[:n] {
				want.Add(key<<16 | uint32(low))
			}
		}
		positions := want.ToArray()
		got := appendPostings(nil, positions)
		read := roaring.New()
		if _, err := read.FromBuffer(got); err != nil || !read.Equals(want) || len(got)%4 != 0 {
			t.Fatalf("%d positions in %d bytes are read wrongly: %v", len(positions), len(got), err)
		}
		if written, _ := want.ToBytes(); !want.HasRunCompression() && !bytes.HasPrefix(got, written) {
			t.Errorf("the bytes of %d positions differ", len(positions))
		}
	}
}
