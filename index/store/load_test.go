package store

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLoadReadsAndVerifies(t *testing.T) {
	for _, n := range []int{5000, writeSize/4 + 5000} { // through the mapping, and directly
		path := filepath.Join(t.TempDir(), "x")
		want := make([]uint32, n)
		for i := range want {
			want[i] = uint32(i)
		}
		w, err := Create(path, "test")
		if err != nil {
			t.Fatal(err)
		}
		defer w.Discard()
		Put(w, "values", want)
		if err := w.Commit(); err != nil {
			t.Fatal(err)
		}
		load := func(lo, hi int) (got []uint32, err error) {
			f, err := Open(path, "test")
			if err != nil {
				return nil, err
			}
			defer f.Close()
			err = f.Use(func() error {
				got = Get[uint32](f, "values").Part(lo, hi).Load(new([]uint32))
				return nil
			})
			return got, err
		}
		for _, span := range [][2]int{{0, n}, {7, 7}, {1007, 1009}, {n - 1, n}} {
			if got, err := load(span[0], span[1]); err != nil || !slices.Equal(got, want[span[0]:span[1]]) {
				t.Errorf("%v of %d: %d values, %v", span, n, len(got), err)
			}
		}
		data, _ := os.ReadFile(path)
		data[4*(n-9)]++
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := load(0, n); !errors.Is(err, ErrDamaged) {
			t.Errorf("damage gave %v", err)
		}
	}
}

func TestCheckRoom(t *testing.T) {
	if small, huge := CheckRoom(t.TempDir(), 1), CheckRoom(t.TempDir(), math.MaxInt64); small != nil || !errors.Is(huge, ErrNoRoom) {
		t.Errorf("a byte gave %v, and exabytes %v", small, huge)
	}
}
