package web

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

func TestPage(t *testing.T) {
	t.Parallel()
	chrome := startBrowser(t)
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	for name, steps := range map[string]func(tab){
		"flame graph": useFlameGraph, "keyboard": useKeyboard, "top": useTop, "call graph": useCallGraph,
		"filters": useFilters, "dropped files": dropFiles,
	} {
		t.Run(name, func(t *testing.T) { steps(chrome.open(t, address)) })
	}
	for name, test := range map[string]func(*testing.T, browser){
		"recording": useRecording, "comparison": useComparison, "hostile names": showHostileNames, "timeline": useTimeline,
		"long inlined name": showLongInlinedName, "rows": filterRows, "narrow frames": reachNarrowFrames, "history": goBack,
		"narrow window": useNarrowWindow, "refused drops": dropWhatIsNoProfile, "inlined copies": unfoldInlinedLine,
		"wall time": showWallTime,
	} {
		t.Run(name, func(t *testing.T) { test(t, chrome) })
	}
}

const warm, grey, red, blue, empty = "r > b + 60", "a > 0 && Math.abs(r - b) < 25", "r > b + 20", "b > r + 20", "a === 0"

// Converters call wall time cpu, and only the parked stacks give it away.
func showWallTime(t *testing.T, chrome browser) {
	wall := cpuProfile("/missing/shop.go", 10,
		sample{9000, []string{"main.worker", "runtime.chanrecv1", "runtime.gopark"}, nil},
		sample{600, []string{"main.main", "main.parse"}, nil},
		sample{400, []string{"runtime.gcBgMarkWorker"}, nil})
	b := chrome.open(t, serve(t, benchOf(t, inputOf(wall), nil), plainQuery())+"/#view=flame")
	b.sees("#total", "Wall time: 100 s")
	b.await(`!/CPU time|cores? busy/.test(document.body.innerText)`)
	b.click("nav a", "Findings")
	b.sees(".finding", "60% of non-idle wall time")
	b.sees(".causes", "90% of the wall time is idle")
}

func useFlameGraph(b tab) {
	b.sees("#total", "CPU time: 10 s")
	b.painted(0.3, 2, warm)
	b.painted(0.95, 1, grey)
	b.painted(0.95, 2, empty)
	x, y := b.frame(0.75, 2)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
	b.sees(".tooltip", "example.com/shop/page.(*Page[go.shape.int]).Render /missing/shop.go cum here 3 s (30.00%)")

	b.do(chromedp.MouseClickXY(x, y))
	b.sees("#selected", "page.(*Page[…]).Render")
	b.painted(0.95, 2, warm)
	b.do(chromedp.Reload())
	b.painted(0.95, 2, warm)
	b.run("history.back()")
	b.painted(0.95, 2, empty)

	b.do(chromedp.MouseClickXY(x, y, chromedp.ButtonRight))
	b.click(".menu button", "Ignore")
	b.sees("#kept", "7 s (70.00%)")
	b.sees(".chip", "ignore page.(*Page[…]).Render")
	b.click("#clear-row-0", "")
	b.misses("#kept", "")

	b.search("parse|ATOI")
	b.sees("#matched", "9 s (90.00%)")
	b.press(kb.Escape)
	b.click("#inv", "")
	b.do(chromedp.MouseClickXY(b.frame(0.3, 1)))
	b.has("sel", "strconv.Atoi")
	b.click("#inv", "")
	b.click("#rec", "")
	b.painted(0.45, 3, empty)

	b.click("#theme", "")
	b.await(`getComputedStyle(document.body).backgroundColor === "rgb(23, 26, 32)"`)
	b.painted(0.95, 1, "a > 0 && r < 90")
}

func useKeyboard(b tab) {
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight + kb.ArrowLeft)
	b.has("sel", "main.parse")
	b.press(kb.Enter)
	b.sees("#unzoom", "")
	b.press("0f")
	b.has("z", "")
	b.sees("#kept", "6 s")
	b.press("3" + kb.ArrowDown)
	b.sees("tr[aria-selected=true]", "strconv.Atoi")
	b.press("h")
	b.sees("tbody tr", "6 s 60.00% 60.00% 6 s 60.00% main.parse")
	b.press("?")
	b.sees("dialog", "Clear the search")
	b.press(kb.Escape + "F")
	b.sees("#filters-panel", "show from")
}

func useTop(b tab) {
	b.click("nav a", "Top")
	b.sees("tbody tr:nth-child(2)", "3 s 30.00% 90.00% 6 s 60.00% main.parse")
	b.click("#sort-cum", "")
	b.sees("tbody tr:first-child", "0 0% 0% 9 s 90.00% main.main")
	b.click("tbody tr", "strconv.Atoi")
	b.sees(".sandwich", "strconv.Atoi cum 6 s (60.00%)")
	b.do(chromedp.MouseClickXY(b.point("canvas", "", 0.2, "r.height - 28")))
	b.has("sel", "main.parse")
	b.click("#terms", "")
	b.sees("dialog", "The running total of flat%")
	b.press(kb.Escape)
	b.choose("granularity", "packages")
	b.click("tbody tr", "example.com/shop/page")
	b.click("footer button", "Focus")
	b.sees("#kept", "3 s")
	b.search("strc")
	b.sees(".toolbar", "1 package")
}

