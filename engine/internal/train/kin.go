package train

// A word's kin are its other forms, and it takes a part of its vector from them.
// Spelling proposes them, and the vectors judge: a pair counts as far as its rule
// joins alike words, and as its own two words are alike. So "cars" is kin to "car",
// and "card" is not. Each kin vector is first moved by its rule's mean offset, as
// from singular to plural, so a form keeps what sets it apart.

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	// A rule needs so many pairs to be judged at all, and has half its weight at ruleDoubt.
	fewestPairs, ruleDoubt = 5, 10
	// The cosines of unrelated words spread by about this much.
	cosineNoise = 0.1
	// A pair of less kinship is not worth its time.
	leastKinship = 0.05
	// The weight of a word's kin, if its contexts are sure, and what full doubt adds.
	kinWeight, kinWeightInDoubt = 1.1, 0.6
	// The weight of the offsets. More is better for analogies, and worse for ratings of similarity.
	offsetWeight = 1.7
)

// A link is a pair and its kinship, from 0 to 1.
type link struct {
	pair
	kinship float32
}

// towards returns the link's weight on its rule's offset, for the vector of one of its words.
func (l link) towards(row int) float32 {
	if l.swapped == (row == int(l.common)) {
		return -l.kinship
	}
	return l.kinship
}

// learnKin returns the direction of each training row's kin, which is short if they are few. It lives in arena.
func (p *projector) learnKin(ctx context.Context, arena *offheap.Arena) (kin matrix.Packed, err error) {
	words := p.training
	links, err := p.judgePairs(ctx)
	if err != nil {
		return kin, err
	}
	offsets, err := p.ruleOffsets(ctx, links)
	if err != nil {
		return kin, err
	}
	// End 2i of link i is its common word, and 2i+1 its rare one.
	rowAt := func(end int) int { return int([2]uint16{links[end/2].common, links[end/2].rare}[end%2]) }
	ends := groupBy(2*len(links), words.Rows, rowAt)
	kin = matrix.NewPacked(arena, tallShape(words.Rows, words.Cols))
	kin.Bound(unitBound(words.Cols))
	return kin, parallel.Spans(ctx, p.workers(), words.Rows, blockRows, func(_, lo, hi int) {
		sum := make([]float32, words.Stride())
		for row := lo; row < hi; row++ {
			clear(sum)
			var total, evidence float32
			for _, end := range ends[row] {
				other, kinship := rowAt(int(end^1)), links[end/2].kinship
				asm.Mix(sum, 1, words.Wide(other), kinship)
				total += kinship
				evidence += float32(kinship * float32(p.Counts[other]))
			}
			// A word that is over ten times as common as all its kin has a life of its own.
			share := min(1, 10*evidence/float32(p.Counts[row]))
			asm.Mix(sum, share/(length(sum)+1), sum, 0)
			sure := p.sureness(row)
			scale := offsetWeight * sure * sure / (total + 1)
			for _, end := range ends[row] {
				if l := links[end/2]; offsets[l.rule] != nil {
					asm.Mix(sum, 1, offsets[l.rule], scale*l.towards(row))
				}
			}
			kin.SetRow(row, sum)
		}
	})
}

// ruleOffsets returns each rule's mean step from its later ending to its earlier, or nil if it has few links.
func (p *projector) ruleOffsets(ctx context.Context, links []link) ([][]float32, error) {
	byRule := groupBy(len(links), p.families.rules, func(i int) int { return int(links[i].rule) })
	offsets := make([][]float32, len(byRule))
	return offsets, parallel.Spans(ctx, p.workers(), len(byRule), 16, func(_, lo, hi int) {
		for rule := lo; rule < hi; rule++ {
			if len(byRule[rule]) < 2*ruleDoubt {
				continue
			}
			offset := make([]float32, p.training.Stride())
			total := float32(ruleDoubt)
			for _, i := range byRule[rule] {
				for _, row := range [2]int{int(links[i].common), int(links[i].rare)} {
					asm.Mix(offset, 1, p.training.Wide(row), links[i].towards(row))
				}
				total += links[i].kinship
			}
			asm.Mix(offset, 1/total, offset, 0)
			offsets[rule] = offset
		}
	})
}

