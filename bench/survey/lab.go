package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
)

var interfaces = []string{"command", "Go", "HTTP"}

// A lab holds one shape's files, its open models and its server.
type lab struct {
	shape
	program, dir string
	queries      []query
	tokens, rows float64
	distinct     int

	index       *index.Index
	space       *space.Space
	ngram       *expect.Ngram
	distance    *expect.Distance
	substituter *expect.Substituter
	searcher    *search.Searcher
	senses      *sense.Engine
	server      *timing.Server
}

// A query is a word at a random place in the corpus, and two words from elsewhere.
type query struct {
	left, word, right string
	second, third     string
	counts            map[string]float64 // of all these tokens, in the corpus
}

func (q query) around(middle string) string { return q.left + " " + middle + " " + q.right }

// count returns how often the distinct tokens of some texts occur.
func (q query) count(texts ...string) (sum float64) {
	all := " " + strings.Join(texts, " ") + " "
	for token, count := range q.counts {
		if strings.Contains(all, " "+token+" ") {
			sum += count
		}
	}
	return sum
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

// out names a file in the folder that is emptied before each run.
func (l *lab) out(name string) string { return filepath.Join(l.dir, "out", name) }

func (l *lab) command(ctx context.Context, line string, q query) (time.Duration, error) {
	took, _, err := timing.Command(ctx, nil, append([]string{l.program}, timing.Split(line, l.filler(q))...)...)
	return took, err
}

func (l *lab) filler(q query) *strings.Replacer {
	return strings.NewReplacer("{text}", l.path("text"), "{index}", l.path("index"), "{space}", l.path("space"),
		"{in}", l.dir, "{out}", l.out(""), "{stemmer}", l.stemmer, "{word}", q.word, "{second}", q.second, "{third}", q.third,
		"{gap}", q.around("___"), "{marked}", q.around("["+q.word+"]"), "{passage}", q.around(q.word), "{words}", q.word+" "+q.second)
}

func newLab(ctx context.Context, program, parent string, s shape, text []byte) (_ *lab, err error) {
	l := &lab{shape: s, program: program, dir: filepath.Join(parent, s.name)}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	if err := os.Mkdir(l.dir, 0o777); err != nil {
		return nil, err
	}
	text = s.make(text)
	half := cut(text, len(text)/2)
	for name, content := range map[string][]byte{"text": text, "earlier": text[:half], "later": text[half:], "more": text[:cut(text, len(text)/100)]} {
		if err := os.WriteFile(l.path(name), content, 0o666); err != nil {
			return nil, err
		}
	}
	for _, line := range []string{"index {text} -o {index}", "index {in}/more -o {in}/more.index", "build {index} -o {space}"} {
		if _, err := l.command(ctx, line, query{}); err != nil {
			return nil, err
		}
	}
	if err := l.open(); err != nil {
		return nil, err
	} else if err := l.index.Use(l.sample); err != nil {
		return nil, err
	}
	l.server, err = timing.Serve(ctx, program, l.path("space"), l.path("index"), "--timeout=24h")
	return l, err
}

func (l *lab) open() (err error) {
	if l.index, err = index.Open(l.path("index")); err != nil {
		return err
	} else if l.space, err = space.Open(l.path("space")); err != nil {
		return err
	} else if l.ngram, err = expect.NewNgram(l.index, whole); err != nil {
		return err
	}
	l.tokens, l.rows = float64(l.index.Info().Tokens), float64(l.space.Len())
	var errs [3]error
	l.distance, errs[0] = expect.NewDistance(l.index, expect.DistanceOptions{})
	l.substituter, errs[1] = expect.NewSubstituter(l.ngram, l.space)
	l.searcher, errs[2] = search.New(l.index, search.Settings{Space: l.space})
	l.senses = sense.FromNgram(l.ngram, l.space, whole)
	return errors.Join(errs[:]...)
}

// plain matches text that means nothing special in a gap, a pattern, an option or JSON.
var plain = regexp.MustCompile(`^\pL[\pL\pM .,;']*$`)

// sample picks the queries, inside Use. It passes over the commonest and rarest words, as users do.
func (l *lab) sample() error {
	lexicon, random := l.index.Lexicon(), rand.New(rand.NewPCG(1, 0))
	l.distinct = lexicon.Len() - 1
	vector, seen := make([]float32, l.space.Dims()), map[string]bool{}
	for try := 0; try < 20_000 && len(l.queries) < 200; try++ {
		e, err := l.index.Excerpt(random.Uint64N(l.index.Len()), 1, 4)
		if err != nil {
			return err
		}
		id, _ := lexicon.Find(e.Match)
		if !seen[e.Match] && plain.MatchString(e.Match) && plain.MatchString(e.Left+" "+e.Right) && e.Right != "" &&
			int(id) > min(100, l.space.Len()/10) && lexicon.Count(id) >= 10 && l.space.Vector(vector, e.Match) == nil {
			seen[e.Match], l.queries = true, append(l.queries, query{left: e.Left, word: e.Match, right: e.Right})
		}
	}
	if len(l.queries) < 3 {
		return errors.New("the text has too few repeated words to ask about")
	}
	for i := range l.queries {
		q := &l.queries[i]
		q.second, q.third, q.counts = l.queries[(i+1)%len(l.queries)].word, l.queries[(i+2)%len(l.queries)].word, map[string]float64{}
		for token := range strings.FieldsSeq(q.around(q.word + " " + q.second)) {
			id, _ := lexicon.Find(token)
			q.counts[token] = float64(lexicon.Count(id))
		}
	}
	return nil
}

func post(ctx context.Context, url, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", body, response.Status, answer)
	}
	return err
}

// once runs a feature, and returns its time and the least work that it had to do.
func (l *lab) once(ctx context.Context, f feature, through string, q query, timeout time.Duration) (took time.Duration, w work, err error) {
	if err := errors.Join(os.RemoveAll(l.out("")), os.Mkdir(l.out(""), 0o777)); err != nil {
		return 0, w, err
	} else if f.prepare != nil {
		if err := f.prepare(ctx, l); err != nil {
			return 0, w, err
		}
	}
	before := size(l.out(""))
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	operation, body, _ := strings.Cut(l.filler(q).Replace(f.request), " ")
	start := time.Now()
	switch through {
	case "command":
		took, err = l.command(ctx, f.command, q)
	case "Go":
		err = f.call(ctx, l, q)
		took = time.Since(start)
	case "HTTP":
		err = post(ctx, l.server.Address+"v1/"+operation, body)
		took = time.Since(start)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	if w = f.work(l, q); w.written == 0 {
		w.written = size(l.out("")) - before
	}
	return took, w, err
}

// size returns the bytes of a file, or of the files below a folder.
func size(path string) (bytes float64) {
	filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				bytes += float64(info.Size())
			}
		}
		return nil
	})
	return bytes
}

func (l *lab) describe() string {
	return fmt.Sprintf("| %s | %.0f | %.0f | %d | %d | %.0f |", l.name, size(l.path("text")), l.tokens, l.index.Documents(), l.distinct, l.rows)
}

func (l *lab) close() (err error) {
	if l.server != nil {
		l.server.Stop()
	}
	if l.space != nil {
		err = l.space.Close()
	}
	if l.index != nil {
		err = errors.Join(err, l.index.Close())
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}
