package expect

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/text"
)

func TestParseGap(t *testing.T) {
	whitespace := text.Rules{Tokenizer: text.Whitespace}
	for _, c := range []struct {
		rules      text.Rules
		text, want string
		err        error
	}{
		{text: "A cup of ___.", want: "a cup of ___ ."},
		{text: `"<?>," he said`, want: `" ___ , " he said`},
		{text: "______", want: "___"},
		{text: "the ___s", want: "the ___ s"},
		{text: "我___你", want: "我 ___ 你"},
		{text: "a＿＿＿＿b", want: "a ___ b"},
		{text: "call a___b on <?>", want: "call a___b on ___"},
		{rules: whitespace, text: "Mr. (___), X", want: "Mr. ( ___ ), X"},
		{text: "", err: ErrNoGap},
		{text: "a __ b", err: ErrNoGap},
		{text: "___ and <?>", err: ErrManyGaps},
		{text: "___ ___", err: ErrManyGaps},
	} {
		gap, err := ParseGap(c.rules, c.text)
		if !errors.Is(err, c.err) || err == nil && gap.String() != c.want {
			t.Errorf("%q gives %q, %v; want %q, %v", c.text, gap, err, c.want, c.err)
		}
	}
	if _, err := ParseGap(text.Rules{}, "caf\xe9 ___"); err == nil {
		t.Error("Latin-1 was taken for UTF-8")
	}
}

func TestReadGapsNumbersLinesAcrossBatches(t *testing.T) {
	file := "\ufeffa ___\r\n\r\nnone\n" + strings.Repeat("___ b\n", batchGaps)
	var sizes, lines []int
	var bad []error
	succeeds(0, ReadGaps(strings.NewReader(file), "gaps.txt", "", text.Rules{}, func(b Batch) error {
		sizes, lines, bad = append(sizes, len(b.Gaps)), append(lines, b.Lines...), append(bad, b.Bad...)
		return nil
	}))
	if !slices.Equal(sizes, []int{batchGaps - 1, 2}) || !slices.Equal(lines[:2], []int{1, 4}) || lines[len(lines)-1] != batchGaps+3 {
		t.Errorf("batches of %v, with the lines %v to %d", sizes, lines[:2], lines[len(lines)-1])
	}
	if len(bad) != 1 || !strings.HasPrefix(bad[0].Error(), "gaps.txt:3: no gap") {
		t.Errorf("bad lines: %v", bad)
	}
}
