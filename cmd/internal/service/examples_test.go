package service_test

import (
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/cmd/internal/service/servicetest"
	"github.com/lexspace/lexspace/index/text"
)

func TestExamplesHaveAnswers(t *testing.T) {
	both := village(t)
	ids := servicetest.Build(t, strings.Repeat("1 2 3 4\n5 2 3 6\n1 7 3 6\n", 5))
	for paths, operations := range map[service.Paths]string{
		both:                "similar why expect senses/induce concordance search",
		{Index: both.Index}: "expect concordance search",
		{Space: both.Space}: "similar",
		ids:                 "similar concordance search",
	} {
		m := open(t, paths)
		for _, name := range strings.Fields(operations) {
			response, err := m.Call(t.Context(), "examples", encode(t, map[string]string{"operation": name}))
			must(t, err)
			requests := at(generic(t, response), "requests").([]any)
			if len(requests) == 0 {
				t.Errorf("%v has no example of %s", paths, name)
			}
			for _, request := range requests {
				_, err := m.Call(t.Context(), name, encode(t, request))
				must(t, err)
			}
		}
	}
}

func TestExplainable(t *testing.T) {
	paths := village(t)
	servicetest.BuildSpace(t, paths.Space, servicetest.Village(t)+"We drink hot cocoa.\n", text.Rules{})
	response, err := open(t, paths).Call(t.Context(), "explainable", []byte(`{"words":["Tea","hot tea","cocoa","zzz","coffee"]}`))
	must(t, err)
	if got := string(encode(t, response)); got != `{"words":["Tea","coffee"]}` {
		t.Errorf("got %s", got)
	}
}
