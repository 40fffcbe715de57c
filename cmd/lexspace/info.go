package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/spf13/cobra"
)

// describe returns the kind of the model at path, and its settings and sizes.
func describe(path string) (store.Kind, any, error) {
	if stat, err := os.Stat(path); err == nil && stat.IsDir() {
		ix, err := index.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer ix.Close()
		return "index", ix.Info(), nil
	}
	switch kind, err := store.KindOf(path); {
	case err != nil:
		return "", nil, err
	case kind == space.Kind, kind == space.BasisKind, kind == space.PartKind:
		info, err := space.Describe(path)
		return kind, info, err
	case kind == sense.Kind:
		model, err := sense.Load(path)
		if err != nil {
			return "", nil, err
		}
		return kind, model.Info(), nil
	default:
		return "", nil, fmt.Errorf("%s is a %s file, which is only a part of something; if it lies in an index, name the folder", path, kind)
	}
}

func infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "info X",
		Short:   "Show the settings and sizes of an index, a space or a model",
		Example: "  lexspace info english.space",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			kind, info, err := describe(args[0])
			if err != nil {
				return err
			}
			fields, err := json.Marshal(info)
			if err != nil {
				return err
			}
			fields = fmt.Appendf(nil, `{"kind":%q,%s`, kind, fields[1:])
			out := newTable(cmd, "field", "value")
			if out.json {
				_, err := fmt.Printf("%s\n", fields)
				return err
			}
			return errors.Join(printFields(out, "", fields), out.flush())
		},
	}
}

// printFields prints the fields of a JSON object in order, and those of the objects in it.
func printFields(out *table, prefix string, object []byte) error {
	fields := json.NewDecoder(bytes.NewReader(object))
	if _, err := fields.Token(); err != nil {
		return err
	}
	for fields.More() {
		var value json.RawMessage
		name, err := fields.Token()
		if err == nil {
			err = fields.Decode(&value)
		}
		if err == nil && value[0] == '{' {
			err = printFields(out, fmt.Sprint(prefix, name, "."), value)
		} else if err == nil {
			out.row(fmt.Sprint(prefix, name), strings.ReplaceAll(strings.Trim(string(value), `"[]`), `","`, ","))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check X...",
		Short:   "Verify every byte of an index, a space or a model",
		Example: "  lexspace check corpus.index english.space",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) (failed error) {
			w, err := startWork(cmd, "")
			if err != nil {
				return err
			}
			defer w.stop()
			out := newTable(cmd, "file", "state")
			for _, path := range paths {
				if err := check(cmd.Context(), path, w.Options); err != nil {
					failed = errors.Join(failed, err)
				} else {
					out.row(path, "ok")
				}
			}
			w.stop()
			return errors.Join(out.flush(), failed)
		},
	}
}

func check(ctx context.Context, path string, opts job.Options) error {
	kind, _, err := describe(path)
	if err != nil {
		return err
	}
	if kind == "index" {
		return useIndex(path, func(ix *index.Index) error { return ix.Check(ctx, opts) })
	}
	f, err := store.Open(path, kind)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Check(ctx, opts)
}
