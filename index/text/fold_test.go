package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func TestOneWordIsOneWord(t *testing.T) {
	for want, spellings := range map[string][]string{
		"harbour":    {"har\u00adbour", "\u200eharbour\u200f", "har\u2060bour", "har\ufeffbour", "\u202aharbour\u202c", "har\u200dbour", "harbour\u200c", "Ｈａｒｂｏｕｒ", "𝐡𝐚𝐫𝐛𝐨𝐮𝐫"},
		"error":      {"\x1b[31merror\x1b[0m", "\x1b[01;31m\x1b[Kerr\x1b[m\x1b[Kor", "\x1b[38;5;9mERROR\x1b(B\x1b[m", "\x1b]8;;file:///a\x1b\\error\x1b]8;;\a"},
		"baffling":   {"baﬄing", "baﬀling", "_baffling_", "__Baffling__", "baffling_"},
		"istanbul":   {"İstanbul", "İSTANBUL", "I\u0307stanbul", "i\u0307stanbul"},
		"café":       {"cafe\u00ad\u0301", "ｃａｆｅ\u0301"},
		"strasse":    {"Straße", "STRASSE", "STRAẞE"},
		"λόγος":      {"ΛΌΓΟΣ", "λόγοσ"},
		"3.14":       {"３．１４"},
		"it's":       {"ｉｔ＇ｓ", "it’s", "_it_'s"},
		"snake_case": {"_snake_case_"},
		"ガイド":        {"ｶﾞｲﾄﾞ", "カ\u3099イト\u3099"},
		"人口":         {"⼈⼝", "人\U000e0100口"},
		"سلام":       {"ﺳﻼﻡ", "سلام\u200c", "\u061cسلام"},
		// Joiners spell these.
		"می\u200cروم": {"می\u200c\u200cروم"},
		"ශ්\u200dරී":  {"\u200dශ්\u200dරී"},
		"അവന്\u200d":  {},
		"👩\u200d🔬":    {},
	} {
		for _, spelling := range append(spellings, want) {
			if got := (Rules{}).Tokens(spelling); len(got) != 1 || got[0] != want {
				t.Errorf("the tokens of %+q are %+q, want %+q", spelling, got, want)
			}
			if got := (Rules{}).Normalize(spelling); got != want {
				t.Errorf("%+q is normalised to %+q, want %+q", spelling, got, want)
			}
		}
	}
}

func TestWhatEachRuleFolds(t *testing.T) {
	const typeset = "ﬁne İzmir _so_ a\u00adb Maße 東京"
	for _, c := range []struct {
		rules      Rules
		text, want string
	}{
		{Rules{}, typeset, "fine izmir so ab masse 東京"},
		{Rules{KeepCase: true}, typeset, "fine İzmir so ab Maße 東京"},
		{Rules{Tokenizer: Whitespace}, typeset, typeset},
		{Rules{Version: Version1}, typeset, "ﬁne i\u0307zmir _so_ a\u00adb maße 東 京"},
		{Rules{Version: Version1}, "\x1b[1mbold a\ufeffb", "[ 1mbold a b"},
		{Rules{}, "Java™ note² ½ … ﷺ", "java ™ note ² ½ … ﷺ"},
		{Rules{}, "_Oh, dear!_ a ___ b", "oh , dear ! a ___ b"},
		{Rules{Tagged: true}, "_Ｓｏ_/ADV_ _/_ 東京都庁/PROPN", "so/ADV_ _/_ 東京都庁/PROPN"},
	} {
		if got := strings.Join(c.rules.Tokens(c.text), " "); got != c.want {
			t.Errorf("%+v: the tokens of %+q are %+q, want %+q", c.rules, c.text, got, c.want)
		}
	}
}

// Every character is checked, as queries must find what the corpus was folded to, and blocks have room for a token a byte.
func TestFoldingOfEveryCharacter(t *testing.T) {
	fold := cases.Fold()
	for c := rune(utf8.RuneSelf); c <= 0x2ffff; c++ {
		s := string(c)
		if !mayChange(c) && (isIgnorable(c) || !norm.NFC.PropertiesString(s).BoundaryBefore() || !norm.NFC.IsNormalString(s) || isPartOfWord(c) && !norm.NFKC.IsNormalString(s)) {
			t.Errorf("%U is passed over, but may change", c)
		}
		if !unicode.IsLetter(c) || scriptOf(c) == han {
			continue
		}
		tokens := Rules{}.Tokens(s)
		if len(tokens) > len(s) {
			t.Errorf("%U has the tokens %+q", c, tokens)
		}
		word := Rules{}.Normalize(s)
		if again := (Rules{}).Normalize(word); again != word {
			t.Errorf("%U is normalised to %+q, and that to %+q", c, word, again)
		}
		if same := fold.String(norm.NFKC.String(s)); !strings.Contains(same, " ") && (Rules{}).Normalize(same) != word {
			t.Errorf("%U is not read as %+q is", c, same)
		}
	}
}
