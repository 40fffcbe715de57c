package service

import (
	"context"
	"reflect"
	"sync"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// A Cost says roughly how long a call takes, so that a server can queue like with like.
type Cost int

// The costs.
const (
	Lookup    Cost = iota // reads a few rows
	Scan                  // reads the space once, or a few thousand places in the corpus
	Gap                   // is as quick, except when it must first count what follows a common word
	Bounded               // makes many such reads
	Unbounded             // grows with the corpus or the request
)

// costOfVisits returns the cost of reading around so many places in the corpus.
// Each class is 32 times the one before, so requests in one queue take times of one order.
func costOfVisits(n uint64) Cost {
	switch {
	case n <= 1<<13:
		return Scan
	case n <= 1<<18:
		return Bounded
	}
	return Unbounded
}

// needs is a set of models.
type needs int

const (
	anIndex needs = 1 << iota
	aSpace
	anySpace // used if one is open
)

// An operation is a row of the table.
type operation struct {
	name, summary, example string
	needs                  needs
	cost                   Cost
	response               reflect.Type
	request                func() *form
	run                    func(context.Context, *Models, any, job.Options) (any, error)
}

func define[Request, Response any](name string, n needs, cost Cost,
	run func(*Models, context.Context, *Request, job.Options) (Response, error), summary, example string) operation {
	return operation{
		name: name, summary: summary, example: example, needs: n, cost: cost,
		response: reflect.TypeFor[Response](),
		request:  sync.OnceValue(func() *form { return newForm(reflect.TypeFor[Request]()) }),
		run: func(ctx context.Context, m *Models, request any, opts job.Options) (any, error) {
			return run(m, ctx, request.(*Request), opts)
		},
	}
}

var table []operation

// The table is not filled where it is declared, since one operation calls others through it.
func init() {
	table = []operation{
		define("info", anySpace, Lookup, (*Models).info, "Describe the open models.", `{}`),
		define("examples", anySpace, Bounded, (*Models).examples, "Give requests that show what an operation finds in these models.", `{"operation":"why"}`),
		define("vector", aSpace, Lookup, (*Models).vector, "Give the vector of a word or phrase.", `{"word":"violin"}`),
		define("cosine", aSpace, Lookup, (*Models).cosine, "Compare two words or phrases.", `{"a":"violin","b":"cello"}`),
		define("similar", aSpace, Scan, (*Models).similar, "List the words that are used most like a word or phrase.", `{"word":"violin","top":5}`),
		define("analogy", aSpace, Scan, (*Models).analogy, "List the words that are to c as b is to a.", `{"a":"man","b":"king","c":"woman"}`),
		define("embed", aSpace, Scan, (*Models).embed, "Give the vectors of texts.", `{"texts":["She played the violin."]}`),
		define("nearest", aSpace, Scan, (*Models).nearest, "Match each text with the nearest of some others.", `{"texts":["She played the violin."],"among":["A cup of tea","A cello concerto"],"top":1}`),
		define("why", aSpace|anIndex, Bounded, (*Models).why, "Show the contexts that two words share, with corpus lines.", `{"a":"violin","b":"cello"}`),
		define("explainable", aSpace|anIndex, Scan, (*Models).explainable, "List those of some words that why can explain.", `{"words":["violin","string quartet"]}`),
		define("expect", anIndex, Gap, (*Models).expect, "List the words that fit a gap.", `{"text":"she poured a cup of ___","top":5}`),
		define("surprisal", anIndex, Unbounded, (*Models).surprisal, "Say how unexpected each word of a text is.", `{"text":"she played the bread"}`),
		define("substitute", aSpace|anIndex, Gap, (*Models).substitute, "List words that could replace one in its context.", `{"text":"she played the [violin]"}`),
		define("concordance", anIndex, Scan, (*Models).concordance, "Count a pattern's matches, and show them in context.", `{"pattern":"played the *"}`),
		define("collocates", anIndex, Scan, (*Models).collocates, "List the words that are drawn to a pattern.", `{"pattern":"violin"}`),
		define("frequencies", anIndex, Unbounded, (*Models).frequencies, "List words by how often they occur.", `{"top":5}`),
		define("keywords", anIndex, Unbounded, (*Models).keywords, "List the words that are commoner in one part of the corpus than in another.", `{"where":["source=*"],"against":["source=*"]}`),
		define("search", anIndex|anySpace, Bounded, (*Models).search, "Find the documents about a text, or those like a document.", `{"text":"violin","top":5}`),
		define("document", anIndex, Scan, (*Models).document, "Read a document as it was written, a page at a time.", `{"document":1}`),
		define("describe", anIndex|anySpace, Scan, (*Models).describe, "List the words that set a document apart.", `{"document":1}`),
		define("senses/induce", aSpace|anIndex, Unbounded, (*Models).induce, "Find the senses that a word has in the corpus.", `{"word":"bank"}`),
		define("senses/lines", aSpace|anIndex, Unbounded, (*Models).senseLines, "List all the lines of an induced sense, a page at a time.", `{"word":"bank","sense":"1"}`),
		define("senses/tag", aSpace|anIndex, Unbounded, (*Models).tag, "Choose the sense of a marked word in each text.", `{"texts":["we sat on the [bank] of the river"]}`),
	}
}

// Operations gives the name of every operation, with an example of a request.
func Operations(yield func(name, request string) bool) {
	for _, op := range table {
		if !yield(op.name, op.example) {
			return
		}
	}
}

// A Request is a call that has been read and checked.
type Request struct {
	op    *operation
	value any
}

// Parse reads the JSON request of the named operation. No bytes are the same as {}.
func Parse(name string, request []byte) (Request, error) {
	for i := range table {
		if op := &table[i]; op.name == name {
			value, err := op.request().read(request)
			if err != nil {
				return Request{}, failure(BadRequest, "%s: %v", name, err)
			}
			return Request{op, value}, nil
		}
	}
	var names []string
	for known := range Operations {
		names = append(names, known)
	}
	return Request{}, failure(UnknownOperation, "unknown operation %.100q: use one of %v", name, names)
}

// Cost says how expensive a request is. It reads at most a few words' counts.
func (m *Models) Cost(r Request) Cost {
	switch v := r.value.(type) {
	case interface{ expensive() bool }:
		if v.expensive() {
			return Unbounded
		}
	case interface{ cost(*index.Index) Cost }:
		if m.Index != nil {
			return v.cost(m.Index)
		}
	}
	return r.op.cost
}

// Answer runs a request on up to threads threads, or on all of m's if that is
// 0, and returns a value to encode as JSON. A panic becomes an error.
func (m *Models) Answer(ctx context.Context, r Request, threads int) (response any, err error) {
	switch missing := r.op.needs &^ m.loaded(); {
	case missing&aSpace != 0:
		return nil, failure(NotLoaded, "%s needs a space, and none is open", r.op.name)
	case missing&anIndex != 0:
		return nil, failure(NotLoaded, "%s needs an index, and none is open", r.op.name)
	}
	defer func() {
		if p := recover(); p != nil {
			err = failure(Internal, "%s failed unexpectedly: %v", r.op.name, p)
		}
		if err != nil {
			response = nil
			err = m.classify(err, r.op.needs)
		}
	}()
	opts := m.opts
	if threads > 0 {
		opts.Threads = min(threads, opts.Threads)
	}
	return r.op.run(ctx, m, r.value, opts)
}

// Call is [Parse] and then [Models.Answer].
func (m *Models) Call(ctx context.Context, name string, request []byte) (response any, err error) {
	r, err := Parse(name, request)
	if err != nil {
		return nil, err
	}
	return m.Answer(ctx, r, 0)
}

func (m *Models) loaded() (n needs) {
	if m.Index != nil {
		n |= anIndex
	}
	if m.Space != nil {
		n |= aSpace
	}
	return n
}

// list makes JSON of no elements [] and not null.
func list[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}
