package explain

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// stacks makes a profile of lines such as "40 main.main:3 fmt.Sprintf": a count,
// then frames from the root, each NAME[:LINE[:FILE]].
func stacks(kind string, lines ...string) *profile.Profile {
	types, each := map[string][]profile.ValueType{
		"cpu":   {{Name: "samples"}, {Name: "cpu"}},
		"heap":  {{Name: "alloc_objects"}, {Name: "alloc_space"}},
		"block": {{Name: "contentions"}, {Name: "delay"}},
	}[kind], int64(1e7)
	b := profile.NewBuilder(profile.Header{SampleTypes: types})
	for _, line := range lines {
		words := strings.Fields(line)
		var stack []profile.LocationID
		for _, word := range slices.Backward(words[1:]) {
			parts := append(strings.SplitN(word, ":", 3), "", "")
			number, _ := strconv.ParseInt(parts[1], 10, 64)
			pkg, _ := funcname.Split(parts[0])
			root := "/missing/"
			if origin.IsStandard(pkg) {
				root = "/goroot/src/"
			}
			f := b.Function(profile.Function{Name: parts[0], File: cmp.Or(parts[2], root+pkg+"/file.go")})
			stack = append(stack, b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{{Function: f, Line: number}}}))
		}
		count, _ := strconv.ParseInt(words[0], 10, 64)
		b.Sample(stack, []int64{count, count * each}, profile.NoLabels)
	}
	return b.Profile()
}

