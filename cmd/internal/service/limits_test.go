package service_test

import (
	"bytes"
	"context"
	"errors"
	"math"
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
		if len(pieces) == 1 || !bytes.Equal(bytes.Join(pieces, nil), encode(t, response)) {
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

func TestEncodeSpellsVectorsAsMarshal(t *testing.T) {
	type response struct {
		Vectors [][]float32 `json:"vectors"`
	}
	edges := response{[][]float32{{0, 1, -0.25, 0.1234567, 1e-4, 9.9999e-5, -1e-6, 1e-7, 999999.9, 1e6, 1e21}, {}}}
	pieces, err := service.Encode(t.Context(), edges)
	must(t, err)
	if got, want := bytes.Join(pieces, nil), encode(t, edges); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := service.Encode(t.Context(), response{[][]float32{{float32(math.NaN())}}}); err == nil {
		t.Error("NaN was written")
	}
}
