// Package option respells the options that messages name, for each interface.
//
// The engine knows nothing of its callers, so a remedy names the Go field, as in
// "give Format.Encoding=latin1". The command shows "give --encoding latin1", and
// the C library "give format.encoding=latin1".
package option

import "strings"

// names lists every option that a message of the engine may name.
var names = []struct{ inGo, flag, json string }{
	{"Format.Columns", "columns", "format.columns"},
	{"Format.Dedup", "dedup", "format.dedup"},
	{"Format.Docs", "docs", "format.docs"},
	{"Format.Encoding", "encoding", "format.encoding"},
	{"Format.IDField", "id-field", "format.id_field"},
	{"Format.Layout", "input-format", "format.layout"},
	{"Format.TagField", "tag-field", "format.tag_field"},
	{"Format.TextFields", "text-field", "format.text_fields"},
	{"Rules.KeepCase", "keep-case", "format.keep_case"},
	{"Rules.Tokenizer", "tokenizer", "format.tokenizer"},
	{"Options.Memory", "memory", "memory"},
	{"Settings.Core", "core", "settings.core"},
	{"Settings.Dims", "dims", "settings.dims"},
	{"Settings.MaxContext", "max-context", "settings.max_context"},
	{"Settings.MinContext", "min-context", "settings.min_context"},
	{"Settings.MinCount", "min-count", "settings.min_count"},
	{"ReadOptions.Encoding", "encoding", "encoding"},
	{"ReadOptions.Word", "word", "word"},
	{"MergeOptions.Distinct", "distinct", "distinct"},
	{"MergeOptions.Force", "force", "force"},
	{"index.Append", "append", "append"},
	{"index.Force", "force", "force"},
	{"space.BuildLike", "like", "like"},
}

// AsFlags returns a message with its options as the command takes them.
func AsFlags(message string) string {
	for _, name := range names {
		message = strings.ReplaceAll(message, name.inGo+"=", "--"+name.flag+" ")
		message = strings.ReplaceAll(message, name.inGo, "--"+name.flag)
	}
	return message
}

// AsJSON returns a message with its options as a JSON request holds them.
func AsJSON(message string) string {
	for _, name := range names {
		message = strings.ReplaceAll(message, name.inGo, name.json)
	}
	return message
}
