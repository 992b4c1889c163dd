package web

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/textprofile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

const (
	concatenates = "(s string) string {\n\tfor len(s) < 200 {\n\t\ts = \" \" + s\n\t}\n\treturn s\n}\n"
	padBenchmark = `package pad

import "testing"

var table [][]byte

func prepare() {
	for range 64 {
		table = append(table, make([]byte, 1<<20))
	}
}

func BenchmarkAll(b *testing.B) {
	prepare()
	for b.Loop() {
		All("a")
	}
}
`
)

// recordEdit records a module, edits it in place and records it again. Left and Valid are mended,
// the latter in a file of another name. Keep only moves down, and Added is new.
func recordEdit(t *testing.T) (after, before *workbench.Input) {
	module, reporter := t.TempDir(), notice.Quiet()
	t.Chdir(module)
	record := func(name string, files map[string]string) *workbench.Input {
		for name, text := range files {
			must(0, os.WriteFile(name, []byte(text), 0o666))
			must(0, os.Chtimes(name, time.Time{}, time.Now().Add(-time.Minute)))
		}
		options := capture.BenchOptions{Pattern: ".", Time: "20000x"}
		r := must(capture.RecordBenchmarks(t.Context(), must(gotool.List(t.Context(), []string{module})), options, reporter))
		defer r.Close()
		r.KeepSource()
		must(0, r.Save(name))
		return must(workbench.Load(t.Context(), target.Target{Names: []string{name}}, reporter))
	}
	before = record("before", map[string]string{
		"go.mod": "module example.com/pad\n\ngo 1.26\n", "pad_test.go": padBenchmark,
		"pad.go":   "package pad\n\nfunc Left" + concatenates + "\nfunc Keep" + concatenates + "\nfunc All(s string) bool { return Valid(s) && Left(s) == Keep(s) }\n",
		"valid.go": "package pad\n\nimport \"regexp\"\n\nfunc Valid(s string) bool {\n\treturn regexp.MustCompile(`^[a-z]{1,30}$`).MatchString(s)\n}\n",
	})
	must(0, os.Remove("valid.go"))
	after = record("after", map[string]string{
		"pad.go": "package pad\n\nimport \"strings\"\n\nfunc Left(s string) string {\n\treturn strings.Repeat(\" \", 200-len(s)) + s\n}\n\n// Keep is as it was.\n//\n//\nfunc Keep" +
			concatenates + "\nfunc Added" + concatenates + "\nfunc All(s string) bool { return Valid(s) && Left(s) == Keep(s) && Added(s) != \"\" }\n",
		"check.go": "package pad\n\nfunc Valid(s string) bool {\n\treturn s != \"\"\n}\n",
	})
	return after, before
}

// outcomes lists the findings of the main functions that have one, or a rule.
func outcomes(t *testing.T, after, before *workbench.Input) string {
	findings := must(benchOf(t, after, before).Findings(plainQuery()))
	var list []string
	for side, e := range map[string]*workbench.Explanation{"after": &findings.After, "before": findings.Before} {
		for _, f := range e.Findings {
			if f.Rule == "string-concat-loop" || f.Rule == "regexp-compile" || f.Outcome == workbench.IsNew && f.Short == "pad.Keep" ||
				f.Rule == "" && (f.Outcome == workbench.IsNew || f.Outcome == workbench.Resolved) && f.Leading().Share > 0.1 {
				list = append(list, strings.TrimSpace(fmt.Sprint(side, " ", f.Short, " ", f.Outcome)))
			}
		}
	}
	slices.Sort(list)
	return strings.Join(slices.Compact(list), ", ")
}

