//go:build !linux

package store

import "os"

func startWriting(*os.File, int64, int64) {}

func (d *Draft) writeDirectly(p []byte) error {
	_, err := d.Write(p)
	return err
}

func openDirect(string) *os.File { return nil }
