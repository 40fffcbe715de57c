// Package eval scores models against people's judgements. For word vectors
// there are three tests: choosing a synonym ([Synonyms]), agreeing with
// similarity ratings ([Similarity]) and completing analogies ([Analogy]).
// Text vectors are scored against ratings too ([Sentences]).
//
// Every score comes with its coverage, because a model that knows few words
// is only asked the easy questions. A test that a model cannot take at all is
// an error, and no score is NaN. Scores are fractions, not percentages.
//
// Tests' files are read as they were published, and as a spreadsheet saves
// them. Cells are separated by tabs, bars, semicolons, commas or spaces, and
// may be quoted. Blank rows, titles, a header and lines that begin with # are
// skipped; quote a first word that begins with #. A row that may be either a
// title or faulty data is an error. Words are passed to the model as written;
// [FoldCase] makes a space ignore their case.
package eval
