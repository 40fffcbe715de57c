package main

// A feature is one job, as the command is asked for it. [inputs.run] fills in the {names}.
type feature struct {
	name    string
	prepare string // a command that runs first, and is not timed
	command string
}

var features = []feature{
	{name: "version", command: "version"},
	{name: "index", command: "index {text} -o {out}/x"},
	{name: "append 1%", prepare: "merge {index} {in}/more.index -o {out}/x", command: "index {in}/last -o {out}/x --append"},
	{name: "merge", command: "merge {index} {in}/more.index -o {out}/x"},
	{name: "check index", command: "check {index}"},
	{name: "check space", command: "check {space}"},
	{name: "info", command: "info {space}"},

	{name: "build", command: "build {text} -o {out}/x"},
	{name: "build ri2001", command: "build {text} -o {out}/x --preset ri2001"},
	{name: "build lsa", command: "build {text} -o {out}/x --preset lsa"},
	{name: "build stems", command: "build {text} -o {out}/x --stem {language}"},
	{name: "build phrases", command: "build {text} -o {out}/x --phrases"},
	{name: "build tags", command: "build {text} -o {out}/x --pos"},
	{name: "build like", command: "build {text} -o {out}/x --like {space}"},
	{name: "drift", command: "drift {in}/earlier {in}/later --docs line"},

	{name: "shrink", command: "shrink {space} -o {out}/x"},
	{name: "export text", command: exportText},
	{name: "import text", prepare: exportText, command: "import {out}/vectors -o {out}/x --format word2vec"},
	{name: "export binary", command: exportBinary},
	{name: "import binary", prepare: exportBinary, command: "import {out}/vectors -o {out}/x --format word2vec-bin"},
	{name: "export npy", command: exportNpy},
	{name: "import npy", prepare: exportNpy, command: "import {out}/vectors -o {out}/x --format npy --words {out}/words"},

	{name: "vector", command: "vector {space} {word}"},
	{name: "cosine", command: "cosine {space} {word} {second}"},
	{name: "similar", command: "similar {space} {word}"},
	{name: "similar all", command: "similar {space} --all --limit 50000"},
	{name: "similar why", command: "similar {space} {word} {second} --why --index {index}"},
	{name: "analogy", command: "analogy {space} {word} {second} {third}"},
	{name: "embed", command: "embed {space} --texts {text} -o {out}/x"},
	{name: "nearest 1%", command: "nearest {space} --texts {in}/more --among {text}"},
	{name: "expect", command: "expect {index} {gap}"},
	{name: "expect distance", command: "expect {index} {gap} --model distance"},
	{name: "surprisal", command: "surprisal {index} {passage}"},
	{name: "substitute", command: "substitute {index} --space {space} {marked}"},
	{name: "concordance", command: "concordance {index} {word}"},
	{name: "collocates", command: "concordance {index} {word} --collocates"},
	{name: "frequencies", command: "frequencies {index}"},
	{name: "keywords", command: "keywords {in}/more.index {index}"},
	{name: "document", command: "document {index} 1"},
	{name: "search", command: "search {index} --space {space} {words}"},
	{name: "senses induce", command: "senses induce {word} --index {index} --space {space}"},
}

const (
	exportText   = "export {space} -o {out}/vectors --format word2vec"
	exportBinary = "export {space} -o {out}/vectors --format word2vec-bin"
	exportNpy    = "export {space} -o {out}/vectors --format npy --words {out}/words"
)
