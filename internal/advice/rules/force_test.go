package rules

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

func anyFile(*facts.File) error { return nil }

func everywhere(string, string) bool { return true }

// A forced is the outcome of applying rewrites wherever they fit, hot or not.
type forced struct {
	edits    gotool.Edits
	refusals map[string][]string // by file, as of the last round
	applied  map[string]int      // how many places each rule has changed
}

// force rewrites the matches that are wanted until none is left. A round takes one
// rule for each package, as rewrites of different rules do not know of each other.
func force(t *testing.T, selection gotool.Selection, wanted func(rule, file string) bool, vetoes ...func(*edit.Change) bool) forced {
	t.Helper()
	f := forced{edits: gotool.Edits{}, applied: map[string]int{}}
	for round := 0; ; round++ {
		selection.Edits = f.edits
		program, err := facts.Load(t.Context(), selection, facts.Options{Tests: true})
		if err == nil {
			err = errors.Join(program.Broken...)
		}
		if err != nil || round > 40 {
			t.Fatalf("in round %d, after %v: %v", round, f.applied, err)
		}
		matches, err := Find(program, func(rule.Span) bool { return true })
		if err != nil {
			t.Fatal(err)
		}
		f.refusals = map[string][]string{}
		byPackage := map[string]map[string][]rule.Match{}
		for _, m := range matches {
			file := program.File(m.Node)
			if file.IsTest() || !HasFix(m.Rule.Name) || !wanted(m.Rule.Name, file.Path) {
				continue
			}
			// Some rewrites go by the measured size. Of the standard library, they are told one at every other line.
			if strings.Contains(program.FuncName(m.Node), "Small") || *standard != "" && program.Line(m.Node.Pos())%2 == 0 {
				m.ObjectSize = 40
			}
			if strings.Contains(program.FuncName(m.Node), "Scratch") || *standard != "" && program.Line(m.Node.Pos())%4 == 1 {
				m.ObjectSize = 1 << 20
			}
			var refusal edit.Refusal
			if change, err := rule.Apply(program, []rule.Match{m}, anyFile); errors.As(err, &refusal) {
				f.refusals[file.Path] = append(f.refusals[file.Path], fmt.Sprintf("%s: %s", path.Ext(program.FuncName(m.Node))[1:], refusal))
			} else if err != nil {
				t.Fatalf("%s at %s: %v", m.Rule.Name, program.Where(m.Node), err)
			} else if slices.ContainsFunc(vetoes, func(vetoes func(*edit.Change) bool) bool { return vetoes(change) }) {
				continue
			} else if dir := filepath.Dir(file.Path); byPackage[dir] == nil {
				byPackage[dir] = map[string][]rule.Match{m.Rule.Name: {m}}
			} else {
				byPackage[dir][m.Rule.Name] = append(byPackage[dir][m.Rule.Name], m)
			}
		}
		if len(byPackage) == 0 {
			return f
		}
		for _, byRule := range byPackage {
			name := slices.Min(slices.Collect(maps.Keys(byRule)))
			change, err := rule.Apply(program, byRule[name], anyFile)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if !slices.Contains(Offers(), name) && change.Condition != "" {
				t.Errorf("%s has the condition %q", name, change.Condition)
			}
			maps.Copy(f.edits, change.Edited)
			f.applied[name] += len(byRule[name])
		}
	}
}
