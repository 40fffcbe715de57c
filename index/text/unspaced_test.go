package text

import (
	"errors"
	"slices"
	"strings"
	"testing"

	_ "github.com/lexspace/lexspace/index/text/dictionaries"
	"github.com/lexspace/lexspace/index/text/internal/dictionary"
)

func TestUnspacedWords(t *testing.T) {
	for _, want := range []string{
		"我们|明天|去|图书馆|看书|。",
		"我們|明天|去|圖書館|看書|。",
		"他|用|python|写|了|3|个|程序|，|都|很快|！",
		"记者|王小铎|报道", // the name is in no dictionary
		"私|は|毎朝|コーヒー|を|飲み|ます|。",
		"猫|が|好き",
		"結局|、|図書館|へ|行っ|た|。",
		"iphone|で|写真|を|3|枚|撮っ|た",
		"ミズグチェフスキー|さん|が|来|た|。",
		"这是|中文|。|これ|は|日本語|です|。",
		"这部|电影|在|日本|的|名字|叫做|《|となり|の|トトロ|》",
	} {
		text := strings.ReplaceAll(want, "|", "")
		if got := strings.Join(Rules{}.Tokens(text), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var errNotLinked = errors.New("not linked")

func unlinkDictionaries(t *testing.T) {
	chinese, japanese := dictionary.Chinese, dictionary.Japanese
	t.Cleanup(func() { dictionary.Chinese, dictionary.Japanese = chinese, japanese })
	dictionary.Chinese = func([]int, []byte) ([]int, error) { return nil, errNotLinked }
	dictionary.Japanese = dictionary.Chinese
}

func TestOnlyProseNeedsADictionary(t *testing.T) {
	unlinkDictionaries(t)
	got, err := Rules{}.Split("Kyoto, 京都, has 東京タワー (千と千尋の神隠し), ありがとう or 焼き鳥 and ラーメン")
	if want := "kyoto , 京都 , has 東京 タワー ( 千と千尋の神隠し ) , ありがとう or 焼き鳥 and ラーメン"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
	for _, prose := range []string{"今天天气很好", "好的。", "猫が好き"} {
		if _, err := (Rules{}).Split(prose); !errors.Is(err, errNotLinked) {
			t.Errorf("%s: got %v", prose, err)
		}
		if _, err := (Rules{Version: Version1}).Split(prose); err != nil {
			t.Errorf("%s, under version 1: %v", prose, err)
		}
	}
	_, err = roomy.read(Format{}, streams([]file{{"a.txt", "in 京都\nthey say 今天天气很好\n"}}))
	if !errors.Is(err, errNotLinked) || !strings.HasPrefix(err.Error(), "a.txt:2: ") {
		t.Errorf("a corpus gives %v", err)
	}
}

func TestQueriesTakeTheKnownSplit(t *testing.T) {
	const japanese = "図書館で勉強する。経済政策の話を聞いた。猫が来た。"
	for _, c := range []struct{ corpus, want string }{
		{japanese, "図書館"},
		{japanese, "経済|政策"},
		{japanese, "来|た"},
		{"我们在图书馆讨论经济政策。", "图书馆|讨论"},
		{"他们在看书。她们在写字。" + japanese, "図書館"},
		{"Soseki (夏目漱石) wrote", "夏目漱石"},
		{"食べた\n" + strings.Repeat("パンを食べた。", 50), "食べ|た"},
	} {
		counts := map[string]uint64{}
		for _, token := range (Rules{}).Tokens(c.corpus) {
			counts[token]++
		}
		got, err := Rules{}.SplitKnown(strings.ReplaceAll(c.want, "|", ""), func(word string) uint64 { return counts[word] })
		if err != nil || strings.Join(got, "|") != c.want {
			t.Errorf("in %.20s: got %q, %v, want %s", c.corpus, got, err, c.want)
		}
	}
}

// A reader may cut a long raw token only where that changes no word.
func TestLongRunsAreCutAtSentenceEnds(t *testing.T) {
	for _, unit := range []string{"图书馆看书", "图书馆，看书了", "猫が好きです。", "ア", "_a,\x1b[1mb"} {
		text := strings.Repeat(unit, 3*longestSentence/len(unit))
		want := Rules{}.Tokens(text)
		if joined := strings.Join(want, ""); !strings.Contains(unit, "_") && joined != text {
			t.Errorf("%s: %d of %d bytes are in tokens", unit, len(joined), len(text))
		}
		for _, size := range []int{longestSentence + 1, len(text) - 1} {
			cut := lastBreak([]byte(text[:size]), Rules{})
			if cut == 0 && unit != "ア" {
				t.Errorf("%s: no cut in %d bytes", unit, size)
			}
			if got := (Rules{}).Tokens(text[:cut] + " " + text[cut:]); !slices.Equal(got, want) {
				t.Errorf("%s: a cut at %d changes the words", unit, cut)
			}
		}
	}
}
