package change

import (
	"go/types"
	"slices"
	"strings"
)

// readTests finds the benchmarks that reach the change, and the tests that it has altered.
func (a *Analysis) readTests() {
	for _, p := range a.Packages {
		for _, s := range p.Subjects {
			if len(s.Lines) > 0 {
				a.changed[key{p.ImportPath, s.Name}] = true
			}
		}
	}
	mayBeAnywhere := slices.ContainsFunc(a.Gaps, func(gap Gap) bool { return gap.Name == "" })
	for i := range a.Packages {
		p := &a.Packages[i]
		p.Benchmarks = map[string]bool{}
		for _, d := range a.new.testsOf(p.ImportPath) {
			if !is[*types.Func](d.object) || !strings.HasPrefix(d.name, "Benchmark") {
				continue
			}
			reached := a.new.reach(d)
			if mayBeAnywhere || slices.ContainsFunc(reached, func(d *decl) bool { return a.changed[d.key] }) {
				isEdited := slices.ContainsFunc(reached, func(d *decl) bool { return d.isTest && a.isEdited(d.key) })
				p.Benchmarks[d.name] = !isEdited
			}
		}
		// What runs before the tests can keep them from running, so it counts even if it is new.
		for _, d := range slices.Concat(a.old.testsOf(p.ImportPath), a.new.testsOf(p.ImportPath)) {
			matters := a.old.decls[d.key] != nil || d.isInit() || d.name == "TestMain"
			if matters && a.isEdited(d.key) && !slices.Contains(p.AlteredTests, d.label()) {
				p.AlteredTests = append(p.AlteredTests, d.label())
			}
		}
	}
}

func (g *graph) testsOf(importPath string) []*decl {
	return slices.DeleteFunc(slices.Clone(g.order), func(d *decl) bool {
		return !d.isTest || strings.TrimSuffix(d.key.pkg, "_test") != importPath
	})
}

// isEdited reports whether the text of a declaration differs, whatever its names stand for.
func (a *Analysis) isEdited(k key) bool {
	return !slices.Equal(a.old.words(a.old.decls[k]), a.new.words(a.new.decls[k]))
}
