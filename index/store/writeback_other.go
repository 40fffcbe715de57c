//go:build !linux

package store

import "os"

func startWriting(*os.File, int64, int64) {}

func openDirect(string) *os.File { return nil }
