// Package chromium drives a headless browser, for the tests and the benchmark of the workbench.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/chromedp/chromedp"
)

// ErrMissing is the error on a machine without the browser.
var ErrMissing = errors.New("there is no chromium or google-chrome on PATH")

// Start starts a browser with a profile of its own, which reaches only this machine.
func Start(ctx context.Context) (browser context.Context, stop func(), err error) {
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	if err != nil {
		return nil, nil, ErrMissing
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root, it starts in no other way
	)
	allocator, release := chromedp.NewExecAllocator(ctx, options...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	stop = func() {
		closeBrowser()
		release()
	}
	if err := chromedp.Do(browser, chromedp.EmulateViewport(Width, Height)); err != nil {
		stop()
		return nil, nil, err
	}
	return browser, stop, nil
}

// The size of the window: the least that the page is made for.
const (
	Width  = 1280
	Height = 800
)

// Idle is true in the page once the view shows the present state.
const Idle = `document.querySelector("main")?.ariaBusy === "false"`

// Await waits until a JavaScript expression is true. Unlike chromedp's Poll, it
// needs no eval, which the page's policy forbids.
func Await(condition string, limit time.Duration) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for deadline := time.Now().Add(limit); ; time.Sleep(5 * time.Millisecond) {
			holds, err := chromedp.Evaluate[bool]("!!("+condition+")")(ctx, target)
			if holds {
				return nil
			} else if ctx.Err() != nil || time.Now().After(deadline) {
				page, _ := chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 1500)`)(ctx, target)
				return errors.Join(fmt.Errorf("this did not come true: %s\nThe page is %s", condition, page), err)
			}
		}
	})
}
