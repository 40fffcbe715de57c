package sense

// Clusters are merged into senses by average linkage. Two are alike if like words
// stand close to the subject in both, and like words could replace it. The wider
// topic, which finds the clusters, is left out here: one meaning turns up in many.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/viterin/vek/vek32"
)

// The likeness of two groups of clusters. Its weights were chosen on merged pairs of
// words and the same words unmerged (bench/pseudowords), and by reading real words' senses.
const (
	sameMeaning      = 0.14 // the least likeness of two that are one sense
	substituteWeight = 0.6  // of their substitutes' cosine, beside 1 for their close words'

	// A word that keeps the subject's company owes its vector to it, so "monty" is like "perl", and "smallmouth" like "guitar".
	// It counts 1/e as much for each dependence of its occurrences that are close to the subject.
	dependence = 1.0 / 15
	// ownDiscount is taken from what close words still share by being like the subject.
	ownDiscount = 0.5

	// smallBonus, over the root of the smaller one's size, is added: few occurrences seem unlike any others by chance.
	smallBonus = 0.6
	// minorPenalty is taken if both have under minorShare of the sample. It keeps a cluster of odds and ends from swelling a rare sense.
	minorPenalty, minorShare = 0.2, 0.1
	// nameLikeness is added for two clusters of names, and taken away for a name and a common word.
	nameLikeness = 0.3
)

// The substitutes that are compared.
const (
	meaningWords  = 20
	meaningTopic  = 1.5  // the topic's weight in their scores
	meaningSpread = 0.15 // one that scores this much less counts 1/e as much
)

// A sense needs so many occurrences, from so many places, and such a share of the sample. Less is mostly one text's turn of phrase.
const minOccurrences, minPlaces, minShare = 8, 3, 0.01

// An inventory is the senses of a subject, ready to tell that of any occurrence.
type inventory struct {
	subject
	mixture                 // its clusters that belong to no sense have no size
	senseOf []int           // each cluster's
	members [][]*occurrence // of each sense in the sample, the largest sense first
}

// findSenses clusters a sample and merges the clusters. wanted is as [Inquiry.Senses].
func (e *Engine) findSenses(ctx context.Context, s subject, sample []*occurrence, wanted int, opts job.Options) (*inventory, error) {
	points := make([][]float32, len(sample))
	for i, o := range sample {
		points[i] = o.point
	}
	k := min(len(sample), maxInduced, max(1, wanted, len(sample)/clusterSize))
	inv := &inventory{subject: s, mixture: fitMixture(points, k, wanted), senseOf: make([]int, k)}
	clusters := make([][]*occurrence, k)
	for i, c := range inv.of {
		clusters[c] = append(clusters[c], sample[i])
	}
	profiles, err := e.newProfiles(ctx, s.background, clusters, opts)
	if err != nil {
		return nil, err
	}
	groups := link(s.compare(profiles, s.independence(sample, e.index.Len())), clusters, wanted)
	if wanted > 0 {
		groups = groups[:min(len(groups), wanted)]
	} else {
		least := max(minOccurrences, int(minShare*float64(len(sample))))
		supported := slices.DeleteFunc(groups[1:], func(g group) bool { return len(g.members) < least || places(g.members) < minPlaces })
		groups = groups[:1+len(supported)]
	}
	inv.keep(groups, sample)
	return inv, nil
}

// keep makes a sense of each group, and gives the other clusters' occurrences to the likeliest of them.
func (inv *inventory) keep(groups []group, sample []*occurrence) {
	sizes := make([]int, len(inv.sizes))
	for _, g := range groups {
		for _, c := range g.clusters {
			sizes[c] = inv.sizes[c]
		}
	}
	inv.sizes = sizes
	likeliest := inv.classifier(true)
	for i, c := range inv.of {
		if sizes[c] == 0 {
			inv.of[i] = likeliest(sample[i].point, -1)
			g := &groups[slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.clusters, inv.of[i]) })]
			g.members = append(g.members, sample[i])
		}
	}
	slices.SortStableFunc(groups, bySize)
	for sense, g := range groups {
		for _, c := range g.clusters {
			inv.senseOf[c] = sense
		}
		inv.members = append(inv.members, g.members)
	}
}

