package eval

// The columns of a ratings file are told apart by what they hold. The first
// two that are not mostly numbers are the words. Of the others, the rating is
// the one that the caller names, the only one of numbers (a row counter aside),
// or the only one with a rating's heading. Anything else is refused.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	wordHeadings  = regexp.MustCompile(`(?i)\bword[ _]?[12]\b.*\bword[ _]?[12]\b`)
	ratingHeading = regexp.MustCompile(`(?i)^(simlex-?999|(human|mean|average|gold|sim|similarity|relatedness|rating|score|[ _()])+)$`)
	brokenNumber  = regexp.MustCompile(`(?i)^([-+.?#].*|.*\p{Nd}.*|n/?a|nan|inf|null|none)$`)
	ratingWord    = regexp.MustCompile(`(?i)sim|rating|score|human|mean|related`)
	// groupedNumber has a comma that may mark either decimals or thousands.
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// lemmaSuffix is the part of speech in the lemma form of MEN.
	lemmaSuffix = regexp.MustCompile(`.-[nvj]$`)
)

// ReadRatings reads pairs of words with their ratings, such as SimLex-999,
// WordSim-353 or MEN. column is the heading of the ratings, or their column's
// number from 1; if it is empty they are found, unless that would be a guess.
// If every word ends in -n, -v or -j, those parts of speech are dropped.
func ReadRatings(path, column string) ([]RatedPair, error) {
	s, err := readTable(path, 3)
	if err != nil {
		return nil, err
	}
	headings, err := s.takeRatingsHeader()
	if err != nil {
		return nil, err
	}
	words, numbers := s.classifyColumns(len(headings))
	rating, err := s.ratingColumn(headings, numbers, column)
	if err != nil {
		return nil, err
	}
	var pairs []RatedPair
	for _, row := range s.rows {
		if n := len(row.cells); n > len(headings) || n <= max(words[1], rating) || s.spaced && n < len(headings) {
			return nil, s.errorf(row, "expected %d cells, with two words and a rating, found %q", len(headings), row.cells)
		}
		pair, ok := RatedPair{A: row.cells[words[0]], B: row.cells[words[1]]}, false
		if pair.Rating, ok = parseRating(row.cells[rating]); !ok {
			return nil, s.errorf(row, "the rating %q is not a number", row.cells[rating])
		}
		if pair.A == "" || pair.B == "" {
			return nil, s.errorf(row, "a word is missing")
		}
		pairs = append(pairs, pair)
	}
	if err := s.checkDecimalCommas(rating); err != nil {
		return nil, err
	}
	dropLemmaSuffixes(pairs)
	return pairs, nil
}

func parseRating(cell string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.Replace(strings.Replace(cell, ",", ".", 1), "−", "-", 1), 64)
	return x, err == nil && isFinite(x)
}

func isRating(cell string) bool {
	_, ok := parseRating(cell)
	return ok
}

// takeRatingsHeader drops the rows above the data, and returns a heading for
// each column: an empty one if the file has none.
func (s *table) takeRatingsHeader() ([]string, error) {
	first := slices.IndexFunc(s.rows, func(row tableRow) bool {
		if len(row.cells) > 3 && wordHeadings.MatchString(strings.Join(row.cells, " ")) {
			return false // WordSim-353 heads its raters' columns with numbers
		}
		return len(row.cells) >= 3 && slices.ContainsFunc(row.cells, isRating)
	})
	if first < 0 {
		return nil, fmt.Errorf("%s: no line has two words and a rating", s.path)
	}
	above, width := s.rows[:first], len(s.rows[first].cells)
	s.rows = s.rows[first:]
	headings := make([]string, width)
	for i, row := range above {
		n := len(row.cells)
		switch {
		case n == 3 && width == 3 && hasBrokenRating(row):
			return nil, s.errorf(row, "the rating %q is not a number", row.cells[2])
		case i == first-1 && n == 2 && width == 3 && row.line+1 == s.rows[0].line:
			return nil, s.errorf(row, "the rating is missing; if this is a title, begin it with #")
		case n == width || n > width && !s.spaced:
			headings = row.cells
		}
	}
	return headings, nil
}

