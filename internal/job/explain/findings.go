package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/sys/unit"
)

const (
	worthReading = 0.001 // a line below this hardly adds to its finding
	alwaysShown  = 10    // in a flat profile, the largest of the small
)

// A subject is the lines that make one finding.
type subject struct {
	*attribute.Tally    // of them all
	attribute.Statement // the one to point at
	lines               []*attribute.Tally
	isWall              bool // its waiting is wall time

	// These are set if a rule explains the lines.
	rule     rule.Rule
	words    rule.Words
	verdicts []*verdict // the costliest first
}

// A place is what lines have in common if they are added up.
type place struct {
	file, function string
	line           int64
}

// find turns the costliest tallies into findings.
func (a *analysis) find(tallies map[*attribute.Site]*attribute.Tally) {
	testsAreSubject := true
	for s, t := range tallies {
		testsAreSubject = testsAreSubject && (s == nil || s.InTest || t.Score() == 0)
	}
	tallies = maps.Clone(tallies)
	subjects := a.ruleSubjects(tallies, testsAreSubject)
	subjects = append(subjects, a.plainSubjects(tallies, testsAreSubject)...)
	slices.SortFunc(subjects, func(a, b *subject) int {
		return cmp.Or(attribute.CompareTallies(a.Tally, b.Tally), cmp.Compare(b.rule.Name, a.rule.Name))
	})

	isFlat := len(subjects) > 0 && subjects[0].Score() < 10*attribute.WorthShowing
	for _, s := range subjects {
		isFirst := len(a.Findings) == 0 && s.Score() > 0
		fillsList := isFlat && s.Score() > 0 && len(a.Findings) < alwaysShown
		isLarge := (s.Score() >= attribute.WorthShowing || fillsList) && !isByChance(s.Tally)
		isWorthMending := s.verdicts != nil && mattersInSomeRun(s.Tally)
		if isFirst || isLarge || isWorthMending {
			a.Findings = append(a.Findings, a.newFinding(s))
		}
	}
}

// isByChance reports whether one sample of the CPU is all that speaks for some lines.
func isByChance(t *attribute.Tally) bool {
	for resource, account := range t.Accounts {
		if finding.Resource(resource) != finding.CPU && account.Amount >= attribute.WorthShowing {
			return false
		}
	}
	onCPU := t.CPU()
	return t.Leading() == finding.CPU && onCPU.Samples < 2 && onCPU.Collection < onCPU.Amount/2
}

// mattersInSomeRun reports whether a cost that ranks low is still a real part of
// one benchmark. Since it has a rule, it is cheap to mend.
func mattersInSomeRun(t *attribute.Tally) bool {
	const realPart = 0.05
	onAverage := max(t.Objects().Amount, t.Bytes().Amount) >= attribute.WorthShowing
	for r, shares := range t.ByRun {
		if r.Benchmark == nil {
			continue
		}
		objects, cpu := shares[finding.AllocObjects], shares[finding.CPU]
		isLarge := onAverage || max(objects, shares[finding.AllocBytes]) >= realPart
		allocates := isLarge && objects*r.Benchmark.AllocsPerOp >= 0.5
		takesTime := r.Spends(finding.CPU) && cpu >= realPart && cpu*r.Ledgers[finding.CPU].Samples >= 3
		if allocates || takesTime {
			return true
		}
	}
	return false
}

// plainSubjects joins the lines of each statement, and then the statements of a
// function that have the same cause.
func (a *analysis) plainSubjects(tallies map[*attribute.Site]*attribute.Tally, testsAreSubject bool) (subjects []*subject) {
	lines := slices.DeleteFunc(slices.Collect(maps.Values(tallies)), func(t *attribute.Tally) bool {
		return t.Site == nil || t.Score() == 0
	})
	slices.SortFunc(lines, attribute.CompareTallies)

	var statements []*subject
	byStart := map[place]*subject{}
	for _, t := range lines {
		if t.Score() < worthReading && len(statements) >= alwaysShown {
			break
		}
		isHarness := t.Site.InTest && (!testsAreSubject || a.IsHarness(t.Site))
		if isHarness || t.IsContext() {
			continue
		}
		at := a.StatementAt(t.Site.Node)
		key := place{t.Site.File, t.Site.Name, int64(at.First)}
		if byStart[key] == nil {
			byStart[key] = &subject{Statement: at}
			statements = append(statements, byStart[key])
		}
		s := byStart[key]
		s.lines, s.Last = append(s.lines, t), max(s.Last, at.Last)
		s.Tally = attribute.Sum(s.lines)
	}
	slices.SortFunc(statements, func(a, b *subject) int { return attribute.CompareTallies(a.Tally, b.Tally) })

	byCause := map[place]*subject{}
	for _, s := range statements {
		key := place{s.Site.File, s.Site.Name, int64(s.Cause())}
		// Goroutines at different lines wait for different things.
		if same := byCause[key]; same != nil && !a.countsGoroutines() {
			same.join(s)
		} else {
			byCause[key], subjects = s, append(subjects, s)
		}
	}
	return subjects
}

// join adds a cheaper statement, and points at that too if it is near and has a real part of the cost.
func (s *subject) join(other *subject) {
	first, last := min(s.First, other.First), max(s.Last, other.Last)
	if last-first < rule.LongestSpan && other.Score() >= s.Score()/5 && s.File != nil {
		s.First, s.Last = first, last
	}
	s.lines = append(s.lines, other.lines...)
	s.Tally = attribute.Sum(s.lines)
}

func (a *analysis) newFinding(s *subject) Finding {
	s.isWall = strings.HasSuffix(a.Nouns[finding.Wait], "wall time")
	cause := s.Cause()
	if known, ok := finding.CauseNamed(s.rule.Cause); ok {
		cause = known
	}
	f := Finding{Finding: s.Finding(cause), score: s.Score(), leading: s.Leading()}
	f.Rule, f.Share, f.EstimatedCPU = s.rule.Name, s.Share(), finding.Round(s.CPU().Collection)
	f.Costs, f.IsOfFunction = a.sharesInWords(f.Share, f.leading), s.verdicts == nil && !a.countsGoroutines()
	f.Reason, f.Advice = cmp.Or(s.words.Why, whereItGoes(s, cause)), cmp.Or(s.words.Advice, howToRead(s, cause))
	for _, v := range s.verdicts {
		f.Matches = append(f.Matches, v.Match.Match)
	}
	f.Stakes = a.stakes(s)
	a.markLive(&f.Finding, s)
	a.allowForSkid(&f.Finding, s)
	f.Reason = finding.Sentences(f.Reason, a.WhichFile(s.Site))
	a.addEvidence(&f.Finding, s)
	return f
}

// sharesInWords returns the shares that are worth a mention, the leading one first.
func (a *analysis) sharesInWords(share finding.Share, leading finding.Resource) []string {
	// Bytes and objects say much the same, so one of them is left out.
	lesser := finding.AllocObjects
	hasMoreObjects := !leading.IsMemory() && share.AllocObjects > share.AllocBytes
	if hasMoreObjects || leading == finding.AllocObjects {
		lesser = finding.AllocBytes
	}
	inWords := func(r finding.Resource) string { return unit.Share(*share.Of(r)) + " of " + a.Nouns[r] }
	words := []string{inWords(leading)}
	for r := range finding.ResourceCount {
		if r != leading && r != lesser && *share.Of(r) >= 0.005 {
			words = append(words, inWords(r))
		}
	}
	return words
}
