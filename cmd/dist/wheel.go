package main

// What cmd/liblexspace/setup.py puts in a wheel beside the Python modules.

import (
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// stageWheel fills a folder with "scripts", which has the program; "package", which has the C library
// and the notices; and "platform", which has the wheel's tag, or nothing if Python's own is the one.
func stageWheel(out string) error {
	if _, err := host.build(filepath.Join(out, "scripts")); err != nil {
		return err
	}
	extension := cmp.Or(map[string]string{"darwin": "dylib", "windows": "dll"}[host.os], "so")
	library := filepath.Join(out, "package", "liblexspace."+extension)
	build := host.goCommand("build", "-trimpath", "-buildmode=c-shared", "-ldflags=-s -w", "-o", library, "./cmd/liblexspace")
	build.Env = append(build.Env, "CGO_ENABLED=1")
	if _, err := output(build); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(out, "package", "liblexspace.h")); err != nil { // cgo's, of the inside
		return err
	}
	notices, err := host.notices() // the library links no module that the program does not
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(out, "package", "NOTICES.txt"), notices, 0o666); err != nil {
		return err
	}
	var tag string
	if host.os == "linux" {
		needs, err := neededVersions(library) // the program is static
		if err != nil {
			return err
		}
		tag = manylinuxTag(needs, host.arch)
	}
	return os.WriteFile(filepath.Join(out, "platform"), []byte(tag), 0o666)
}

// neededVersions maps each shared library that an ELF file needs to the versions that it needs of it.
func neededVersions(path string) (map[string][]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	libraries, err := file.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	needs := map[string][]string{}
	for _, name := range libraries {
		needs[name] = nil
	}
	versioned, _ := file.DynamicVersionNeeds() // musl has no versions
	for _, library := range versioned {
		for _, need := range library.Needs {
			needs[library.Name] = append(needs[library.Name], need.Dep)
		}
	}
	return needs, nil
}

// manylinuxTag names the oldest glibc that has all that is needed (PEP 600). It is empty if that is more than glibc 2.
func manylinuxTag(needs map[string][]string, arch string) string {
	parts := []string{"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "libresolv.so.2", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[arch]
	newest := 17 // the first that pip knows for both machines
	for library, versions := range needs {
		if !slices.Contains(parts, library) {
			return ""
		}
		for _, version := range versions {
			minor, _, _ := strings.Cut(strings.TrimPrefix(version, "GLIBC_2."), ".")
			n, err := strconv.Atoi(minor)
			if err != nil {
				return ""
			}
			newest = max(newest, n)
		}
	}
	if machine == "" || len(needs["libc.so.6"]) == 0 {
		return ""
	}
	return fmt.Sprintf("manylinux_2_%d_%s", newest, machine)
}
