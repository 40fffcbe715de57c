//go:build !linux

package store

import "os"

func openDirect(string, int) *os.File { return nil }
