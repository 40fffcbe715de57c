package sense

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// An Instance is one use of an ambiguous word.
type Instance struct {
	Word   string   `json:"word,omitempty"` // such as "bank.n"; if empty, the head decides
	ID     string   `json:"id,omitempty"`
	Senses []string `json:"senses,omitempty"` // its labels, any of which is right
	Left   string   `json:"left"`
	Head   string   `json:"head"` // the target, as it is written
	Right  string   `json:"right"`
	Source string   `json:"-"` // the file that it was read from, if any
	Line   int      `json:"-"`
}

// Errors about an instance wrap one of these.
var (
	ErrNoTarget  = errors.New("no target word is marked")
	ErrNoLabel   = errors.New("no sense is given")
	ErrRepeated  = errors.New("the id is repeated")
	ErrUntrained = errors.New("the model was not trained on")

	errUnmarked = fmt.Errorf("%w: write it as [word] or <head>word</head>", ErrNoTarget)
)

// problem returns an error that says where the instance is.
func (in Instance) problem(err error) error {
	if in.ID != "" && in.ID != fmt.Sprint(in.Line) {
		err = fmt.Errorf("instance %s: %w", in.ID, err)
	}
	if in.Source != "" {
		err = fmt.Errorf("%s:%d: %w", in.Source, in.Line, err)
	}
	return err
}

// marks are the ways to mark a target, the least likely to be ordinary text first.
var marks = []func() *regexp.Regexp{
	lazy.Regexp(`(?is)<head\b[^>]*>(.*?)</head>`),
	lazy.Regexp(`\[\[([^\[\]]+)\]\]`),
	lazy.Regexp(`\*\*([^*]+)\*\*`),
	lazy.Regexp(`\[([^\[\]]*\pL[^\[\]]*)\]`),
	lazy.Regexp(`\*([^*\s](?:[^*]*[^*\s])?)\*`),
}

func isMarked(text string) bool {
	return slices.ContainsFunc(marks, func(mark func() *regexp.Regexp) bool { return mark().MatchString(text) })
}

// sureMarks is how many of the marks are never ordinary text.
const sureMarks = 2

// Parse reads a text whose target is marked as [bank], [[bank]], *bank*,
// **bank** or <head>bank</head>. Of several targets the first is used. Single
// brackets and stars are also ordinary text, so these must all mark one word.
func Parse(text string) (in Instance, err error) {
	for i, mark := range marks {
		for _, at := range mark().FindAllStringSubmatchIndex(text, -1) {
			word := strings.TrimSpace(text[at[2]:at[3]])
			if word == "" {
				continue
			} else if in.Head == "" {
				in = Instance{Left: text[:at[0]], Head: word, Right: mark().ReplaceAllString(text[at[1]:], "$1")}
			} else if stem(word) != stem(in.Head) {
				return Instance{}, fmt.Errorf("both %q and %q are marked: write the target as [[word]]", in.Head, word)
			}
			if i < sureMarks {
				return in, nil
			}
		}
	}
	if in.Head == "" {
		return in, errUnmarked
	}
	return in, nil
}

// Excerpt returns the target in brackets, with up to reach words on each side. Punctuation that touched it still does.
func (in Instance) Excerpt(reach int) string {
	left, right := strings.Fields(in.Left), strings.Fields(in.Right)
	before, _ := utf8.DecodeLastRuneInString(in.Left)
	after, _ := utf8.DecodeRuneInString(in.Right)
	return index.Excerpt{
		Left:       strings.Join(left[max(0, len(left)-reach):], " "),
		Match:      in.Head,
		Right:      strings.Join(right[:min(len(right), reach)], " "),
		TightLeft:  unicode.IsPunct(before),
		TightRight: unicode.IsPunct(after),
	}.Marked("[", "]")
}

// stem returns a word in lower case, without its English ending.
func stem(word string) string {
	env := snowballstem.NewEnv(strings.ToLower(strings.TrimSpace(word)))
	english.Stem(env)
	return env.Current()
}

// PartOfSpeech splits a word such as "bank.n" into "bank" and "n". The part is
// empty if the word has none.
func PartOfSpeech(word string) (lemma, part string) {
	if n := len(word); n > 2 && (word[n-2] == '.' || word[n-2] == '-') && strings.Contains("nvajr", word[n-1:]) {
		return word[:n-2], word[n-1:]
	}
	return word, ""
}
