package behave

import (
	"fmt"
	"go/build"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify/behave/wire"
)

// An edit is a file of testdata as a request. The comment on a function's first line gives its verdict
// and a part of the reason, and then its callers, or that it is replayed or is some kind of hazard.
type edit struct {
	Request
	wants map[string]string // the comments
}

// readEdit makes one package of several files, as builds take most of the time.
func readEdit(t *testing.T, names ...string) edit {
	dir := t.TempDir()
	write := func(name, text string) { check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	write("go.mod", "module example.com/p\ngo 1.12\n")
	write("journal", "")
	texts := map[string]string{}
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txt"))
		check(t, err)
		write(name+".go", "package p\n")
		for _, f := range archive.Files {
			write(name+"_test.go", string(f.Data))
		}
		texts[name] = string(archive.Comment)
	}
	check(t, os.Mkdir(filepath.Join(dir, "user"), 0o777))
	write("user/user_test.go", `package user; import ("testing"; "example.com/p")
func Test(*testing.T) { p.Imported(1) }`)
	packages, err := gotool.List(t.Context(), []string{dir + "/..."})
	check(t, err)
	e := edit{Request: Request{Budget: 8 * time.Minute}, wants: map[string]string{}}
	old, now := gotool.Edits{}, gotool.Edits{}
	for _, name := range names {
		path := filepath.Join(packages[0].Dir, name+".go")
		old[path], now[path] = e.addFile(path, texts[name])
	}
	e.Old, e.New = packages[0].Edited(old), packages[0].Edited(now)
	if slices.Contains(names, "right") {
		e.Importers = packages[1:]
	}
	e.Hazard = func(name string) string {
		if regexp.MustCompile("; (hazard|fenced|exit)$").MatchString(e.wants[name]) {
			return "it is a hazard"
		}
		return ""
	}
	e.IsFenced = func(name string) bool { return strings.HasSuffix(e.wants[name], "; fenced") }
	e.Exits = map[string]bool{}
	for name, want := range e.wants {
		e.Exits[name] = strings.HasSuffix(want, "; exit")
	}
	// The search for a difference ends when it is found, and must not end before by bad luck.
	e.patience = func(name string) int {
		isWayIn := name == "Middle" || name == "Heavy"
		if want := e.wants[name]; strings.HasPrefix(want, "differs") && !strings.Contains(want, "race") || isWayIn {
			return 1e6
		}
		return 100
	}
	return e
}

func (e *edit) addFile(path, text string) (old, now []byte) {
	header := regexp.MustCompile(`^func (?:\(\w+ \*?(\w+).*?\) )?(\w+).* // (.*)`)
	var subject *Subject
	next := 1 // line of the new side
	for line := range strings.Lines(text) {
		if match := header.FindStringSubmatch(line); match != nil {
			_, callers, _ := strings.Cut(match[3], "callers: ")
			name := strings.TrimPrefix(match[1]+"."+match[2], ".")
			e.Subjects = append(e.Subjects, Subject{Name: name, Callers: strings.Fields(callers)})
			subject, e.wants[name] = &e.Subjects[len(e.Subjects)-1], match[3]
		}
		if line == "}\n" {
			subject = nil
		} else if subject != nil && (line[0] == '+' || line[0] == '-') {
			subject.Lines = append(subject.Lines, Line{File: path, Line: next})
		}
		if line[0] != '+' {
			old = append(old, strings.TrimPrefix(line, "-")...)
		}
		if line[0] != '-' {
			now, next = append(now, strings.TrimPrefix(line, "+")...), next+1
		}
	}
	return old, now
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e edit) compare(t *testing.T) *Result {
	result, err := Compare(t.Context(), e.Request, notice.Quiet())
	check(t, err)
	reported := 0
	for _, f := range result.Functions {
		want, _, _ := strings.Cut(e.wants[f.Name], ";")
		verdict, reason, _ := strings.Cut(want, ": ")
		isRight := string(f.Verdict) == verdict || verdict == "not differs" && f.Verdict != Differs
		report := fmt.Sprintf("%s: %s on %d inputs, %d of %d lines: %s",
			f.Name, f.Verdict, f.Inputs, f.LinesRun, f.LinesChanged, f.Reason)
		if f.Example != nil {
			report += fmt.Sprintf("\n%.500s\n  old: %s\n  new: %s", f.Example.Call, f.Example.Old, f.Example.New)
		}
		hasEvidence := f.Verdict != Same || f.Inputs > 0 && f.LinesRun == f.LinesChanged
		if !isRight || !strings.Contains(f.Reason, reason) || !hasEvidence {
			t.Errorf("want %s, got %s", want, report)
		} else {
			t.Log(report)
		}
		reported++
	}
	isCaller := func(want string) bool { return strings.HasPrefix(want, "caller") }
	if want := len(slices.DeleteFunc(slices.Collect(maps.Values(e.wants)), isCaller)); reported != want {
		t.Errorf("%d functions are reported, want %d", reported, want)
	}
	return result
}