// judgePairs returns the pairs that are likely to be kin, and sets the model's likeness.
func (p *projector) judgePairs(ctx context.Context) (links []link, err error) {
	sizes := make([]int, p.families.rules)
	for _, pair := range p.families.pairs {
		sizes[pair.rule]++
	}
	pairs := slices.DeleteFunc(p.families.pairs, func(p pair) bool { return sizes[p.rule] < fewestPairs })
	cosines := make([]float32, len(pairs))
	err = parallel.Spans(ctx, p.workers(), len(pairs), 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			cosines[i] = asm.Dot(p.training.Wide(int(pairs[i].common)), p.training.Wide(int(pairs[i].rare)))
		}
	})
	if err != nil {
		return nil, err
	}
	expected := p.expectCosines(pairs, cosines, sizes)
	p.model.likeness = expected

	// A rule's purity is its pairs' cosines, as a share of what true forms would have.
	got, wanted := make([]float32, len(sizes)), make([]float32, len(sizes))
	for i, pair := range pairs {
		e := expected.at(p.Counts[pair.rare])
		got[pair.rule] += float32(cosines[i] * e)
		wanted[pair.rule] += float32(e * e)
	}
	for i, pair := range pairs {
		size := float32(sizes[pair.rule])
		purity := min(max(got[pair.rule]/wanted[pair.rule], 0), 1) * size / (size + ruleDoubt)
		// The log odds that the two are kin come from their rule, the length of their stem, and their cosine.
		// That counts, and must be high, only as far as their contexts are sure. 0.7 parts doctoral from doctor.
		e := expected.at(p.Counts[pair.rare])
		sure := max(e/fullLikeness, float32(p.Counts[pair.rare])/float32(p.Counts[pair.rare]+20))
		odds := float32(4*(purity-0.5)) + float32(min(int(pair.stem)-sureStem, 2))
		odds += sure * e * (cosines[i] - float32(0.7*sure*e)) / (cosineNoise * cosineNoise)
		chance := min(max(0.5+odds/5, 0), 1) // a line through the logistic curve
		if kinship := purity * chance; kinship >= leastKinship {
			links = append(links, link{pair, kinship})
		}
	}
	return links, nil
}

// A likeness is the cosine that two true forms have, for each power of two of the rarer one's count.
// It measures how far a word's own contexts give its meaning, and not noise or grammar.
type likeness [13]float32

// fullLikeness is what the forms of common English words reach.
const fullLikeness = 0.5

func (l *likeness) at(count uint64) float32 { return l[min(bits.Len64(count), len(l))-1] }

// expectCosines measures the likeness on the pairs of the commonest rules, which are inflections.
func (p *projector) expectCosines(pairs []pair, cosines []float32, sizes []int) (l likeness) {
	const surestRules = 10
	const prior = 20 // pairs, at the likeness of English, which serves where there are no others
	var seen likeness
	for band := range l {
		seen[band] = prior
		l[band] = prior * fullLikeness * float32(math.Sqrt(1/(1+30/math.Ldexp(1, band)))) // its square is half at a count of 30
	}
	surest := slices.Min(append(topk.Of(slices.Clone(sizes), surestRules, func(a, b int) int { return b - a }), len(pairs)))
	for i, pair := range pairs {
		if sizes[pair.rule] >= surest {
			band := min(bits.Len64(p.Counts[pair.rare]), len(l)) - 1
			l[band] += cosines[i]
			seen[band]++
		}
	}
	for band := range l {
		l[band] = max(l[band]/seen[band], cosineNoise/2)
	}
	return l
}

// sureness is 1 for a row whose contexts give its meaning, and near 0 for one whose contexts are mostly noise or grammar.
func (p *projector) sureness(row int) float32 {
	return min(1, p.model.likeness.at(p.Counts[row])/fullLikeness)
}

// doubt is how far a row needs help. A common word needs little, in any language.
func (p *projector) doubt(row int) float32 {
	const common = 500 // occurrences
	return (1 - p.sureness(row)) * common / (common + float32(p.Counts[row]))
}

// addKin moves the unit vectors of the rows from first on towards their kin, the
// further the more they are in doubt. scratch has the shape of vectors.
func (p *projector) addKin(vectors, scratch matrix.Dense, first int, block *matrix.Block) {
	kin := p.model.kin
	if kin.Rows == 0 || p.Reference.rows == nil && first >= kin.Rows {
		return
	}
	block.Reset(vectors.Rows, 1, kin.Shape)
	for row := range vectors.Rows {
		if id := p.Reference.rowOf(first + row); 0 <= id && id < kin.Rows {
			block.AddOnes([]uint32{uint32(id)})
		} else {
			block.AddOnes(nil)
		}
	}
	block.Mul(scratch, 0, kin)
	for row := range vectors.Rows {
		if vector := vectors.Wide(row); length(vector) > 0 {
			weight := kinWeight + float32(kinWeightInDoubt*p.doubt(first+row))
			asm.Mix(vector, 1, scratch.Wide(row), float32(p.Families)*weight)
			toUnit(vector)
		}
	}
}

func (p *projector) addKinToTrainingRows(ctx context.Context) error {
	blocks := make([]matrix.Block, p.workers())
	rows := min(blockRows, p.training.Rows)
	scratch := matrix.NewDense(nil, len(blocks)*rows, p.Dims)
	return parallel.Spans(ctx, len(blocks), p.training.Rows, rows, func(worker, lo, hi int) {
		p.addKin(p.training.Slice(lo, hi), scratch.Slice(worker*rows, worker*rows+hi-lo), lo, &blocks[worker])
	})
}
