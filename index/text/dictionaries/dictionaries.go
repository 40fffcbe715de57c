// Package dictionaries lets the tokenizer read Chinese and Japanese as words.
// A program imports it for that effect, and grows by their 21 MB:
//
//	import _ "github.com/lexspace/lexspace/index/text/dictionaries"
//
// Nothing is read until a text needs it.
//
// The data is that of github.com/go-ego/gse and github.com/ikawaha/kagome-dict/ipa,
// and the algorithms are those of jieba and MeCab. The libraries' own loaders took
// 2.6 s and 400 MB, and 0.5 s, which every query would pay. So their embedded
// files are read here, by go:linkname. Saved rules name this very data, and so it
// is checked: a program that requires other versions gets an error, not other words.
package dictionaries

import (
	"fmt"

	"github.com/lexspace/lexspace/index/text/internal/dictionary"
)

func init() {
	dictionary.Chinese = splitChinese
	dictionary.Japanese = splitJapanese
}

func errOtherData(module, version string) error {
	return fmt.Errorf("this program's %s has another dictionary than the rules for words name: replace it with %s in go.mod", module, version)
}