func showLongInlinedName(t *testing.T, chrome browser) {
	p := cpuProfile("/missing/shop.go", 1, sample{100, []string{"main.main", "main." + strings.Repeat("long", 35)}, nil})
	leaf, root := &p.Locations[0], &p.Locations[1]
	leaf.Lines = slices.Concat(leaf.Lines, root.Lines)
	b := chrome.open(t, serve(t, benchOf(t, inputOf(p), nil), plainQuery()))
	b.click("nav a", "Top")
	b.sees("td .tag", "inlined")
	b.await(`[...document.querySelectorAll("td .tag")].every((tag) => tag.getBoundingClientRect().right <= tag.closest("td").getBoundingClientRect().right)`)
}

func useCallGraph(b tab) {
	b.click("nav a", "Call graph")
	b.sees(".legend", "through functions not shown")
	b.sees(".arrow", "main.main → main.parse6 s")
	b.run(`window.drawn = () => document.querySelector(".box").getBoundingClientRect(); window.first = drawn()`)
	b.click("#zoom-in", "")
	b.await("drawn().width > first.width * 1.2")
	b.click("#fit", "")
	x, y := b.point(".box", "Render", 0.5, "10")
	b.do(chromedp.DragAndDropXY(x, y, x+50, y))
	b.await("Math.round(drawn().left - first.left) === 50")
	b.has("rows", "")
	b.click(".box", "Render")
	b.sees("#kept", "3 s")
	b.misses(".box", "parse")
}

func useFilters(b tab) {
	b.click("#labels", "")
	b.click("#labels-panel button", "/look 3 s")
	b.sees("#kept", "3 s")
	b.press(kb.Escape)
	b.click("#filters", "")
	b.press("(*Page)" + kb.Enter)
	b.sees(".problem", "put a backslash")
	b.click(".problem button", "Go back")
	b.misses(".problem", "")
	b.choose("type", "samples")
	b.sees("#kept", "300")
	b.run(`location = "ui/source?f=parse"`)
	b.sees(".heading", "main.parse flat 3 s (30.00%) cum 6 s (60.00%) /missing/shop.go No source")
}

func dropFiles(b tab) {
	drop := func(name, content, target string) {
		b.run(`{ const dataTransfer = new DataTransfer();
			dataTransfer.items.add(new File([` + quote(content) + `], ` + quote(name) + `));
			document.body.dispatchEvent(new DragEvent("dragover", { dataTransfer, bubbles: true }));
			` + find(".zone", target) + `.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true })) }`)
	}
	goroutine := func(id, state string) string {
		return "goroutine " + id + " [" + state + "]:\nmain.wait()\n\t/missing/main.go:9 +0x1d\n\n"
	}
	dump := goroutine("1", "select, 20 minutes") + goroutine("2", "select, 30 minutes") + goroutine("3", "running")
	drop("notes.txt", "no profile at all", "Open")
	b.sees(".drop", "notes.txt: ")
	b.click(".drop button", "Close")
	drop("dump.txt", dump, "Open")
	b.sees("summary", "2 select main.wait main.go:9 20 to 30 minutes")
	b.click(".bins button", "running")
	b.misses("summary", "select")
	drop("later.txt", dump+goroutine("4", "select, 40 minutes"), "Compare")
	b.sees("summary", "2 → 3 +1 select")
	b.run("history.go(-3)")
	b.sees("#total", "CPU time: 10 s")
}

func useComparison(t *testing.T, browser browser) {
	b := browser.open(t, serve(t, benchOf(t, inputOf(shop(3)), inputOf(shop(1))), plainQuery()))
	b.sees("#total", "CPU time per second: 1 s → 1 s no change")
	b.painted(0.3, 2, grey)
	b.choose("scale", "none")
	b.sees("#total", "as measured: 10 s → 30 s +20 s (+200%)")
	b.sees(".warnings", "not scaled")
	b.painted(0.3, 2, red)
	b.click("nav a", "Top")
	b.sees("tbody tr", "3 s 9 s +6 s +200% 6 s 18 s +12 s +200% main.parse")
	b.click("nav a", "Call graph")
	b.sees(".box", "cum 18 s +200%")
	b.click("nav a", "Source")
	b.sees("tbody tr", "6 s 18 s +12 s")
	b.click("nav a", "Findings")
	b.sees(".finding", "6 s → 18 s")

	delta := cpuProfile("/missing/shop.go", 10, sample{300, []string{"main.grew"}, nil}, sample{-100, []string{"main.shrank"}, nil})
	b = browser.open(t, serve(t, benchOf(t, inputOf(delta), nil), plainQuery()))
	b.sees("#growth", "Growth +3 s")
	b.sees("#shrinkage", "1 s")
	b.sees("#total", "Net change in CPU time: +2 s")

	gone := cpuProfile("/missing/shop.go", 10, sample{100, []string{"runtime.gcBgMarkWorker"}, nil})
	browser.open(t, serve(t, benchOf(t, inputOf(gone), inputOf(shop(1))), plainQuery())).painted(0.3, 2, blue)
}

