package eval

// SemEval-2007 task 10, as Melamud prepared it, is three files:
//
//	sentences   lemma.pos, id, the word's index from 0, and the tokens, between tabs
//	gold        lemma.pos id :: substitute votes;substitute votes;
//	candidates  lemma.pos::substitute;substitute

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

var tabs = lazy.Regexp(` *\t *`)

// ReadSubstitution reads a lexical substitution test. As is usual, substitutes
// with a space or a hyphen are dropped, and then so are the sentences that have
// no gold substitute; skipped counts those.
func ReadSubstitution(sentences, gold, candidates string) (items []SubstitutionItem, skipped int, err error) {
	pools, err := readKeyed(candidates, "lemma.pos::substitute;substitute", parsePool)
	if err != nil {
		return nil, 0, err
	}
	answers, err := readKeyed(gold, "lemma.pos id :: substitute votes;substitute votes", parseVotes)
	if err != nil {
		return nil, 0, err
	}
	// This is not a spreadsheet's file: quotes are tokens, and the published test set has a few bytes that are not UTF-8.
	s, err := sheet.ReadFile(sentences)
	if err != nil {
		return nil, 0, err
	}
	s.Cut(sheet.Whole)
	for _, row := range s.Rows {
		cells := tabs().Split(row.Cells[0], -1)
		if len(cells) != 4 {
			return nil, 0, s.Unexpected(row, "lemma.pos, an id, the word's index and the sentence, between tabs")
		}
		name := cells[0]
		tokens := strings.Fields(cells[3])
		at, err := strconv.Atoi(cells[2])
		if err != nil || at < 0 || at >= len(tokens) {
			return nil, 0, s.Errorf(row, "the word's index must be from 0 to %d, not %.60q", len(tokens)-1, cells[2])
		}
		votes := answers[name+" "+cells[1]]
		if len(votes) == 0 {
			skipped++
			continue
		}
		lemma, tags, _ := strings.Cut(name, ".")
		tag, _, _ := strings.Cut(tags, ".") // of bar.n.v, the first
		pool, found := pools[strings.TrimSuffix(lemma+"."+tag, ".")]
		if !found {
			return nil, 0, s.Errorf(row, "%s has no candidates for %s", candidates, name)
		}
		items = append(items, SubstitutionItem{lemma, joinTokens(tokens[:at]), joinTokens(tokens[at+1:]), pool, votes})
	}
	if len(items) == 0 {
		return nil, 0, fmt.Errorf("%s has no substitutes for any sentence of %s", gold, sentences)
	}
	return items, skipped, nil
}

// joinTokens undoes the Treebank's splitting of clitics, as in "do n't".
func joinTokens(tokens []string) string {
	var joined strings.Builder
	for i, token := range tokens {
		if i > 0 && !slices.Contains([]string{"n't", "'s", "'re", "'ve", "'ll", "'d", "'m"}, token) {
			joined.WriteByte(' ')
		}
		joined.WriteString(token)
	}
	return joined.String()
}

// readKeyed reads lines of a key, two colons, and a list with semicolons.
func readKeyed[T any](path, layout string, parse func(list []string) (T, bool)) (map[string]T, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	values := map[string]T{}
	for _, row := range s.Rows {
		key, rest, found := strings.Cut(row.Text, "::")
		list := slices.DeleteFunc(sheet.Cells(rest, ';'), func(cell string) bool { return cell == "" })
		value, ok := parse(list)
		if !found || !ok {
			return nil, s.Unexpected(row, strconv.Quote(layout))
		}
		key = strings.Join(strings.Fields(key), " ")
		if _, again := values[key]; again {
			return nil, s.Errorf(row, "%s is listed twice: keep one", key)
		}
		values[key] = value
	}
	return values, nil
}

func isPhrase(substitute string) bool { return strings.ContainsAny(substitute, " -") }

func parsePool(list []string) ([]string, bool) {
	slices.Sort(list)
	return slices.Compact(slices.DeleteFunc(list, isPhrase)), true
}

func parseVotes(list []string) (map[string]int, bool) {
	votes := map[string]int{}
	for _, element := range list {
		cut := strings.LastIndexAny(element, " \t")
		n, err := strconv.Atoi(element[cut+1:])
		if err != nil || n < 1 {
			return nil, false
		}
		if substitute := strings.TrimSpace(element[:max(0, cut)]); substitute != "" && !isPhrase(substitute) {
			votes[substitute] += n
		}
	}
	return votes, true
}
