package workbench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// ran is a recording of a program in dir. A line that ends in "// NAME START COUNT" has so many
// samples, in the function of that name which starts at that line.
func ran(dir, buildID string, files map[string]string) *Input {
	cpu := profile.ValueType{Name: "cpu", Unit: "nanoseconds"}
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{cpu}, PeriodType: cpu, Period: 1, TimeNanos: time.Now().Add(-time.Hour).UnixNano()})
	mapping := b.Mapping(profile.Mapping{File: "app", BuildID: buildID, Limit: 1 << 20})
	r := &recording.Recording{Kind: recording.Program, Sources: map[string]string{}, Archive: &srcfile.Archive{Texts: map[string]string{}, Paths: map[string]string{}}}
	for name, text := range files {
		path := filepath.ToSlash(filepath.Join(dir, name))
		r.Archive.Texts[path], r.Archive.Paths[path] = text, path
		r.Sources[path] = must(srcfile.NewFinder(srcfile.Options{Archive: r.Archive}).Open(path, srcfile.Hint{})).Checksum()
		for i, line := range strings.Split(text, "\n") {
			f, count := profile.Function{File: path}, int64(0)
			if _, note, found := strings.Cut(line, "// "); found {
				must(fmt.Sscan(note, &f.Name, &f.StartLine, &count))
				loc := b.Location(profile.Location{Mapping: mapping, Lines: []profile.Line{{Function: b.Function(f), Line: int64(i + 1)}}})
				b.Sample([]profile.LocationID{loc}, []int64{count}, profile.NoLabels)
			}
		}
	}
	return recorded(r, b.Profile())
}

func rowsByLine(t *testing.T, after, before *Input) string {
	q := plainQuery()
	q.Granularity, q.Scale = query.Lines, AsMeasured
	var rows []string
	for _, row := range must(benchOf(t, after, before).Top(q, 99)).Rows {
		rows = append(rows, fmt.Sprint(row.Name.Short, " ", row.Flat.Before, "→", row.Flat.Value))
	}
	slices.Sort(rows)
	return strings.Join(rows, "\n")
}

const oldMain = `package main
func work() {
	slow() // main.work 2 90
	same() // main.work 2 5
	go func() {
		late() // main.work.func1 5 7
	}()
}
func other() {
	away() // main.other 9 3
}
`

const newMain = `package main
func work() {
	same() // main.work 2 6
	fast() // main.work 2 1
	go func() {
		early() // main.work.func1 5 2
	}()
	go func() {
		late() // main.work.func2 8 8
	}()
}
`

const newOther = "package main\nfunc other() {\n\taway() // main.other 2 4\n}\n"

func TestLinesAreMatchedAcrossAnEdit(t *testing.T) {
	const want = `main.other other.go:3 3→4
main.work main.go:3 (before) 90→0
main.work main.go:3 5→6
main.work main.go:4 0→1
main.work.func1 main.go:6 0→2
main.work.func2 main.go:9 7→8`
	dir := t.TempDir()
	after := ran(dir, "b", map[string]string{"main.go": newMain, "other.go": newOther})
	for _, oldDir := range []string{dir, t.TempDir()} {
		before := ran(oldDir, "a", map[string]string{"main.go": oldMain})
		if got := rowsByLine(t, after, before); got != want {
			t.Errorf("got\n%s", got)
		}
		q := plainQuery()
		q.Selected = "main.work"
		var lines []string
		for _, line := range must(benchOf(t, after, before).Source(q)).Lines[:4] {
			lines = append(lines, fmt.Sprint(line.Number, " ", line.Cum.Before, "→", line.Cum.Value, " ", strings.TrimSpace(line.Tokens[0][1])))
		}
		if got := strings.Join(lines, ", "); got != "2 0→0 func, -3 90→0 slow(), 3 5→6 same(), 4 0→1 fast()" {
			t.Errorf("the listing is %s", got)
		}
	}
}

