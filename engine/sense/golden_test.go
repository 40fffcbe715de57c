package sense

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// village-v1-tags.tsv is the sense, confidence and text of tags that the writer of village-v1.senses gave.
func TestVersion1ModelsTagAsTheyDid(t *testing.T) {
	const golden = "../../testdata/golden/village-v1"
	ix, err := index.Open(golden + ".index")
	must(t, err)
	defer ix.Close()
	s, err := space.Open(golden + "-reflected.space")
	must(t, err)
	defer s.Close()
	e, err := New(ix, s, job.Options{})
	must(t, err)
	m, err := Load(golden + ".senses")
	must(t, err)
	table, err := os.ReadFile(golden + "-tags.tsv")
	must(t, err)
	for line := range strings.Lines(string(table)) {
		var want Tag
		_, err := fmt.Sscan(line, &want.Sense, &want.Confidence)
		must(t, err)
		in, err := Parse(strings.Split(line, "\t")[2])
		must(t, err)
		tags, err := e.Tag(t.Context(), m, []Instance{in}, 0, job.Options{})
		must(t, err)
		if tags[0].Sense != want.Sense || math.Abs(float64(tags[0].Confidence-want.Confidence)) > 2e-4 {
			t.Errorf("got %+v, want %s", tags[0], line)
		}
	}
}

func TestEveryKernelSetSavesTheSameBytes(t *testing.T) {
	var first []byte
	asmtest.EachISA(t, func(t *testing.T) {
		e := newEngine(t, 300, 0)
		e.maxExamples = 100 // so that the induced model has landmarks
		trained, err := e.Train(t.Context(), examples(1, 45), Settings{}, job.Options{})
		must(t, err)
		found, err := e.Induce(t.Context(), Inquiry{Forms: []string{"bank"}, Train: true}, job.Options{})
		must(t, err)
		var saved []byte
		for _, m := range []*Model{trained, found.Model} {
			path := filepath.Join(t.TempDir(), "x.senses")
			must(t, m.Save(path))
			content, err := os.ReadFile(path)
			must(t, err)
			saved = append(saved, content...)
		}
		if first == nil {
			first = saved
		} else if !bytes.Equal(saved, first) {
			t.Error("the bytes differ from those of the first kernel set")
		}
	})
}
