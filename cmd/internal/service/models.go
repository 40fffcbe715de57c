// Package service is what the HTTP server and the C library share: a set of
// open models, and one table of named operations that take and give JSON.
//
// A request's limits and defaults are tags on its type, from which both the
// checks and the OpenAPI description are made. Every failure is an [*Error].
package service

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// Paths name the models to open. Any may be empty, but senses need the other two.
type Paths struct {
	Index  string `json:"index,omitempty"`
	Space  string `json:"space,omitempty"`
	Senses string `json:"senses,omitempty"`
}

// Models are open models that go together. Goroutines may share them, and a
// call after Close is an error.
type Models struct {
	Index  *index.Index // each is nil if it was not named
	Space  *space.Space
	Senses *sense.Model

	Embedder *embedding.Embedder // of the space

	opts job.Options

	// These are made when they are first needed.
	sentence    func() (*expect.Sentence, error)
	distance    func() (*expect.Distance, error)
	substituter func() (*expect.Substituter, error)
	searcher    func() (*search.Searcher, error)
	senser      func() (*sense.Engine, error)
	examplesOf  sync.Map // each operation's examplesResponse
	lastInduced atomic.Pointer[keptInduction]
}

// Open opens the models and checks that they agree. opts limits every call.
// If it has a memory budget, each language model's cache keeps to a quarter of that.
func Open(paths Paths, opts job.Options) (*Models, error) {
	opts.Threads = opts.Workers()
	m := &Models{opts: opts}
	m.sentence = sync.OnceValues(func() (*expect.Sentence, error) { return expect.NewSentence(m.Index, opts) })
	m.distance = sync.OnceValues(func() (*expect.Distance, error) {
		return expect.NewDistance(m.Index, expect.DistanceOptions{Threads: opts.Threads, Cache: opts.Memory / 4})
	})
	m.substituter = sync.OnceValues(func() (*expect.Substituter, error) {
		sentence, err := m.sentence()
		if err != nil {
			return nil, err
		}
		return expect.NewSubstituter(sentence, m.Space)
	})
	m.searcher = sync.OnceValues(func() (*search.Searcher, error) {
		return search.New(m.Index, search.Settings{Space: m.Space, Threads: opts.Threads})
	})
	m.senser = sync.OnceValues(func() (*sense.Engine, error) {
		sentence, err := m.sentence()
		if err != nil {
			return nil, err
		}
		return sense.FromNgram(sentence.Ngram(), m.Space, opts), nil
	})
	if err := m.open(paths); err != nil {
		m.Close()
		return nil, Classify(err)
	}
	return m, nil
}

func (m *Models) open(paths Paths) (err error) {
	switch {
	case paths.Senses != "" && (paths.Index == "" || paths.Space == ""):
		return errors.New("a senses model needs the index and the space that it was trained with")
	case paths == Paths{}:
		return errors.New("name an index, a space or both")
	}
	if paths.Index != "" {
		if m.Index, err = index.Open(paths.Index); err != nil {
			return err
		}
	}
	if paths.Space != "" {
		if m.Space, err = space.Open(paths.Space); err != nil {
			return err
		}
		m.Embedder = embedding.New(m.Space)
	}
	if m.Index != nil && m.Space != nil {
		if err := m.Space.CheckIndex(m.Index); err != nil {
			return err
		}
	}
	if paths.Senses == "" {
		return nil
	}
	if m.Senses, err = sense.Load(paths.Senses); err != nil {
		return err
	}
	engine, err := m.senser()
	if err == nil { // tagging nothing checks what the model was trained with
		_, err = engine.Tag(context.Background(), m.Senses, nil, 0, m.opts)
	}
	return err
}

// Close waits for calls in flight, and releases the files.
func (m *Models) Close() (err error) {
	if m.Index != nil {
		err = m.Index.Close()
	}
	if m.Space != nil {
		err = errors.Join(err, m.Space.Close())
	}
	return err
}

// readable reports a file that was closed, cut short or overwritten.
func (m *Models) readable(used needs) (err error) {
	if m.Index != nil && used&anIndex != 0 {
		err = m.Index.Use(func() error { return nil })
	}
	if m.Space != nil && used&(aSpace|anySpace) != 0 && err == nil {
		_, _, err = m.Space.Row("")
	}
	return err
}

// Searcher returns the shared searcher. An index must be open.
func (m *Models) Searcher() (*search.Searcher, error) { return m.searcher() }

// LanguageModel returns the shared model named "sentence", "ngram" or "distance". An index must be open.
func (m *Models) LanguageModel(name string) (expect.Model, error) {
	switch name {
	case "sentence":
		return m.sentence()
	case "ngram":
		sentence, err := m.sentence()
		if err != nil {
			return nil, err
		}
		return sentence.Ngram(), nil
	case "distance":
		return m.distance()
	}
	return nil, failure(BadRequest, "unknown model %q: use sentence, ngram or distance", name)
}
