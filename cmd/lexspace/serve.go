package main

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/server"
	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index/store"
	"github.com/spf13/cobra"
)

func serveCommand() *cobra.Command {
	opts := server.Options{Poll: 500 * time.Millisecond} // a look costs a few calls of stat
	var host string
	var port uint16
	cmd := &cobra.Command{
		Use:   "serve [X.space] [X.index] [X.senses]",
		Short: "Answer queries over HTTP, with a page to explore with",
		Long: `Answer queries over HTTP, and print the address. A browser finds the explorer
there, and a program finds the JSON API described at /openapi.json.

Files that are rebuilt or appended to are taken up without a restart. There is
no password: with --host, whoever can reach the port can read the corpus.`,
		Example: `  lexspace serve english.space corpus.index
  curl localhost:7351/v1/similar -d '{"word": "violin", "top": 5}'`,
		Args: arguments(1, 3),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if opts.Timeout <= 0 || opts.Timeout > 24*time.Hour {
				return usagef("--timeout must be more than 0, and at most 24h")
			}
			if host == "" {
				return usagef("--host needs an address, such as 0.0.0.0 for all of this machine's")
			}
			if opts.Paths, err = sortModels(args); err != nil {
				return err
			}
			for _, name := range opts.Hosts {
				if _, _, err := net.SplitHostPort(name); err == nil || name == "" || strings.ContainsAny(name, "/*") {
					return usagef("--allow-host takes a name alone, with no port, scheme or wildcard: not %q", name)
				}
			}
			opts.Hosts = append(opts.Hosts, host)
			return serve(cmd, opts, net.JoinHostPort(host, fmt.Sprint(port)))
		},
	}
	cmd.Flags().StringVar(&host, "host", "127.0.0.1", "listen on this `ADDRESS`")
	cmd.Flags().Uint16Var(&port, "port", 7351, "listen on this `PORT`, or on any free one for 0")
	cmd.Flags().StringSliceVar(&opts.Hosts, "allow-host", nil, "also answer requests that call the server by these `NAMES`")
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 30*time.Second, "give up on a request after this `TIME`")
	return cmd
}

// sortModels tells the kinds of model apart by their content.
func sortModels(args []string) (paths service.Paths, err error) {
	for _, path := range args {
		slot := &paths.Space
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			slot = &paths.Index
		} else if kind, err := store.KindOf(path); err != nil {
			return paths, err
		} else if kind == sense.Kind {
			slot = &paths.Senses
		}
		if *slot != "" {
			return paths, usagef("%s and %s are of one kind: give at most one space, one index and one senses model", *slot, path)
		}
		*slot = path
	}
	return paths, nil
}

func serve(cmd *cobra.Command, opts server.Options, address string) error {
	opts.Job.Threads = threads(cmd)
	opts.Reloaded = func(err error) {
		if err != nil {
			warn("the changed files were not taken up: %v", err)
		} else {
			say(cmd, "took up the changed files")
		}
	}
	s, err := server.New(opts)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another --host or --port", err)
	}
	at := *listener.Addr().(*net.TCPAddr)
	if !at.IP.IsLoopback() {
		warn("listening beyond this machine, with no password and no encryption")
	}
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	runtime.GOMAXPROCS(server.Processors(opts.Job.Threads))
	lingering.Store(true)
	out := newTable(cmd, "address")
	out.row("http://" + at.String() + "/")
	if err := out.flush(); err != nil {
		return err
	}
	say(cmd, "serving until interrupted")
	// The exit releases the models. Closing them would wait for any call that cannot be cancelled.
	return s.Serve(cmd.Context(), listener)
}
