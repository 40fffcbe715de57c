package eval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// A SenseAnswer gives the senses of one instance of a word. In a key, any of
// them is right. From a system, they share the instance's credit equally.
type SenseAnswer struct {
	Word   string   `json:"word"`
	ID     string   `json:"id"`
	Senses []string `json:"senses"`
}

type instanceName struct{ word, id string }

func (a SenseAnswer) name() instanceName { return instanceName{a.Word, a.ID} }

var (
	keyFields  = []sheet.Field{{Names: "word lexelt lemma item"}, {Names: "id instance instanceid"}, {Names: "sense senseid label answer"}}
	keyComment = lazy.Regexp(`(^|[\s,;|])!!.*`)
)

// ReadSenseAnswers reads a key, or a system's answers, in Senseval's format: a
// word, an instance's id and its senses on each line. "!!" starts a comment.
// A header may name the columns word, id and sense, in any order.
func ReadSenseAnswers(path string) ([]SenseAnswer, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	for i, line := range s.Lines {
		s.Lines[i] = keyComment().ReplaceAllString(line, "")
	}
	s.Cut(sheet.Whole)
	if len(s.Rows) == 0 {
		return nil, nil
	}
	if err := s.Split(3); err != nil {
		return nil, err
	}
	if s.Separator == '\t' || s.Separator == sheet.Spaces { // tagging prints tabs only in the rows whose fields hold spaces
		for i, row := range s.Rows {
			for _, separator := range []rune{sheet.Spaces, '\t'} {
				if cells := sheet.Cells(row.Text, separator); len(cells) >= 3 {
					s.Rows[i].Cells = cells
				}
			}
		}
	}
	const expected = "a word, an instance's id and a sense"
	header, err := s.Start(sheet.Layout{
		Expected: expected,
		IsRow:    func(cells []string) bool { return len(cells) >= 3 },
		IsHeader: func(cells []string) bool { return len(cells) >= 3 && sheet.Columns(keyFields[1:2], cells) != nil },
	})
	if err != nil {
		return nil, err
	}
	// Under the usual header, as without one, a row may go on with more senses.
	if columns := sheet.Columns(keyFields, header.Cells); columns != nil && (len(header.Cells) > 3 || !slices.IsSorted(columns)) {
		s.Arrange(keyFields, columns, len(header.Cells))
	}
	var answers []SenseAnswer
	seen := map[instanceName]int{}
	for _, row := range s.Rows {
		cells := row.Cells
		if len(cells) < 3 || slices.Contains(cells, "") || row.Err != nil {
			return nil, s.Unexpected(row, expected)
		}
		answer := SenseAnswer{cells[0], cells[1], cells[2:]}
		if first := seen[answer.name()]; first > 0 {
			return nil, s.Errorf(row, "instance %s of %s is repeated: it was first on line %d", answer.ID, answer.Word, first)
		}
		seen[answer.name()] = row.Line
		answers = append(answers, answer)
	}
	return answers, nil
}

// A SenseScore is the result of [Senses].
type SenseScore struct {
	Instances int     `json:"instances"` // in the key
	Answered  int     `json:"answered"`
	Coverage  float64 `json:"coverage"`  // Answered / Instances
	Precision float64 `json:"precision"` // right / Answered
	Recall    float64 `json:"recall"`    // right / Instances: the accuracy
}

// errNoAnswers is the error for answers that share no instance with the key.
var errNoAnswers = errors.New("no instance of the key has an answer: the words and ids must match")

// Senses scores answers as Senseval's fine-grained scoring does. Answers for
// instances that are not in the key do not count.
func Senses(answers, key []SenseAnswer) (SenseScore, error) {
	score := SenseScore{Instances: len(key)}
	right := 0.0
	pairAnswers(answers, key, func(answer, truth SenseAnswer) {
		score.Answered++
		for _, sense := range answer.Senses {
			if slices.Contains(truth.Senses, sense) {
				right += 1 / float64(len(answer.Senses))
			}
		}
	})
	if score.Answered == 0 {
		return score, errNoAnswers
	}
	score.Coverage = share(score.Answered, len(key))
	score.Precision = share(right, score.Answered)
	score.Recall = share(right, len(key))
	return score, nil
}