func TestComparingAfterAnEditInPlace(t *testing.T) {
	after, before := recordEdit(t)
	if got := outcomes(t, after, before); got != "after pad.Added new, after pad.Keep, before pad.Keep, before pad.Left resolved, before pad.Valid resolved" {
		t.Errorf("with the source kept: %s", got)
	}
	less := func(in *workbench.Input, isBare bool) *workbench.Input {
		copied, r := *in, *in.Recording
		if r.Archive, copied.Recording = nil, &r; isBare {
			copied.Recording = nil
		}
		return &copied
	}
	for _, isBare := range []bool{false, true} {
		if got := outcomes(t, less(after, isBare), less(before, isBare)); strings.Contains(got, "new") || strings.Contains(got, "resolved") || !strings.Contains(got, "after pad.Keep") {
			t.Errorf("without the source, bare %v: %s", isBare, got)
		}
	}

	bench, q := benchOf(t, after, before), plainQuery()
	q.Profile, q.SampleIndex, q.Search = "heap", "alloc_space", "prepare"
	for scale, want := range map[workbench.Scale]int{workbench.PerOperation: 0, workbench.AsMeasured: 1} {
		if q.Scale = scale; len(must(bench.Top(q, 9)).Rows) != want {
			t.Errorf("scaled by %s, set-up should have %d rows", scale, want)
		}
	}

	chrome := startBrowser(t)
	for _, address := range []string{serve(t, bench, plainQuery()), fileURL(t, bench)} {
		b := chrome.open(t, address)
		b.sees(".resolved li", "string-concat-loop pad.Left")
		b.sees(".resolved li", "regexp-compile pad.Valid")
		b.await(find(".finding", "pad.Added") + `?.querySelector(".tag.more") && !` + find(".finding", "pad.Keep") + `.querySelector(".tag.more")`)
		for i := range must(chromedp.Run(b.ctx, chromedp.Evaluate[int](`document.querySelectorAll(".finding").length`))) {
			for link, view := range map[int]string{0: ".listing", 2: ".sandwich .middle"} {
				b.run(fmt.Sprintf(`document.querySelectorAll(".finding .links")[%d].children[%d].click()`, i, link))
				b.sees(view, "")
				b.click("nav a", "Findings")
			}
		}
		b.run(`location.hash = "view=top&g=lines&p=heap&si=alloc_space"`)
		b.sees("tbody tr", "gone pad.Left pad.go:5 (before)")
		b.run(`location.hash = "view=source&p=heap&si=alloc_space&sel=example.com/pad.Left"`)
		b.sees(".listing .gone", `s = " " + s`)
		b.sees(".listing tr", "strings.Repeat")
	}
}

func TestARecordingCannotPickFilesToShow(t *testing.T) {
	const secret = "correct-horse"
	outside, project := t.TempDir(), t.TempDir()
	file := filepath.Join(outside, "main.go")
	for path, text := range map[string]string{
		file: "package main\n\nfunc work() { _ = \"" + secret + "\" }\n", filepath.Join(outside, "go.mod"): "module m\n", filepath.Join(project, "go.mod"): "module m\n",
	} {
		must(0, os.WriteFile(path, []byte(text), 0o600))
	}
	for _, dir := range []string{project, t.TempDir()} {
		t.Chdir(dir)
		for _, name := range []string{file, "m/main.go", "/build/main.go"} {
			in := inputOf(cpuProfile(name, 1, sample{100, []string{"main.work"}, nil}))
			in.Recording = &recording.Recording{
				Kind: recording.Program, Command: []string{"go", "run", ".", "-password", secret}, Profiles: map[recording.Type]*profile.Profile{recording.CPU: in.Profiles[0].Profile},
				Packages: []recording.Package{{ImportPath: "m", Dir: outside, Module: "m", ModuleDir: outside}},
			}
			for _, bench := range []*workbench.Workbench{benchOf(t, in, nil), benchOf(t, in, in)} {
				address := serve(t, bench, plainQuery())
				// Where there is no project, the user's own screen has it.
				if shown := get(t, address+"/api/source") + get(t, address+"/api/findings"); strings.Contains(shown, secret) != (dir != project) {
					t.Errorf("%s, in a project %v: the page has %s", name, dir == project, shown)
				}
				if saved := get(t, address+"/report.html"); strings.Contains(saved, secret) || !strings.Contains(saved, "main.work") {
					t.Errorf("%s, in a project %v: the report has the secret, or nothing", name, dir == project)
				}
			}
		}
	}
}

func TestComparisonsAndReportsInThePage(t *testing.T) {
	t.Parallel()
	chrome := startBrowser(t)
	for name, test := range map[string]func(*testing.T, browser){
		"search": searchOffline, "bare benchmarks": compareBareBenchmarks, "goroutines": followALeak, "cut groups": searchCutGroups, "generic": followGenericFinding,
	} {
		t.Run(name, func(t *testing.T) { test(t, chrome) })
	}
}

