package search

// Widening adds words to a query from two sources. The best hits lend their
// descriptive words. And where the query's own words find next to nothing, the
// word space lends their neighbours.

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
)

// Chosen on the odd-numbered queries of Cranfield, SciFact and NPL.
const (
	feedbackHits  = 10
	feedbackWords = 20   // 30 gain nothing
	feedbackShare = 0.4  // of the widened query's weight
	feedbackDecay = 4    // a hit with a share s of the best score counts exp(decay × (s − 1))
	ownVector     = 0.25 // the length of the query's vector, beside 1 for the hits'
)

// Cranfield hardly needs neighbours, so these are not tuned.
const (
	neighbourWords  = 5
	neighbourShare  = 0.3 // of the weight of the words that they stand in for
	neighbourCosine = 0.3 // the least
)

// rankWidely returns at least the top documents, best first, and the widened query.
func (r *request) rankWidely(terms []weighted, top int) ([]scored, []weighted, error) {
	titles, err := r.titleScores(terms)
	if err != nil {
		return nil, nil, err
	}
	ranking, terms, err := r.rankWithNeighbours(terms)
	if err != nil || len(ranking) == 0 {
		return nil, terms, err
	}
	// Passages are chosen by the query before feedback, so each is read once.
	clues, err := r.clues(terms)
	if err != nil {
		return nil, nil, err
	}
	hits, err := r.read(ranking, clues, nil)
	if err != nil {
		return nil, nil, err
	}
	descriptors, vector := r.feedback(ranking, hits)
	added, err := mapAll(r, descriptors, r.added)
	if err != nil {
		return nil, nil, err
	}
	terms = scaled(terms, 1-feedbackShare)
	pairs := r.pairs(terms)
	terms = combine(slices.Concat(terms, scaled(added, feedbackShare)))
	if ranking, err = r.rank(terms, max(top, poolSize)); err != nil {
		return nil, nil, err
	}
	pool, err := r.read(ranking[:min(poolSize, len(ranking))], clues, pairs)
	if err != nil {
		return nil, nil, err
	}
	rerank(ranking, pool, vector)
	return promote(ranking, titles), terms, nil
}

// A passage is what is known of the part of a document that fits the query best.
type passage struct {
	*profile
	gain      float32 // by the query's pairs
	quotation float32 // how nearly it quotes the query, up to 1 for its pairs and 1 for its opening
}

func (r *request) read(ranking []scored, clues []clue, pairs []pair) ([]passage, error) {
	return mapAll(r, ranking, func(s scored) passage {
		document := r.spanOf(s.document)
		best := bestWindow(document, passageTokens, clues)
		gain, share := together(best, pairs)
		p := passage{r.profile(best), gain, share * share * share} // cubed, so that only a near quotation tells
		if r.opensWithQuery(document) {
			p.quotation++
		}
		return p
	})
}

// feedback returns the words that describe the hits, and the query's vector moved toward theirs, or nil.
func (r *request) feedback(hits []scored, passages []passage) (words []descriptor, vector []float32) {
	work := borrow()
	defer work.release()
	words = zeros(&work.words, len(passages)*profileWords)[:0]
	work.numbers.reset(len(passages) * profileWords)
	if r.space != nil {
		vector = make([]float32, r.space.Dims())
	}
	for i, p := range passages {
		trust := float32(math.Exp(feedbackDecay * float64(hits[i].score/hits[0].score-1)))
		addUnit(vector, p.vector, trust)
		for _, d := range p.descriptors {
			if r.without[d.word.form] {
				continue
			}
			place := work.numbers.of(d.word.form, d.word.formHash)
			if *place == 0 {
				words = append(words, descriptor{word: d.word})
				*place = int32(len(words))
			}
			words[*place-1].weight += float32(trust * d.weight)
		}
	}
	vec.Normalise(vector)
	addUnit(vector, r.vector, ownVector)
	if !vec.Normalise(vector) {
		vector = nil
	}
	return slices.Clone(topk.Of(words, feedbackWords, byWeight)), vector
}

// added returns a descriptor as a term. Its weight is divided by the idf that BM25 will multiply it by.
func (r *request) added(d descriptor) weighted {
	return weighted{r.terms.term(d.word.form), d.weight / r.idf(d.word), true}
}

// rankWithNeighbours returns the hits for feedback, and the query. To that it adds terms that are near
// the words that the index lacks or, if there are too few hits, near all. Only then is the whole space scanned.
func (r *request) rankWithNeighbours(terms []weighted) ([]scored, []weighted, error) {
	ranking, err := r.rank(terms, feedbackHits)
	wanting := slices.DeleteFunc(slices.Clone(r.own), func(w *word) bool {
		return r.isFunctionWord(w) || len(ranking) == feedbackHits && r.terms.term(w.form).count > 0
	})
	vector := r.vectorOf(byRarity(wanting))
	if err != nil || vector == nil {
		return ranking, terms, err
	}
	const spare = 100 // for neighbours that the index lacks too
	nearest, err := r.space.Nearest(r.ctx, vector, space.Query{Top: spare, Threads: r.threads})
	var near []weighted
	for _, n := range nearest {
		if n.Cosine < neighbourCosine || len(near) == neighbourWords {
			break
		}
		form := r.terms.neighbourForm(n.Word)
		has := func(t weighted) bool { return t.form == form }
		if form == "" || r.without[form] || slices.ContainsFunc(terms, has) || slices.ContainsFunc(near, has) {
			continue
		}
		if t := r.terms.term(form); t.count > 0 {
			near = append(near, weighted{t, n.Cosine * neighbourShare * float32(len(wanting)) / neighbourWords, true})
		}
	}
	if err != nil || len(near) == 0 {
		return ranking, terms, err
	}
	terms = combine(slices.Concat(terms, near))
	ranking, err = r.rank(terms, feedbackHits)
	return ranking, terms, err
}