// independence returns a weight for each word that is close to the subject in a sample of a corpus of so many tokens.
func (s subject) independence(sample []*occurrence, tokens uint64) map[string]float32 {
	step := float64(s.occurrences) / float64(len(sample)) / float64(tokens) // of a word's share of the corpus, for each sighting
	weights := map[string]float32{}
	for _, o := range sample {
		for _, word := range o.words {
			weight, seen := weights[word.token]
			if !seen {
				weight = word.weight(topicDamping)
			}
			weights[word.token] = weight * float32(math.Exp(-step/float64(word.share)/dependence))
		}
	}
	return weights
}

// compare returns the likeness of each two clusters.
func (s subject) compare(profiles []*profile, weights map[string]float32) (alike [maxInduced][maxInduced]float32) {
	type cluster struct {
		close, substitutes []float32 // of length 1
		own                float32   // the close words' cosine with the subject
		name, common       float32   // from 0 to 1; both are low if the evidence is mixed
	}
	clusters := make([]cluster, len(profiles))
	for i, p := range profiles {
		c := &clusters[i]
		c.close = make([]float32, len(s.mean))
		for _, o := range p.members {
			vek32.Add_Inplace(c.close, s.direction(o.words, func(i int) float32 { return weights[o.words[i].token] }))
		}
		vec.Normalise(c.close)
		c.own = asm.Dot(c.close, s.vector)
		best, weight := s.bestSubstitutes(p)
		c.substitutes = s.direction(best, weight)
		score := s.nameScore(p, best)
		c.name = max(0, min(1, (score-perhapsName)/(surelyName-perhapsName)))
		if score < surelyCommon {
			c.common = 1
		}
	}
	for i, a := range clusters {
		for j, b := range clusters {
			names := float32(a.name*b.name) - float32(a.name*b.common) - float32(a.common*b.name)
			alike[i][j] = asm.Dot(a.close, b.close) - float32(ownDiscount*a.own*b.own) +
				float32(substituteWeight*asm.Dot(a.substitutes, b.substitutes)) + float32(nameLikeness*names)
		}
	}
	return alike
}

// bestSubstitutes returns the substitutes that stand for a profile's meaning, and the weight of each.
func (s subject) bestSubstitutes(p *profile) ([]*entry, func(i int) float32) {
	scores := s.scores(p.fits, p.topics, meaningTopic)
	ids := highest(scores, meaningWords)
	return vocab.Pick(s.candidates, ids), func(i int) float32 {
		return float32(math.Exp(float64((scores[ids[i]] - scores[ids[0]]) / meaningSpread)))
	}
}

// A group is some clusters and all their occurrences.
type group struct {
	clusters []int
	members  []*occurrence
}

func bySize(a, b group) int { return cmp.Compare(len(b.members), len(a.members)) }

// link merges the likest groups for as long as they have one meaning and are more than least. It returns the largest first.
func link(alike [maxInduced][maxInduced]float32, clusters [][]*occurrence, least int) (groups []group) {
	total := 0
	for c, members := range clusters {
		total += len(members)
		if len(members) > 0 {
			groups = append(groups, group{[]int{c}, members})
		}
	}
	for len(groups) > least {
		best, first, second := float32(sameMeaning), 0, 0
		for j, b := range groups {
			for i, a := range groups[:j] {
				var sum float32
				for _, c := range a.clusters {
					for _, d := range b.clusters {
						sum += float32(alike[c][d] * float32(len(clusters[c])*len(clusters[d])))
					}
				}
				mean := sum/float32(len(a.members)*len(b.members)) + smallBonus/sqrt(float32(min(len(a.members), len(b.members))))
				if float32(max(len(a.members), len(b.members))) < minorShare*float32(total) {
					mean -= minorPenalty
				}
				if mean > best {
					best, first, second = mean, i, j
				}
			}
		}
		if second == 0 {
			break
		}
		a, b := groups[first], groups[second]
		groups[first] = group{slices.Concat(a.clusters, b.clusters), slices.Concat(a.members, b.members)}
		groups = slices.Delete(groups, second, second+1)
	}
	slices.SortStableFunc(groups, bySize)
	return groups
}