func TestLinesAreNotMatchedByTheirNumberAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "main.go")
	const old, now = "package main\nfunc work() {\n\tslow() // main.work 2 90\n}\n", "package main\nfunc work() {\n\tfast() // main.work 2 1\n}\n"
	must(0, os.WriteFile(path, []byte(now), 0o666))
	t.Chdir(dir)
	side := func(text, buildID string, isBare bool) *Input {
		in := ran(dir, buildID, map[string]string{"main.go": text})
		if in.Recording.Archive = nil; isBare {
			in.Recording = nil
		}
		return in
	}
	const folded, matched = "main.work main.go 90→1", "main.work main.go:3 90→1"
	expect := func(why, want string, after, before *Input) {
		t.Helper()
		if got := rowsByLine(t, after, before); got != want {
			t.Errorf("%s: got %q, want %q", why, got, want)
		}
		l := must(benchOf(t, after, before).Source(plainQuery()))
		if line := l.Lines[1]; l.Unaligned != (want == folded) || l.Cum.Before != 90 || line.Number != 3 || line.Cum.Value != 1 || (line.Cum.Before == 0) != l.Unaligned {
			t.Errorf("%s: the listing is %+v", why, l)
		}
	}
	expect("checksums alone", folded, side(now, "b", false), side(old, "a", false))
	expect("two builds", folded, side(now, "b", true), side(old, "a", true))
	expect("no build ids", folded, side(now, "", true), side(old, "", true))
	expect("one build", matched, side(now, "a", true), side(old, "a", true))
	must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)))
	expect("a file that is older than both", matched, side(now, "b", true), side(old, "a", true))
}

func TestGeneratedCodeNeedsNoSource(t *testing.T) {
	side := func(buildID string) *Input {
		in := ran("", buildID, map[string]string{"_testmain.go": "main() // main.main 1 5"})
		in.Recording.Archive, in.Recording.Sources = nil, nil
		return in
	}
	q := plainQuery()
	q.Granularity = query.Lines
	if warnings := must(benchOf(t, side("b"), side("a")).Top(q, 9)).Measure.Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}

func TestALineThatStopsAllocatingIsResolved(t *testing.T) {
	dir := t.TempDir()
	side := func(buffer string, bytes int64) *Input {
		text := "package main\nfunc text() {\n\tbuf := " + buffer + "\n\tadd(buf) // main.text 2 60\n\tend(buf) // main.text 2 2\n}\n" +
			"func other() {\n\tkeep() // main.other 7 140\n}\n"
		in := ran(dir, buffer, map[string]string{"main.go": text})
		heap := *in.Profiles[0].Profile
		heap.SampleTypes = []profile.ValueType{{Name: "alloc_space", Unit: "bytes"}}
		heap.Samples = heap.Samples.MapValues(func(_ int, value int64) int64 { return map[int64]int64{60: bytes, 140: 1e6}[value] })
		in.Profiles, in.Recording.Profiles[recording.Heap] = append(in.Profiles, Profile{"heap", &heap}), &heap
		return in
	}
	for bytes, want := range map[int64]string{0: "main.text resolved 9e+06→0", 9e6: ""} {
		findings := must(benchOf(t, side("room[:0]", bytes), side("nil", 9e6)).Findings(plainQuery()))
		var got []string
		for _, f := range slices.Concat(findings.Before.Findings, findings.After.Findings) {
			if f.Outcome != "" {
				got = append(got, fmt.Sprint(f.Short, " ", f.Outcome, " ", f.Cost.Before, "→", f.Cost.Value))
			}
		}
		if strings.Join(got, ", ") != want || len(findings.After.Findings) != 2 {
			t.Errorf("with %d bytes left: %q, and %d findings", bytes, got, len(findings.After.Findings))
		}
	}
}

func TestSourceOpensOnWhatChanged(t *testing.T) {
	run := func(leak int64) *Input {
		return inputOf(cpuProfile(time.Second, map[string]int64{"main.main main.steady": 900, "main.main main.leak bytes.Repeat": leak}))
	}
	if got := must(benchOf(t, run(300), run(10)).Source(plainQuery())).Name.ID; got != "main.leak" {
		t.Errorf("it opens on %s", got)
	}
}
