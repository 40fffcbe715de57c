package store

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// ErrNoRoom is wrapped by the error of [CheckRoom].
var ErrNoRoom = errors.New("not enough disk space")

// CheckRoom refuses a job that would write more bytes than the folder dir has room for.
// A folder whose room is unknown passes.
func CheckRoom(dir string, bytes int64) error {
	if free, err := freeSpace(dir); err == nil && uint64(bytes) > free {
		return fmt.Errorf("%w: the build needs about %s in %s, which has %s free; make room, or write elsewhere",
			ErrNoRoom, humanize.IBytes(uint64(bytes)), dir, humanize.IBytes(free))
	}
	return nil
}
