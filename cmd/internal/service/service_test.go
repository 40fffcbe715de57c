package service_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"flag"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/cmd/internal/service/servicetest"
	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

var must = servicetest.Must

func village(t *testing.T) service.Paths {
	return servicetest.Build(t, servicetest.Village(t)+"The man is a king, and the woman is a queen.\n")
}

func open(t *testing.T, paths service.Paths) *service.Models {
	m, err := service.Open(paths, job.Options{})
	must(t, err)
	t.Cleanup(func() { m.Close() })
	return m
}

func encode(t *testing.T, value any) []byte {
	data, err := json.Marshal(value)
	must(t, err)
	return data
}

// generic returns a value as a client would decode it.
func generic(t *testing.T, value any) any {
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(encode(t, value)))
	must(t, err)
	return decoded
}

func at(value any, keys ...string) any {
	for _, key := range keys {
		value = value.(map[string]any)[key]
	}
	return value
}

func requestSchema(api any, name string) any {
	return at(api, "paths", "/"+name, "post", "requestBody", "content", "application/json", "schema")
}

func compile(t *testing.T, schema any) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("schema.json", schema))
	compiled, err := compiler.Compile("schema.json")
	must(t, err)
	return compiled
}

func wantFailure(t *testing.T, err error, class service.Class, message string) {
	t.Helper()
	if e, ok := err.(*service.Error); !ok || e.Class != class || !strings.Contains(e.Message, message) {
		t.Errorf("got %#v, want %s with %q", err, class, message)
	}
}

func TestExamplesMatchTheDescription(t *testing.T) {
	m, api := open(t, village(t)), generic(t, service.OpenAPI("/"))
	examples := map[string][]byte{}
	for name := range service.Operations {
		example := at(requestSchema(api, name), "examples").([]any)[0]
		must(t, compile(t, requestSchema(api, name)).Validate(example))
		examples[name] = encode(t, example)
		response, err := m.Call(t.Context(), name, examples[name])
		must(t, err)
		schema := at(api, "paths", "/"+name, "post", "responses", "200", "content", "application/json", "schema")
		schema.(map[string]any)["additionalProperties"] = false
		must(t, compile(t, schema).Validate(generic(t, response)))
	}
	m.Close()
	for name, example := range examples {
		_, err := m.Call(t.Context(), name, example)
		wantFailure(t, err, service.Closed, "closed")
	}
}

// A request is accepted just when an outside validator accepts it, and none is an internal error.
func TestRandomRequests(t *testing.T) {
	m, api := open(t, village(t)), generic(t, service.OpenAPI("/"))
	values := map[any][]any{
		"string":  {"", " ", "bank", "Violin cello", "zzz", "the ___", "the [bank]", "*", "distance", "mi", "numbers", "\x00", 3},
		"integer": {0, 1, 2, 17, 101, 10001, 1.5, "1"},
		"number":  {-2, -1, 0.5, 2},
		"boolean": {true, false, "yes"},
		"array":   {[]string{}, []string{""}, []string{"the [bank]", "tea"}, []string{"a [zzz]"}, "tea"},
	}
	for name := range service.Operations {
		schema := requestSchema(api, name)
		validator, properties := compile(t, schema), at(schema, "properties").(map[string]any)
		fields := append(slices.Sorted(maps.Keys(properties)), "file")
		rapid.Check(t, func(rt *rapid.T) {
			request := maps.Clone(at(schema, "examples").([]any)[0].(map[string]any))
			for _, field := range rapid.SliceOfN(rapid.SampledFrom(fields), 0, 3).Draw(rt, "fields") {
				if request[field] = "x"; field != "file" {
					request[field] = rapid.SampledFrom(values[at(properties, field, "type")]).Draw(rt, field)
				}
			}
			parsed, err := service.Parse(name, encode(t, request))
			if outside := validator.Validate(generic(t, request)); (err == nil) != (outside == nil) {
				rt.Fatalf("%s %v: Parse says %v, and the schema %v", name, request, err, outside)
			} else if err != nil {
				return
			}
			response, err := m.Answer(context.Background(), parsed, 1)
			if err != nil && service.Classify(err).Class != service.BadRequest && service.Classify(err).Class != service.UnknownWord {
				rt.Fatalf("%s %v: %v", name, request, err)
			}
			encode(t, response)
		})
	}
}

