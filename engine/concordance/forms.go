package concordance

// A pattern such as "* * * *" has about as many forms as the corpus has tokens, too many to hold.
// So a first pass counts matches in buckets, by a hash of their form. A bucket's count bounds that of
// each form in it. Further passes count exactly the forms in the fullest buckets, as many as fit in
// memory, until no bucket is left that could hold one of the top. One such pass is mostly enough.

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/zeebo/xxh3"
)

const (
	// mostBuckets take 128 MiB, and tell forms that occur a dozen times from the rest in a hundred million matches.
	mostBuckets = 1 << 25
	// fewForms are counted at once, with no buckets: their map is as quick as a second pass, and takes 24 MiB at most.
	fewForms = 1 << 18
	// bytesPerForm is an entry of a map that has just doubled.
	bytesPerForm = 96
	// fullBucket is where a bucket stops counting, so that threads do not fight over the commonest.
	fullBucket = 1 << 16
)

// A Form is one way in which a pattern's wildcards were filled.
type Form struct {
	Text  string `json:"form"` // tokens with a space between them
	Count uint64 `json:"count"`
}

func compareForms(a, b Form) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Text, b.Text))
}

// Forms returns the top distinct matches, by falling count and then by their bytes.
// A top of 0 means 10, and [math.MaxInt] all. Beside those it keeps to the memory budget, by reading the matches more often.
func (s *Search) Forms(ctx context.Context, top int, opts job.Options) ([]Form, error) {
	top, err := topk.Size(top)
	if err != nil {
		return nil, err
	}
	if phrase, ok := s.onlyForm(); ok {
		count, err := s.Count(ctx, opts)
		if count == 0 || err != nil {
			return nil, err
		}
		return []Form{{phrase, count}}, nil
	}
	c := &formCounter{Search: s.reading(len(s.terms)), threads: opts.Workers()}
	c.best.Reset(top, compareForms)
	err = s.ix.Use(func() error {
		if len(s.terms) == 1 && s.part == nil && c.own == nil {
			return c.offerWords(ctx)
		}
		return c.offerMatches(ctx, top, int(opts.Budget()))
	})
	if err != nil {
		return nil, err
	}
	return c.best.Sorted(), nil
}

// onlyForm returns the pattern's tokens, if it has no wildcard and no alternative.
func (s *Search) onlyForm() (form string, ok bool) {
	var words []string
	for _, t := range s.terms {
		if !t.isLiteral() || len(t.words) != 1 {
			return "", false
		}
		words = append(words, t.words[0])
	}
	return strings.Join(words, " "), true
}

type formCounter struct {
	*Search
	threads int
	best    topk.Heap[Form]
}

// offerWords offers the forms of a single term, whose counts are stored.
func (c *formCounter) offerWords(ctx context.Context) error {
	lexicon := c.ix.Lexicon()
	set, err := c.terms[0].idsIn(ctx, lexicon.Table)
	for id := range set.all() {
		if worst, _ := c.best.Worst(); lexicon.Count(id) < worst.Count { // and so are all later ids'
			break
		}
		c.best.Offer(Form{lexicon.Word(id), lexicon.Count(id)})
	}
	return err
}

