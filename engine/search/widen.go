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

// Chosen on Cranfield's odd-numbered queries.
const (
	feedbackHits  = 10
	feedbackWords = 30
	feedbackShare = 0.5  // of the widened query's weight
	feedbackDecay = 5    // a hit with a share s of the best score counts exp(decay × (s − 1))
	ownVector     = 0.25 // the length of the query's vector, beside 1 for the hits'
)

// Cranfield hardly needs neighbours, so these are not tuned.
const (
	neighbourWords  = 5
	neighbourShare  = 0.3 // of the weight of the words that they stand in for
	neighbourCosine = 0.3 // the least
)

// rankWidely returns at least the top documents, best first, and the widened query.
func (r *request) rankWidely(terms []weighted, top int) ([]scored, []weighted) {
	ranking := r.rank(terms, feedbackHits)
	if neighbours := r.neighbours(terms, len(ranking) < feedbackHits); len(neighbours) > 0 {
		terms = combine(slices.Concat(terms, neighbours))
		ranking = r.rank(terms, feedbackHits)
	}
	if len(ranking) == 0 {
		return nil, terms
	}
	// Passages are chosen by the query before feedback, so each is read once.
	clues := r.clues(terms)
	words, vector := r.feedback(ranking, r.read(r.passages(ranking, clues)))
	terms = combine(slices.Concat(scaled(terms, 1-feedbackShare), scaled(words, feedbackShare)))
	ranking = r.rank(terms, max(top, poolSize))
	passages := r.passages(ranking[:min(poolSize, len(ranking))], clues)
	rerank(ranking, r.read(passages), vector, r.pairShares(passages))
	return ranking, terms
}

// passages returns each document's best passage.
func (r *request) passages(ranking []scored, clues []clue) []span {
	passages := make([]span, len(ranking))
	r.each(len(ranking), func(i int) { passages[i] = bestWindow(r.spanOf(ranking[i].document), passageTokens, clues) })
	return passages
}

func (r *request) read(passages []span) []*profile {
	profiles := make([]*profile, len(passages))
	r.each(len(passages), func(i int) { profiles[i] = r.profile(passages[i]) })
	return profiles
}

// feedback returns the words that describe the hits, and the query's vector moved toward theirs.
func (r *request) feedback(hits []scored, profiles []*profile) (terms []weighted, vector []float32) {
	work := borrow()
	defer work.release()
	words := zeros(&work.words, len(profiles)*profileWords)[:0]
	work.places.reset(len(profiles) * profileWords)
	if r.space != nil {
		vector = make([]float32, r.space.Dims())
	}
	for i, p := range profiles {
		trust := float32(math.Exp(feedbackDecay * float64(hits[i].score/hits[0].score-1)))
		work.floats = append(work.floats[:0], p.vector...)
		addUnit(vector, work.floats, trust)
		for _, d := range p.descriptors {
			if r.struck[d.word.form] {
				continue
			}
			place := work.places.of(d.word.form, d.word.formHash)
			if *place == 0 {
				words = append(words, descriptor{word: d.word})
				*place = int32(len(words))
			}
			words[*place-1].weight += float32(trust * d.weight)
		}
	}
	words = topk.Of(words, feedbackWords, byWeight)
	terms = make([]weighted, len(words))
	r.each(len(terms), func(i int) {
		terms[i] = r.added(words[i])
	})
	vec.Normalise(vector)
	if addUnit(vector, slices.Clone(r.vector), ownVector); !vec.Normalise(vector) {
		return terms, nil
	}
	return terms, vector
}

// added returns a descriptor as a term. Its weight is divided by about the idf
// that BM25 will multiply it by, which in short documents is well above its rarity.
func (s *Searcher) added(d descriptor) weighted {
	shortness := max(1, rarityScale*float64(s.ix.Documents())/float64(s.ix.Len()))
	idf := math.Log1p(shortness * math.Expm1(float64(d.word.rarity)))
	return weighted{s.terms.term(d.word.form), d.weight / float32(idf), true}
}

// neighbours returns terms that are near those of the query's words that the
// index lacks, or near all of them. Only then is the whole space scanned.
func (r *request) neighbours(terms []weighted, all bool) (near []weighted) {
	wanting := slices.DeleteFunc(slices.Clone(r.own), func(w *word) bool { return !all && r.terms.term(w.form).count > 0 })
	vector := r.vectorOf(byRarity(wanting))
	if vector == nil {
		return nil
	}
	const spare = 100 // for neighbours that the index lacks too
	nearest, err := r.space.Nearest(r.ctx, vector, space.Query{Top: spare, Threads: r.threads})
	check(err)
	for _, n := range nearest {
		if n.Cosine < neighbourCosine || len(near) == neighbourWords {
			break
		}
		form := r.terms.neighbourForm(n.Word)
		has := func(t weighted) bool { return t.form == form }
		if form == "" || r.struck[form] || slices.ContainsFunc(terms, has) || slices.ContainsFunc(near, has) {
			continue
		}
		if t := r.terms.term(form); t.count > 0 {
			near = append(near, weighted{t, n.Cosine * neighbourShare * float32(len(wanting)) / neighbourWords, true})
		}
	}
	return near
}
