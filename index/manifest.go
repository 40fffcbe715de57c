package index

// A manifest lists an index's segments and sources. The one with the highest
// number is the index. docs/format.md gives its sections.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

const manifestKind store.Kind = "index"

const (
	manifestPrefix = "manifest-"
	segmentSuffix  = ".segment"
)

type settings struct {
	Rules    text.Rules     `json:"rules"`
	Docs     text.Docs      `json:"docs"`
	Dedup    bool           `json:"dedup,omitempty"`
	Segments []segmentEntry `json:"segments"`
}

// settingsOf returns what a format fixes for a whole index. The rest of it may differ from source to source.
func settingsOf(format text.Format) settings {
	return settings{Rules: format.Rules, Docs: format.Docs, Dedup: format.Dedup}
}

// docs returns the kind of document. If none was chosen, a wrapped paragraph counts as a line.
func (s settings) docs() text.Docs { return cmp.Or(s.Docs, text.Lines) }

func (s settings) agrees(other settings) bool {
	return s.Rules == other.Rules && s.docs() == other.docs() && s.Dedup == other.Dedup
}

func (s settings) describe() string {
	description := fmt.Sprintf("%v, a document a %s", s.Rules, s.docs())
	if s.Rules.Legacy() {
		description += ", by version 1 of the rules"
	}
	if s.Dedup {
		description += ", deduplicated"
	}
	return description
}

// contents are all that a manifest says.
type contents struct {
	settings
	sources []Source
	version int      // of the format, or 0 for the current one
	written bool     // some of its text is kept as it was written
	kept    []string // the names of its fields
}

func (ix *Index) contents() (contents, error) {
	sources, err := ix.Sources()
	return contents{ix.manifest.settings, sources, ix.Version(), ix.isWritten(), ix.keptFields()}, err
}

// extend puts other's text after c's.
func (c *contents) extend(other contents) {
	for _, entry := range other.Segments {
		c.Segments = append(c.Segments, segmentEntry{entry.ID, len(c.sources) + entry.FirstSource})
	}
	c.sources = append(c.sources, other.sources...)
}

type segmentEntry struct {
	ID          store.ID `json:"id"`
	FirstSource int      `json:"first_source"` // a segment numbers sources from this one
}

// A Source is a file or stream that an index holds.
type Source struct {
	Name string // as the user gave it
	Path string // absolute, when it was read; empty for a stream
	text.Digest
	unpacked hash // of what it holds, if it is compressed
}

type hash = [16]byte

type manifest struct {
	settings
	number       int
	file         *store.File
	names, paths *vocab.Table
	hashes       store.Array[byte]
	unpacked     store.Array[byte] // may be empty
}

func manifestPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("%s%08d", manifestPrefix, number))
}

func segmentPath(dir string, id store.ID) string {
	return filepath.Join(dir, id.String()+segmentSuffix)
}

// manifestNumber returns the number in a manifest's name, or 0 for any other name.
func manifestNumber(name string) int {
	digits, ok := strings.CutPrefix(name, manifestPrefix)
	if number, err := strconv.Atoi(digits); ok && err == nil && number > 0 && name == manifestPath("", number) {
		return number
	}
	return 0
}

// errNoManifest marks a folder in which no index has been committed.
var errNoManifest = errors.New("the folder has no manifest, so it is not a finished index")

func lastManifest(dir string) (int, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s: no such index: %w", dir, fs.ErrNotExist)
	} else if err == nil && !info.IsDir() {
		kind, err := store.KindOf(dir)
		if err != nil {
			return 0, err
		}
		return 0, fmt.Errorf("%s: %w: it is a %s file, where an index folder is needed", dir, store.ErrKind, kind)
	}
	// A listing made during a commit can miss both the old manifest and the new one.
	for range 3 {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return 0, err
		}
		last := 0
		for _, entry := range entries {
			last = max(last, manifestNumber(entry.Name()))
		}
		if last > 0 {
			return last, nil
		}
	}
	if _, err := os.Stat(filepath.Join(dir, lockName)); err == nil {
		return 0, fmt.Errorf("%s: %w; if the command that was writing it has stopped, run it again", dir, errNoManifest)
	}
	return 0, fmt.Errorf("%s: %w", dir, errNoManifest)
}

// Exists reports whether path is a folder that holds an index, sound or not.
func Exists(path string) bool {
	number, err := lastManifest(path)
	if err != nil {
		return false
	}
	_, err = store.KindOf(manifestPath(path, number)) // a folder of text may have a file or folder of that name
	return !errors.Is(err, store.ErrForeign) && !errors.Is(err, store.ErrKind) || strings.HasSuffix(filepath.Clean(path), ".index")
}

func openManifest(dir string, number int) (*manifest, error) {
	file, err := store.Open(manifestPath(dir, number), manifestKind)
	if err != nil {
		return nil, err
	}
	m := &manifest{number: number, file: file}
	err = file.Use(func() error {
		file.JSON("settings", &m.settings)
		m.names, m.paths = vocab.Open(file, "sources"), vocab.Open(file, "paths")
		m.hashes = store.Get[byte](file, "sources.hashes")
		if file.Has("sources.unpacked") {
			m.unpacked = store.Get[byte](file, "sources.unpacked")
			file.Require(m.unpacked.Len() == m.hashes.Len(), "its lists are inconsistent")
		}
		file.Require(len(m.Segments) > 0 && m.paths.Len() == m.names.Len() && m.hashes.Len() == 16*m.names.Len(), "its lists are inconsistent")
		if m.Rules, err = m.Rules.Recorded(); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		return nil
	})
	if err != nil {
		file.Close()
		return nil, err
	}
	return m, nil
}

// Sources lists what the index holds, in corpus order.
func (ix *Index) Sources() (sources []Source, err error) {
	err = ix.Use(func() error {
		m := ix.manifest
		names, paths, sizes, hashes := m.names.Words(), m.paths.Words(), m.names.Counts(), m.hashes.All()
		for i := range names {
			source := Source{Name: names[i], Path: paths[i], Digest: text.Digest{Size: int64(sizes[i]), Hash: hash(hashes[16*i:])}}
			if m.unpacked.Len() > 0 {
				source.unpacked = hash(m.unpacked.Slice(16*i, 16*i+16))
			}
			sources = append(sources, source)
		}
		return nil
	})
	return sources, err
}

// writeManifest creates the next manifest, or fails with [fs.ErrExist] if another writer has.
func (f *folder) writeManifest(c contents) error {
	w, err := f.template.Create(manifestPath(f.dir, f.number+1), manifestKind)
	if err != nil {
		return err
	}
	defer w.Discard()
	var names, paths []string
	var sizes []uint64
	var hashes, unpacked []byte
	for _, source := range c.sources {
		names = append(names, source.Name)
		paths = append(paths, source.Path)
		sizes = append(sizes, uint64(source.Size))
		hashes = append(hashes, source.Hash[:]...)
		unpacked = append(unpacked, source.unpacked[:]...)
	}
	w.PutJSON("settings", c.settings)
	vocab.New(names, sizes).Write(w, "sources")
	vocab.New(paths, sizes).Write(w, "paths")
	store.Put(w, "sources.hashes", hashes)
	if slices.ContainsFunc(unpacked, func(b byte) bool { return b != 0 }) {
		store.Put(w, "sources.unpacked", unpacked)
	}
	if _, err := w.Finish(); err != nil {
		return err
	}
	return w.PublishNew()
}
