package main

import (
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/lexspace/lexspace/asm"
	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Name this program's version, commit and kernel set",
		Example: "  lexspace version\n  LEXSPACE_ISA=go lexspace version --json",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			info, ok := debug.ReadBuildInfo()
			if !ok {
				info = new(debug.BuildInfo)
			}
			version, commit := versionOf(info)
			t := newTable(cmd, "version", "commit", "kernels", "go", "platform")
			t.row(version, commit, asm.Active().String(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
			return t.flush()
		},
	}
}

// versionOf reads what the go command stamped: the commit of a checkout, or
// else the end of the pseudo-version that go install gives an untagged one.
func versionOf(info *debug.BuildInfo) (version, commit string) {
	version = info.Main.Version
	if version == "" || version == "(devel)" {
		version = "devel"
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return version, setting.Value[:min(12, len(setting.Value))]
		}
	}
	if pseudo := regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})(\+|$)`).FindStringSubmatch(version); pseudo != nil {
		return version, pseudo[1]
	}
	return version, "unknown"
}
