package explain

import (
	"cmp"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A verdict is a match that the measurement bears out.
type verdict struct {
	*match
	words rule.Words
	gross float64 // with the samples that other matches claim too
	took  *tally
}

// ruleSubjects gives each claimed sample to one match, and makes subjects of the matches.
func (a *analysis) ruleSubjects(tallies map[*site]*tally, testsAreSubject bool) (subjects []*subject) {
	type group struct {
		rule string
		key  any
	}
	groups, taken := map[group]*subject{}, map[*site]bool{}
	for _, v := range a.verdicts(tallies, testsAreSubject) {
		var own, shared []*tally
		for _, part := range v.sites {
			switch isOwn := slices.ContainsFunc(part.claims, func(c *claim) bool { return c.match == v.match && !c.Shared }); {
			case tallies[part] == nil:
			case !isOwn:
				shared = append(shared, tallies[part])
			case !taken[part]:
				taken[part], own = true, append(own, tallies[part])
			}
		}
		if len(own) == 0 {
			continue
		}
		own = append(own, shared...)
		v.took = sum(own)
		key := group{v.Rule.Name, cmp.Or(v.Group, any(v.match))}
		if groups[key] == nil {
			groups[key] = new(subject)
			subjects = append(subjects, groups[key])
		}
		groups[key].verdicts, groups[key].lines = append(groups[key].verdicts, v), append(groups[key].lines, own...)
	}
	for _, s := range subjects {
		a.anchor(s)
	}
	a.giveBack(tallies, taken)
	return subjects
}

// giveBack leaves in tallies the lines alone, each with what no rule took of it.
// A crumb of a line that a rule explains is dropped, as it would only repeat that finding.
func (a *analysis) giveBack(tallies map[*site]*tally, taken map[*site]bool) {
	explained := map[*site]float64{}
	for _, m := range a.matches {
		for _, part := range m.sites {
			t := tallies[part]
			delete(tallies, part)
			switch {
			case t == nil:
			case taken[part]:
				explained[part.whole] += t.score()
			default:
				if tallies[part.whole] == nil {
					tallies[part.whole] = newTally(part.whole)
				}
				tallies[part.whole].absorb(t)
			}
		}
	}
	a.unexplained = map[*site]*tally{}
	for line, score := range explained {
		a.unexplained[line] = tallies[line]
		if rest := tallies[line]; rest != nil && rest.score() < min(score/2, 10*worthShowing) {
			delete(tallies, line)
		}
	}
}

// verdicts returns the matches that hold, in the order in which they take samples.
func (a *analysis) verdicts(tallies map[*site]*tally, testsAreSubject bool) (verdicts []*verdict) {
	for _, m := range a.matches {
		var all []*tally
		parts := map[string][]*tally{}
		for _, part := range m.sites {
			t := tallies[part]
			if t == nil {
				continue
			}
			all = append(all, t)
			for _, c := range part.claims {
				if c.match == m && c.Part != "" && !slices.Contains(parts[c.Part], t) {
					parts[c.Part] = append(parts[c.Part], t)
				}
			}
		}
		if len(all) == 0 {
			continue
		}
		gross := sum(all)
		if isTestFile(cmp.Or(m.At.File, gross.site.File)) && (!testsAreSubject || a.isHarness(gross.site)) {
			continue
		}
		if v := a.judge(m, gross, parts); v != nil {
			verdicts = append(verdicts, v)
		}
	}
	slices.SortStableFunc(verdicts, func(a, b *verdict) int {
		return cmp.Or(cmp.Compare(a.Precedence, b.Precedence), cmp.Compare(round(b.gross), round(a.gross)))
	})
	return verdicts
}

// judge asks a match about the run of which it has the largest part, and about
// those in which it waits: a lock costs most where it is not the work under it that does.
func (a *analysis) judge(m *match, gross *tally, parts map[string][]*tally) *verdict {
	waiting := slices.DeleteFunc(slices.Clone(a.runs), func(r *run) bool { return gross.inRun(r)[wait] == 0 })
	for _, r := range append(waiting, a.mainRun(gross)) {
		measured := rule.Measured{Cost: gross.cost(r), HasCPU: r.spends(cpu), Parts: map[string]rule.Cost{}}
		for name, list := range parts {
			measured.Parts[name] = sum(list).cost(r)
		}
		if words, holds := m.Judge(measured); holds {
			return &verdict{match: m, words: words, gross: measured.CPU + measured.Bytes + measured.Wait}
		}
	}
	return nil
}

// mainRun returns the run of which a tally has the largest part.
func (a *analysis) mainRun(t *tally) *run {
	leading := t.leading()
	return slices.MaxFunc(a.runs, func(x, y *run) int { return cmp.Compare(t.inRun(x)[leading], t.inRun(y)[leading]) })
}

func (t *tally) cost(r *run) rule.Cost {
	shares := t.inRun(r)
	c := rule.Cost{CPU: shares[cpu], Bytes: shares[allocBytes], Objects: shares[allocObjects], Wait: shares[wait]}
	if objects := t.accounts[allocObjects].raw; objects > 0 {
		c.ObjectSize = t.accounts[allocBytes].raw / objects
	}
	return c
}

// anchor adds a subject up, and points it at the code that its costliest match wants changed.
func (a *analysis) anchor(s *subject) {
	slices.SortStableFunc(s.verdicts, func(a, b *verdict) int { return compareTallies(a.took, b.took) })
	lead := s.verdicts[0]
	s.tally, s.statement = sum(s.lines), a.statementAt(lead.took.site)
	s.words, s.rule = lead.words, lead.Rule
	if lead.At == (rule.Span{}) {
		return
	}
	file, err := a.finder.Open(lead.At.File, srcfile.Hint{})
	if err != nil || lead.At.Last > len(file.Lines) {
		return
	}
	function := lead.Function
	if _, name := funcname.Split(function); filepath.Dir(file.Path) == filepath.Dir(s.path) {
		pkg, _ := funcname.Split(s.function) // a profile of a program calls its package "main"
		function = pkg + "." + name
	}
	if lead.At.Has(s.path, s.first) || lead.At.Has(s.path, s.last) {
		function = s.function
	}
	s.statement = statement{first: lead.At.First, last: lead.At.Last, function: function, path: file.Path, file: file}
}
