package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/store"
)

// ErrBusy is the error for an index that another process is writing.
var ErrBusy = errors.New("another process is writing this index; run again when it has finished")

const lockName = ".lock"

// A folder is an index's folder, held for writing. Segments are synced into it,
// and then take effect all at once, when the next manifest is created.
//
// The lock may not reach other nodes, so it only spares a second writer its work.
// What keeps the index whole is that a manifest is created exclusively, and that each
// writer shows a pending file, and no segment is cleared while a rival's is there.
type folder struct {
	dir      string
	lock     *os.File
	presence *store.Scratch
	outrun   []string       // the pending files of writers that began before our commit, and so must fail
	template store.Template // of new files: as private as the index is
	number   int            // of the last manifest, or 0
	created  bool           // by us
}

// update calls write with the folder dir held. Only force lets it be anything
// but an index, the start of one, empty or missing.
func update(dir string, force bool, write func(*folder) error) error {
	if dir == "" {
		return errors.New("the index needs a name")
	}
	dir = filepath.Clean(dir)
	info, err := os.Stat(dir)
	if err != nil || force && info.Mode().IsRegular() {
		dir = store.FollowLinks(dir)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if Exists(standIn(dir)) { // a process died in the last step of replaceFile
			_ = os.Rename(standIn(dir), dir) // if it fails, the index is made anew
		}
	case err != nil:
		return store.WriteError(dir, err)
	case info.Mode().IsRegular() && force:
		return replaceFile(dir, write)
	case info.Mode().IsRegular():
		return fmt.Errorf("%s is a file, not an index; choose another name or give index.Force", dir)
	case !info.IsDir():
		return fmt.Errorf("cannot write %s: it is a pipe or a device, and an index is a folder", dir)
	case !force:
		if err := checkOurs(dir); err != nil {
			return err
		}
	}
	f, err := holdFolder(dir)
	if err != nil {
		return err
	}
	defer f.release()
	return write(f)
}

// checkOurs refuses a folder that is neither an index nor the start of one.
func checkOurs(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name != lockName && name != checkpointName && !store.IsPending(name) && !isSegment(name) {
			if Exists(dir) {
				return nil
			}
			return fmt.Errorf("%s is a folder that is not an index; choose another name or give index.Force", dir)
		}
	}
	return err
}

// standIn is where an index is written until it can take the place of the file at path.
func standIn(path string) string {
	return filepath.Join(filepath.Dir(path), ".lexspace-"+filepath.Base(path)+".new")
}

// replaceFile writes an index beside the file at path, and then in its place.
func replaceFile(path string, write func(*folder) error) error {
	f, err := holdFolder(standIn(path))
	if err != nil {
		return err
	}
	f.template = store.Template{}.Like(path)
	err = write(f)
	f.release()
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	if err := os.Rename(f.dir, path); err != nil {
		return err
	}
	return store.SyncDir(filepath.Dir(path))
}

func holdFolder(dir string) (*folder, error) {
	err := os.Mkdir(dir, 0o777)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, store.WriteError(dir, err)
	}
	f := &folder{dir: dir, created: err == nil}
	if f.lock, err = os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		if f.created {
			os.Remove(dir)
		}
		return nil, store.WriteError(dir, err)
	}
	if err := f.enter(); err != nil {
		f.lock.Close()
		return nil, err
	}
	return f, nil
}

// enter takes the lock, notes the state of the index, and only then shows itself to rivals.
func (f *folder) enter() (err error) {
	if !store.TryLock(f.lock) {
		return f.busy()
	}
	if f.number, err = lastManifest(f.dir); err != nil && !errors.Is(err, errNoManifest) {
		return err
	}
	f.template = f.template.Like(filesOf(f.dir)...)
	f.presence, err = store.NewScratch(f.dir)
	return err
}

func (f *folder) busy() error { return fmt.Errorf("%s: %w", f.dir, ErrBusy) }

// contents returns what the folder's index holds, which is nothing if there is none yet.
func (f *folder) contents() (contents, error) {
	if f.number == 0 {
		return contents{}, nil
	}
	ix, err := Open(f.dir)
	if err != nil {
		return contents{}, err
	}
	defer ix.Close()
	return ix.contents()
}

// commit makes the index consist of c, whose segments are in the folder.
func (f *folder) commit(c contents) error {
	for _, entry := range c.Segments { // where locks do not work, a rival may have cleared them
		if _, err := os.Stat(segmentPath(f.dir, entry.ID)); errors.Is(err, fs.ErrNotExist) {
			return f.busy()
		}
	}
	begun := store.ClearAbandoned(f.dir)
	err := f.writeManifest(c)
	if last, _ := lastManifest(f.dir); errors.Is(err, fs.ErrExist) || last > f.number+1 {
		return f.busy()
	} else if err != nil {
		return err
	}
	f.outrun = begun
	f.number++
	if f.number == 1 {
		err = store.SyncDir(filepath.Dir(f.dir))
	}
	return err
}

// release clears the folder and unlocks it. If we made it and it holds nothing, it goes.
func (f *folder) release() {
	f.clear()
	f.presence.Close()
	if entries, _ := os.ReadDir(f.dir); !f.created || len(entries) != 1 {
		f.lock.Close()
		return
	}
	// Removing the lock before it is released keeps others from taking it, where the system allows that.
	err := os.Remove(f.lock.Name())
	f.lock.Close()
	if err != nil {
		os.Remove(f.lock.Name())
	}
	os.Remove(f.dir)
}

// clear removes those of our files that neither the index nor its checkpoint
// needs. What it cannot remove is left to the next writer.
func (f *folder) clear() {
	files := filesOf(f.dir) // first, for a rival shows itself before it writes any
	for _, pending := range store.ClearAbandoned(f.dir) {
		if pending != f.presence.Name() && !slices.Contains(f.outrun, pending) {
			return
		}
	}
	if last, _ := lastManifest(f.dir); last != f.number {
		return // a rival has won, and its files are not ours to judge
	}
	keep := map[string]bool{manifestPath(f.dir, f.number): true}
	var needed []segmentEntry
	if f.number > 0 {
		m, err := openManifest(f.dir, f.number)
		if err != nil {
			return
		}
		m.file.Close()
		needed = m.Segments
	}
	if saved := f.loadCheckpoint(); saved != nil {
		needed = append(needed, saved.Segments...)
	} else {
		f.dropCheckpoint()
	}
	for _, entry := range needed {
		keep[segmentPath(f.dir, entry.ID)] = true
	}
	for _, path := range files {
		if !keep[path] {
			os.Remove(path)
		}
	}
}

// filesOf returns the paths of the segments and manifests in dir.
func filesOf(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isSegment(entry.Name()) || isManifest(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isSegment(name string) bool {
	hex, ok := strings.CutSuffix(name, segmentSuffix)
	return ok && new(store.ID).UnmarshalText([]byte(hex)) == nil
}

// isManifest goes by content too, since a user's file may be called manifest-20240101.
func isManifest(path string) bool {
	if manifestNumber(filepath.Base(path)) == 0 {
		return false
	}
	_, err := store.KindOf(path)
	return err == nil || errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNewer)
}
