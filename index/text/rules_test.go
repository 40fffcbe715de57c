package text

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rules               Rules
		text, tokens, words string
	}{
		{Rules{}, "Don’t pay 3.50, Zoe\u0308!", "don't pay 3.50 , zoë !", "don't pay 3.50 zoë"},
		{Rules{}, "a\u00a0b\u202fc\u200bd\xffe ΟΔΟΣ", "a b c d e οδος", "a b c d e οδος"},
		{Rules{Version: Version1}, "中文。and/OR", "中 文 。 and / or", "中 文 and or"},
		{Rules{KeepCase: true}, "E\u0301cole’s Door", "École's Door", "École's Door"},
		{Rules{Tokenizer: Whitespace}, "A\u00a0b, \xff\t!", "A\u00a0b, \xff !", "A\u00a0b, \xff !"},
		{Rules{Tagged: true}, "The/DT 1/2/CD E\u0301-Mail/NN //SYM ./. Bare,", "the/DT 1/2/CD é-mail/NN //SYM ./. bare ,", "the/DT 1/2/CD é-mail/NN bare"},
	} {
		if got := strings.Join(c.rules.Tokens(c.text), " "); got != c.tokens {
			t.Errorf("%v: tokens of %q are %q, want %q", c.rules, c.text, got, c.tokens)
		}
		if got := strings.Join(c.rules.Words(c.text), " "); got != c.words {
			t.Errorf("%v: words of %q are %q, want %q", c.rules, c.text, got, c.words)
		}
	}
}

func TestVersions(t *testing.T) {
	const released = `{"tokenizer":"unicode","keep_case":false}`
	current, _ := Rules{}.Canonical()
	for stored, want := range map[string]Rules{
		released: {Tokenizer: Unicode, Version: Version1},
		`{"tokenizer":"unicode","keep_case":false,"version":2,"dictionaries":"gse-0.80.3 ipadic-2.7.0-20070801"}`: current,
	} {
		var r Rules
		json.Unmarshal([]byte(stored), &r)
		r, err := r.Recorded()
		if again, _ := json.Marshal(r); err != nil || r != want || string(again) != stored {
			t.Errorf("%s is read as %+v (%v), and stored as %s", stored, r, err, again)
		}
	}
	for _, newer := range []Rules{{Version: 3}, {Version: Version2, Dictionaries: "unidic"}} {
		if _, err := newer.Recorded(); err == nil {
			t.Errorf("%+v is accepted", newer)
		}
	}
	for _, c := range []struct {
		a, b  Rules
		agree bool
	}{
		{Rules{}, Rules{Tagged: true}, true},
		{Rules{}, Rules{KeepCase: true}, false},
		{Rules{}, Rules{Version: Version1}, false},
		{Rules{Tokenizer: Whitespace}, Rules{Tokenizer: Whitespace, Version: Version1}, true},
	} {
		a, _ := c.a.Canonical()
		b, _ := c.b.Canonical()
		if err := a.Agree(b); (err == nil) != c.agree {
			t.Errorf("%+v and %+v: %v", a, b, err)
		}
	}
}

func TestTags(t *testing.T) {
	for token, want := range map[string][2]string{
		"dog/NN": {"dog", "NN"}, "1/2/CD": {"1/2", "CD"}, "//SYM": {"/", "SYM"},
		"dog": {"dog"}, "/": {"/"}, "/usr": {"/usr"}, "and/": {"and/"}, "": {},
	} {
		if word, tag := SplitTag(token); [2]string{word, tag} != want {
			t.Errorf("SplitTag(%q) = %q, %q, want %q", token, word, tag, want)
		}
	}
	if got := (Rules{Tagged: true}).Normalize("Dog’s/NN"); got != "dog's/NN" {
		t.Errorf("normalised to %q", got)
	}
	if plain, _ := json.Marshal(Rules{}); strings.Contains(string(plain), "tagged") {
		t.Errorf("untagged rules are stored as %s", plain)
	}
}
