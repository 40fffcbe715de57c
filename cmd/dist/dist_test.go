package main

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lexspace/lexspace/asm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(dir string, env []string, name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	return strings.TrimSpace(string(must(output(cmd))))
}

func TestZipKeepsFilesAndModes(t *testing.T) {
	data := must(packZip("top", time.Unix(1e9, 0), []file{{"a.exe", 0o755, []byte("program")}, {"docs/b.md", 0o644, []byte("page")}}))
	r := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	if page, mode := must(fs.ReadFile(r, "top/docs/b.md")), must(fs.Stat(r, "top/a.exe")).Mode(); string(page) != "page" || mode != 0o755 {
		t.Errorf("got %q and mode %v", page, mode)
	}
}

func TestLicencesAreThoseAboveAPackage(t *testing.T) {
	top := t.TempDir()
	must(0, os.MkdirAll(filepath.Join(top, "used"), 0o777))
	must(0, os.MkdirAll(filepath.Join(top, "unused"), 0o777))
	texts := map[string]string{}
	if addLicences(texts, "m", top, filepath.Join(top, "used")) == nil {
		t.Error("a module with no licence passed")
	}
	for _, name := range []string{"LICENSE", "used/NOTICE.txt", "used/license.go", "unused/LICENSE"} {
		must(0, os.WriteFile(filepath.Join(top, name), []byte(name), 0o666))
	}
	must(0, addLicences(texts, "m", top, filepath.Join(top, "used")))
	if want := map[string]string{"m: LICENSE": "LICENSE", "m: used/NOTICE.txt": "used/NOTICE.txt"}; !maps.Equal(texts, want) {
		t.Errorf("got %v", texts)
	}
}

func TestManylinuxTag(t *testing.T) {
	for _, c := range []struct {
		needs map[string][]string
		want  string
	}{
		{map[string][]string{"libc.so.6": {"GLIBC_2.4", "GLIBC_2.34", "GLIBC_2.3.2"}, "libresolv.so.2": nil}, "manylinux_2_34_x86_64"},
		{map[string][]string{"libc.so.6": {"GLIBC_2.2.5"}}, "manylinux_2_17_x86_64"},
		{map[string][]string{"libc.so.6": {"GLIBC_2.34", "GLIBC_ABI_DT_RELR"}}, ""},
		{map[string][]string{"libc.so.6": {"GLIBC_2.34"}, "libasan.so.8": nil}, ""},
		{map[string][]string{"libc.musl-x86_64.so.1": nil}, ""},
	} {
		if got := manylinuxTag(c.needs, "amd64"); got != c.want {
			t.Errorf("%v gave %q, want %q", c.needs, got, c.want)
		}
	}
}

// checkout goes to the top of the repository, and returns its path and its commit.
func checkout(t *testing.T) (root, commit string) {
	if os.Getenv("LEXSPACE_LONG") == "" && os.Getenv("CI") == "" {
		t.Skip("set LEXSPACE_LONG to build and install the program")
	}
	if _, err := os.Stat("../../.git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this test needs a git checkout, on Unix")
	}
	for _, tool := range []string{"bash", "git", "tar"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	t.Chdir("../..")
	return must(os.Getwd()), run("", nil, "git", "rev-parse", "HEAD")
}

func TestEveryTargetHasItsNotices(t *testing.T) {
	checkout(t)
	for _, target := range must(parseTargets(allTargets)) {
		// Cobra links mousetrap on Windows alone.
		if got := bytes.Contains(must(target.notices()), []byte("mousetrap")); got != (target.os == "windows") {
			t.Errorf("%v: mousetrap is listed: %v", target, got)
		}
	}
}

// tryInstalled uses the program in a folder outside the checkout.
func tryInstalled(t *testing.T, binary, commit string) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "corpus.txt"), must(os.ReadFile("testdata/village.txt")), 0o666))
	run(dir, nil, binary, "build", "corpus.txt", "-o", "village.space")
	if got := run(dir, nil, binary, "similar", "village.space", "tea", "--top", "1"); !strings.HasPrefix(got, "tea\tcoffee\t") {
		t.Errorf("similar printed %q", got)
	}
	var version struct{ Commit, Kernels string }
	must(0, json.Unmarshal([]byte(run(dir, nil, binary, "version", "--json")), &version))
	if version.Commit != commit[:12] || version.Kernels != asm.Active().String() {
		t.Errorf("got %+v at commit %s", version, commit)
	}
}

func TestInstallFromArchive(t *testing.T) {
	_, commit := checkout(t)
	out := t.TempDir()
	must(0, release(out, "host"))
	archive := must(filepath.Glob(filepath.Join(out, "*.tar.gz")))[0]
	run(out, nil, "tar", "xzf", archive)
	folder := strings.TrimSuffix(archive, ".tar.gz")
	binary := filepath.Join(folder, "lexspace")
	tryInstalled(t, binary, commit)

	notices := string(must(os.ReadFile(filepath.Join(folder, "NOTICES.txt"))))
	for _, module := range must(buildinfo.ReadFile(binary)).Deps {
		if !strings.Contains(notices, "==== "+module.Path+" "+module.Version+": ") {
			t.Errorf("no notice for %s", module.Path)
		}
	}
	if !strings.Contains(notices, "CC BY-SA 4.0") || strings.Contains(notices, "pgregory.net/rapid") {
		t.Error("the notices must credit the tagger's model, and no module that only tests use")
	}
	if !strings.Contains(notices, "Sun Junyi") || !strings.Contains(notices, "Nara Institute") {
		t.Error("the notices must credit the makers of the dictionaries")
	}
	if got := run(folder, nil, "bash", "-c", "source completions/lexspace.bash && complete -p lexspace"); !strings.Contains(got, "-F") {
		t.Errorf("the completion for bash registered %q", got)
	}
}

// The module comes from this checkout's last commit, and its dependencies from the module cache.
func TestGoInstallFromGit(t *testing.T) {
	root, commit := checkout(t)
	const module = "github.com/lexspace/lexspace"
	dir := t.TempDir()
	run(dir, nil, "git", "init", "-q", "--bare", "-b", "main", "origin")
	run(dir, nil, "git", "-C", "origin", "fetch", "-q", "--update-shallow", root, "HEAD:main")
	run(root, nil, "go", "mod", "download")
	run(dir, []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.Join(dir, "origin") + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GOSUMDB=off", "GOPROXY=file://" + run(root, nil, "go", "env", "GOMODCACHE") + "/cache/download",
		"GOMODCACHE=" + filepath.Join(dir, "modules"), "GOBIN=" + dir, "CGO_ENABLED=0",
	}, "go", "install", "-modcacherw", "-trimpath", module+"/cmd/lexspace@latest")
	tryInstalled(t, filepath.Join(dir, "lexspace"), commit)
}
