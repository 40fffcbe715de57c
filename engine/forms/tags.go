package forms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A Tagger finds parts of speech. Package tagger has one for English.
type Tagger interface {
	// Tag returns a tag that [Class] knows for each token of a sentence,
	// punctuation included. It is called by many goroutines at once.
	Tag(sentence []string) ([]string, error)
}

// Tag returns a new corpus whose words are spelled word/CLASS, and whose
// punctuation has no tags. A corpus that is tagged keeps its own tags, reduced
// by [Class], and needs no tagger.
func Tag(ctx context.Context, corpus *index.Corpus, tagger Tagger, opts job.Options) (*index.Corpus, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	rules := corpus.Rules
	if rules.Tagged {
		if err := checkTags(stream, rules); err != nil {
			return nil, err
		}
		return respell(ctx, stream, rules, opts, func(token string) string {
			word, tag := text.SplitTag(token)
			if !rules.IsWord(token) {
				return word
			}
			class, _ := Class(tag)
			return JoinClass(word, class)
		})
	}
	if tagger == nil {
		return nil, errors.New("the corpus has no parts of speech, and no tagger was given")
	}
	const n = uint32(len(classes)) // a tagged word's id is the word's times n, plus its class
	scratches := make([]struct {
		sentence []string
		classOf  map[string]uint32 // of each tag that has been met
	}, opts.Workers())
	for i := range scratches {
		scratches[i].classOf = map[string]uint32{}
	}
	rules.Tagged = true
	return stream.Rewrite(ctx, index.Rewriter{
		Stage: "tagging", Rules: rules, IDs: len(stream.Words) * len(classes),
		Passage: func(worker int, dst, passage []uint32, _ uint64) ([]uint32, error) {
			sentence, classOf := scratches[worker].sentence[:0], scratches[worker].classOf
			for i, id := range passage {
				token := stream.Words[id]
				sentence = append(sentence, token)
				if token != "." && token != "?" && token != "!" && i+1 < len(passage) {
					continue
				}
				tags, err := tagger.Tag(sentence)
				if err != nil {
					return nil, err
				} else if len(tags) != len(sentence) {
					return nil, fmt.Errorf("the tagger gave %d tags for %d tokens", len(tags), len(sentence))
				}
				for k, id := range passage[i+1-len(sentence) : i+1] {
					class, met := classOf[tags[k]]
					if !met {
						name, _ := Class(tags[k])
						class = uint32(slices.Index(classes[:], name))
						classOf[tags[k]] = class
					}
					dst = append(dst, id*n+class)
				}
				sentence = sentence[:0]
			}
			scratches[worker].sentence = sentence
			return dst, nil
		},
		Spell: func(id uint32) string {
			token := stream.Words[id/n]
			if !corpus.Rules.IsWord(token) {
				return token
			}
			return JoinClass(token, classes[id%n])
		},
	}, opts)
}

// checkTags refuses a corpus where most words would get the class X for want of a known tag.
func checkTags(stream *index.Stream, rules text.Rules) error {
	var words, lost uint64
	unknown := map[string]uint64{}
	for id, token := range stream.Words {
		if !rules.IsWord(token) {
			continue
		}
		words += stream.Counts[id]
		_, tag := text.SplitTag(token)
		if _, known := Class(tag); !known {
			lost += stream.Counts[id]
			unknown[tag] += stream.Counts[id]
		}
	}
	if lost <= words*2/3 { // of some tag sets only the content words are known, and they are over a third of a text
		return nil
	}
	commonest := slices.MinFunc(slices.Collect(maps.Keys(unknown)), func(a, b string) int {
		return cmp.Or(cmp.Compare(unknown[b], unknown[a]), cmp.Compare(a, b))
	})
	return fmt.Errorf("%d of the corpus's %d words have no tag or an unknown one, most often %q: use Universal Dependencies or Penn Treebank tags", lost, words, commonest)
}

// Untag returns a new corpus with the words of a tagged one.
func Untag(ctx context.Context, corpus *index.Corpus, opts job.Options) (*index.Corpus, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	rules := corpus.Rules
	rules.Tagged = false
	return respell(ctx, stream, rules, opts, corpus.Rules.Bare)
}

func respell(ctx context.Context, stream *index.Stream, rules text.Rules, opts job.Options, spell func(token string) string) (*index.Corpus, error) {
	return stream.Rewrite(ctx, index.Rewriter{
		Stage: "reading tags", Rules: rules, IDs: len(stream.Words),
		Passage: func(_ int, dst, passage []uint32, _ uint64) ([]uint32, error) { return append(dst, passage...), nil },
		Spell:   func(id uint32) string { return spell(stream.Words[id]) },
	}, opts)
}
