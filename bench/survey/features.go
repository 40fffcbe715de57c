package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/drift"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/engine/tagger"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A feature is one job, as each interface asks for it. See lab.filler for the {names}.
type feature struct {
	name    string
	command string
	request string // the operation, a space and its body; empty if the server has none
	call    func(context.Context, *lab, query) error
	work    func(*lab, query) work // what it leaves in {out} is added as written
	prepare func(context.Context, *lab) error
}

// whole lets a job use the whole machine.
var whole job.Options

var ten = space.Query{Top: 10}

func features() []feature { return slices.Concat(indexing(), building(), exchanging(), querying()) }

func only[T any](_ T, err error) error { return err }

// reads is the work of reading some of the lab's files.
func reads(names ...string) func(*lab, query) work {
	return func(l *lab, _ query) (w work) {
		for _, name := range names {
			w.read += size(l.path(name))
		}
		return w
	}
}

func (l *lab) input(ctx context.Context, name string) (index.Input, error) {
	sources, _, err := text.Find(ctx, []string{l.path(name)}, text.Format{}, whole)
	return index.Input{Sources: sources}, err
}

// read calls use with the corpus of one of the lab's texts.
func (l *lab) read(ctx context.Context, name string, use func(*index.Corpus) error) error {
	in, err := l.input(ctx, name)
	if err != nil {
		return err
	}
	corpus, err := index.Read(ctx, in, whole)
	if err != nil {
		return err
	}
	return errors.Join(use(corpus), corpus.Close())
}

func indexing() []feature {
	write := func(name string, mode index.Mode) func(context.Context, *lab, query) error {
		return func(ctx context.Context, l *lab, _ query) error {
			in, err := l.input(ctx, name)
			if err != nil {
				return err
			}
			return only(index.Write(ctx, l.out("x"), in, mode, whole))
		}
	}
	return []feature{
		{name: "index", command: "index {text} -o {out}/x", work: reads("text"), call: write("text", index.Rebuild)},
		{name: "append 1%", command: "index {in}/more -o {out}/x --append", work: reads("more"), call: write("more", index.Append),
			prepare: func(ctx context.Context, l *lab) error { // by hard links, which leave nothing unsynced
				return only(index.Merge(ctx, l.out("x"), []string{l.path("index")}, index.MergeOptions{}, whole))
			}},
		{name: "merge", command: "merge {index} {in}/more.index -o {out}/x",
			work: func(*lab, query) work { return work{written: 1} }, // hard links, and a manifest
			call: func(ctx context.Context, l *lab, _ query) error {
				return only(index.Merge(ctx, l.out("x"), []string{l.path("index"), l.path("more.index")}, index.MergeOptions{}, whole))
			}},
		// These open their own models, since what is verified once is not verified again.
		{name: "check index", command: "check {index}", work: reads("index"), call: func(ctx context.Context, l *lab, _ query) error {
			ix, err := index.Open(l.path("index"))
			if err != nil {
				return err
			}
			return errors.Join(ix.Check(ctx, whole), ix.Close())
		}},
		{name: "check space", command: "check {space}", work: reads("space"), call: func(ctx context.Context, l *lab, _ query) error {
			s, err := space.Open(l.path("space"))
			if err != nil {
				return err
			}
			return errors.Join(s.Check(ctx, whole), s.Close())
		}},
		{name: "info", command: "info {space}", request: "info {}", work: reads(),
			call: func(_ context.Context, l *lab, _ query) error { return only(space.Describe(l.path("space"))) }},
	}
}

// learning is the least work of a build: to read the text, to count each slot
// of each window, and in each round to orthonormalise the core's vectors.
func learning(s space.Settings) func(*lab, query) work {
	return func(l *lab, _ query) work {
		return work{read: size(l.path("text")), flops: l.tokens*float64(max(1, len(s.Left)+len(s.Right))) +
			float64(2*s.Rounds*s.Dims*s.Dims)*min(l.rows, float64(s.Core))}
	}
}