func explained(t *testing.T, profiles ...*profile.Profile) *Report {
	t.Helper()
	report, err := Profiles(t.Context(), profiles, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// expect compares the findings with a list of "LINE CAUSE CPU% BYTES%".
func expect(t *testing.T, report *Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Line, " ", f.Cause, " ", math.Round(f.Share.CPU*100), " ", math.Round(f.Share.AllocBytes*100)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the findings are %q, want %q", got, want)
	}
}

func warned(report *Report, code string) bool {
	return slices.ContainsFunc(report.Warnings, func(w notice.Warning) bool { return w.Code == code })
}

func TestCauses(t *testing.T) {
	for below, want := range map[string]finding.Cause{
		"":                                      finding.Compute,
		"sort.Ints slices.pdqsort":              finding.Compute,
		"runtime.growslice runtime.memmove":     finding.Alloc,
		"bytes.(*Buffer).Write runtime.memmove": finding.Copy,
		"runtime.GC runtime.sweepone":           finding.GC,
		"runtime.mapassign runtime.mallocgc":    finding.Map,
		"internal/runtime/maps.(*Iter).Next":    finding.Map,
		"runtime.concatstring2 runtime.memmove": finding.String,
		"fmt.Sprintf reflect.ValueOf":           finding.Format,
		"regexp.MustCompile runtime.newobject":  finding.Regexp,
		"strconv.Atoi":                          finding.Encoding,
		"reflect.Value.Call":                    finding.Reflect,
		"encoding/json.Marshal reflect.TypeOf":  finding.Encoding,
		"fmt.Fprintf os.(*File).Write internal/poll.(*FD).Write syscall.Write": finding.Syscall,
		"log.Printf sync.(*Mutex).Lock internal/sync.(*Mutex).lockSlow":        finding.Lock,
		"runtime.chansend1 runtime.lock2":                                      finding.Channel,
	} {
		expect(t, explained(t, stacks("cpu", "100 main.main:1 "+below)), "1 "+want.String()+" 100 0")
	}
}

func TestCostGoesToTheNearestOwnLine(t *testing.T) {
	expect(t, explained(t, stacks("cpu",
		"60 runtime.main main.main:1 sort.Slice main.less:2 strings.ToLower",
		"28 runtime.main main.main:3 main.walk:4 main.walk:4 main.walk:4 main.walk:5",
		"2 runtime.main main.main:3", // the call itself
		"10 runtime.mcall runtime.schedule",
	)), "2 string 60 0", "5 compute 28 0")
}

func TestRecursionCountsOnce(t *testing.T) {
	expect(t, explained(t, stacks("cpu",
		"70 main.fib:2 main.fib:2 main.fib:2 main.fib:2 main.fib:2 main.fib:2 main.fib:1",
		"30 main.fib:2 main.fib:2 main.fib:2",
	)), "1 compute 100 0")
}

func TestCollectionIsSharedOutByBytes(t *testing.T) {
	cpu := stacks("cpu", "10 main.a:1 runtime.mallocgc", "10 main.b:2 runtime.mallocgc", "80 runtime.gcBgMarkWorker runtime.gcDrain")
	report := explained(t, cpu, stacks("heap", "3 main.a:1", "1 main.b:2"))
	expect(t, report, "1 alloc 70 75", "2 alloc 30 25")
	if f := report.Findings[0]; f.EstimatedCPU != 0.6 || !strings.Contains(f.Why, "estimate") {
		t.Errorf("the estimate is %v, and is put as %q", f.EstimatedCPU, f.Why)
	}

	alone := explained(t, cpu)
	if expect(t, alone, "1 alloc 10 0", "2 alloc 10 0"); alone.Summary.Causes[0] != (CauseShare{finding.GC, 0.8}) || !warned(alone, "outside-own-code") {
		t.Errorf("without a heap profile: %v, %v", alone.Summary, alone.Warnings)
	}
}

func TestAResourceRanksOnlyIfItMatters(t *testing.T) {
	heap := stacks("heap", "1 main.b:2")
	expect(t, explained(t, stacks("cpu", "97 main.a:1", "3 main.b:2 runtime.mallocgc"), heap), "1 compute 97 0", "2 alloc 3 100")
	expect(t, explained(t, stacks("cpu", "70 main.a:1", "30 main.b:2 runtime.mallocgc"), heap), "2 alloc 30 100", "1 compute 70 0")

	cpu := stacks("cpu", "60 main.a:1", "40 main.b:2")
	expect(t, explained(t, cpu, stacks("block", "1 main.c:3 sync.(*Mutex).Lock")), "1 compute 60 0", "2 compute 40 0")
	expect(t, explained(t, cpu, stacks("block", "500 main.c:3 sync.(*Mutex).Lock")), "3 lock 0 0", "1 compute 60 0", "2 compute 40 0")
}

func TestAWaitCountsOnce(t *testing.T) {
	report := explained(t, stacks("block", "9 main.f:2 sync.(*Mutex).Unlock"), stacks("block", "9 main.f:1 sync.(*Mutex).Lock"))
	if expect(t, report, "1 lock 0 0"); report.Findings[0].Share.Wait != 1 || !warned(report, "unused-profile") {
		t.Errorf("%v, %v", report.Findings, report.Warnings)
	}
}

func TestCauseIsWhereTheTimeGoes(t *testing.T) {
	cpu := stacks("cpu", "60 main.f:1 reflect.DeepEqual", "30 main.f:1 runtime.mallocgc", "10 main.f:2 runtime.morestack runtime.newstack runtime.gopreempt_m")
	expect(t, explained(t, cpu, stacks("heap", "1 main.f:1")), "1 reflect 90 100", "2 compute 10 0")
}

func TestWhatAnAppendFunctionAllocatesIsGrowth(t *testing.T) {
	const appendInt = "strconv.AppendInt internal/strconv.AppendUint"
	for _, c := range []struct{ kind, below, cause string }{
		{"heap", appendInt, "alloc"},
		{"heap", "time.Time.AppendFormat time.appendInt", "alloc"},
		{"heap", "encoding/hex.AppendEncode slices.Grow[...]", "alloc"},
		{"heap", "fmt.Appendf", "alloc"},
		{"cpu", appendInt + " runtime.growslice runtime.mallocgc", "alloc"},
		{"cpu", appendInt + " runtime.memmove", "format"},
		{"heap", "fmt.Appendf fmt.(*buffer).writeString", "format"},
		{"heap", "strconv.Itoa", "format"},
	} {
		f := explained(t, stacks(c.kind, "100 main.f:1 "+c.below)).Findings[0]
		if f.Cause.String() != c.cause || f.Advice != "" ||
			strings.Contains(f.Why, "grows the slice") != (c.cause == "alloc") {
			t.Errorf("%s of %s: %s: %s %s", c.kind, c.below, f.Cause, f.Why, f.Advice)
		}
	}
}

func TestEachBenchmarkWeighsTheSame(t *testing.T) {
	a := recording.Benchmark{Name: "A", BytesPerOp: 1, AllocsPerOp: 1}
	b := recording.Benchmark{Name: "B", BytesPerOp: 1, AllocsPerOp: 1}
	cpu, _ := profile.Merge(
		a.Mark(stacks("cpu", "900 testing.(*B).runN app.A:1 runtime.mallocgc")),
		b.Mark(stacks("cpu", "30 testing.(*B).runN app.B:2 runtime.mallocgc")))
	heap, _ := profile.Merge(
		a.Mark(stacks("heap", "5000 testing.(*B).runN app.A:1")),
		b.Mark(stacks("heap", "7 testing.(*B).runN app.B:2", "99 runtime.main app.init:9")))
	report, err := Recording(t.Context(), &recording.Recording{
		Packages:   []recording.Package{{ImportPath: "app", Dir: "/missing/app"}},
		Benchmarks: []recording.Benchmark{a, b},
		Profiles:   map[recording.Type]*profile.Profile{recording.CPU: cpu, recording.Heap: heap},
	}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, report, "1 alloc 50 50", "2 alloc 50 50")
	if got := report.Findings[0].Stakes; !slices.Equal(got, []Stake{{"A", 1, 1}, {"B", 0, 0}}) {
		t.Errorf("what fills one benchmark has the stakes %v", got)
	}
}

func TestOwnCodeIsInferred(t *testing.T) {
	const cache = "/home/u/go/pkg/mod/"
	for _, c := range []struct{ stack, want string }{
		{"main.main:1:/w/main.go x.org/app/db.Get:1:/w/db/db.go github.com/o/lib.F:1:" + cache + "github.com/o/lib@v1.0.0/f.go", "main x.org/app"},
		{"net/http.serve shop/api.Get:1:shop/api/a.go github.com/o/lib.F:1:/w/vendor/github.com/o/lib/f.go", "shop"},
		{"main.main:1:cmd/link/main.go cmd/link/internal/ld.Main:1:cmd/link/internal/ld/m.go cmd/internal/obj.F:1:cmd/internal/obj/f.go", "cmd/link main"},
		{"main.main:1:/gp/src/github.com/u/app/main.go github.com/u/app/x.F:1:/gp/src/github.com/u/app/x/f.go github.com/o/lib.F:1:/gp/src/github.com/o/lib/f.go", "github.com/u/app main"},
		{"main.main:1:" + cache + "github.com/!u/app@v1.2.0/main.go github.com/U/app/x.F:1:" + cache + "github.com/!u/app@v1.2.0/x/f.go github.com/o/lib.F:1:" + cache + "github.com/o/lib@v1.0.0/f.go", "github.com/U/app main"},
		{"runtime.main main.main:1:/me@vm/main.go index/core.F:1:/me@vm/core/c.go", "index main"},
		{"testing.tRunner sort_test.TestX:1:/goroot/src/sort/sort_test.go sort.Sort", "sort"},
	} {
		if got := strings.Join(explained(t, stacks("cpu", "1 "+c.stack)).Own, " "); got != c.want {
			t.Errorf("the code of %s is %q, want %q", c.stack, got, c.want)
		}
	}
	expect(t, explained(t, stacks("cpu", "100 x.org/app.F:1 x.org/app/vendor/y.org/lib.G:2")), "1 compute 100 0")
	const closure = "main.main.Each.func1:2:" + cache + "github.com/o/lib@v1.0.0/f.go"
	expect(t, explained(t, stacks("cpu", "100 runtime.main main.main:1 "+closure)), "1 compute 100 0")
	expect(t, explained(t, stacks("cpu", "100 main.main:1:"+cache+"github.com/o/lib@v1.0.0/main.go github.com/o/lib/x.F:3:"+cache+"github.com/o/lib@v1.0.0/x/f.go "+closure)), "2 compute 100 0")
	// A closure of the standard library, under the name that inlining gave it.
	expect(t, explained(t, stacks("cpu", "100 runtime.main main.main:1 main.main.Values.func1:2:/goroot/src/slices/iter.go")), "1 compute 100 0")
}

func TestOwnPrefix(t *testing.T) {
	p := stacks("cpu", "100 main.main:1 net/http.Get:2 net/httpx.F:3")
	report, err := Profiles(t.Context(), []*profile.Profile{p}, Options{Own: []string{"net/http/..."}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, report, "2 compute 100 0")
	if _, err := Profiles(t.Context(), []*profile.Profile{p}, Options{Own: []string{"example.com/absent"}}); err == nil {
		t.Error("a prefix that matches nothing is no error")
	}
}

func TestWarnings(t *testing.T) {
	for code, p := range map[string]*profile.Profile{
		"few-samples":      stacks("cpu", "9 main.main:1"),
		"truncated-stacks": stacks("cpu", "100"+strings.Repeat(" main.deep:1", 64)),
		"negative-values":  stacks("cpu", "100 main.a:1", "-50 main.b:2"),
		"no-source":        stacks("cpu", "100 main.a:1"),
		"not-go":           stacks("cpu", "100 run:1:/missing/a.py"),
	} {
		if report := explained(t, p); !warned(report, code) || len(report.Findings) != 1 || report.Findings[0].Share.CPU != 1 {
			t.Errorf("%s: %v, %v", code, report.Warnings, report.Findings)
		}
	}
	if report := explained(t, stacks("cpu", "100 main.a:1")); len(report.Warnings) != 1 {
		t.Errorf("a sound profile without source has the warnings %v", report.Warnings)
	}
}

func TestTheThreadCallsOfMacOSGetAWarning(t *testing.T) {
	for parked, want := range map[string]bool{"900": true, "10": false} {
		p := stacks("cpu", "100 main.f:1", parked+" runtime.schedule runtime.semasleep runtime.pthread_cond_wait")
		if report := explained(t, p); warned(report, "skewed-samples") != want {
			t.Errorf("with %s samples there, the warnings are %v", parked, report.Warnings)
		}
	}
}

func TestADifferenceShowsGrowthShrinkageAndNet(t *testing.T) {
	report := explained(t, stacks("heap", "3 main.a:1", "4 main.b:2", "-5 main.c:3"))
	if want := []Change{{"alloc_objects", "", 7, -5, 2}, {"alloc_space", "", 7e7, -5e7, 2e7}}; !slices.Equal(report.Changes, want) {
		t.Errorf("got %v, want %v", report.Changes, want)
	}
	var text strings.Builder
	if err := report.WriteText(&text, 1); err != nil || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), "alloc_objects: growth +7 shrinkage -5 net +2") {
		t.Errorf("got %v\n%s", err, &text)
	}
	if report := explained(t, stacks("heap", "3 main.a:1")); report.Changes != nil {
		t.Errorf("a plain profile has the changes %v", report.Changes)
	}
}

