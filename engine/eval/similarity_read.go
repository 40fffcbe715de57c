package eval

// The columns of a ratings file are told apart by what they hold. The first
// two that are not mostly numbers are the words. Of the others, the rating is
// the one that the caller names, the only one of numbers (a row counter aside),
// or the only one with a rating's heading. Anything else is refused.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

var (
	wordHeadings  = lazy.Regexp(`(?i)\b(w|word|wort|mot|term)[ _]?[12]\b.*\b(w|word|wort|mot|term)[ _]?[12]\b`)
	brokenNumber  = lazy.Regexp(`(?i)^([-+.?#].*|n/?a|nan|inf|null|none)$`)
	ratingWord    = lazy.Regexp(`(?i)sim|rat(ing|er)|score|human|mean|related|gold|average|avg|value|mark|judg|label`)
	ratingHeading = lazy.Regexp(`(?i)^(simlex-?999|(human|mean|average|gold|sim|similarity|relatedness|rating|score|[ _()])+)$`)
	// groupedNumber has a comma that may mark either decimals or thousands.
	groupedNumber = lazy.Regexp(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// lemmaSuffix is the part of speech in the lemma form of MEN.
	lemmaSuffix = lazy.Regexp(`.-[nvj]$`)
)

// ReadRatings reads pairs of words with their ratings, such as SimLex-999,
// WordSim-353 or MEN. column is the heading of the ratings, or their column's
// number from 1; if it is empty they are found, unless that would be a guess.
// If every word ends in -n, -v or -j, those parts of speech are dropped.
func ReadRatings(path, column string) ([]RatedPair, error) {
	s, err := sheet.OpenTable(path, 3)
	if err != nil {
		return nil, err
	}
	header, err := s.Start(sheet.Layout{
		Expected: "two words and a rating, or a header such as word1, word2, score",
		IsRow:    func(cells []string) bool { return len(cells) >= 3 && slices.ContainsFunc(cells, sheet.IsNumber) },
		IsHeader: func(cells []string) bool { return isRatingsHeader(cells, column) },
	})
	if err != nil {
		return nil, err
	}
	headings := header.Cells
	if width := len(s.Rows[0].Cells); len(headings) < width || len(headings) > width && s.Separator == sheet.Spaces {
		headings = make([]string, width)
	}
	words, numbers := classifyColumns(s.Rows, len(headings))
	rating, err := ratingColumn(s, headings, numbers, column)
	if err != nil {
		return nil, err
	}
	// Raters' columns may be ragged. But an extra cell after a last column of ratings may be their decimals.
	ragged := column != "" && rating > words[1] && (s.Separator != ',' || rating < len(headings)-1)
	var pairs []RatedPair
	for _, row := range s.Rows {
		n := len(row.Cells)
		if n <= max(words[1], rating) || !ragged && (n > len(headings) || n < len(headings) && s.Separator == sheet.Spaces) {
			return nil, s.Unexpected(row, fmt.Sprintf("%d cells, with two words and a rating", len(headings)))
		}
		value, ok := sheet.Number(row.Cells[rating])
		if !ok {
			return nil, s.Errorf(row, "the rating %.60q is not a number: correct it, or remove the row", row.Cells[rating])
		}
		pair := RatedPair{row.Cells[words[0]], row.Cells[words[1]], value}
		if pair.A == "" || pair.B == "" {
			return nil, s.Errorf(row, "a word is missing: add it, or remove the row")
		}
		pairs = append(pairs, pair)
	}
	if err := checkDecimalCommas(s, rating); err != nil {
		return nil, err
	}
	dropLemmaSuffixes(pairs)
	return pairs, nil
}

// isRatingsHeader needs a name that it knows in a narrow table, for any three words could be a row with a faulty rating.
func isRatingsHeader(cells []string, column string) bool {
	switch {
	case len(cells) < 3:
		return false
	case wordHeadings().MatchString(strings.Join(cells, " ")):
		return len(cells) > 3 || !sheet.IsNumber(cells[2]) // WordSim-353 heads its raters' columns with numbers
	case slices.ContainsFunc(cells, sheet.IsNumber) || slices.ContainsFunc(cells[2:], brokenNumber().MatchString):
		return false
	}
	return len(cells) > 3 || ratingWord().MatchString(cells[2]) || strings.EqualFold(cells[2], column)
}

// classifyColumns returns the columns of the two words, and those of numbers.
func classifyColumns(rows []sheet.Row, width int) (words, numbers []int) {
	for c := range width {
		var filled, numeric int
		for _, row := range rows {
			if c < len(row.Cells) && row.Cells[c] != "" {
				filled++
				if sheet.IsNumber(row.Cells[c]) {
					numeric++
				}
			}
		}
		if 2*numeric < filled {
			words = append(words, c)
		} else if filled > 0 {
			numbers = append(numbers, c)
		}
	}
	if len(words) >= 2 && len(numbers) > 0 {
		return words[:2], numbers
	}
	numbers = nil // the words are item ids, or the ratings are broken
	for c := 2; c < width; c++ {
		numbers = append(numbers, c)
	}
	return []int{0, 1}, numbers
}

func ratingColumn(s *sheet.Sheet, headings []string, numbers []int, name string) (int, error) {
	problem := "several columns could hold the ratings"
	tests := []func(c int) bool{
		func(c int) bool { return c > 0 || len(numbers) == 1 || !countsRows(s.Rows) },
		func(c int) bool { return ratingHeading().MatchString(headings[c]) },
	}
	if name != "" {
		problem = fmt.Sprintf("%q does not name one column of numbers", name)
		tests[0] = func(c int) bool { return strings.EqualFold(headings[c], name) }
		tests[1] = func(c int) bool { return strconv.Itoa(c+1) == name }
	}
	for _, test := range tests {
		if found := slices.DeleteFunc(slices.Clone(numbers), func(c int) bool { return !test(c) }); len(found) == 1 {
			return found[0], nil
		}
	}
	var names []string
	for _, c := range numbers {
		names = append(names, strings.TrimSuffix(fmt.Sprintf("%d %q", c+1, headings[c]), ` ""`))
	}
	return 0, s.Errorf(s.Rows[0], "%s: name the rating column, out of %s", problem, strings.Join(names, ", "))
}

// countsRows reports whether the first column numbers the rows, from 0 or 1.
func countsRows(rows []sheet.Row) bool {
	start := 1
	if rows[0].Cells[0] == "0" {
		start = 0
	}
	for i, row := range rows {
		if row.Cells[0] != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// checkDecimalCommas refuses a column whose commas may separate thousands,
// where that would change the order of the ratings.
func checkDecimalCommas(s *sheet.Sheet, c int) error {
	grouped := func(row sheet.Row) bool { return groupedNumber().MatchString(row.Cells[c]) }
	decimal := func(row sheet.Row) bool { return strings.Contains(row.Cells[c], ",") && !grouped(row) }
	doubtful := slices.IndexFunc(s.Rows, grouped)
	if doubtful < 0 || all(s.Rows, grouped) || slices.ContainsFunc(s.Rows, decimal) {
		return nil
	}
	row := s.Rows[doubtful]
	return s.Errorf(row, "the comma in %q may mark decimals or thousands: write a point for decimals, and nothing for thousands", row.Cells[c])
}

func dropLemmaSuffixes(pairs []RatedPair) {
	if all(pairs, func(p RatedPair) bool { return lemmaSuffix().MatchString(p.A) && lemmaSuffix().MatchString(p.B) }) {
		for i, p := range pairs {
			pairs[i] = RatedPair{p.A[:len(p.A)-2], p.B[:len(p.B)-2], p.Rating}
		}
	}
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