func fileURL(t *testing.T, bench *workbench.Workbench) string {
	_, page := exported(t, bench)
	path := filepath.Join(t.TempDir(), "report.html")
	must(0, os.WriteFile(path, []byte(page), 0o666))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// record runs the benchmark of a real module.
func record(t *testing.T) *workbench.Input {
	module, reporter := t.TempDir(), notice.Quiet()
	for name, text := range map[string]string{
		"go.mod":      "module example.com/pad\n\ngo 1.26\n",
		"pad.go":      "package pad\n\n//go:noinline\nfunc Left(s string) string {\n\tfor len(s) < 200 {\n\t\ts = \" \" + s\n\t}\n\treturn s\n}\n",
		"pad_test.go": "package pad\n\nimport \"testing\"\n\nfunc BenchmarkLeft(b *testing.B) {\n\tfor b.Loop() {\n\t\tLeft(\"a\")\n\t}\n}\n",
	} {
		must(0, os.WriteFile(filepath.Join(module, name), []byte(text), 0o666))
	}
	options := capture.BenchOptions{Pattern: ".", Time: "50000x", EveryProfile: true}
	r := must(capture.RecordBenchmarks(t.Context(), must(gotool.List(t.Context(), []string{module})), options, reporter))
	defer r.Close()
	r.KeepSource()
	dir := filepath.Join(t.TempDir(), "run")
	must(0, r.Save(dir))
	return must(workbench.Load(t.Context(), target.Target{Names: []string{dir}}, reporter))
}

func useRecording(t *testing.T, browser browser) {
	bench := benchOf(t, record(t), nil)
	readFindings := func(b tab) {
		b.sees(".causes", "CPU by cause")
		b.sees(".finding .fault", `6 s = " " + s`)
		b.click(".finding a", "of allocated bytes")
		b.sees("#total", "Allocated bytes")
		b.sees("#selected", "pad.Left")
		b.click("footer button", "Source")
		b.sees(".listing .keyword", "for")
	}
	b := browser.open(t, serve(t, bench, plainQuery()))
	readFindings(b)
	b.click("#compile", "") // the module is outside the working folder
	b.sees(".note", `" " + s escapes to the heap`)
	b.sees(".note", "cannot be inlined")
	b.click(".segments button", "CPU")
	b.click(".listing tr", `s = " " + s`)
	b.sees(".assembly", "CALL runtime.concatstring2")
	b.click(".calls a", "runtime.concatstring2")
	b.sees(".listing", "func concatstring2(")
	b.click("nav a", "Goroutines")
	b.sees(".bins", "inferred")

	b = browser.open(t, fileURL(t, bench))
	readFindings(b)
	b.click("footer button", "Callers")
	b.sees(".sandwich", "pad.Left cum")
	b.choose("granularity", "lines")
	b.sees("tbody tr", "pad.Left pad.go:6")
	b.click("nav a", "Call graph")
	b.sees(".box", "Left")
	b.click("nav a", "Goroutines")
	b.sees("summary", "")
	b.press("2")
	b.search("pad.left")
	b.sees("#matched", "%")
	b.press(kb.Escape + "v" + kb.ArrowDown + kb.Enter)
	b.sees("#unzoom", "")
	b.click("#left-out", "")
	b.sees("dialog", "pad.go")
	b.await(`performance.getEntriesByType("resource").length === 0`)
}

func showHostileNames(t *testing.T, browser browser) {
	const markup = `</script></title><img src=x onerror="window.ran=1"><!--<script>`
	p := cpuProfile("/missing/"+markup+".go", 1,
		sample{100, []string{"main." + markup, "__proto__", "main.\xff\u202e\x00"}, []profile.Label{{Key: markup, Text: markup}}})
	p.Comments, p.SampleTypes[0] = []string{markup}, profile.ValueType{Name: markup, Unit: markup}
	in := inputOf(p)
	in.Name, in.Warnings = markup, []string{markup}
	bench := benchOf(t, in, nil)
	for _, address := range []string{serve(t, bench, plainQuery()), fileURL(t, bench)} {
		b := browser.open(t, address)
		b.do(chromedp.MouseClickXY(b.frame(0.5, 1)))
		b.sees("#selected", "</script>")
		for _, view := range [][2]string{{"Top", "tbody"}, {"Call graph", ".box"}, {"Source", ".heading"}, {"Findings", ".warnings"}} {
			b.click("nav a", view[0])
			b.sees(view[1], `ran=1"><!--<script>`)
			b.await(`!window.ran && !document.querySelector("img") && document.scripts.length === 2`)
		}
		b.click("#about", "")
		b.sees("dialog dd", markup)
	}
}
