package train

// A family is the forms of one word. They are found from the vocabulary alone, in
// any language that inflects at a word's end. Two words that differ only in their
// last letters follow a rule, such as -ing/-ed, and a rule that many long stems
// follow is part of the language. Pooled, the forms of a word have enough
// evidence where each has too little.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/zeebo/xxh3"
)

const (
	shortestStem, longestEnding = 3, 4 // letters
	sureStem                    = 5    // letters; shorter stems are often shared by chance
	mostForms                   = 40   // of a stem that are paired, the commonest; bounds the square
	leastSupport                = 10   // pairs with sure stems that a rule needs, to join two such words
)

// families are the pairs among the training rows, and the family of each row.
type families struct {
	pairs []pair
	rules int
	heads []uint32 // each row's family, as the row of its commonest form
}

// A pair is two words that differ only in their endings.
type pair struct {
	common, rare uint16 // rows
	stem         uint8  // letters
	swapped      bool   // the common word has the ending that sorts later
	rule         int32
}

// findFamilies pairs words, which are by falling count, and joins the pairs whose rules are common.
func findFamilies(words []string) families {
	words = words[:min(len(words), trainingRows)]
	f := families{heads: vocab.Sequence(len(words))}
	stems := stemsOf(words)
	stems = sortHashes(stems, make([]uint64, len(stems)))

	// Most pairs are chance, and alone in their rule. Counting the rules roughly first keeps those out of the map.
	rough := make([]uint8, 16<<bits.Len(uint(len(stems))))
	roughOf := func(key uint64) *uint8 { return &rough[(key^key>>32)&uint64(len(rough)-1)] }
	all := 0
	eachPair(words, stems, func(_ pair, key uint64) {
		all++
		n := roughOf(key)
		*n += uint8(bit(*n < fewestPairs))
	})
	f.pairs = make([]pair, 0, all)
	ruleOf := map[uint64]int32{}
	var support []int // of each rule: its pairs with sure stems
	eachPair(words, stems, func(p pair, key uint64) {
		if *roughOf(key) < fewestPairs {
			return
		}
		rule, known := ruleOf[key]
		if !known {
			rule = int32(len(support))
			ruleOf[key] = rule
			support = append(support, 0)
		}
		support[rule] += bit(p.stem >= sureStem)
		p.rule = rule
		f.pairs = append(f.pairs, p)
	})
	f.rules = len(support)

	// A word joins the commoner word that it has the best rule with, and so that word's family.
	best := make([]int, len(words))
	for _, p := range f.pairs {
		score := support[p.rule] / [...]int{20, 3, 1}[min(p.stem, sureStem)-shortestStem] // a short stem needs a commoner rule
		if score >= leastSupport && score > best[p.rare] {
			best[p.rare] = score
			f.heads[p.rare] = uint32(p.common)
		}
	}
	for row, head := range f.heads {
		f.heads[row] = f.heads[head]
	}
	return f
}

// eachPair calls f with each pair that sorted stems give, and a hash of its two endings in place of its rule.
func eachPair(words []string, stems []uint64, f func(p pair, key uint64)) {
	var endings []uint64
	for lo, hi := 0, 0; lo < len(stems); lo = hi {
		for hi < len(stems) && stems[hi]>>rowBits == stems[lo]>>rowBits {
			hi++
		}
		forms := stems[lo:min(hi, lo+mostForms)]
		if len(forms) == 1 {
			continue
		}
		size := int(forms[0] >> rowBits % 128)
		letters := uint8(utf8.RuneCountInString(words[uint16(forms[0])][:size]))
		endings = endings[:0]
		for j, rare := range forms {
			ending := words[uint16(rare)][size:]
			first, _ := utf8.DecodeRuneInString(ending)
			endings = append(endings, xxh3.HashString(ending)<<32|uint64(first))
			for i, common := range forms[:j] {
				if rune(endings[i]) != first { // or else they share a longer stem
					key := min(endings[i], endings[j])>>32<<32 | max(endings[i], endings[j])>>32
					f(pair{common: uint16(common), rare: uint16(rare), stem: letters, swapped: endings[i] > endings[j]}, key)
				}
			}
		}
	}
}