func TestLinesOfAStatementAreOneFinding(t *testing.T) {
	t.Chdir(t.TempDir())
	path, _ := filepath.Abs("a.go")
	if err := os.WriteFile(path, []byte("package main\n\nfunc f() {\n\tg(h(),\n\t\th()) // \x1b[2J\n}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	report := explained(t, stacks("cpu", "40 main.f:4:"+path, "60 main.f:5:"+path+" fmt.\x1b[2J"))
	expect(t, report, "4 format 100 0")
	var text strings.Builder
	if err := report.WriteText(&text, 1); err != nil {
		t.Fatal(err)
	}
	if f := report.Findings[0]; f.File != "a.go" || f.EndLine != 5 || !strings.Contains(text.String(), `h()) // \x1b[2J`) || strings.Contains(text.String(), "\x1b") {
		t.Errorf("%s:%d-%d is shown as\n%q", f.File, f.Line, f.EndLine, text.String())
	}
}

// One sample of the CPU says little, but it must not hide what the heap profile says of the line.
func TestALuckySampleHidesNoAllocations(t *testing.T) {
	report := explained(t, stacks("cpu", "1 main.a:3", "1 main.b:7", "1 main.c:9"), stacks("heap", "80 main.a:3", "20 main.b:7"))
	var lines []int
	for _, f := range report.Findings {
		lines = append(lines, f.Line)
	}
	if !slices.Equal(lines, []int{3, 7}) {
		t.Errorf("the findings are at the lines %v", lines)
	}
}

// A short benchmark's few samples may all miss the allocator. Only many can show that its bytes do not matter.
func TestFewSamplesDoNotRuleOutABenchmarksAllocations(t *testing.T) {
	a := recording.Benchmark{Name: "A", BytesPerOp: 1, AllocsPerOp: 1}
	b := recording.Benchmark{Name: "B", BytesPerOp: 1, AllocsPerOp: 1}
	for samples, want := range map[int]float64{1: 0.5, 4: 0.5, 20: 0.5, 200: 0} {
		cpu, _ := profile.Merge(
			a.Mark(stacks("cpu", "100 testing.(*B).runN app.A:1 runtime.mallocgc")),
			b.Mark(stacks("cpu", fmt.Sprint(samples, " testing.(*B).runN app.B:2 runtime.memmove"))))
		heap, _ := profile.Merge(
			a.Mark(stacks("heap", "50 testing.(*B).runN app.A:1")), b.Mark(stacks("heap", "50 testing.(*B).runN app.B:2")))
		report, err := Recording(t.Context(), &recording.Recording{
			Packages:   []recording.Package{{ImportPath: "app", Dir: "/missing/app"}},
			Benchmarks: []recording.Benchmark{a, b},
			Profiles:   map[recording.Type]*profile.Profile{recording.CPU: cpu, recording.Heap: heap},
		}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(report.Findings, func(f Finding) bool { return f.Line == 2 })
		if i < 0 || report.Findings[i].Share.AllocBytes != want {
			t.Errorf("with %d samples, the findings are %+v", samples, report.Findings)
		}
	}
}
