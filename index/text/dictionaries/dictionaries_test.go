package dictionaries

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-ego/gse/hmm"
	"github.com/ikawaha/kagome-dict/ipa"
	"github.com/lexspace/lexspace/index/text/internal/dictionary"
)

const (
	chineseProse  = "我们明天一起去图书馆看书然后在附近的饭馆吃晚饭研究生命起源的学者認為這個問題還沒有答案"
	japaneseProse = "昨日は駅前の喫茶店で友達とコーヒーを飲みながら新しいプロジェクトについて長い間話していました"
)

// shuffled joins pieces of prose, which makes words, half words and nonsense.
func shuffled(random *rand.Rand, prose string, pieces int) string {
	chars := []rune(prose)
	var text []rune
	for range pieces {
		from := random.IntN(len(chars))
		text = append(text, chars[from:min(len(chars), from+1+random.IntN(6))]...)
	}
	return string(text)
}

func stepsOf(text string) (steps []step) {
	for at, char := range text {
		steps = append(steps, step{char: char, start: int32(at)})
	}
	return steps
}

func TestChineseEqualsNaive(t *testing.T) {
	d, err := loadChinese()
	if err != nil {
		t.Fatal(err)
	}
	frequencies := map[string]int{}
	for line := range strings.Lines(simplified + traditional) {
		fields := strings.Fields(line)
		frequency, _ := strconv.Atoi(fields[1])
		frequencies[fields[0]] = max(frequencies[fields[0]], frequency)
	}
	for word := range frequencies {
		if steps := stepsOf(word); len(steps) > 1 && len(word) >= 3*len(steps) && !d.isWord([]byte(word), steps) {
			t.Fatalf("%s is missing", word)
		}
	}
	var cheapest func(chars []rune) int32
	cheapest = func(chars []rune) int32 {
		if len(chars) == 0 {
			return 0
		}
		best := int32(math.MaxInt32)
		for n := 1; n <= len(chars); n++ {
			if frequency := frequencies[string(chars[:n])]; frequency > 0 || n == 1 {
				best = min(best, costOfFrequency(max(frequency, 1))+cheapest(chars[n:]))
			}
		}
		return best
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		text := shuffled(random, chineseProse+"𠮷", 3)
		steps := stepsOf(text)
		d.findBestWords([]byte(text), steps)
		if want := cheapest([]rune(text)); steps[0].cost != want {
			t.Fatalf("%s costs %d, want %d", text, steps[0].cost, want)
		}
	}
}

func TestUnknownWordsEqualTheLibrarys(t *testing.T) {
	m := loadModel()
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		text := shuffled(random, "我们明天一起去图书馆看书然后在附近的饭馆吃晚饭", 3)
		steps := stepsOf(text)
		m.findUnknownWords(steps)
		var got []string
		for i := 0; i < len(steps); i += int(steps[i].length) {
			got = append(got, string([]rune(text)[i:][:steps[i].length]))
		}
		if want := hmm.Cut(text); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestJapaneseDataEqualsTheLibrarys(t *testing.T) {
	d, err := loadJapanese()
	if err != nil {
		t.Fatal(err)
	}
	want := ipa.DictShrink()
	if !slices.Equal(d.morphs, want.Morphs) || !slices.Equal(d.connection, want.Connection.Vec) {
		t.Fatal("the costs differ")
	}
	text := shuffled(rand.New(rand.NewPCG(3, 3)), japaneseProse, 300)
	for start := range text {
		l := lattice{d, make([][]node, len(text)+1)}
		l.ending[start] = []node{{}}
		l.addWords([]byte(text), start)
		found := 0
		want.Index.CommonPrefixSearchCallback(text[start:], func(id, size int) {
			found++
			m := want.Morphs[id]
			cost := int32(m.Weight) + int32(want.Connection.At(0, int(m.LeftID)))
			if !slices.Contains(l.ending[start+size], node{cost, int32(m.RightID), int32(start), 0}) {
				t.Fatalf("%s is missing", text[start:][:size])
			}
		})
		if got := len(slices.Concat(l.ending[start+1:]...)); got != found {
			t.Fatalf("%d words start %.10s, want %d", got, text[start:], found)
		}
	}
}

func TestWordsCoverAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, split := range []dictionary.Splitter{splitChinese, splitJapanese} {
		for range 1000 {
			odd := strings.Repeat(shuffled(random, "々〆〇一ーゝヾㇷゖヺ𠮷㐀鿿\U0003ffff", 1), random.IntN(30))
			text := odd + shuffled(random, chineseProse+japaneseProse, 2) + odd
			ends, err := split([]int{0}, []byte(text))
			if err != nil || !slices.IsSorted(ends) || len(slices.Compact(ends)) != len(ends) || ends[len(ends)-1] != len(text) {
				t.Fatalf("%s is split at %v: %v", text, ends, err)
			}
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	run := func(name string, split dictionary.Splitter, prose string) {
		text := []byte(prose)
		ends, _ := split(nil, text)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				split(ends[:0], text)
			}
		})
	}
	run("chinese", splitChinese, chineseProse)
	run("japanese", splitJapanese, japaneseProse)
}
