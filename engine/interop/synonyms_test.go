package interop

import (
	"bytes"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

func TestSynonymRules(t *testing.T) {
	for _, c := range []struct {
		words   []string
		want    string
		leftOut int
	}{
		{[]string{"tea", "coffee", "green tea"}, "tea => tea, coffee, green tea\n", 0},
		{[]string{"#1", "1,000", "a=>b", `c:\`}, `\#1 => \#1, 1\,000, a\=>b, c:\\` + "\n", 0},
		{[]string{"tea", "a\nb => c", "\xff", " x", "cha"}, "tea => tea, cha\n", 3},
		{[]string{"a\x00", "b"}, "", 1},
		{[]string{"half", "½", "…", "_", "1½"}, "half => half, 1½\n", 3},
		{[]string{"alone"}, "", 0},
	} {
		if got, leftOut := AppendSynonymRule(nil, c.words[0], c.words[1:]); string(got) != c.want || leftOut != c.leftOut {
			t.Errorf("%q: got %q with %d left out, want %q with %d", c.words, got, leftOut, c.want, c.leftOut)
		}
	}
}

//go:embed testdata/LoadSynonyms.java
var luceneProgram []byte

// TestLuceneLoadsSynonyms has Lucene parse rules with every character that a word may consist of.
func TestLuceneLoadsSynonyms(t *testing.T) {
	core, _ := filepath.Glob("/usr/share/java/lucene-core-8*.jar")
	analysers, _ := filepath.Glob("/usr/share/java/lucene-analyzers-common-8*.jar")
	if _, err := exec.LookPath("javac"); testing.Short() || err != nil || core == nil || analysers == nil {
		t.Skip("needs Debian's liblucene8-java and default-jdk-headless")
	}
	program := filepath.Join(t.TempDir(), "LoadSynonyms.java")
	if err := os.WriteFile(program, luceneProgram, 0o666); err != nil {
		t.Fatal(err)
	}
	load := func(file []byte, args ...string) (string, error) {
		java := exec.Command("java", append([]string{"-cp", core[0] + ":" + analysers[0], program}, args...)...)
		java.Stdin = bytes.NewReader(file)
		out, err := java.CombinedOutput()
		return string(out), err
	}
	file, _ := AppendSynonymRule(nil, "#1", []string{"1,000", "a=>b", `c:\`})
	if out, err := load(file, "whitespace", "#1"); err != nil || out != `#1 1,000 a=>b c:\ ` {
		t.Errorf("escaped words expand to %q, %v", out, err)
	}
	file, _ = AppendSynonymRule(file, "uk", []string{"½", "great britain"})
	for r := range unicode.MaxRune {
		file, _ = AppendSynonymRule(file, string(r), []string{"x"})
	}
	if out, err := load(file, "standard", "uk"); err != nil || out != "uk great britain " {
		t.Errorf("got %.500q, %v", out, err)
	}
	if out, err := load([]byte("½ => half\n"), "standard"); err == nil || !strings.Contains(out, "eliminated by analyzer") {
		t.Errorf("a rule that Lucene should refuse gives %.500q, %v", out, err)
	}
}
