package server

import (
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed page
var page embed.FS

// policy lets the page load only its own files, and never turn a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func servePage(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	switch name {
	case "/", "/similar", "/why", "/gap", "/senses", "/concordance", "/search", "/document", "/api":
		name = "/index.html"
	}
	content, err := page.ReadFile("page" + name)
	if err != nil && strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "The explorer has no such page.", http.StatusNotFound)
		return
	} else if err != nil {
		refuse(w, http.StatusNotFound, "there is nothing at %.100q: see /openapi.json", r.URL.Path)
		return
	}
	// Package mime would take these from the system, which may have them wrong.
	types := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-cache")
	w.Write(content)
}
