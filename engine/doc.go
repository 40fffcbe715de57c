// Package engine is the overview of lexspace's Go API. It has no code of its own.
//
// Text is read once, and every model is derived from what was read:
//
//	text ──▶ index ──▶ word space ──▶ similar words, document search ─┐
//	           │                                                      ├─▶ word senses
//	           └─────▶ expectation vectors (what fits this gap?) ─────┘
//
// From an [io.Reader] r to neighbours, with the errors left unchecked:
//
//	in := index.Input{Sources: []text.Source{text.Stream("corpus", r)}}
//	corpus, err := index.Read(ctx, in, job.Options{})
//	defer corpus.Close()
//	_, err = space.Build(ctx, "english.space", corpus, space.Default(), job.Options{})
//	s, err := space.Open("english.space")
//	defer s.Close()
//	nearest, err := s.Similar(ctx, "violin", space.Query{Top: 5})
//
// # Packages
//
//   - [github.com/lexspace/lexspace/index] reads text into an index, or a corpus that is not saved.
//   - [github.com/lexspace/lexspace/index/text] finds and tokenises sources.
//   - [github.com/lexspace/lexspace/index/job] has the threads, memory budget and progress of a long call.
//   - [github.com/lexspace/lexspace/engine/space] builds word spaces and finds neighbours.
//   - [github.com/lexspace/lexspace/engine/embedding] gives texts vectors, and finds the nearest texts.
//   - [github.com/lexspace/lexspace/engine/expect] says what fits a gap.
//   - [github.com/lexspace/lexspace/engine/sense] learns, finds and tags word senses.
//   - [github.com/lexspace/lexspace/engine/search] finds documents.
//   - [github.com/lexspace/lexspace/engine/concordance] lists corpus lines and collocates.
//   - [github.com/lexspace/lexspace/engine/drift] finds the words whose use differs between two corpora.
//   - [github.com/lexspace/lexspace/engine/forms] has stems, lemmas, phrases and parts of speech.
//   - [github.com/lexspace/lexspace/engine/interop] reads and writes other tools' vectors.
//   - [github.com/lexspace/lexspace/engine/eval] scores models on public test sets.
//
// Large parts are linked only by an import: index/formats/parquet to read
// Parquet, index/text/dictionaries for Chinese and Japanese, and engine/tagger
// for English parts of speech.
//
// # What holds everywhere
//
// A query's Top is 10 if it is 0, and math.MaxInt gives all. Threads are a field
// Threads, of job.Options or of a single query, and 0 is one for each core.
//
// A call that can be long takes a context, and job.Options to limit it and to
// hear of its progress. No option changes a result.
//
// Goroutines may share an open index, space or model. Close waits for calls in
// flight, and a later call that needs the file returns store.ErrClosed.
// Results never point into a file, so they outlive it.
//
// A file that is truncated or overwritten while it is open gives errors, and
// the process lives. Rebuilding at the same path is safe: the new file is moved
// into place, and an open model keeps reading the old one.
//
// Hot calls write to the caller's buffer and, once warm, allocate nothing for
// known words in normal form: a space's Row, Vector, Vectors, RowVector, Locate,
// Cosine, Compare and, on one thread, AppendSimilar; and the n-gram model's
// AppendTop, unless it has patterns to count.
package engine