// hasBrokenRating reports whether a row of three cells was meant as data rather than a header.
func hasBrokenRating(row tableRow) bool {
	return brokenNumber.MatchString(row.cells[2]) && !ratingWord.MatchString(row.cells[2]) &&
		!wordHeadings.MatchString(strings.Join(row.cells, " "))
}

// classifyColumns returns the columns of the two words, and those of numbers.
func (s *table) classifyColumns(width int) (words, numbers []int) {
	lead := make([]int, width) // numbers less words
	filled := make([]bool, width)
	for _, row := range s.rows {
		for c, cell := range row.cells[:min(width, len(row.cells))] {
			filled[c] = filled[c] || cell != ""
			if isRating(cell) {
				lead[c]++
			} else if cell != "" {
				lead[c]--
			}
		}
	}
	for c := range width {
		if filled[c] && lead[c] >= 0 {
			numbers = append(numbers, c)
		} else if filled[c] {
			words = append(words, c)
		}
	}
	if len(words) < 2 || len(numbers) == 0 { // the words are item ids, or the ratings are broken
		words, numbers = []int{0, 1}, nil
		for c := 2; c < width; c++ {
			numbers = append(numbers, c)
		}
	}
	return words[:2], numbers
}

func (s *table) ratingColumn(headings []string, numbers []int, name string) (int, error) {
	keep := func(match func(c int) bool) []int {
		return slices.DeleteFunc(slices.Clone(numbers), func(c int) bool { return !match(c) })
	}
	problem := "several columns could hold the ratings"
	found := numbers
	if name != "" {
		problem = fmt.Sprintf("%q does not name one column of numbers", name)
		found = keep(func(c int) bool { return strings.EqualFold(headings[c], name) })
		if len(found) == 0 {
			found = keep(func(c int) bool { return strconv.Itoa(c+1) == name })
		}
	} else if len(found) > 1 {
		found = keep(func(c int) bool { return c > 0 || !s.countsRows(c) })
		if len(found) > 1 {
			found = keep(func(c int) bool { return ratingHeading.MatchString(headings[c]) })
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	var names []string
	for _, c := range numbers {
		names = append(names, strings.TrimSuffix(fmt.Sprintf("%d %q", c+1, headings[c]), ` ""`))
	}
	return 0, fmt.Errorf("%s: %s: name the rating column, out of %s", s.path, problem, strings.Join(names, ", "))
}

// countsRows reports whether the column numbers the rows, from 0 or 1.
func (s *table) countsRows(c int) bool {
	start := 1
	if s.rows[0].cells[c] == "0" {
		start = 0
	}
	for i, row := range s.rows {
		if row.cells[c] != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// checkDecimalCommas refuses a column whose commas may separate thousands,
// where that would change the order of the ratings.
func (s *table) checkDecimalCommas(c int) error {
	var doubtful *tableRow
	var plain bool
	for i, row := range s.rows {
		switch cell := row.cells[c]; {
		case groupedNumber.MatchString(cell):
			doubtful = &s.rows[i]
		case strings.Contains(cell, ","):
			return nil
		default:
			plain = true
		}
	}
	if doubtful != nil && plain {
		return s.errorf(*doubtful, "the comma in %q may mark decimals or thousands: write a point for decimals, and nothing for thousands", doubtful.cells[c])
	}
	return nil
}

func dropLemmaSuffixes(pairs []RatedPair) {
	if slices.ContainsFunc(pairs, func(p RatedPair) bool { return !allMatch(lemmaSuffix, []string{p.A, p.B}) }) {
		return
	}
	for i, p := range pairs {
		pairs[i].A, pairs[i].B = p.A[:len(p.A)-2], p.B[:len(p.B)-2]
	}
}
