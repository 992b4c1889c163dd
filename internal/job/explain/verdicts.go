package explain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A verdict is a match that the measurement bears out.
type verdict struct {
	*attribute.Match
	words rule.Words
	gross float64 // with the samples that other matches claim too
	rank  int     // the lowest takes a sample, before any precedence
	took  *attribute.Tally
}

// ruleSubjects gives each claimed sample to one match, and makes subjects of the matches.
func (a *analysis) ruleSubjects(tallies map[*attribute.Site]*attribute.Tally, testsAreSubject bool) (subjects []*subject) {
	type group struct {
		rule string
		key  any
	}
	groups, taken := map[group]*subject{}, map[*attribute.Site]bool{}
	for _, v := range a.verdicts(tallies, testsAreSubject) {
		var own, shared []*attribute.Tally
		for _, part := range v.Sites {
			switch isOwn := slices.ContainsFunc(part.Claims, func(c *attribute.Claim) bool { return c.Match == v.Match && !c.Shared }); {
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
		v.took = attribute.Sum(own)
		key := group{v.Rule.Name, cmp.Or(v.Group, any(v.Match))}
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
// A remnant of a line that a rule explains is dropped, as it would only repeat that finding.
func (a *analysis) giveBack(tallies map[*attribute.Site]*attribute.Tally, taken map[*attribute.Site]bool) {
	explained, explainedBytes := map[*attribute.Site]float64{}, map[*attribute.Site]float64{}
	for _, m := range a.Matches {
		for _, part := range m.Sites {
			t := tallies[part]
			delete(tallies, part)
			switch {
			case t == nil:
			case taken[part]:
				explained[part.Whole] += t.Score()
				explainedBytes[part.Whole] += t.Bytes().Amount
			default:
				if tallies[part.Whole] == nil {
					tallies[part.Whole] = attribute.NewTally(part.Whole)
				}
				tallies[part.Whole].Absorb(t)
			}
		}
	}
	a.unexplained = map[*attribute.Site]*attribute.Tally{}
	for line, score := range explained {
		rest := tallies[line]
		a.unexplained[line] = rest
		// What has most of the line's bytes is no remnant, wherever the samples of the CPU fell.
		if rest == nil || rest.Bytes().Amount > max(explainedBytes[line], attribute.WorthShowing) {
			continue
		}
		if rest.Score() < min(score/2, 10*attribute.WorthShowing) {
			delete(tallies, line)
		}
	}
}

// verdicts returns the matches that hold, in the order in which they take samples.
func (a *analysis) verdicts(tallies map[*attribute.Site]*attribute.Tally, testsAreSubject bool) (verdicts []*verdict) {
	for _, m := range a.Matches {
		var all []*attribute.Tally
		parts := map[string][]*attribute.Tally{}
		for _, part := range m.Sites {
			t := tallies[part]
			if t == nil {
				continue
			}
			all = append(all, t)
			for _, c := range part.Claims {
				if c.Match == m && c.Part != "" && !slices.Contains(parts[c.Part], t) {
					parts[c.Part] = append(parts[c.Part], t)
				}
			}
		}
		if len(all) == 0 {
			continue
		}
		gross := attribute.Sum(all)
		if origin.IsTestFile(cmp.Or(m.At.File, gross.Site.File)) && (!testsAreSubject || a.IsHarness(gross.Site)) {
			continue
		}
		if v := a.judge(m, gross, parts); v != nil {
			if a.options.FixableFirst && a.draft(m.Match) != nil {
				v.rank--
			}
			verdicts = append(verdicts, v)
		}
	}
	slices.SortStableFunc(verdicts, func(a, b *verdict) int {
		return cmp.Or(a.rank-b.rank, a.Precedence-b.Precedence, cmp.Compare(finding.Round(b.gross), finding.Round(a.gross)))
	})
	return verdicts
}

// judge asks a match about the run of which it has the largest part, and about
// those in which it waits: a lock costs most where it is not the work under it that does.
func (a *analysis) judge(m *attribute.Match, gross *attribute.Tally, parts map[string][]*attribute.Tally) *verdict {
	waiting := slices.DeleteFunc(slices.Clone(a.Runs), func(r *attribute.Run) bool {
		return gross.InRun(r)[finding.Wait] == 0
	})
	for _, r := range append(waiting, a.MainRun(gross, gross.Leading())) {
		measured := rule.Measured{Cost: gross.RuleCost(r), HasCPU: r.Spends(finding.CPU), Parts: map[string]rule.Cost{}}
		for name, list := range parts {
			measured.Parts[name] = attribute.Sum(list).RuleCost(r)
		}
		if words, holds := m.Judge(measured); holds {
			m.ObjectSize = measured.BulkSize
			return &verdict{Match: m, words: words, gross: measured.CPU + measured.Bytes + measured.Wait}
		}
	}
	return nil
}

// anchor adds a subject up, and points it at the code that its costliest match wants changed.
func (a *analysis) anchor(s *subject) {
	slices.SortStableFunc(s.verdicts, func(a, b *verdict) int { return attribute.CompareTallies(a.took, b.took) })
	lead := s.verdicts[0]
	s.Tally, s.Statement = attribute.Sum(s.lines), a.StatementAt(lead.took.Site.Node)
	s.words, s.rule = lead.words, lead.Rule
	if lead.At == (rule.Span{}) {
		return
	}
	file, err := a.Finder.Open(lead.At.File, srcfile.Hint{})
	if err != nil || lead.At.Last > len(file.Lines) {
		return
	}
	function := lead.Function
	if _, name := funcname.Split(function); filepath.Dir(file.Path) == filepath.Dir(s.Path) {
		_, own := funcname.Split(s.Function) // a profile of a program calls its package "main"
		function = strings.TrimSuffix(s.Function, own) + name
	}
	if lead.At.Has(s.Path, s.First) || lead.At.Has(s.Path, s.Last) {
		function = s.Function
	}
	s.Statement = attribute.Statement{
		First: lead.At.First, Last: lead.At.Last, Function: function, Path: file.Path, File: file,
	}
}
