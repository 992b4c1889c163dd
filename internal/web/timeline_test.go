package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

func minute(n int) time.Time { return time.Date(2026, 1, 31, 12, n, 0, 0, time.UTC) }

// shopStore has a profile of 10 s for each minute: ten with one core busy, a pause of ten, and ten with three.
func shopStore(t *testing.T, filter store.Filter) *workbench.Workbench {
	sources := target.Target{Names: []string{t.TempDir()}}
	sources.Filter = filter
	w := must(store.NewWriter(t.Context(), sources.Names[0], store.WriteOptions{Every: time.Minute}))
	defer w.Close()
	for i := range 30 {
		p := shop(int64(1 + i/10))
		if p.DurationNanos = 10e9; i/10 != 1 {
			must(0, w.Save(store.Snapshot{Target: store.Target{Service: "shop"}, Time: minute(i), Profiles: map[recording.Type]*profile.Profile{recording.CPU: p}}))
		}
	}
	return benchOf(t, must(workbench.Load(t.Context(), sources, notice.Quiet())), nil)
}

func TestRangesStayWithinTheCommandLine(t *testing.T) {
	address := serve(t, shopStore(t, store.Filter{From: minute(5), To: minute(22)}), plainQuery())
	between := func(from, to int) string { return fmt.Sprint(minute(from).UnixMilli(), "-", minute(to).UnixMilli()) }
	for parameters, want := range map[string]string{
		"":                        `"total":{"value":110000000000`,
		"range=" + between(0, 59): `"total":{"value":110000000000`,
		"range=" + between(0, 7):  `"total":{"value":20000000000`,
		"scale=none&range=" + between(20, 59) + "&base=" + between(8, 9): `"total":{"value":60000000000,"before":10000000000`,
		"range=" + between(12, 18):                                       "no snapshots in that range",
		"range=5-4":                                                      "not a range of time",
		"base=today":                                                     "not a range of time",
	} {
		if got := get(t, address+"/api/top?"+parameters); !strings.Contains(got, want) {
			t.Errorf("%s gives %.300s; want %s", parameters, got, want)
		}
	}
	plain := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	for _, question := range []string{"/api/timeline", "/api/top?range=1-2"} {
		if got := get(t, plain+question); !strings.Contains(got, "only a store") {
			t.Errorf("%s of a profile gives %.300s", question, got)
		}
	}
}

func (b tab) drag(from, to float64, options ...chromedp.MouseOption) {
	b.Helper()
	b.sees(".timeline .names", "CPU")
	b.dragAcross("#timeline", from, to, options...)
}

func (b tab) dragAcross(selector string, from, to float64, options ...chromedp.MouseOption) {
	b.Helper()
	x, y := b.point(selector, "", from, "r.height / 2")
	endX, _ := b.point(selector, "", to, "0")
	options = append(options, chromedp.ButtonLeft, chromedp.ClickCount(1))
	b.do(chromedp.MouseEvent("mousePressed", x, y, options...), chromedp.MouseEvent("mouseMoved", endX, y, options...),
		chromedp.MouseEvent("mouseReleased", endX, y, options...))
}

func useTimeline(t *testing.T, chrome browser) {
	bench := shopStore(t, store.Filter{})
	b := chrome.open(t, serve(t, bench, plainQuery())+"#view=top")
	b.sees("#total", "CPU time: 400 s")
	b.sees(".timeline .names", "CPU 3 cores")

	b.drag(0.999, 0.5)
	b.sees("#total", "CPU time: 300 s")
	b.drag(0.45, 0.55)
	b.sees(".timeline .status", "no snapshots in that range")
	b.sees("#total", "CPU time: 300 s")

	b.drag(0.001, 0.5, chromedp.ButtonModifiers(chromedp.ModifierShift))
	b.sees("#total", "1 s → 3 s")
	b.do(chromedp.Reload())
	b.sees("#total", "1 s → 3 s")
	b.click("#clear-base", "")
	b.sees("#total", "CPU time: 300 s")
	b.click("#compare", "")
	b.drag(0.5, 0.999)
	b.sees("#total", "no change")
	b.run("history.back()")
	b.sees("#total", "CPU time: 300 s")

	b.click("#zoom-in", "")
	b.sees("#zoom-out", "")
	b.await(`document.querySelector(".timeline").ariaBusy === "false"`)
	b.run(`document.getElementById("timeline").focus()`)
	b.press(kb.ArrowLeft + kb.Enter)
	b.sees("#total", "CPU time: 30 s")

	_, page := exported(t, bench)
	path := filepath.Join(t.TempDir(), "report.html")
	must(0, os.WriteFile(path, []byte(page), 0o666))
	b = chrome.open(t, "file://"+filepath.ToSlash(path)+"#view=top&range=1-2")
	b.sees(".timeline .names", "CPU 3 cores")
	b.sees("#total", "CPU time: 400 s")
}
