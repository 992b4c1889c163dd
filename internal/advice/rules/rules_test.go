package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

func findAll(t *testing.T, dir string) []rule.Match {
	program, err := facts.Load(t.Context(), gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, facts.Options{Tests: true, Notes: true, TestNotes: true})
	if err != nil {
		t.Fatal(err)
	}
	matches, err := Find(program, func(rule.Span) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

// Each rule has a file in the zoo. It must match the lines marked "want" there,
// and none of the near misses around them.
func TestShapes(t *testing.T) {
	matches := findAll(t, "testdata/zoo")
	for _, r := range All() {
		if r.Find == nil {
			continue
		}
		t.Run(r.Name, func(t *testing.T) {
			text, err := os.ReadFile("testdata/zoo/" + r.Name + ".go")
			if err != nil {
				t.Fatal(err)
			}
			var got, want []int
			for i, line := range strings.Split(string(text), "\n") {
				if strings.Contains(line, "// want") {
					want = append(want, i+1)
				}
			}
			for _, m := range matches {
				if m.Rule.Name == r.Name && filepath.Base(m.At.File) == r.Name+".go" {
					got = append(got, m.At.First)
				}
				if (m.Rewrite != nil) != (m.Rule.Fix != rule.NoFix) {
					t.Errorf("%v: the rule and its match disagree about a rewrite", m.At)
				}
				if m.At.Last-m.At.First >= rule.LongestSpan {
					t.Errorf("%v is too long", m.At)
				}
			}
			slices.Sort(got)
			if got = slices.Compact(got); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("matched the lines %v, want %v", got, want)
			}
		})
	}
}

func TestAdviceFitsTheGoVersion(t *testing.T) {
	const source = `package p

import ("os"; "sort"; "strings")

func F(s string, list []int) (out []int) {
	name, _ := os.Hostname()
	for _, part := range strings.Split(s, name) {
		println(part)
	}
	sort.Slice(list, func(i, j int) bool { return list[i] < list[j] })
	var all []int
	for _, n := range list {
		all = append(all, n)
	}
	return all
}
`
	newer := []string{"OnceValues", "SplitSeq", "slices.SortFunc", "slices.Grow"}
	for version, allowed := range map[string]bool{"1.20": false, "1.24": true} {
		dir := t.TempDir()
		for name, text := range map[string]string{"go.mod": "module p\n\ngo " + version + "\n", "p.go": source} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		var advice []string
		for _, m := range findAll(t, dir) {
			words, _ := m.Judge(rule.Measured{})
			advice = append(advice, words.Advice)
		}
		for _, name := range newer {
			if strings.Contains(strings.Join(advice, " "), name) != allowed {
				t.Errorf("go %s: %s is wrongly in or not in %q", version, name, advice)
			}
		}
	}
}

func TestManualIsFresh(t *testing.T) {
	const path = "../../../docs/rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(Manual()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(text), "\r\n", "\n") != Manual() {
		t.Errorf("%s is stale (%v); run go test ./internal/advice/rules -update", path, err)
	}
}

func TestABufferIsNotCalledGarbageIfUnknownCodeMayKeepIt(t *testing.T) {
	const source = `package p

import "io"

type sink interface{ Take([]byte) }

func Kept(s sink, n int) { s.Take(make([]byte, n)) }

func Read(r io.Reader, n int) { r.Read(make([]byte, n)) }
`
	dir := module(t, "1.26")
	write(t, filepath.Join(dir, "go.mod"), "module p\n\ngo 1.26\n")
	write(t, filepath.Join(dir, "p.go"), source)
	var doubts []bool
	for _, m := range findAll(t, dir) {
		if words, _ := m.Judge(rule.Measured{}); m.Rule.Name == "buffer-per-call" {
			doubts = append(doubts, strings.Contains(words.Why, "Unless s.Take keeps it"))
		}
	}
	if !slices.Equal(doubts, []bool{true, false}) {
		t.Errorf("got %v", doubts)
	}
}