// stemsOf returns each stem that each word of letters may have. From the top, an
// entry is 41 bits of the stem's hash, 7 of its length in bytes, and the word's row.
func stemsOf(words []string) []uint64 {
	stems := make([]uint64, 0, (1+longestEnding)*len(words))
	for row, stem := range words {
		if len(stem) > maxSpelled || strings.ContainsFunc(stem, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsMark(c) }) {
			continue
		}
		for range 1 + min(longestEnding, utf8.RuneCountInString(stem)-shortestStem) {
			stems = append(stems, xxh3.HashString(stem)>>23<<23|uint64(len(stem))<<rowBits|uint64(row))
			_, size := utf8.DecodeLastRuneInString(stem)
			stem = stem[:len(stem)-size]
		}
	}
	return stems
}

// contextOf returns the reference row that stands for another as a context: its
// family's head. The commonest words stand for themselves, since their forms tell grammar.
func (f *families) contextOf(id int) int {
	if id < sideWords || id >= len(f.heads) {
		return id
	}
	return int(f.heads[id])
}

// poolRows moves each row of the core's vectors towards the sum of its family's. So
// reflection prefers the directions that forms share to each form's own noise.
func (f *families) poolRows(words matrix.Dense) {
	const share = 0.7 // gains about 3 points of Spearman in Russian, and 1 in German
	if f.heads == nil {
		return
	}
	members := groupBy(words.Rows, words.Rows, func(row int) int { return int(f.heads[row]) })
	sum := make([]float32, words.Stride())
	for _, rows := range members {
		if len(rows) < 2 {
			continue
		}
		clear(sum)
		for _, row := range rows {
			asm.Mix(sum, 1, words.Wide(int(row)), 1)
		}
		for _, row := range rows {
			asm.Mix(words.Wide(int(row)), 1-share, sum, share/float32(math.Sqrt(float64(len(rows)))))
		}
	}
}

// groupBy lists, for each key below keys, the numbers below n that have it.
func groupBy(n, keys int, key func(i int) int) [][]int32 {
	sizes := make([]int, keys)
	for i := range n {
		sizes[key(i)]++
	}
	room := make([]int32, n)
	groups := make([][]int32, keys)
	for k, size := range sizes {
		groups[k], room = room[:0:size], room[size:]
	}
	for i := range n {
		groups[key(i)] = append(groups[key(i)], int32(i))
	}
	return groups
}

// pooledContexts returns the row that each row is counted as when it is a context, or nil if there are no families.
func (t *trainer) pooledContexts() []uint32 {
	if t.families.heads == nil {
		return nil
	}
	rows := vocab.Sequence(len(t.Words))
	first := make([]uint32, len(t.families.heads)) // the first row, from 1, that each reference row stands for
	for row := range rows {
		if id := t.families.contextOf(t.Reference.rowOf(row)); 0 <= id && id < len(first) {
			first[id] = cmp.Or(first[id], uint32(row+1))
			rows[row] = first[id] - 1
		}
	}
	return rows
}

// keptAsContexts returns how many tokens of the reference are expected to be counted as each of its rows.
func (t *trainer) keptAsContexts() []float64 {
	sub := t.subsampler()
	kept := make([]float64, len(t.Reference.counts))
	for id, n := range t.Reference.counts {
		kept[t.families.contextOf(id)] += sub.kept(float64(n))
	}
	return kept
}

// familyCounts returns how often each row's family occurs.
func (t *trainer) familyCounts() []uint64 {
	heads := t.families.heads
	sums := make([]uint64, len(heads))
	counts := slices.Clone(t.Counts)
	for row, n := range counts {
		if id := t.Reference.rowOf(row); 0 <= id && id < len(heads) {
			sums[heads[id]] += n
		}
	}
	for row := range counts {
		if id := t.Reference.rowOf(row); 0 <= id && id < len(heads) {
			counts[row] = sums[heads[id]]
		}
	}
	return counts
}