// runner builds the tests of a side with more edits, and returns what runs them.
func runner(t *testing.T, p gotool.Package, more gotool.Edits) func(args ...string) (string, error) {
	edits := maps.Clone(p.Edits())
	maps.Copy(edits, more)
	p = p.Edited(edits)
	toolchain, err := p.Toolchain(t.Context())
	check(t, err)
	binary := filepath.Join(t.TempDir(), "test.exe")
	check(t, p.BuildTest(t.Context(), toolchain, gotool.Build{Output: binary, LinkFlags: []string{"-s", "-w"}}))
	return func(args ...string) (string, error) {
		out, err := p.TestCommand(t.Context(), toolchain, binary, args...).Output()
		return string(out), err
	}
}

// checkTests sees that each test to paste passes on the old code and fails on the new.
// It returns what runs the new side, with the replay.
func (e edit) checkTests(t *testing.T, result *Result, without ...string) func(...string) (string, error) {
	files, helpers := gotool.Edits{}, regexp.MustCompile(`hashOf|clearAll|smallWriter|AsBefore`)
	names := map[string]string{}
	for i, f := range result.Functions {
		switch {
		case f.Verdict != Differs:
		case (f.Example.Test == "") != slices.Contains(without, f.Name):
			t.Errorf("%s has the test %q", f.Name, f.Example.Test)
		case f.Example.Test != "":
			names[f.Name] = fmt.Sprintf("-test.run=AsBefore%d$", i)
			text := helpers.ReplaceAllString(f.Example.Test, fmt.Sprint("${0}", i))
			files[filepath.Join(e.Old.Dir, fmt.Sprintf("x%d_test.go", i))] = []byte("//go:build go1.24\n\n" + text)
		}
	}
	runOld, runNew := runner(t, e.Old.Edited(result.Replay.Old), files), runner(t, e.New.Edited(result.Replay.New), files)
	for name, selection := range names {
		if out, err := runOld(selection, "-test.v"); err != nil || !strings.Contains(out, "--- PASS") {
			t.Errorf("the test for %s does not pass on the old code: %s", name, out)
		}
		if _, err := runNew(selection, "-test.timeout=500ms"); err == nil && !strings.Contains(e.wants[name], "data race") {
			t.Errorf("the test for %s passes on the new code", name)
		}
	}
	return runNew
}

func TestCompare(t *testing.T) {
	if testing.Short() {
		readEdit(t, "modern").compare(t)
		return
	}
	files := []string{"wrong", "right", "modern", "reach"}
	if build.Default.CgoEnabled { // as the race detector needs
		if _, err := exec.LookPath("gcc"); err == nil {
			files = append(files, "race")
		}
	}
	e := readEdit(t, files...)
	result := e.compare(t)
	if written, err := e.New.ReadFile("journal"); err != nil || len(written) > 0 {
		t.Errorf("made-up input has reached a file: %.50q, %v", written, err)
	}
	small := map[string]string{"Steps": "Steps(0)", "Countdown": "Countdown(1)", "Check": `Check("")`}
	for _, f := range result.Functions {
		if want := small[f.Name]; want != "" && f.Example != nil && f.Example.Call != want {
			t.Errorf("the example is %s, want %s", f.Example.Call, want)
		}
	}
	if result.Replay == nil {
		t.Fatal(result.NoReplay)
	}
	runNew := e.checkTests(t, result, "Each", "Stamp", "Stack.All", "Countdown", "Vetted",
		"Visited", "Silenced", "Board", "Copied")
	out, err := runNew("-test.run=^$", "-test.bench="+result.Replay.Pattern, "-test.benchtime=2x")
	check(t, err)
	for name, want := range e.wants {
		if strings.HasSuffix(want, "; replayed") != strings.Contains(out, replayPrefix+strings.ReplaceAll(name, ".", "")) {
			t.Errorf("%s is %s, but the benchmarks are:\n%s", name, want, result.Replay.Source)
		}
	}
	if warnings := fmt.Sprint(result.Warnings); strings.Contains(warnings, "Hex remembers") != slices.Contains(files, "race") {
		t.Errorf("warnings: %v", result.Warnings)
	}
}

func TestAResultThatOneSideLacksIsPlain(t *testing.T) {
	if !isPlain(wire.Result, [2]*wire.Facet{before: {Text: "nil"}}) {
		t.Error("it is not")
	}
	if isPlain(wire.Result, [2]*wire.Facet{{Text: "nil"}, {Text: "[]"}}) {
		t.Error("nil for empty is")
	}
}
