package expect_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func withTeaIndex(use func(context.Context, *index.Index)) {
	const corpus = "We drink hot tea with milk.\nThey drink hot tea with lemon.\nWe drink hot coffee with milk."
	ctx, dir := context.Background(), orExit(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tea.index")
	orExit(index.Write(ctx, path, indextest.Input(corpus, text.Format{}, 0), index.Rebuild, job.Options{}))
	ix := orExit(index.Open(path))
	defer ix.Close()
	use(ctx, ix)
}

func ExampleSentence() {
	withTeaIndex(func(ctx context.Context, ix *index.Index) {
		model := orExit(expect.NewSentence(ix, job.Options{}))
		gap := orExit(expect.ParseGap(ix, "I drink hot ___ with sugar."))
		for _, f := range orExit(expect.Top(ctx, model, gap, expect.Query{Top: 2})) {
			fmt.Println(f.Word)
		}
	})
	// Output:
	// tea
	// coffee
}

// echo is a language model that expects the words near a gap to come again.
type echo struct{ ix *index.Index }

func (m echo) Index() *index.Index { return m.ix }

func (m echo) Expect(_ context.Context, gap expect.Gap) (v expect.Vector, err error) {
	err = m.ix.View(func(held index.View) error {
		lexicon := held.Lexicon()
		v.Dense = make([]float32, lexicon.Len())
		for _, token := range slices.Concat(gap.Left, gap.Right) {
			if id, ok := lexicon.Find(token); ok {
				v.Dense[id]++
			}
		}
		return nil
	})
	return v, err
}

// Any type with Index and Expect is a model, and can be ranked and run in batches.
func ExampleModel() {
	withTeaIndex(func(ctx context.Context, ix *index.Index) {
		gaps := []expect.Gap{
			orExit(expect.ParseGap(ix, "tea, more tea, ___ and milk")),
			orExit(expect.ParseGap(ix, "<?> or lemon")),
		}
		err := expect.Each(ctx, echo{ix}, gaps, job.Options{},
			func(m expect.Model, i int) ([]expect.Filler, error) {
				return expect.Top(ctx, m, gaps[i], expect.Query{Top: 1})
			},
			func(i int, top []expect.Filler) error {
				_, err := fmt.Println(i+1, top[0].Word, top[0].Score)
				return err
			})
		if err != nil {
			log.Fatal(err)
		}
	})
	// Output:
	// 1 tea 2
	// 2 lemon 1
}
