package text

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestHashSetMatchesAMap(t *testing.T) {
	for _, room := range []int64{0, 100 << 10, 1 << 30} {
		dir := t.TempDir()
		set, want, random := hashSet{room: room, tempDir: dir, held: map[xxh3.Uint128]struct{}{}}, map[int]bool{}, rand.New(rand.NewPCG(1, 2))
		for range 30_000 {
			n := random.IntN(30_000)
			if found, err := set.add(xxh3.HashString128(fmt.Sprint(n))); err != nil || found != want[n] {
				t.Fatalf("room %d: %d was found: %v (%v)", room, n, found, err)
			}
			want[n] = true
		}
		held := len(set.held) * heldHashBytes
		if spilled := set.file != nil; int64(held) > room || spilled != (room < 1<<20) {
			t.Errorf("room %d: %d bytes held, spilled: %v", room, held, spilled)
		}
		set.close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v was left", left)
		}
	}
}