// pairAnswers calls each for the instances that have an answer, in the key's order.
// Senseval-2's key names the word bar.n as bar, so either side may lack the part of speech.
func pairAnswers(answers, key []SenseAnswer, each func(answer, truth SenseAnswer)) {
	bare := func(a SenseAnswer) instanceName {
		lemma, _ := sense.PartOfSpeech(a.Word)
		return instanceName{lemma, a.ID}
	}
	given := make(map[instanceName]SenseAnswer, len(answers))
	for _, answer := range answers {
		given[bare(answer)] = answer
	}
	for _, answer := range answers {
		given[answer.name()] = answer
	}
	for _, truth := range key {
		answer, found := given[truth.name()]
		if other := given[bare(truth)]; !found && other.name() == bare(truth) {
			answer = other
		}
		if len(answer.Senses) > 0 && len(truth.Senses) > 0 {
			each(answer, truth)
		}
	}
}

// ErrorReduction returns the share of a baseline's errors that a system avoids.
// It is negative for a worse system, and 0 if the baseline makes no error.
func ErrorReduction(recall, baseline float64) float64 {
	if baseline >= 1 {
		return 0
	}
	return (recall - baseline) / (1 - baseline)
}

// A tally counts by name.
type tally map[string]float64

// most returns the name with the highest count, the first by its bytes.
func (t tally) most() string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(t)), func(a, b string) int { return cmp.Compare(t[a], t[b]) })
}

// entropy returns the entropy of the counts, times their sum.
func (t tally) entropy() float64 {
	counts := slices.Sorted(maps.Values(t)) // for a fixed order of addition
	sum := floats.Sum(counts)
	for i := range counts {
		counts[i] /= sum
	}
	return sum * stat.Entropy(counts)
}

func count[K comparable](tallies map[K]tally, key K, name string, weight float64) {
	if tallies[key] == nil {
		tallies[key] = tally{}
	}
	tallies[key][name] += weight
}

// MapClusters turns induced clusters into senses, as SemEval-2007 task 2 did.
// A cluster stands for the sense that its training instances have most often,
// or for the word's most frequent sense if it has none. The result answers for
// the instances of test whose word is in the training key.
func MapClusters(train, trainKey, test []SenseAnswer) (mapped []SenseAnswer) {
	ofCluster := map[instanceName]tally{}
	ofWord := map[string]tally{}
	pairAnswers(train, trainKey, func(answer, truth SenseAnswer) {
		for _, sense := range truth.Senses {
			count(ofCluster, instanceName{answer.Word, answer.Senses[0]}, sense, 1/float64(len(truth.Senses)))
			count(ofWord, answer.Word, sense, 1/float64(len(truth.Senses)))
		}
	})
	for _, answer := range test {
		senses := ofWord[answer.Word]
		if len(answer.Senses) > 0 && ofCluster[instanceName{answer.Word, answer.Senses[0]}] != nil {
			senses = ofCluster[instanceName{answer.Word, answer.Senses[0]}]
		}
		if senses != nil {
			mapped = append(mapped, SenseAnswer{answer.Word, answer.ID, []string{senses.most()}})
		}
	}
	return mapped
}

// VMeasure returns the harmonic mean of homogeneity and completeness (Rosenberg
// and Hirschberg, 2007) of each word's clusters, averaged with the words'
// numbers of instances as weights. An instance's first sense is its class.
func VMeasure(clusters, key []SenseAnswer) (float64, error) {
	classes, groups, cells := map[string]tally{}, map[string]tally{}, map[string]tally{} // for each word
	sizes := tally{}
	pairAnswers(clusters, key, func(answer, truth SenseAnswer) {
		count(classes, truth.Word, truth.Senses[0], 1)
		count(groups, truth.Word, answer.Senses[0], 1)
		count(cells, truth.Word, fmt.Sprintf("%q%q", truth.Senses[0], answer.Senses[0]), 1)
		sizes[truth.Word]++
	})
	if len(sizes) == 0 {
		return 0, errNoAnswers
	}
	var sum, instances float64
	for _, word := range slices.Sorted(maps.Keys(sizes)) {
		v := 1.0 // one class in one cluster
		if apart := classes[word].entropy() + groups[word].entropy(); apart > 0 {
			v = max(0, 2*(apart-cells[word].entropy())/apart) // twice the mutual information, over both entropies
		}
		sum += v * sizes[word]
		instances += sizes[word]
	}
	return sum / instances, nil
}