// offerMatches offers every form that may be among the top. Half the memory is for buckets, and half for forms.
func (c *formCounter) offerMatches(ctx context.Context, top, memory int) error {
	room := max(1, memory/2/bytesPerForm)
	if c.visits <= uint64(min(room, max(fewForms, top))) {
		return c.countExactly(ctx, func(uint64) bool { return true })
	}
	counts := make([]atomic.Uint32, 1<<(bits.Len64(min(c.visits, uint64(memory/2/4), mostBuckets)|1)-1))
	mask := uint64(len(counts) - 1)
	var matches uint64
	err := c.each(ctx, c.threads,
		func(r *reader, starts []uint64) {
			var buckets [64]uint32 // a batch, whose cache misses overlap
			for batch := range slices.Chunk(starts, len(buckets)) {
				for i, start := range batch {
					buckets[i] = uint32(c.hash(r, start).Lo & mask)
				}
				asm.Prefetch(counts, buckets[:len(batch)])
				for _, bucket := range buckets[:len(batch)] {
					if counts[bucket].Load() < fullBucket {
						counts[bucket].Add(1)
					}
				}
			}
		},
		func(starts []uint64) error {
			matches += uint64(len(starts))
			return nil
		})
	// A hash spreads distinct forms evenly, so a bucket has about its share of the matches at most.
	fitting := max(1, room/int(1+matches/uint64(len(counts))))
	const spare = 1024 // buckets in the first pass, beside the top's. Few keep its map in a cache.
	const growth = 64  // from pass to pass, so that three reach all the buckets
	for n := min(fitting, spare+2*min(top, fitting)); err == nil; n = min(fitting, growth*n) {
		chosen, fullestLeft := takeFullest(counts, n)
		err = c.countExactly(ctx, func(hash uint64) bool { return chosen[hash&mask/64]>>(hash&mask%64)&1 != 0 })
		if worst, _ := c.best.Worst(); fullestLeft == 0 || fullestLeft < min(worst.Count, fullBucket) {
			break
		}
	}
	return err
}

func (c *formCounter) hash(r *reader, start uint64) xxh3.Uint128 {
	return xxh3.Hash128(offheap.Bytes(r.read(start, start+c.length())))
}

// takeFullest empties the n fullest buckets, and returns a bit for each of them and the highest count that is left.
func takeFullest(counts []atomic.Uint32, n int) (chosen []uint64, fullestLeft uint64) {
	sizes := make([]int, fullBucket+1) // how many buckets have each count
	for i := range counts {
		sizes[min(counts[i].Load(), fullBucket)]++
	}
	least := fullBucket
	for ; least > 1 && sizes[least] < n; least-- {
		n -= sizes[least]
	}
	chosen = make([]uint64, (len(counts)+63)/64)
	for i := range counts {
		count := int(min(counts[i].Load(), fullBucket))
		if count < least || count == least && n == 0 {
			fullestLeft = max(fullestLeft, uint64(count))
			continue
		}
		if count == least {
			n--
		}
		chosen[i/64] |= 1 << (i % 64)
		counts[i].Store(0)
	}
	return chosen, fullestLeft
}

// A formCount stands for a form by the position of one of its matches.
type formCount struct{ start, count uint64 }

// countExactly counts and offers the forms whose hash is wanted.
func (c *formCounter) countExactly(ctx context.Context, wanted func(hash uint64) bool) error {
	// Threads seldom wait for one of so many maps, which together hold each form once.
	var shards [256]struct {
		sync.Mutex
		forms map[xxh3.Uint128]formCount
	}
	err := c.each(ctx, c.threads, func(r *reader, starts []uint64) {
		for _, start := range starts {
			hash := c.hash(r, start)
			if !wanted(hash.Lo) {
				continue
			}
			shard := &shards[uint8(hash.Hi)]
			shard.Lock()
			if shard.forms == nil {
				shard.forms = map[xxh3.Uint128]formCount{}
			}
			shard.forms[hash] = formCount{start, shard.forms[hash].count + 1}
			shard.Unlock()
		}
	}, nil)
	if err != nil {
		return err
	}
	for i := range shards {
		for _, form := range shards[i].forms {
			if err := ctx.Err(); err != nil {
				return err
			}
			if worst, _ := c.best.Worst(); form.count >= worst.Count { // or it need not be spelled
				c.best.Offer(Form{c.spell(form.start), form.count})
			}
		}
	}
	return nil
}

func (c *formCounter) spell(start uint64) string {
	var text []byte
	for position := start; position < start+c.length(); position++ {
		text = append(append(text, ' '), c.ix.TokenAt(position)...)
	}
	return string(text[1:])
}
