package web

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// mixed has two functions in one file, one of them with two lines, and an address that has no name.
// Its samples are powers of two, so that no two sets of them have one sum.
func mixed() *profile.Profile {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}}})
	mapping := b.Mapping(profile.Mapping{File: "/missing/shop", Start: 0x1000, Limit: 1 << 30, HasFunctions: true})
	at := func(name, file string, start, line int64) profile.LocationID {
		lines := []profile.Line{{Function: b.Function(profile.Function{Name: name, File: file, StartLine: start}), Line: line}}
		return b.Location(profile.Location{Mapping: mapping, Address: 0x2000 + uint64(line), Lines: lines})
	}
	main, nameless := at("main.main", "/missing/shop.go", 1, 2), b.Location(profile.Location{Mapping: mapping, Address: 0x9000})
	for i, stack := range [][]profile.LocationID{
		{at("main.parse", "/missing/shop.go", 10, 11), main},
		{at("main.parse", "/missing/shop.go", 10, 12), main},
		{at("example.com/log.Put", "/missing/log/shop.go", 20, 21), main},
		{nameless, main},
		{at("runtime.gc", "/missing/gc.go", 30, 31)},
	} {
		b.Sample(stack, []int64{1 << i}, profile.NoLabels)
	}
	return b.Profile()
}

func filterRows(t *testing.T, chrome browser) {
	b := chrome.open(t, serve(t, benchOf(t, inputOf(mixed()), nil), plainQuery())+"/#view=top")
	expectExact := func(row string, cum int) {
		b.Helper()
		b.click("tbody tr", row)
		b.sees(".middle", fmt.Sprintf("cum %d (", cum))
		b.press("f")
		b.sees("#kept", fmt.Sprintf("keep %d (", cum))
		b.click("#clear-row-0", "")
		b.click("footer button", "Ignore")
		b.sees("#kept", fmt.Sprintf("keep %d (", 31-cum))
		b.click("#clear-row-0", "")
	}
	expectExact("[shop]", 8)
	b.choose("granularity", "lines")
	expectExact("main.parse shop.go:12", 2)
	b.click("tbody tr", "main.parse shop.go:11")
	b.sees(".middle", "main.parse line 11 cum 1 (")
	b.choose("granularity", "files")
	b.sees(".toolbar", "4 files")
	expectExact("missing/shop.go", 15)

	b.choose("granularity", "packages")
	b.click("nav a", "Source")
	x, y := b.point(".functions a", "main.parse", 0.5, "5")
	b.do(chromedp.MouseClickXY(x, y, chromedp.ButtonRight))
	b.click(".menu button", "Focus")
	b.sees("#kept", "keep 3 (")
	b.click(".listing tr", "12")
	b.click("footer button", "Focus")
	b.sees("#kept", "keep 2 (")
	b.sees(".chip", "focus main.parse line 12")
	b.await(`fetch("report.html?" + location.hash.slice(1)).then((r) => r.text()).then((text) => { window.saved = text }), window.saved?.includes('"kept":{"value":2}')`)
}

func unfoldInlinedLine(t *testing.T, chrome browser) {
	module := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module example.com/m\n\ngo 1.26\n",
		"m_test.go": `package m
import "testing"
func mix(a uint64) uint64 { return ((a*a+3)*(a|5) + 7) * (a ^ 9) % (a | 11) * (a + 13) }
func BenchmarkMix(b *testing.B) {
	for i := range uint64(b.N) {
		sum = mix(sum + i)
		sum = mix(sum ^ i)
	}
}
var sum uint64
`,
	} {
		must(0, os.WriteFile(filepath.Join(module, name), []byte(text), 0o666))
	}
	run := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-bench=.", "-benchtime=60000000x", "-cpuprofile=cpu", "-o=binary")
	run.Dir = module
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sources := target.Target{Names: []string{filepath.Join(module, "cpu")}, Binaries: symbol.Search{Binary: filepath.Join(module, "binary")}}
	in := must(workbench.Load(t.Context(), sources, notice.Quiet()))
	b := chrome.open(t, serve(t, benchOf(t, in, nil), plainQuery())+"/#view=source&sel=example.com/m.mix&line=3")
	b.await(`[...document.querySelectorAll(".assembly th")].map((th) => th.innerText).join() ===
		[6, 7].map((line) => "inlined into example.com/m.BenchmarkMix at m_test.go:" + line).join()`)
}