func searchOffline(t *testing.T, browser browser) {
	later := shop(1)
	later.Samples = later.Samples.MapValues(func(_ int, value int64) int64 { return value * 51 / 50 })
	bench := benchOf(t, inputOf(later), inputOf(shop(1)))
	live, offline := browser.open(t, serve(t, bench, plainQuery())), browser.open(t, fileURL(t, bench))
	total := func(b tab, state, search string) string {
		b.run(`document.querySelector("#matched")?.remove(); location.hash = ` + quote(state+"&q="+url.QueryEscape(search)))
		b.sees("#matched", "")
		return must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("#matched").textContent`)))
	}
	if got := total(offline, "view=flame", "atoi"); !strings.Contains(got, "600 ms → 612 ms") || !strings.Contains(got, "within noise") {
		t.Errorf("got %q", got)
	}
	states := []string{"view=flame&inv=1", "view=top", "view=graph", "view=flame"}
	for i, search := range []string{
		"(?i)PARSE", " render ", "x|(?i)ATOI", "(?-i)atoi|Render", "(?-i:A)TOI", `\Q(*page\E.`, `\Amain\.p`, `toi\z`, "[[:alpha:]]+bg", `(?P<f>pars)e`,
		`\pLarse`, `pars(?=e)`, `(a)\1|atoi`, `(?s)main.parse`, "example.com/shop", "shape", `[\w-]toi`, `a{1}toi`, `Page\[`, `parse}|\-|atoi`,
	} {
		if got, want := total(offline, states[i%len(states)], search), total(live, states[i%len(states)], search); got != want {
			t.Errorf("%q: the report has %q, and the server %q", search, got, want)
		}
	}
}

func compareBareBenchmarks(t *testing.T, browser browser) {
	run := func(fast, other int64) *workbench.Input {
		return inputOf(cpuProfile("/missing/a.go", 1, sample{fast, []string{"testing.(*B).runN", "main.fast"}, nil}, sample{other, []string{"testing.(*B).runN", "main.other"}, nil}))
	}
	b := browser.open(t, serve(t, benchOf(t, run(140, 60), run(40, 60)), plainQuery()))
	b.sees(".warnings", "do not say how often")
	b.painted(0.3, 2, grey)
	b.click("nav a", "Top")
	b.sees("tbody tr", "40% 70% ? ? 40% 70% ? ? main.fast")
	b.click("nav a", "Findings")
	b.sees(".finding", "40% → 70% change not known")
}

func dumpOf(groups map[string]int) *profile.Profile {
	var text strings.Builder
	id := 0
	for group, count := range groups {
		function, state, _ := strings.Cut(group, " ")
		for range count {
			id++
			fmt.Fprintf(&text, "goroutine %d [%s]:\n%s()\n\t/missing/main.go:%d +0x1d\n\n", id, state, function, len(function))
		}
	}
	return must(textprofile.ParseText(text.String()))
}

func followALeak(t *testing.T, browser browser) {
	service := func(groups map[string]int) *workbench.Input {
		in := inputOf(shop(1))
		in.Profiles = append(in.Profiles, workbench.Profile{Kind: "goroutine", Profile: dumpOf(groups)})
		return in
	}
	before := service(map[string]int{"main.leak chan send": 278, "main.pooled select": 300})
	after := service(map[string]int{"main.leak chan send": 159, "main.leak chan send, 2 minutes": 278, "main.pooled select": 300})
	bench := benchOf(t, after, before)
	for _, address := range []string{serve(t, bench, plainQuery()), fileURL(t, bench)} {
		b := browser.open(t, address+"#view=goroutines")
		b.sees("details:first-of-type summary", "278 → 437 +159 chan send main.leak")
		b.click(".bins button", "1 to 9 minutes")
		b.sees("summary", "0 → 278 +278")
		b.run(`location.hash = "view=goroutines&state=sleep"`)
		b.click(".chip button", "")
		b.sees("summary", "main.pooled")
		b.click(".bins button", "select")
		b.click("nav a", "Findings")
		b.sees(".finding", "278 → 437")
		b.click(".finding a", "437 goroutines")
		b.sees("details[open] summary", "main.leak")
		for link := range 3 {
			b.click("nav a", "Findings")
			b.run(fmt.Sprintf(`%s.querySelector(".links").children[%d].click()`, find(".finding", "437 goroutines"), link))
			b.sees("#total", "Goroutines")
		}
	}
}

func searchCutGroups(t *testing.T, browser browser) {
	groups := map[string]int{}
	for i := range 300 {
		groups[fmt.Sprintf("main.f%d%s select", i, strings.Repeat("x", 3500))] = 2
	}
	groups["main.rare sleep"] = 1
	b := browser.open(t, fileURL(t, benchOf(t, &workbench.Input{Name: "dump", Profiles: []workbench.Profile{{Kind: "goroutine", Profile: dumpOf(groups)}}}, nil)))
	for _, state := range []string{"q=rare", "state=sleep"} {
		b.run(`location.hash = "view=goroutines&` + state + `"`)
		b.sees(".notice", "groups in this file matches")
		b.sees(".scroller", "smaller groups, which may match")
	}
}

func followGenericFinding(t *testing.T, browser browser) {
	p := cpuProfile("/missing/a.go", 1, sample{50, []string{"main.main", "main.(*Set[go.shape.int]).Has"}, nil},
		sample{30, []string{"main.main", "main.(*Set[go.shape.[]string]).Has"}, nil}, sample{20, []string{"main.main", "runtime.memmove"}, nil})
	bench := benchOf(t, inputOf(p), nil)
	for _, address := range []string{serve(t, bench, plainQuery()), fileURL(t, bench)} {
		b := browser.open(t, address+"#view=findings")
		b.click(".finding a", "Callers")
		b.sees(".sandwich", "cum 800 ms")
		b.await(`document.querySelectorAll("tr[aria-selected=true]").length === 2`)
		b.click("footer button", "Source")
		b.sees(".heading", "flat 800 ms")
	}
}
