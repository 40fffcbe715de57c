package vec

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func TestNormaliseAtEveryScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := math.Pow(10, float64(rapid.IntRange(-40, 35).Draw(t, "exponent")))
		v, length := []float32{float32(scale)}, float64(float32(scale))
		for _, n := range rapid.SliceOfN(rapid.IntRange(-100, 100), 0, 70).Draw(t, "rest") {
			x := float32(float64(n) * scale)
			v, length = append(v, x), math.Hypot(length, float64(x))
		}
		unit := slices.Clone(v)
		if !Normalise(unit) {
			t.Fatal("refused")
		}
		for i, x := range v {
			if want := float64(x) / length; !(math.Abs(float64(unit[i])-want) < 1e-6) {
				t.Fatalf("element %d is %v, want %v", i, unit[i], want)
			}
		}
	})
}

func TestNoDirection(t *testing.T) {
	for _, v := range [][]float32{nil, {0, 0}, {1, float32(math.Inf(1))}, {1, float32(math.NaN())}} {
		if Normalise(v) {
			t.Errorf("accepted %v", v)
		}
	}
}

func TestFloor(t *testing.T) {
	short, long := []float32{0, 1}, []float32{0, 8}
	NormaliseAbove(short, 4)
	NormaliseAbove(long, 4)
	if short[1] != 0.25 || long[1] != 1 {
		t.Errorf("got %v and %v", short, long)
	}
}
