package formats

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

// What encoding/json accepts, the walker accepts, with the same strings.
func FuzzJSONWalker(f *testing.F) {
	f.Add(`"a\\\"\u00e9\ud83d\ude00\ud83d\n"`)
	f.Add(`[1e-3, {"b": [null, "c"]}, {}, []]`)
	f.Fuzz(func(t *testing.T, value string) {
		var got []byte
		walker := jsonWalker{visit: func(_, value []byte, _ bool) { got = appendUnescaped(nil, value) }}
		sound := walker.walk([]byte(`{"a":` + value + "}"))
		var want any
		if json.Unmarshal([]byte(value), &want) != nil || !utf8.ValidString(value) || len(value) > maxJSONDepth {
			return
		}
		if s, isString := want.(string); !sound || isString && s != string(got) {
			t.Fatalf("read %q (sound: %v), want %q", got, sound, want)
		}
	})
}
