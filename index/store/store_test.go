package store

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store/storetest"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

const testKind Kind = "test"

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// save writes sections named "0", "1" and so on, and returns the file's bytes.
func save(t fataler, path string, sections ...[]byte) []byte {
	w, err := Create(path, testKind)
	must(t, err)
	defer w.Discard()
	for i, section := range sections {
		Put(w, fmt.Sprint(i), section)
	}
	must(t, w.Commit())
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func openForTest(t *testing.T, path string) *File {
	f, err := Open(path, testKind)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func readAll(f *File) (sections [][]byte, err error) {
	err = f.Use(func() error {
		for _, s := range f.Sections() {
			sections = append(sections, bytes.Clone(Get[byte](f, s.Name).All()))
		}
		return nil
	})
	return sections, err
}

func pattern(n int, seed byte) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i*7+i>>8) + seed
	}
	return data
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "file") }

func TestTinyFileByteByByte(t *testing.T) {
	zeros := func(n int) string { return strings.Repeat("00", n) }
	want := strings.Join([]string{
		"4c45585350414345", "01000000", "74657374" + zeros(8), // LEXSPACE, version, kind
		"7d044ba50ac5c47a", zeros(32), // header checksum
		"010203", zeros(61), // the section
		"e6dfed8a94ebdad5",                                       // the one block's checksum
		"30" + zeros(23), "4000000000000000", "0300000000000000", // name, offset, size
		"8000000000000000", "0100000000000000", // offset of the checksums, sections
		"b87ca01786d8907a1cf0b3f83285ace0",     // identity
		"27b80f5634c03123", "4c45585350454e44", // checksum, LEXSPEND
	}, "")
	path := tempPath(t)
	w, err := Template{Version: 1}.Create(path, testKind)
	must(t, err)
	defer w.Discard()
	Put(w, "0", []byte{1, 2, 3})
	must(t, w.Commit())
	data, err := os.ReadFile(path)
	must(t, err)
	if got := hex.EncodeToString(data); got != want || openForTest(t, path).Version() != 1 {
		t.Errorf("the format has changed:\n got %s\nwant %s", got, want)
	}
	path = tempPath(t)
	if save(t, path, []byte{1, 2, 3})[8] != 2 || openForTest(t, path).Version() != 2 {
		t.Error("a new file is not version 2")
	}
}

func TestSectionsReadBackHoweverTheyWereWritten(t *testing.T) {
	path := tempPath(t)
	size := rapid.OneOf(rapid.IntRange(0, 70), rapid.IntRange(blockSize-70, blockSize+70), rapid.IntRange(0, 40*blockSize))
	rapid.Check(t, func(t *rapid.T) {
		w, err := Create(path, testKind)
		must(t, err)
		defer w.Discard()
		var want [][]byte
		for i, writes := range rapid.SliceOfN(rapid.SliceOfN(size, 0, 4), 0, 4).Draw(t, "writes") {
			w.Begin(fmt.Sprint(i))
			want = append(want, nil)
			for j, n := range writes {
				w.Write(pattern(n, byte(j)))
				want[i] = append(want[i], pattern(n, byte(j))...)
			}
		}
		id, err := w.Finish()
		must(t, err)
		f, err := Open(w.Name(), testKind)
		must(t, err)
		defer f.Close()
		got, err := readAll(f)
		must(t, errors.Join(err, f.Check(t.Context(), job.Options{Threads: 2})))
		if !slices.EqualFunc(got, want, bytes.Equal) || f.ID() != id || f.Size() != w.Size() {
			t.Fatal("what was read is not what was written")
		}
	})
}

func TestEveryFlipAndCutIsDetected(t *testing.T) {
	path, want := tempPath(t), [][]byte{pattern(100, 1), pattern(blockSize, 2), {}, pattern(9, 3)}
	sound := save(t, path, want...)
	expectDamage := func(what string) {
		f, err := Open(path, testKind)
		if err == nil {
			defer f.Close()
			if got, err := readAll(f); err == nil && !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("%s: a wrong answer", what)
			}
			err = f.Check(t.Context(), job.Options{Threads: 1})
		}
		if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrForeign) {
			t.Fatalf("%s: got %v", what, err)
		}
	}
	storetest.Damage(t, path, expectDamage)
	must(t, os.WriteFile(path, append(sound, 0), 0o666))
	expectDamage("a byte longer")
}

func TestOnlyWhatIsReadIsVerified(t *testing.T) {
	path := tempPath(t)
	data := save(t, path, pattern(200*blockSize, 0))
	data[100*blockSize]++
	must(t, os.WriteFile(path, data, 0o666))
	f := openForTest(t, path)
	read := func(lo, hi int) error {
		return f.Use(func() error { Get[byte](f, "0").Slice(lo, hi); return nil })
	}
	const bad = 100*blockSize - headerSize
	must(t, errors.Join(read(0, bad), read(bad+blockSize, 200*blockSize)))
	for _, span := range [][2]int{{bad, bad + 1}, {0, 200 * blockSize}, {-1, 0}, {2, 1}, {0, 201 * blockSize}} {
		if err := read(span[0], span[1]); !errors.Is(err, ErrDamaged) {
			t.Errorf("reading %v: got %v", span, err)
		}
	}
}