func building() []feature {
	build := func(name, options string, s space.Settings, f space.Forms) feature {
		return feature{name: name, command: "build {text} -o {out}/x " + options, work: learning(s), call: func(ctx context.Context, l *lab, _ query) error {
			if s.Forms = f; f.Stem != "" {
				s.Forms.Stem = l.stemmer
			}
			return l.read(ctx, "text", func(c *index.Corpus) error { return only(space.Build(ctx, l.out("x"), c, s, whole)) })
		}}
	}
	usual, like, shared := space.Default(), space.Default(), space.Default()
	like.Rounds, shared.Dims = 0, 128
	return []feature{
		build("build", "", usual, space.Forms{}),
		build("build ri2001", "--preset ri2001", space.RI2001(), space.Forms{}),
		build("build lsa", "--preset lsa", space.LSA(true), space.Forms{}),
		build("build stems", "--stem {stemmer}", usual, space.Forms{Stem: "the shape's"}),
		build("build phrases", "--phrases", usual, space.Forms{PhrasePasses: 2, PhraseCount: forms.PhraseCount, PhraseScore: forms.PhraseScore}),
		build("build tags", "--pos", usual, space.Forms{POS: true, Tagger: tagger.English{}}),
		{name: "build like", command: "build {text} -o {out}/x --like {space}", work: learning(like), call: func(ctx context.Context, l *lab, _ query) error {
			return l.read(ctx, "text", func(c *index.Corpus) error {
				return only(space.BuildLike(ctx, l.out("x"), c, l.space, space.Like{}, whole))
			})
		}},
		{name: "drift", command: "drift {in}/earlier {in}/later", work: learning(shared), call: func(ctx context.Context, l *lab, _ query) error {
			return l.read(ctx, "earlier", func(a *index.Corpus) error {
				return l.read(ctx, "later", func(b *index.Corpus) error { return only(drift.Compare(ctx, a, b, drift.Default(), whole)) })
			})
		}},
	}
}

func exchanging() (all []feature) {
	for _, format := range []interop.Format{interop.Word2Vec, interop.Word2VecBin, interop.GloVe, interop.Npy} {
		// Only npy uses the second file, for its words.
		name, words, option := string(format), string(format)+".words", ""
		if format == interop.Npy {
			option = " --words DIR/" + words
		}
		export := func(ctx context.Context, l *lab, in func(string) string) error {
			matrix, err := os.Create(in(name))
			list, listErr := os.Create(in(words))
			defer matrix.Close()
			defer list.Close()
			if err := errors.Join(err, listErr); err != nil {
				return err
			}
			return errors.Join(l.space.Export(ctx, matrix, list, format, whole), matrix.Sync(), list.Sync())
		}
		all = append(all, feature{
			name: "export " + name, command: strings.ReplaceAll("export {space} -o DIR/"+name+" --format "+name+option, "DIR", "{out}"),
			work: func(l *lab, _ query) work { return work{read: 4 * l.rows * float64(l.space.Dims())} },
			call: func(ctx context.Context, l *lab, _ query) error { return export(ctx, l, l.out) },
		}, feature{
			name: "import " + name, command: strings.ReplaceAll("import DIR/"+name+" -o {out}/x --format "+name+option, "DIR", "{in}"),
			work: reads(name, words),
			prepare: func(ctx context.Context, l *lab) error {
				if size(l.path(name)) > 0 {
					return nil
				}
				return export(ctx, l, l.path)
			},
			call: func(ctx context.Context, l *lab, _ query) error {
				matrix, err := os.Open(l.path(name))
				list, listErr := os.Open(l.path(words))
				defer matrix.Close()
				defer list.Close()
				if err := errors.Join(err, listErr); err != nil {
					return err
				}
				table, err := interop.Read(ctx, matrix, name, list, format, job.Options{})
				if err != nil {
					return err
				}
				return only(space.Import(ctx, l.out("x"), table, whole))
			},
		})
	}
	return all
}

// What a query must read, in bytes.
const (
	position = 2    // an entry of a word's postings
	window   = 64   // the tokens around one: a cache line
	sampled  = 1000 // the most occurrences that a limit charges a feature for, if it may look at a sample
)

// scan is the work of comparing a vector with every row, at a byte a dimension.
func scan(l *lab, _ query) work {
	cells := l.rows * float64(l.space.Dims())
	return work{read: cells, byteOps: 2 * cells}
}

// beside is the work of reading the postings of the two tokens next to a gap.
func beside(_ *lab, q query) work {
	left, right := strings.Fields(q.left), strings.Fields(q.right)
	return work{read: position * q.count(left[len(left)-1], right[0])}
}

// passage is the work of reading the postings of all of a query's tokens.
func passage(_ *lab, q query) work { return work{read: position * q.count(q.around(q.word))} }