func TestAnswersAreTheLibrarys(t *testing.T) {
	m, ctx := open(t, village(t)), t.Context()
	same := func(name, request, key string) func(any, error) {
		return func(want any, err error) {
			t.Helper()
			must(t, err)
			response, err := m.Call(ctx, name, []byte(request))
			must(t, err)
			got, expected := encode(t, at(generic(t, response), key)), encode(t, generic(t, want))
			if !bytes.Equal(got, expected) || len(got) < 10 {
				t.Errorf("%s:\n got %s\nwant %s", name, got, expected)
			}
		}
	}
	sum, _, err := m.Space.SimilarSum(ctx, space.Terms([]string{"tea", "bread"}, []string{"coffee"}), space.Query{})
	same("similar", `{"word":"tea","plus":["bread"],"minus":["coffee"]}`, "neighbours")(sum, err)
	same("similar", `{"word":"tea","top":3,"min_count":3,"deny":["coffee"]}`, "neighbours")(
		m.Space.Similar(ctx, "tea", space.Query{Top: 3, MinCount: 3, Deny: []string{"coffee"}}))

	distance, err := expect.NewDistance(m.Index, expect.DistanceOptions{})
	must(t, err)
	same("expect", `{"text":"Plays the ___","model":"distance","evidence":2}`, "fillers")(
		expect.Explain(ctx, distance, expect.Gap{Left: []string{"plays", "the"}}, expect.Query{Top: 10}, 2))

	matches, err := concordance.New(m.Index, "bank")
	must(t, err)
	same("collocates", `{"pattern":"bank","left":0,"measure":"mi"}`, "collocates")(
		matches.Collocates(ctx, concordance.CollocateOptions{Right: 5, Measure: "mi", MinCount: 3, Top: 20}, job.Options{}))

	searcher, err := search.New(m.Index, search.Settings{Space: m.Space})
	must(t, err)
	found, err := searcher.Search(ctx, search.Query{Text: "violin", Without: []string{"cello"}, Detail: search.Snippets})
	same("search", `{"text":"violin","without":["cello"]}`, "hits")(found.Hits, err)
}

func TestFailures(t *testing.T) {
	paths := village(t)
	m := open(t, paths)
	for _, c := range []struct {
		name, request string
		class         service.Class
		message       string
	}{
		{"rhyme", `{}`, service.UnknownOperation, "similar"},
		{"similar", ``, service.BadRequest, `"word" is missing`},
		{"similar", `{"word":`, service.BadRequest, "not JSON"},
		{"similar", `["tea"]`, service.BadRequest, "a JSON object"},
		{"similar", `{"word":"tea"} {}`, service.BadRequest, "goes on"},
		{"similar", "{\"word\":\"caf\xe9\"}", service.BadRequest, "UTF-8"},
		{"similar", `{"word":"tea","top":0}`, service.BadRequest, `"top" must be from 1 to 10000, not 0`},
		{"similar", `{"word":"tea","top":"3"}`, service.BadRequest, `"top" cannot hold this string: expected integer`},
		{"similar", `{"word":"tea","space":"x"}`, service.BadRequest, `unknown field "space"`},
		{"similar", "\ufeff" + `{"word":"violn"}`, service.UnknownWord, "violin"},
		{"expect", `{"text":"no gap"}`, service.BadRequest, "no gap"},
		{"search", `{}`, service.BadRequest, "no words"},
		{"search", `{"text":"zzz"}`, service.UnknownWord, "zzz"},
		{"describe", `{"document":999}`, service.BadRequest, "999"},
		{"senses/tag", `{"texts":["a [bank]","a bank"]}`, service.BadRequest, "text 2"},
	} {
		_, err := m.Call(t.Context(), c.name, []byte(c.request))
		wantFailure(t, err, c.class, c.message)
	}
	_, err := open(t, service.Paths{Space: paths.Space}).Call(t.Context(), "search", []byte(`{"text":"tea"}`))
	wantFailure(t, err, service.NotLoaded, "needs an index")

	paths.Space = filepath.Join(t.TempDir(), "cased.space")
	servicetest.BuildSpace(t, paths.Space, servicetest.Village(t), text.Rules{KeepCase: true})
	_, err = service.Open(paths, job.Options{})
	wantFailure(t, err, service.BadRequest, "tokenised differently")
}