func TestEachFailureHasItsOwnError(t *testing.T) {
	path := tempPath(t)
	sound := save(t, path, pattern(10, 0))
	withHeader := func(at int, value byte) []byte {
		data := bytes.Clone(sound)
		data[at] = value
		le.PutUint64(data[24:], xxh3.Hash(data[:24]))
		return data
	}
	all := []error{ErrForeign, ErrKind, ErrNewer, ErrDamaged}
	for i, data := range [][]byte{[]byte("LEXSPACE is a word in this text"), withHeader(12, 'b'), withHeader(8, Version+1), sound[:100]} {
		must(t, os.WriteFile(path, data, 0o666))
		_, err := Open(path, testKind)
		for j, kind := range all {
			if errors.Is(err, kind) != (i == j) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want only %q and the path", err, all[i])
			}
		}
	}
	if _, err := Open(filepath.Dir(path), testKind); !errors.Is(err, ErrKind) {
		t.Errorf("a folder: got %v", err)
	}
}

func TestChangesUnderAnOpenFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody truncate or replace a mapped file")
	}
	want := pattern(20*blockSize, 0)
	other := func(size int) []byte { return save(t, tempPath(t), pattern(size, 1)) }
	for name, change := range map[string]func(path string) error{
		"emptied":      func(path string) error { return os.Truncate(path, 0) },
		"halved":       func(path string) error { return os.Truncate(path, 10*blockSize) },
		"same size":    func(path string) error { return os.WriteFile(path, other(len(want)), 0o666) },
		"longer file":  func(path string) error { return os.WriteFile(path, other(2*len(want)), 0o666) },
		"shorter file": func(path string) error { return os.WriteFile(path, other(10), 0o666) },
	} {
		path := tempPath(t)
		save(t, path, want)
		f := openForTest(t, path)
		during := f.Use(func() error {
			verified := Get[byte](f, "0").All()
			must(t, change(path))
			xxh3.Hash(verified)
			return nil
		})
		if _, after := readAll(f); during == nil || after == nil {
			t.Errorf("%s: got %v during a call and %v after it", name, during, after)
		}
	}

	path := tempPath(t)
	save(t, path, want)
	f := openForTest(t, path)
	save(t, path, pattern(5, 1))
	if got, err := readAll(f); err != nil || !bytes.Equal(got[0], want) {
		t.Errorf("publishing over the file disturbed its reader: %v", err)
	}
}

func TestCloseWaitsForCallsInFlight(t *testing.T) {
	path, want := tempPath(t), pattern(3*blockSize, 0)
	save(t, path, want)
	f := openForTest(t, path)
	var inside, calls sync.WaitGroup
	proceed := make(chan struct{})
	for range 4 {
		inside.Add(1)
		calls.Go(func() {
			err := f.Use(func() error {
				inside.Done()
				<-proceed
				return f.Use(func() error { // a nested call, after Close has begun
					if !bytes.Equal(Get[byte](f, "0").All(), want) {
						return errors.New("wrong bytes")
					}
					return nil
				})
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	inside.Wait()
	closed := make(chan error, 1)
	go func() { closed <- f.Close() }()
	for f.refs.early.TryRLock() {
		f.refs.early.RUnlock()
		runtime.Gosched()
	}
	if len(closed) > 0 {
		t.Error("Close did not wait")
	}
	close(proceed)
	calls.Wait()
	must(t, <-closed)
	if err := f.Close(); err != ErrClosed {
		t.Errorf("a second Close: got %v", err)
	}
}

func TestNewCallsCannotHoldUpClose(t *testing.T) {
	var refs RefCount
	entered, closed := make(chan struct{}), make(chan error)
	// Each call ends only when the next has begun, so there is never a moment with none.
	var relay func(previous chan struct{})
	relay = func(previous chan struct{}) {
		err := refs.Do(func() error {
			close(previous)
			next := make(chan struct{})
			go relay(next)
			<-next
			return nil
		})
		if err != nil {
			close(previous)
		}
	}
	go relay(entered)
	<-entered
	go func() { closed <- refs.Close(func() error { return nil }) }()
	must(t, <-closed)
}

// FuzzOpen repairs the trailer's checksum, so that mutations reach the code behind it.
func FuzzOpen(f *testing.F) {
	path := tempPath(f)
	f.Add(save(f, path))
	f.Add(save(f, path, []byte(`{"a":1}`), pattern(80, 0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		if size := uint64(len(data)); size >= trailerSize {
			body := le.Uint64(data[size-trailerSize:])
			if contents := body + 8*((body+blockSize-1)/blockSize); contents <= size-16 {
				le.PutUint64(data[size-16:], xxh3.Hash(data[contents:size-16]))
			}
		}
		must(t, os.WriteFile(path, data, 0o666))
		file, err := Open(path, testKind)
		if err == nil {
			defer file.Close()
			_, err = readAll(file)
			if checked := file.Check(t.Context(), job.Options{Threads: 1}); err != nil && checked == nil {
				t.Fatalf("Check passed a file that cannot be read: %v", err)
			}
		}
		if errors.Is(err, fault.ErrMapping) {
			t.Fatal("a read went outside the file")
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	path := tempPath(b)
	b.SetBytes(int64(len(save(b, path, pattern(64<<20, 0)))))
	f, err := Open(path, testKind)
	must(b, err)
	defer f.Close()
	for b.Loop() {
		must(b, f.Check(b.Context(), job.Options{Threads: 1}))
	}
}
