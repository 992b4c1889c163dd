package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hotpath/internal/testkit/chromium"
)

// patience is only ever used up by a test that fails.
const patience = time.Minute

type browser struct{ ctx context.Context }

func startBrowser(t *testing.T) browser {
	ctx, stop, err := chromium.Start(context.Background())
	if errors.Is(err, chromium.ErrMissing) && os.Getenv("CI") != "true" {
		t.Skipf("the tests of the page need a browser: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return browser{ctx}
}

// A tab is a page in the browser. Any message on its console fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func (chrome browser) open(t *testing.T, url string) tab {
	ctx, closeTab := chromedp.NewContext(chrome.ctx)
	messages, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range messages {
			if err != nil || message.Text == t.Name() {
				return
			}
			t.Errorf("on the console: %s", message)
		}
	}()
	t.Cleanup(func() {
		if chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void]("console.log("+quote(t.Name())+")")) == nil {
			<-drained
		}
		closeTab()
		<-drained
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(chromium.Width, chromium.Height), chromedp.Navigate(url))
	return b
}

func quote(text string) string { return string(must(json.Marshal(text))) }

// do acts, and waits for the page to show the result.
func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*patience)
	defer cancel()
	if err := chromedp.Do(ctx, append(actions, chromium.Await(chromium.Idle, patience))...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) await(condition string) {
	b.Helper()
	b.do(chromium.Await(condition, patience))
}

func (b tab) run(script string) {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
}

// find is a script for the first element that has a text, with any white space as one space.
func find(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && (e.innerText ?? e.textContent).replace(/\s+/g, " ").includes(%s))`,
		quote(selector), quote(text))
}

func (b tab) sees(selector, text string) {
	b.Helper()
	b.await(find(selector, text))
}

func (b tab) misses(selector, text string) {
	b.Helper()
	b.await("!" + find(selector, text))
}

// point returns where in the window a share of an element's width is, so far below its top.
func (b tab) point(selector, text string, across float64, down string) (x, y float64) {
	b.Helper()
	b.sees(selector, text)
	at := must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(
		`{ const e = %s; e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect(); [r.left + r.width * %v, r.top + %s] }`,
		find(selector, text), across, down))))
	return at[0], at[1]
}

// click uses the mouse, and so fails on what is covered or out of reach.
func (b tab) click(selector, text string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, text, 0.5, "r.height / 2")))
}

// frame returns the place of a frame in the first flame graph.
func (b tab) frame(across float64, depth int) (x, y float64) {
	b.Helper()
	const rowHeight = 19
	return b.point("canvas", "", across, fmt.Sprint(depth*rowHeight+rowHeight/2))
}

func (b tab) press(keys string) {
	b.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(string(key)))
	}
}

// search takes back the "/", which chromedp types even if the page has used the key.
func (b tab) search(text string) {
	b.Helper()
	b.press("/" + kb.Backspace + text)
}

func (b tab) choose(id, value string) {
	b.Helper()
	b.run(fmt.Sprintf(`{ const e = document.getElementById(%s); e.value = %s; e.dispatchEvent(new Event("change")) }`, quote(id), quote(value)))
}

func (b tab) has(parameter, value string) {
	b.Helper()
	b.await(fmt.Sprintf(`(new URLSearchParams(location.hash.slice(1)).get(%s) ?? "") === %s`, quote(parameter), quote(value)))
}

// painted waits until the canvas has a colour at a point, as a condition on r, g, b and a.
func (b tab) painted(across float64, depth int, condition string) {
	b.Helper()
	x, y := b.frame(across, depth)
	b.await(fmt.Sprintf(`((canvas) => {
		const pen = new OffscreenCanvas(1, 1).getContext("2d"), { left, top } = canvas.getBoundingClientRect();
		pen.drawImage(canvas, Math.round(left - %v), Math.round(top - %v + 7));
		const [r, g, b, a] = pen.getImageData(0, 0, 1, 1).data;
		return %s;
	})(document.querySelector("canvas"))`, x, y, condition))
}
