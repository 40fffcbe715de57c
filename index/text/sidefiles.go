package text

// A data set comes with files that are not its text. Those in a folder are known
// by their names; a file that the user names is always read.

import (
	"io"
	"path/filepath"
	"regexp"
	"strings"
)

// A role is what an entry of a folder is for.
type role int

const (
	data       role = iota
	sideFile        // a tool's own record
	unfinished      // a shard that is still being written or fetched
	paperwork       // describes a data set, if the folder is one; otherwise it is text like any other
)

// roleOf returns the role that an entry's name shows.
func roleOf(name string) role {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch name {
	case "_success", "_metadata", "_common_metadata", "_delta_log", "_spark_metadata", // Spark, Hadoop and Dask
		"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "dataset-metadata.json", // Hugging Face and Kaggle
		"thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information", "__macosx", "__pycache__":
		return sideFile
	case "_temporary":
		return unfinished
	case "state.json":
		return paperwork
	}
	switch {
	case strings.HasPrefix(name, "_started_"), strings.HasPrefix(name, "_committed_"), strings.HasSuffix(name, "_$folder$"),
		strings.HasPrefix(name, "~$"), strings.HasSuffix(name, "zone.identifier"): // Office's locks, and Windows' marks on downloads
		return sideFile
	}
	switch extension {
	case ".crc", ".lock":
		return sideFile
	case ".incomplete", ".crdownload", ".aria2", "._copying_", ".inprogress":
		return unfinished
	case ".part", ".partial", ".tmp", ".download":
		if filepath.Ext(stem) != "" { // as in train.jsonl.part, but not first.part
			return unfinished
		}
	case ".py", ".sh", ".ipynb", ".yml", ".yaml", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".md5", ".sha256":
		return paperwork
	case "", ".md", ".txt", ".rst", ".cff", ".bib":
		switch stem {
		case "readme", "license", "licence", "copying", "notice", "citation", "changelog", "md5sums", "sha256sums", "checksums":
			return paperwork
		}
	}
	return data
}

// isDataSet reports whether a folder's checked files are a data set: they have a
// data set card, or most of their bytes are records.
func isDataSet(files []candidate) bool {
	var plain, records int64
	for _, file := range files {
		switch {
		case file.role == paperwork && isCard(file.Source):
			return true
		case file.role == paperwork, file.problem != nil:
		case file.layout == Plain:
			plain += file.Size
		default:
			records += file.Size
		}
	}
	return records > plain
}

// isCard reports whether a file is a README that starts with the YAML of Hugging Face's cards.
func isCard(s Source) bool {
	if filepath.Base(s.Name) != "README.md" {
		return false
	}
	file, err := openFile(s.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, smallFile))
	const keys = `dataset_info|configs|task_categories|size_categories|pretty_name|annotations_creators|license|language`
	return regexp.MustCompile(`^\x{feff}?---\s*\n(.*\n)*?(` + keys + `):`).Match(start)
}
