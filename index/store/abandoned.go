package store

// A killed process leaves its pending files behind, and the next writer in the folder
// clears them. A living writer holds a lock, but on a cluster's file system a lock may
// be known only to the node that took it. So a name says where its lock can be seen,
// and a file from elsewhere is judged by its age: its writer keeps it fresh.

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	pendingPrefix = ".lexspace-"
	pendingSuffix = ".draft"
	folderSuffix  = ".d" // after the name of the scratch file that a folder goes with

	touchEvery = time.Hour
	// staleAfter allows for nodes whose clocks disagree, and for jobs that the scheduler suspends.
	staleAfter = 24 * time.Hour
)

// IsPending reports whether name is that of a pending file.
func IsPending(name string) bool {
	return strings.HasPrefix(name, pendingPrefix) && strings.HasSuffix(name, pendingSuffix)
}

func pendingPath(dir string) string {
	return filepath.Join(dir, localPrefix(dir)+rand.Text()+pendingSuffix)
}

// localPrefix starts the names of the pending files that are made through this mount of dir, on this node.
func localPrefix(dir string) string {
	return fmt.Sprintf("%s%016x-", pendingPrefix, xxh3.HashStringSeed(node(), deviceOf(dir)))
}

// node names the running kernel. Containers share its locks, but not its host name.
var node = sync.OnceValue(func() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has it
	host, _ := os.Hostname()
	return cmp.Or(string(boot), host)
})

// keepFresh touches the file at path until the returned function is called.
func keepFresh(path string) (stop func()) {
	ticker := time.NewTicker(touchEvery)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case now := <-ticker.C:
				_ = os.Chtimes(path, now, now) // it may have been published
			case <-done:
				return
			}
		}
	}()
	return sync.OnceFunc(func() { close(done) })
}

// ClearAbandoned removes the pending files in dir whose writers are dead, and returns the paths of the rest.
func ClearAbandoned(dir string) (living []string) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1) // clearing is a courtesy
	local := localPrefix(dir)
	for _, name := range names {
		if !IsPending(name) {
			continue
		}
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		stale := time.Since(info.ModTime()) > staleAfter
		if (stale || strings.HasPrefix(name, local)) && removeUnlocked(path, stale) {
			os.RemoveAll(path + folderSuffix)
		} else {
			living = append(living, path)
		}
	}
	return living
}
