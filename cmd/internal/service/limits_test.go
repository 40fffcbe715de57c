package service_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/service"
)

func TestEncodeIsMarshal(t *testing.T) {
	m := open(t, village(t))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range [][2]string{
		{"similar", `{"word":"tea","top":10000,"vectors":true}`},
		{"similar", `{"word":"tea","top":101}`},
		{"concordance", `{"pattern":"*","top":200}`},
		{"expect", `{"text":"zzz ___","top":1000,"evidence":1}`},
		{"embed", `{"texts":["a cup of tea",""]}`},
		{"vector", `{"word":"tea"}`},
	} {
		response, err := m.Call(t.Context(), c[0], []byte(c[1]))
		must(t, err)
		pieces, err := service.Encode(t.Context(), response)
		must(t, err)
		var got, want any // numbers may be spelled in two ways
		must(t, errors.Join(json.Unmarshal(bytes.Join(pieces, nil), &got), json.Unmarshal(encode(t, response), &want)))
		if len(pieces) == 1 || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: %d pieces, which start %.200s", c, len(pieces), bytes.Join(pieces, nil))
		}
		if _, err := service.Encode(ended, response); !errors.Is(err, context.Canceled) {
			t.Errorf("%v after the end: %v", c, err)
		}
	}
}

// Every operation that is more than a look-up must heed its context.
func TestOperationsStop(t *testing.T) {
	m := open(t, village(t))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, example := range service.Operations {
		request, err := service.Parse(name, []byte(example))
		must(t, err)
		if _, err := m.Answer(ended, request, 1); m.Cost(request) > service.Scan && !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
