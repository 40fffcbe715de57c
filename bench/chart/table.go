package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

// A point is a row of the table.
type point struct {
	system, corpus    string
	threads           int
	seconds, spearman float64
	detail            string // each file of ratings, with its score and coverage
}

var header = []string{"system", "corpus", "threads", "seconds", "spearman", "detail"}

func (p point) cells() []string {
	return []string{p.system, p.corpus, strconv.Itoa(p.threads), fmt.Sprintf("%.3f", p.seconds), fmt.Sprintf("%.2f", p.spearman), p.detail}
}

// put replaces the point of the same system and corpus, or adds one.
func put(points []point, p point) []point {
	if i := slices.IndexFunc(points, func(old point) bool { return old.system == p.system && old.corpus == p.corpus }); i >= 0 {
		points[i] = p
		return points
	}
	return append(points, p)
}

func readTable(path string) (points []point, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = '\t'
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if len(rows) == 0 || !slices.Equal(rows[0], header) {
		return nil, fmt.Errorf("%s: the first line must be %q, with tabs between", path, header)
	}
	for i, row := range rows[1:] {
		p := point{system: row[0], corpus: row[1], detail: row[5]}
		var errs [3]error
		p.threads, errs[0] = strconv.Atoi(row[2])
		p.seconds, errs[1] = strconv.ParseFloat(row[3], 64)
		p.spearman, errs[2] = strconv.ParseFloat(row[4], 64)
		if _, ok := systems[p.system]; !ok || errors.Join(errs[:]...) != nil || !(p.seconds > 0 && p.seconds < 1e9 && math.Abs(p.spearman) <= 100) {
			return nil, fmt.Errorf("%s: row %d: expected one of %s, a time above 0 and a score up to 100", path, i+1, systemNames())
		}
		points = append(points, p)
	}
	return points, nil
}

func writeTable(path string, points []point) error {
	rows := [][]string{header}
	for _, p := range points {
		rows = append(rows, p.cells())
	}
	var data bytes.Buffer
	w := csv.NewWriter(&data)
	w.Comma = '\t'
	if err := w.WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
