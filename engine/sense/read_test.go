package sense

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// summary lists what was read, and then what was reported.
func summary(file, name string, labelled bool) string {
	sample, err := Read(strings.NewReader(file), name, ReadOptions{Labelled: labelled})
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, in := range sample.Instances {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(in.Word, " ", in.Senses, " ", in.Excerpt(20))))
	}
	for _, problem := range sample.Rejected {
		lines = append(lines, problem.Error())
	}
	return strings.Join(append(lines, sample.Warnings...), "\n")
}

func TestEveryFormReadsAlike(t *testing.T) {
	const want = "[a] Well, my [bank] said \"no\"\n[b c] On the [banks] we sat"
	for _, file := range []string{
		"a\tWell, my [bank] said \"no\"\nb|c\tOn the [banks] we sat\n",
		"\ufeffMy examples\r\n\r\nText\tSENSE\t\r\nWell, my *bank* said \"no\"\ta\t\r\n\t\t\r\nOn the **banks** we sat\tb | c",
		"sense,text\na,\"Well, my [bank]\nsaid \"\"no\"\"\"\nb|c,On the [[banks]] we sat\n",
		"a, Well, my [bank] said \"no\"\nb|c, On the [banks] we sat\n",
		"# mine\nWell, my [bank] said \"no\";a\nOn the <head>banks</head> we sat;b|c\n",
		`{"Label":"a","text":"Well, my [bank] said \"no\"","note":1}` + "\n\n" + `{"senses":["b","c"],"context":"On the [banks] we sat"}`,
		`<instance id=1><answer senseid='a'/><context>Well, <i>my</i> <head sats="x">bank</head> said &quot;no"</context></instance>
		<!-- <instance id="9"> --><INSTANCE ID="2"><answer senseid="b"/><answer senseid="c"/><context>On the
		<head> banks </head> <![CDATA[we]]> <head>sat</head></context></INSTANCE>`,
	} {
		if got := summary(file, "f", true); got != want {
			t.Errorf("%q reads as\n%s", file, got)
		}
	}
}

func TestReadingAndItsReports(t *testing.T) {
	const open = `<lexelt item="x.n">` + "\n"
	instance := func(id, answer, context string) string {
		return fmt.Sprintf(`<instance id="%s"><answer senseid="%s"/><context>%s</context></instance>`+"\n", id, answer, context)
	}
	good := instance("i", "U", "a < b & c&frac12; <head>x</head>")
	for _, c := range []struct {
		file     string
		labelled bool
		want     string
	}{
		{open + good, true, "x.n [U] a < b & c½ [x]"},
		{open + good + good, true, "f:3: instance i: the id is repeated: it was first used on line 2"},
		{open + instance("j", "", "<head>x</head>"), true, "f:2: instance j: no sense is given"},
		{open + instance("j", "P", "x"), true, "f:2: instance j: no target word is marked"},
		{open + instance("j", "P", "<head>x"), true, "f:2: instance j: no target"},
		{open + good[:70], true, "f:2: instance i: the file ends inside it"},
		{open + `<instance id="j>` + good[17:], true, "f:2: the tag"},
		{open + "<context><head>x</head></context>", true, "f:2: a context lies outside"},
		{open + instance("j", "P", "caf\xe9 <head>x</head>"), true, "f:2: instance j: it is not UTF-8"},
		{"\xe9\t[x]", true, "f:1: it is not UTF-8"},
		{"a\t[x]\nb\tx\n", true, "f:2: no target"},
		{"a\t[x]\n[x]\nb\t[x]", true, "f:2: no sense"},
		{"a\t\"one [x]\nb\ttwo [x]\"", true, "[a] \"one [x]\n[b] two [x]\""},
		{"a\t[x] [sic]", true, `f:1: both "x" and "sic" are marked`},
		{"a\t**We** [x]", true, `f:1: both "We" and "x" are marked`},
		{"river\t[x]\nRiver.\t[x]", true, "[river] [x]\n[river] [x]\nf:2: \"River.\" is read as \"river\""},
		{"a\t[1] [x]", true, "[a] [1] [x]"},
		{"bank.n\ta\tthe [banks]", true, "bank.n [a] the [banks]"},
		{"7\ta\tthe [bank]", true, "f:1: cannot tell what the 3 columns hold"},
		{"text,sentence,sense\n", true, `f:1: the columns "text" and "sentence" mean the same`},
		{"text,class\n[x],a", true, "f:1: no sense is given: name a column sense"},
		{"Yes, the [bank]; no\n", false, "[] Yes, the [bank]; no"},
		{"no mark\n", false, "f:1: here and in the rest of the file, no target"},
		{`{"text":"[x]","sense":2}` + "\n{oops", true, "[2] [x]\nf:2: the line is not one JSON object"},
		{"\n", false, "f: the file holds no instance"},
	} {
		if got := summary(c.file, "f", c.labelled); !strings.Contains(got, c.want) {
			t.Errorf("%q gives\n%s\nwant\n%s", c.file, got, c.want)
		}
	}
}

func TestWhatACSVWriterWritesReadsBack(t *testing.T) {
	side := rapid.StringMatching(`[a-c ,;"\t\n|é]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.RuneFrom([]rune("\t;,|")).Draw(t, "separator")
		rows := [][]string{{"id", "text", "sense"}}
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			rows = append(rows, []string{fmt.Sprint("i", i), "<" + side.Draw(t, "left") + "[x]" + side.Draw(t, "right") + ">", "s"})
		}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		sample, err := Read(strings.NewReader(file.String()), "f", ReadOptions{Labelled: true})
		if err != nil || !slices.EqualFunc(sample.Instances, rows[1:], func(in Instance, row []string) bool {
			return slices.Equal([]string{in.ID, in.Left + "[x]" + in.Right, in.Senses[0]}, row)
		}) {
			t.Fatalf("%q reads as %+v, %v", file.String(), sample, err)
		}
	})
}

func TestNoMixOfFragmentsPanics(t *testing.T) {
	fragments := rapid.SampledFrom([]string{"<instance ", "<lexelt ", "id='1'", ">", "<", "<context>", "<head>", "</head>", "</instance>", "<!--",
		"\n", "\n", "\t", ",", `"`, "[x]", "*", "#", "text", "sense", `{"text":`, "}", "x", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		file := strings.Join(rapid.SliceOfN(fragments, 0, 20).Draw(t, "file"), "")
		if summary(file, "f.csv", rapid.Bool().Draw(t, "labelled")) == "" {
			t.Fatalf("%q gives neither an instance nor a report", file)
		}
	})
}
