//go:build !linux

package store

import "os"

func openDirect(string) *os.File { return nil }
