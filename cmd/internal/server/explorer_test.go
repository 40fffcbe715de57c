package server

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	path := os.Getenv("LEXSPACE_CHROMIUM")
	if path == "" {
		t.Skip("set LEXSPACE_CHROMIUM to Chromium's path")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); stopClock() })
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// await waits until the view has been shown and a JavaScript condition holds.
func (b browser) await(condition string) {
	b.t.Helper()
	script := `(() => { const all = (s) => [...document.querySelectorAll(s)], texts = (s) => all(s).map((e) => e.textContent);
		return all('#answer[aria-busy=false]').length > 0 && !!(` + condition + `) })()`
	for limit := time.Now().Add(20 * time.Second); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script)); holds {
			return
		}
	}
	shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location + "\n" + document.body.innerText`))
	b.t.Fatalf("never true: %s\n%s (%v)", condition, shown, err)
}

// press gives an element the focus, and presses Enter.
func (b browser) press(selector string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(kb.Enter))
}

func TestExplorer(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	b, paths := openBrowser(t), village(t)
	input := index.Input{Sources: []text.Source{text.Stream(markup, strings.NewReader("A lute "+markup+" "+strings.Repeat("long", 15)))}}
	_, err := index.Write(t.Context(), paths.Index, input, index.Append, job.Options{Memory: 64 << 20})
	must(t, err)
	s := start(t, paths, time.Minute)

	// Every view has a URL, and fits a wide screen and a narrow one.
	for _, width := range []int64{1200, 320} {
		b.do(chromedp.EmulateViewport(width, 800))
		for path, condition := range map[string]string{
			"/similar?word=tea":                  `texts(".neighbours a").includes("coffee") && texts(".map text").length == 21 && !/NaN/.test(all(".map")[0].outerHTML)`,
			"/why?a=tea&b=coffee":                `texts("cite").length > 1 && texts("mark").some((m) => m.includes("coffee"))`,
			"/gap?text=he+plays+the+___":         `texts("h2").includes("violin") && texts("mark").includes("violin")`,
			"/gap?text=no+gap":                   `texts("[role=alert]")[0]?.includes("no gap")`,
			"/senses?word=bank&senses=2":         `texts("h2").join() == "Sense 1,Sense 2" && texts("mark").includes("bank")`,
			"/senses?word=bank&senses=2&sense=2": `texts("h2").join() == "Sense 2, from line 1" && texts("mark").includes("bank")`,
			"/search?like=1":                     `texts(".chips")[0]?.includes("is about") && texts("h2").length > 1`,
			"/search?text=lute":                  fmt.Sprintf(`texts("cite")[0]?.startsWith(%q) && texts("blockquote p")[0].includes("< img") && all("main img").length == 0`, markup),
		} {
			b.do(chromedp.Navigate(s.url + path))
			b.await(condition + ` && document.documentElement.scrollWidth <= innerWidth`)
		}
	}

	// By keyboard alone: mistype a word, take the suggestion, ask why, and go back.
	b.do(chromedp.Navigate(s.url))
	b.await(`document.activeElement.name == "word"`)
	b.do(chromedp.KeyEvent("violn" + kb.Enter))
	b.await(`texts(".failure a")[0] == "violin"`)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	b.await(`location.search == "?word=violin" && texts(".neighbours a").includes("cello")`)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	b.await(`location.pathname == "/why" && all("blockquote").length > 0`)
	_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool](`history.back(), true`))
	must(t, err)
	b.await(`all("input")[0].value == "violin" && all(".map").length == 1`)

	// Strike out a widened word, and restore it.
	b.press(`nav a[href="/search"]`)
	b.await(`document.activeElement.name == "text"`)
	b.do(chromedp.KeyEvent("violin" + kb.Enter))
	b.await(`texts(".added").includes("cello") && texts("mark").includes("cello")`)
	b.press("#widened-cello")
	b.await(`texts(".struck").join() == "cello" && !texts("mark").includes("cello") && location.search.includes("without=cello")`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await(`texts(".added").includes("cello") && location.search == "?text=violin"`)

	// The policy forbids markup from strings, whatever a script may try.
	b.await(`(() => { try { document.createElement("p").innerHTML = "<b>" } catch { return true } })()`)
}