func TestPagesOfSenseLines(t *testing.T) {
	m := open(t, village(t))
	page := func(skip, top int) (lines []any, more bool) {
		response, err := m.Call(t.Context(), "senses/lines", encode(t, map[string]any{"word": "bank", "skip": skip, "top": top}))
		must(t, err)
		return at(generic(t, response), "lines").([]any), at(generic(t, response), "more").(bool)
	}
	all, _ := page(0, 100)
	first, more := page(0, 2)
	rest, stillMore := page(2, len(all)-2)
	if !more || stillMore || !reflect.DeepEqual(append(first, rest...), all) {
		t.Errorf("%v (%v) and %v (%v) are not the pages of %v", first, more, rest, stillMore, all)
	}
}

func TestTrainedSenses(t *testing.T) {
	paths := village(t)
	m := open(t, paths)
	engine, err := sense.New(m.Index, m.Space, job.Options{})
	must(t, err)
	model, err := engine.Train(t.Context(), []sense.Instance{
		{ID: "a", Senses: []string{"shore"}, Left: "reeds grow on the", Head: "bank", Right: "of the river"},
		{ID: "b", Senses: []string{"lender"}, Left: "he asks the", Head: "bank", Right: "for a loan"},
	}, sense.Settings{}, job.Options{})
	must(t, err)
	paths.Senses = filepath.Join(t.TempDir(), "bank.senses")
	must(t, model.Save(paths.Senses))

	response, err := open(t, paths).Call(t.Context(), "senses/tag", []byte(`{"texts":["on the [bank] of the lake","a cup of [tea]"]}`))
	must(t, err)
	if tags := at(generic(t, response), "tags").([]any); at(tags[0], "sense") != "shore" || at(tags[1], "error") == nil {
		t.Errorf("got %v, want shore and an error", tags)
	}
	paths.Index = servicetest.Build(t, servicetest.Village(t)).Index
	_, err = service.Open(paths, job.Options{})
	wantFailure(t, err, service.BadRequest, "trained with another")
}

func TestLinesAreOfTheWordAskedFor(t *testing.T) {
	m := open(t, village(t))
	for _, word := range []string{"bank", "bank", "tea", "bank"} {
		response, err := m.Call(t.Context(), "senses/lines", encode(t, map[string]any{"word": word}))
		must(t, err)
		if got := at(at(generic(t, response), "lines").([]any)[0], "match"); got != word {
			t.Errorf("a line of %s has %v", word, got)
		}
	}
}

func TestBase64HasTheSameVectors(t *testing.T) {
	m := open(t, village(t))
	var got struct {
		Vectors [][]float32
		Base64  [][]byte
	}
	for _, packed := range []bool{false, true} {
		response, err := m.Call(t.Context(), "embed", encode(t, map[string]any{"texts": []string{"tea", "", "a violin"}, "base64": packed}))
		must(t, err)
		must(t, json.Unmarshal(encode(t, response), &got))
	}
	var want [][]byte
	for _, vector := range got.Vectors {
		packed, err := binary.Append(nil, binary.LittleEndian, vector)
		must(t, err)
		want = append(want, packed)
	}
	if len(want) != 3 || !reflect.DeepEqual(got.Base64, want) {
		t.Errorf("got %x, want %x", got.Base64, want)
	}
}