func querying() []feature {
	fill := func(model func(*lab) expect.Model) func(context.Context, *lab, query) error {
		return func(ctx context.Context, l *lab, q query) error {
			gap, err := expect.ParseGap(l.index.Rules(), q.around("___"))
			if err != nil {
				return err
			}
			return only(expect.Top(ctx, model(l), gap, expect.Query{Top: 10}))
		}
	}
	return []feature{
		{name: "vector", command: "vector {space} {word}", request: `vector {"word":"{word}"}`,
			work: func(l *lab, _ query) work { return work{read: 4 * float64(l.space.Dims())} },
			call: func(_ context.Context, l *lab, q query) error {
				return l.space.Vector(make([]float32, l.space.Dims()), q.word)
			}},
		{name: "similar", command: "similar {space} {word}", request: `similar {"word":"{word}"}`, work: scan,
			call: func(ctx context.Context, l *lab, q query) error { return only(l.space.Similar(ctx, q.word, ten)) }},
		{name: "similar all, of up to 50,000", command: "similar {space} --all --limit 50000",
			work: func(l *lab, _ query) work { // each pair once
				rows := min(l.rows, 50_000)
				return work{byteOps: rows * rows * float64(l.space.Dims())}
			},
			call: func(ctx context.Context, l *lab, _ query) error {
				return l.space.Thesaurus(ctx, space.Query{Top: 10, Limit: 50_000}, whole, func(string, []space.Neighbour) error { return nil })
			}},
		{name: "similar why", command: "similar {space} {word} {second} --why --index {index}", request: `why {"a":"{word}","b":"{second}"}`,
			work: func(_ *lab, q query) work { return work{read: window * min(sampled, q.count(q.word, q.second))} },
			call: func(ctx context.Context, l *lab, q query) error {
				return only(l.space.Why(ctx, l.index, q.word, []string{q.second}, 5))
			}},
		{name: "analogy", command: "analogy {space} {word} {second} {third}", request: `analogy {"a":"{word}","b":"{second}","c":"{third}"}`, work: scan,
			call: func(ctx context.Context, l *lab, q query) error {
				_, _, err := l.space.Analogy(ctx, q.word, q.second, q.third, ten)
				return err
			}},
		{name: "expect ngram", command: "expect {index} {gap}", request: `expect {"text":"{gap}"}`, work: beside,
			call: fill(func(l *lab) expect.Model { return l.ngram })},
		{name: "expect distance", command: "expect {index} {gap} --model distance", request: `expect {"text":"{gap}","model":"distance"}`, work: passage,
			call: fill(func(l *lab) expect.Model { return l.distance })},
		{name: "surprisal", command: "surprisal {index} {passage}", request: `surprisal {"text":"{passage}"}`, work: passage,
			call: func(ctx context.Context, l *lab, q query) error {
				return expect.Surprisal(ctx, l.ngram, strings.NewReader(q.around(q.word)), expect.SurprisalOptions{}, func(expect.Surprise) error { return nil })
			}},
		{name: "substitute", command: "substitute {index} --space {space} {marked}", request: `substitute {"text":"{marked}"}`, work: scan,
			call: func(ctx context.Context, l *lab, q query) error {
				o, err := expect.ParseOccurrence(l.index.Rules(), q.around("["+q.word+"]"))
				if err != nil {
					return err
				}
				return only(l.substituter.Suggest(ctx, o, ten))
			}},
		{name: "concordance", command: "concordance {index} {word} --top 20", request: `concordance {"pattern":"{word}","top":20}`,
			work: func(_ *lab, q query) work { return work{read: window * min(20, q.count(q.word))} },
			call: func(ctx context.Context, l *lab, q query) error {
				s, err := concordance.New(l.index, q.word)
				if err != nil {
					return err
				}
				lines := 0
				return s.Lines(ctx, 6, whole, func(index.Excerpt) bool { lines++; return lines < 20 })
			}},
		{name: "collocates", command: "concordance {index} {word} --collocates", request: `collocates {"pattern":"{word}"}`,
			work: func(_ *lab, q query) work { return work{read: window * q.count(q.word)} },
			call: func(ctx context.Context, l *lab, q query) error {
				s, err := concordance.New(l.index, q.word)
				if err != nil {
					return err
				}
				return only(s.Collocates(ctx, concordance.CollocateOptions{MinCount: 3, Top: 20}, whole))
			}},
		{name: "search", command: "search {index} --space {space} {words}", request: `search {"text":"{words}","detail":"numbers"}`,
			work: func(_ *lab, q query) work { return work{read: position * q.count(q.word, q.second)} },
			call: func(ctx context.Context, l *lab, q query) error {
				return only(l.searcher.Search(ctx, search.Query{Text: q.word + " " + q.second}))
			}},
		{name: "senses induce", command: "senses induce {word} --index {index} --space {space}", request: `senses/induce {"word":"{word}"}`,
			work: func(l *lab, q query) work { // each occurrence needs the vectors of ten words around it
				return work{read: min(sampled, q.count(q.word)) * 10 * 4 * float64(l.space.Dims())}
			},
			call: func(ctx context.Context, l *lab, q query) error {
				return only(l.senses.Induce(ctx, sense.Inquiry{Forms: []string{q.word}, Substitutes: 8, Lines: 3}, whole))
			}},
	}
}
