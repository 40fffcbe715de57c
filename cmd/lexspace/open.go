package main

import (
	"errors"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
)

// useIndex calls use with the index at path open.
func useIndex(path string, use func(*index.Index) error) error {
	ix, err := index.Open(path)
	if errors.Is(err, store.ErrForeign) {
		return errors.Join(err, errors.New("this needs an index, which 'lexspace index' makes from text"))
	}
	if err != nil {
		return err
	}
	defer ix.Close()
	return use(ix)
}

// useSpace calls use with the space at path open.
func useSpace(path string, use func(*space.Space) error) error {
	s, err := space.Open(path)
	if errors.Is(err, store.ErrForeign) || errors.Is(err, store.ErrKind) {
		return errors.Join(err, errors.New("this needs a space, which 'lexspace build' makes from text or an index, and 'lexspace import' from other tools' vectors"))
	}
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}
