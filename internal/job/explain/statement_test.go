package explain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

func writeSource(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	t.Chdir(filepath.Dir(path)) // only the project's files are read
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(path)
}

func TestOnlyADeferMakesADeferredCall(t *testing.T) {
	for body, want := range map[string]bool{
		"\tdefer g()\n}":              true,
		"\tg()\n\tg() }":              false,
		"\tdefer g()\n\tfor { g() }}": false,
	} {
		text := "package main\n\nfunc f() {\n" + body
		stack := fmt.Sprintf("100 main.f:%d:%s fmt.Sprint", strings.Count(text, "\n")+1, writeSource(t, "a.go", text))
		if why := explained(t, stacks("cpu", stack)).Findings[0].Why; strings.Contains(why, "deferred") != want {
			t.Errorf("%q: %s", body, why)
		}
	}
}

func TestAStallIsNotBlamedOnTheNextLine(t *testing.T) {
	path := writeSource(t, "a.go", `package main

func f(a []int, p *node, x int) {
	for i := 0; i < x; i++ {
		a[x] = i
		x += int(i)
		x ^= 3
		x = p.next
		x /= i
	}
}
`)
	for _, c := range []struct {
		samples map[uint64][2]int64 // the line and the count, by address
		line    int
		why     string
	}{
		{map[uint64][2]int64{100: {5, 2}, 104: {6, 90}, 108: {7, 3}}, 5, "probably goes to line 5"},
		{map[uint64][2]int64{108: {7, 90}}, 5, "probably goes to line 5"},
		{map[uint64][2]int64{130: {4, 90}}, 4, "probably goes to line 8 or 9"},
		{map[uint64][2]int64{112: {8, 2}, 116: {9, 90}}, 9, "may be the code before it, at a.go:8"},
		{map[uint64][2]int64{100: {6, 30}, 104: {6, 31}, 108: {6, 29}}, 6, "or to the memory that they read. It is"},
	} {
		b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples"}, {Name: "cpu"}}})
		function := b.Function(profile.Function{Name: "main.f", File: path})
		for address, at := range c.samples {
			id := b.Location(profile.Location{Address: address, Mapping: profile.NoMapping, Lines: []profile.Line{{Function: function, Line: at[0]}}})
			b.Sample([]profile.LocationID{id}, []int64{at[1], at[1]}, profile.NoLabels)
		}
		report, err := Profiles(t.Context(), []*profile.Profile{b.Profile()}, Options{NoRules: true})
		if err != nil {
			t.Fatal(err)
		}
		if f := report.Findings[0]; f.Line != c.line || !strings.Contains(f.Why, c.why) {
			t.Errorf("%v: line %d: %s", c.samples, f.Line, f.Why)
		}
	}
}

func TestALineDirectiveDoesNotChangeWhoseCodeItIs(t *testing.T) {
	const library = "github.com/o/lib.Parse:7:/home/u/go/pkg/mod/github.com/o/lib@v1.0.0/p.go github.com/o/lib.reduce:8:"
	for _, file := range []string{"calc.y", "yaccpar", "../grammar/scan.rl", "/build/elsewhere/page.qtpl", "scan.go", "/build/elsewhere/scan.go"} {
		cpu := stacks("cpu", "60 runtime.main main.main:1 x.org/app/calc.Reduce:2:"+file, "40 runtime.main main.main:3 "+library+file)
		expect(t, explained(t, cpu), "2 compute 60 0", "3 compute 40 0")
		report, err := Recording(t.Context(), &recording.Recording{
			Kind: recording.Program, Packages: []recording.Package{{ImportPath: "x.org/app", Dir: "/missing/main", Module: "x.org/app", ModuleDir: "/missing/main"}},
			Profiles: map[recording.Type]*profile.Profile{recording.CPU: cpu},
		}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, report, "2 compute 60 0", "3 compute 40 0")
	}
}
