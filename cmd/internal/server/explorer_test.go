package server

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/cmd/internal/service/servicetest"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// awkward is text that a page can get wrong.
const awkward = `A lute <img src=x onerror=alert(1)> longlonglonglonglonglonglonglonglonglonglonglonglonglonglong
The cook drinks hot telecommunications from a cup, and the baker drinks hot 전기통신사업자연합회 from a cup.
The cook drinks hot donaudampfschifffahrtsgesellschaft from a cup.
OPEC ترفع سعر النفط اليوم، ثم تخفض الإنتاج
`

// titledVillage has a document with a title for each line, one of many pages, one with no title, and a word that only the space has.
func titledVillage(t *testing.T) service.Paths {
	dir := t.TempDir()
	paths := service.Paths{Index: filepath.Join(dir, "test.index"), Space: filepath.Join(dir, "test.space")}
	corpus := servicetest.Village(t) + awkward
	var records strings.Builder
	for i, line := range strings.Split(corpus+strings.Repeat("zig zag ", 3000)+"Finis", "\n") {
		must(t, json.NewEncoder(&records).Encode(map[string]any{"title": fmt.Sprint("Tale ", i+1), "text": line, "year": 1990 + i}))
	}
	records.WriteString(`{"text": "Zithers, which lie flat, have no title in this book."}`)
	input := index.Input{Sources: []text.Source{text.Stream("<img src=x>.jsonl", strings.NewReader(records.String()))}}
	_, err := index.Write(t.Context(), paths.Index, input, index.Rebuild, job.Options{Memory: 64 << 20})
	must(t, err)
	servicetest.BuildSpace(t, paths.Space, corpus+"The baker drinks hot cocoa from a cup.\n", text.Rules{})
	return paths
}

// nginxConfig has the location that docs/server.md gives. A cookie sends calls to another server.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  map $cookie_server $server { default %[2]s; space %[3]s; dead %[4]s; hung %[5]s; }
  server {
    listen %[1]s;
    proxy_set_header Host $http_host;
    location /words/ { proxy_pass %[2]s/; }
    location /words/v1/ { rewrite ^/words(.*) $1 break; proxy_pass $server; }
  }
}`

// behindNginx returns the explorer's address behind a proxy.
func behindNginx(t *testing.T, nginx string, paths service.Paths) string {
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(dead.Close)
	hung, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { hung.Close() })
	whole := start(t, paths, time.Minute)
	spaceOnly := start(t, service.Paths{Space: paths.Space}, time.Minute)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	free.Close()
	dir := t.TempDir()
	config := fmt.Sprintf(nginxConfig, free.Addr(), whole.url, spaceOnly.url, dead.URL, "http://"+hung.Addr().String())
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o666))
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "errors")
	must(t, proxy.Start())
	t.Cleanup(func() { proxy.Wait() })
	for range 1000 {
		if connection, err := net.Dial("tcp", free.Addr().String()); err == nil {
			connection.Close()
			return fmt.Sprintf("http://%s/words/", free.Addr())
		}
		time.Sleep(10 * time.Millisecond)
	}
	said, _ := os.ReadFile(filepath.Join(dir, "errors"))
	t.Fatalf("nginx does not listen: %s", said)
	return ""
}

// TestExplorer runs browser/explorer.test.js in each browser that is named.
func TestExplorer(t *testing.T) {
	nginx := os.Getenv("LEXSPACE_NGINX")
	if nginx == "" || testing.Short() {
		t.Skip("set LEXSPACE_NGINX and a browser's variable, and run npm ci in browser/")
	}
	url := behindNginx(t, nginx, titledVillage(t))
	for browser, variable := range map[string]string{"chrome": "LEXSPACE_CHROMIUM", "firefox": "LEXSPACE_FIREFOX"} {
		t.Run(browser, func(t *testing.T) {
			path := os.Getenv(variable)
			if path == "" {
				t.Skipf("set %s to the browser's path", variable)
			}
			script := filepath.Join("browser", "explorer.test.js")
			_, err := os.Stat(script) // so that Go's cache of results notices a change
			must(t, err)
			if said, err := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", script, browser, path, url).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, said)
			}
		})
	}
}
