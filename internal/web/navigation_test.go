package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hotpath/internal/profile"
)

// longTail has half of its cost in one deep stack, and 3,000 functions that are each far below a pixel.
func longTail() *profile.Profile {
	deep := []string{"main.main"}
	for i := range 60 {
		deep = append(deep, fmt.Sprintf("main.level%02d", i))
	}
	samples := []sample{{9000, deep, nil}, {2, []string{"main.main", "main.tail0007", "main.needle"}, nil}, {1, append(deep[:50:50], "main.needle"), nil}}
	for i := range 3000 {
		samples = append(samples, sample{2, []string{"main.main", fmt.Sprintf("main.tail%04d", i)}, nil})
	}
	return cpuProfile("/missing/shop.go", 200, samples...)
}

const purple = "b > g + 60 && r > g + 30"

func reachNarrowFrames(t *testing.T, chrome browser) {
	bench := benchOf(t, inputOf(longTail()), nil)
	for _, address := range []string{serve(t, bench, plainQuery()), fileURL(t, bench)} {
		b := chrome.open(t, address)
		b.search(" needle ")
		b.painted(0.601, 2, purple)
		b.press(kb.Enter)
		b.sees("#match", "1 of 2")
		b.painted(0.2, 3, purple)
		b.press(kb.Enter)
		b.sees("#match", "2 of 2")
		b.await(`document.querySelector(".chart").scrollTop > 300`)
		b.press(kb.Escape)

		b.click("#inv", "")
		b.do(chromedp.MouseClickXY(b.frame(0.8, 1))) // the stub
		b.painted(0.5, 1, grey)
		for depth := 1; depth <= 2; depth++ {
			b.do(chromedp.MouseClickXY(b.frame(0.5, depth)))
		}
		b.do(chromedp.MouseClickXY(b.frame(0.52, 4)))
		b.sees("#selected", "main.tail")
	}

	b := chrome.open(t, serve(t, bench, plainQuery())+"/#view=flame&theme=light&sel=main.needle")
	b.await(fmt.Sprintf(`((c) => { // a dark line along the top of the stub beside main.level00
		const [r, g, b, a] = c.getContext("2d").getImageData(c.width * 0.8, %d, 1, 1).data;
		return a > 200 && r + g + b < 250;
	})(document.querySelector("canvas"))`, 2*19))

	b = chrome.open(t, serve(t, bench, plainQuery())+"/#view=graph&n=20")
	b.search("needle")
	b.press(kb.Enter)
	b.sees("#match", "1 of 1")
	b.await(inSight(find(".box", "needle"), ".viewport"))
}

// inSight is true if all of an element is within the first that a selector finds.
func inSight(element, selector string) string {
	return fmt.Sprintf(`((a, b) => a && a.top >= b.top && a.bottom <= b.bottom + 1 && a.left >= b.left && a.right <= b.right + 1)(
		%s?.getBoundingClientRect(), document.querySelector(%s).getBoundingClientRect())`, element, quote(selector))
}

func goBack(t *testing.T, chrome browser) {
	b := chrome.open(t, serve(t, benchOf(t, inputOf(longTail()), nil), plainQuery())+"/#view=top&theme=light")
	const scroller = `document.querySelector(".scroller, .chart")`
	scroll := func(to int) {
		b.await(fmt.Sprintf(`%s.addEventListener("scroll", () => { window.scrolled = %d }), %[1]s.scrollTop = %[2]d, window.scrolled === %[2]d`, scroller, to))
	}
	scroll(2000)
	b.click("nav a", "Flame graph")
	scroll(300)
	b.click("#inv", "")
	scroll(100)
	b.click("#theme", "")
	for _, want := range []string{"300", "2000"} {
		b.run("history.back()")
		b.await(scroller + ".scrollTop === " + want)
		b.await(`document.documentElement.dataset.theme === "dark"`)
	}

	b.press(kb.End)
	b.await(`location.hash.includes("sel=")`)
	b.do(chromedp.Reload())
	b.await(inSight(find("tr[aria-selected=true]", ""), ".scroller"))
	b.await(`document.documentElement.dataset.theme === "dark"`)
	b.run(`location.hash = "view=flame&sel=main.level55"`)
	b.do(chromedp.Reload())
	b.await(scroller + ".scrollTop > 300")
}

func useNarrowWindow(t *testing.T, chrome browser) {
	alone, compared := benchOf(t, inputOf(shop(1)), nil), benchOf(t, inputOf(shop(3)), inputOf(shop(1)))
	for _, address := range []string{serve(t, alone, plainQuery()), serve(t, compared, plainQuery())} {
		b := chrome.open(t, address+"/#view=top")
		b.click("tbody tr", "Render")
		for _, width := range []int64{640, 800, 920} {
			b.do(chromedp.EmulateViewport(width, 1000))
			b.await(inSight(find("tbody .name > span", "Render"), "tr[aria-selected=true] .name"))
			b.await(inSight(find("tbody .name", "Render"), ".scroller"))
			b.await(inSight(find("#selected > span", "Render"), "#selected"))
			b.await(inSight(find("#help", ""), "body"))
		}
	}
}

func dropWhatIsNoProfile(t *testing.T, chrome browser) {
	b := chrome.open(t, serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery()))
	folder := t.TempDir()
	binary, zeros := filepath.Join(folder, "server"), filepath.Join(folder, "zeros")
	must(0, os.WriteFile(binary, append([]byte("\x7fELF"), make([]byte, 16<<20)...), 0o666))
	must(0, os.WriteFile(zeros, make([]byte, 16<<20), 0o666))
	for path, want := range map[string]string{
		binary: "server: this is an executable, not a profile; drop a profile of it",
		zeros:  "zeros: ",
		folder: "this is a folder",
	} {
		for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver", "drop"} { // the first brings up the zones
			b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
				data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
				_, err := cdp.Call(ctx, target, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 300, Y: 300, Data: data})
				return err
			}))
		}
		b.sees(".drop", want)
		b.click(".drop button", "Close")
	}
}
