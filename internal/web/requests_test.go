package web

import (
	"context"
	"os"
	"path/filepath"
	"runtime/trace"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

func checkout(mu *sync.Mutex) {
	_, task := trace.NewTask(context.Background(), "<b>checkout</b>")
	defer task.End()
	var helper sync.WaitGroup
	helper.Go(func() {
		time.Sleep(20 * time.Millisecond) // in a helper
	})
	helper.Wait()
	mu.Lock() // the queue
	defer mu.Unlock()
	time.Sleep(30 * time.Millisecond) // under the lock
}

// tracedInput has eight tasks, which share so many locks.
func tracedInput(t *testing.T, locks int) *workbench.Input {
	file := must(os.Create(filepath.Join(t.TempDir(), "trace.out")))
	defer file.Close()
	if err := trace.Start(file); err != nil {
		t.Skip(err)
	}
	mus := make([]sync.Mutex, locks)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { checkout(&mus[i%locks]) })
	}
	all.Wait()
	trace.Stop()
	return must(workbench.Load(t.Context(), target.Target{Names: []string{file.Name()}}, notice.Quiet()))
}

func TestRequestsInThePage(t *testing.T) {
	queued, mended := tracedInput(t, 1), tracedInput(t, 8)
	chrome := startBrowser(t)
	bench := benchOf(t, queued, nil)
	_, page := exported(t, bench)
	report := filepath.Join(t.TempDir(), "report.html")
	must(0, os.WriteFile(report, []byte(page), 0o666))

	for name, url := range map[string]string{"served": serve(t, bench, plainQuery()), "offline": "file://" + report} {
		t.Run(name, func(t *testing.T) {
			b := chrome.open(t, url)
			b.has("view", "requests")
			b.sees(".handlers tr", "<b>checkout</b>")
			b.sees("#selected", "All 8 requests")
			b.click(".parts button", "waits for a lock")
			b.sees("#part-source .fault", "the queue")
			b.click(".parts button", "behind a goroutine that sleeps")
			b.sees("#part-source .fault", "under the lock")

			b.click("button", "Slowest")
			b.sees(".waterfall .step", "waits for a lock")
			b.sees(".waterfall .step .tag", "goroutine")
			b.click(".waterfall .step:has(.tag) button", "sleeps")
			b.sees("#part-source .fault", "in a helper")

			// The first two bins are a margin, and the third has the quickest request.
			b.run(`document.getElementById("distribution").focus()`)
			b.do(chromedp.KeyEvent(kb.ArrowRight))
			b.sees("#selected", " from ")
			b.misses("#selected", "8 requests")
			b.do(chromedp.KeyEvent(kb.ArrowLeft))
			b.sees(".parts", "No request is in this range")
			b.dragAcross("#distribution", 0.01, 0.99)
			b.sees("#selected", "8 requests from ")

			b.click("nav a", "Findings")
			b.click(".finding:has(.tag) a", "of latency")
			b.has("view", "requests")
		})
	}
	t.Run("compared", func(t *testing.T) {
		b := chrome.open(t, serve(t, benchOf(t, mended, queued), plainQuery()))
		b.sees(".handlers tr", "8 → 8")
		b.sees("#distribution", "Before")
		b.await(`/ 0 −\d/.test(` + find(".parts tr", "waits for a lock") + `?.innerText.replace(/\s+/g, " "))`)
	})
}
