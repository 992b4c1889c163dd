package explain

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
)

const (
	worthReading = 0.001 // a line below this hardly adds to its finding
	worthShowing = 0.01
	alwaysShown  = 10 // in a flat profile, the largest of the small
)

// A subject is the lines that make one finding.
type subject struct {
	*tally    // of them all
	statement // the one to point at
	lines     []*tally
	isWall    bool // its waiting is wall time

	// These are set if a rule explains the lines.
	rule     rule.Rule
	words    rule.Words
	verdicts []*verdict // the costliest first
}

// find turns the costliest tallies into findings.
func (a *analysis) find(tallies map[*site]*tally) {
	testsAreSubject := true
	for s, t := range tallies {
		testsAreSubject = testsAreSubject && (s == nil || s.inTest || t.score() == 0)
	}
	tallies = maps.Clone(tallies)
	subjects := a.ruleSubjects(tallies, testsAreSubject)
	subjects = append(subjects, a.plainSubjects(tallies, testsAreSubject)...)
	slices.SortFunc(subjects, func(a, b *subject) int {
		return cmp.Or(compareTallies(a.tally, b.tally), cmp.Compare(b.rule.Name, a.rule.Name))
	})

	isFlat := len(subjects) > 0 && subjects[0].score() < 10*worthShowing
	for _, s := range subjects {
		onCPU := &s.accounts[cpu]
		byChance := s.leading() == cpu && onCPU.samples < 2 && onCPU.collection < onCPU.amount/2
		switch {
		case len(a.Findings) == 0 && s.score() > 0:
		case !byChance && (s.score() >= worthShowing || isFlat && s.score() > 0 && len(a.Findings) < alwaysShown):
		case s.verdicts == nil || !s.mattersInSomeRun():
			continue
		}
		a.Findings = append(a.Findings, a.finding(s))
	}
}

// mattersInSomeRun reports whether a cost that ranks low is still a real part of
// one benchmark. Since it has a rule, it is cheap to mend.
func (t *tally) mattersInSomeRun() bool {
	const realPart = 0.05
	onAverage := max(t.accounts[allocObjects].amount, t.accounts[allocBytes].amount) >= worthShowing
	for r, shares := range t.byRun {
		if r.benchmark == nil {
			continue
		}
		allocates := shares[allocObjects]*r.benchmark.AllocsPerOp >= 0.5 && (max(shares[allocObjects], shares[allocBytes]) >= realPart || onAverage)
		if allocates || r.spends(cpu) && shares[cpu] >= realPart && shares[cpu]*r.ledgers[cpu].samples >= 3 {
			return true
		}
	}
	return false
}

// plainSubjects joins the lines of each statement, and then the statements of a
// function that have the same cause.
func (a *analysis) plainSubjects(tallies map[*site]*tally, testsAreSubject bool) (subjects []*subject) {
	lines := slices.DeleteFunc(slices.Collect(maps.Values(tallies)), func(t *tally) bool { return t.site == nil || t.score() == 0 })
	slices.SortFunc(lines, compareTallies)

	var statements []*subject
	byStart := map[siteKey]*subject{}
	for _, t := range lines {
		if t.score() < worthReading && len(statements) >= alwaysShown {
			break
		}
		if t.isContext() || t.site.inTest && (!testsAreSubject || a.isHarness(t.site)) {
			continue
		}
		at := a.statementAt(t.site)
		key := siteKey{t.site.File, t.site.Name, int64(at.first)}
		if byStart[key] == nil {
			byStart[key] = &subject{statement: at}
			statements = append(statements, byStart[key])
		}
		s := byStart[key]
		s.lines, s.last = append(s.lines, t), max(s.last, at.last)
		s.tally = sum(s.lines)
	}
	slices.SortFunc(statements, func(a, b *subject) int { return compareTallies(a.tally, b.tally) })

	byCause := map[siteKey]*subject{}
	for _, s := range statements {
		key := siteKey{s.site.File, s.site.Name, int64(s.cause())}
		// Goroutines at different lines wait for different things.
		if same := byCause[key]; same != nil && a.nouns[wait] != "goroutines" {
			same.join(s)
		} else {
			byCause[key], subjects = s, append(subjects, s)
		}
	}
	return subjects
}

// join adds a cheaper statement, and points at that too if it is near and has a real part of the cost.
func (s *subject) join(other *subject) {
	first, last := min(s.first, other.first), max(s.last, other.last)
	if last-first < rule.LongestSpan && other.score() >= s.score()/5 && s.file != nil {
		s.first, s.last = first, last
	}
	s.lines = append(s.lines, other.lines...)
	s.tally = sum(s.lines)
}

func (a *analysis) open(n report.Node) (*srcfile.File, error) {
	return a.finder.Open(n.File, srcfile.Hint{Function: n.Name, StartLine: int(n.StartLine)})
}

// isHarness reports whether a line of a test file is part of a benchmark itself.
// Where the tests call no other code of the user's, their other lines are the subject.
func (a *analysis) isHarness(s *site) bool {
	file, err := a.open(s.Node)
	if err != nil {
		return true
	}
	files, syntax := file.Syntax()
	return syntax == nil || len(newBenchFunc(files, syntax, int(s.StartLine), int(s.Line)).handles) > 0
}

func (a *analysis) finding(s *subject) Finding {
	s.isWall = a.isWall()
	cause := s.cause()
	if known, ok := causeNamed(s.rule.Cause); ok {
		cause = known
	}
	f := Finding{
		File:         DisplayPath(s.path),
		Line:         s.first,
		EndLine:      s.last,
		Function:     s.function,
		Cause:        cause,
		Rule:         s.rule.Name,
		Share:        s.share(),
		EstimatedCPU: round(s.accounts[cpu].collection),
		Advice:       cmp.Or(s.words.Advice, advice(s, cause)),
		reason:       cmp.Or(s.words.Why, whereItGoes(s, cause)),
		score:        s.score(),
		leading:      s.leading(),
		source:       s.file,
	}
	for _, v := range s.verdicts {
		f.Matches = append(f.Matches, v.Match)
	}
	a.allowForSkid(&f, s)
	f.reason = sentences(f.reason, a.whichFile(s.site))
	a.addEvidence(&f, s)
	return f
}

func (t *tally) share() Share {
	of := func(r resource) float64 { return round(t.accounts[r].amount) }
	return Share{of(cpu), of(allocBytes), of(allocObjects), of(wait)}
}

// DisplayPath makes a path relative to the working folder if it lies below it.
func DisplayPath(path string) string {
	dir, err := os.Getwd()
	if err != nil || !filepath.IsAbs(path) {
		return path
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, resolved} {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return path
}
