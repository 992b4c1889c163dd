package rules

import (
	"errors"
	"flag"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

//nolint:gochecknoglobals // package flag must see them before the tests run
var (
	standard       = flag.String("std", "", "force the rewrites on these `packages` of the standard library, such as std")
	standardSample = flag.Int("std.sample", 0, "take only this `many` of them, by a fixed seed")
	standardPatch  = flag.String("std.patch", "", "save what was changed in this `file`")
)

func goList(t *testing.T, args ...string) []string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// TestStandardLibrary applies every rewrite, hot or not, to a copy of the standard
// library in an overlay. The packages that it touches must pass their tests. The
// condition of an offer may be false, so one that fails is tried again without the offers.
func TestStandardLibrary(t *testing.T) {
	if *standard == "" {
		t.Skip("it takes half an hour; run it with -std std -timeout 1h")
	}
	forcedIn := map[string]forced{}
	apply := func(pkg string, withOffers bool) {
		t.Run(pkg, func(t *testing.T) {
			forcedIn[pkg] = force(t, gotool.Selection{Patterns: []string{pkg}}, everywhere, func(c *edit.Change) bool {
				// The compiler lets no variable of the runtime move to the heap, as one in a small set's method may.
				isForbidden := pkg == "runtime" && strings.HasPrefix(c.Summary, "keep the set in a slice")
				return c.Condition != "" && !withOffers || isForbidden || importsItself(t, pkg, c)
			})
		})
	}
	packages := goList(t, append([]string{"-f", "{{if and .GoFiles (not .CgoFiles)}}{{.ImportPath}}{{end}}"}, strings.Fields(*standard)...)...)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(packages), func(i, j int) { packages[i], packages[j] = packages[j], packages[i] })
	for _, pkg := range packages {
		if *standardSample > 0 && len(forcedIn) == *standardSample {
			break
		}
		if !strings.HasPrefix(pkg, "vendor/") && pkg != "unsafe" && hasAnythingToRewrite(t, gotool.Selection{Patterns: []string{pkg}}) {
			apply(pkg, true)
		}
	}
	maps.DeleteFunc(forcedIn, func(_ string, f forced) bool { return len(f.edits) == 0 })
	if len(forcedIn) == 0 {
		t.Fatal("nothing was rewritten")
	}
	failed := failingTests(t, forcedIn, slices.Sorted(maps.Keys(forcedIn)))
	if len(failed) == 0 {
		return
	}
	t.Logf("with the offers, these fail: %v", failed)
	for _, pkg := range failed {
		apply(pkg, false)
	}
	if failed = failingTests(t, forcedIn, failed); len(failed) > 0 {
		t.Errorf("these fail without the offers too: %v", failed)
	}
}

// failingTests tests some packages with the edits of all.
func failingTests(t *testing.T, forcedIn map[string]forced, packages []string) (failed []string) {
	edits, applied := gotool.Edits{}, map[string]int{}
	for _, f := range forcedIn {
		maps.Copy(edits, f.edits)
		for rule, places := range f.applied {
			applied[rule] += places
		}
	}
	t.Logf("%d files of %d packages have changed: %v", len(edits), len(forcedIn), applied)
	if *standardPatch != "" {
		var patch []byte
		for _, path := range slices.Sorted(maps.Keys(edits)) {
			patch = append(patch, diff.Diff(path, []byte(read(t, path)), path, edits[path])...)
		}
		write(t, *standardPatch, string(patch))
	}
	outcome, err := gotool.Selection{Patterns: packages, Flags: []string{"-short"}, Edits: edits}.Test(t.Context(), false, 15*time.Minute)
	t.Log(outcome.Output)
	for line := range strings.Lines(outcome.Output) {
		if words := strings.Fields(line); strings.HasPrefix(line, "FAIL\t") {
			failed = append(failed, words[1])
		}
	}
	if err != nil || !outcome.Passed && failed == nil {
		t.Fatalf("the tests did not run: %v", err)
	}
	return failed
}

// hasAnythingToRewrite saves compiling the tests of most packages. It also gives every rule all of the code.
func hasAnythingToRewrite(t *testing.T, selection gotool.Selection) bool {
	program, err := facts.Load(t.Context(), selection, facts.Options{})
	if err != nil {
		t.Fatal(err)
	}
	matches, err := Find(program, func(rule.Span) bool { return true })
	if err != nil {
		t.Errorf("%s: %v", selection.Patterns, err)
	}
	return slices.ContainsFunc(matches, func(m rule.Match) bool {
		if !HasFix(m.Rule.Name) {
			return false
		}
		_, err := rule.Apply(program, []rule.Match{m}, anyFile)
		if err != nil && !errors.As(err, new(edit.Refusal)) {
			t.Errorf("%s at %s: %v", m.Rule.Name, program.Where(m.Node), err)
		}
		return err == nil
	})
}

// importsItself reports whether a change imports what is built on the package. Only
// the standard library can have that trouble, and fix would reject it as not building.
func importsItself(t *testing.T, pkg string, c *edit.Change) bool {
	imports := []string{"-deps"}
	for _, text := range c.Edited {
		syntax, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range syntax.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); !strings.Contains(path, "/") {
				imports = append(imports, path)
			}
		}
	}
	return len(imports) > 1 && slices.Contains(goList(t, imports...), pkg)
}
