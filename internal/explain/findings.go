package explain

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/report"
	"example.com/hotpath/internal/source"
)

// summaryResource is the first resource that was spent: CPU, if that was measured.
func (a *analysis) summaryResource() resource {
	for resource := range resourceCount {
		if slices.ContainsFunc(a.runs, func(r *run) bool { return r.spends(resource) }) {
			return resource
		}
	}
	return cpu
}

func (a *analysis) summarise(tallies map[*site]*tally) {
	resource := a.summaryResource()
	var causes byCause
	var inTests, outside float64
	for s, t := range tallies {
		account := &t.accounts[resource]
		for cause, share := range account.byCause {
			causes[cause] += max(0, share)
		}
		if s == nil {
			outside += account.amount
		} else if s.inTest {
			inTests += account.amount
		}
	}
	if resource == allocBytes || resource == allocObjects {
		causes[Alloc], causes[Compute] = causes[Alloc]+causes[Compute], 0
	}
	a.Summary = Summary{Of: a.nouns[resource], InTests: round(inTests), Outside: round(outside)}
	for cause, share := range causes {
		if share > 0 {
			a.Summary.Causes = append(a.Summary.Causes, CauseShare{Cause(cause), round(share / causes.sum())})
		}
	}
	slices.SortStableFunc(a.Summary.Causes, func(a, b CauseShare) int { return cmp.Compare(b.Share, a.Share) })
}

// round drops the digits of a share that only the order of additions decides.
func round(share float64) float64 { return math.Round(share*1e6) / 1e6 }

// A statement is the lines of a finding, with their tally.
type statement struct {
	*tally
	first, last int
	edge        edge
	path        string       // on this machine, if the file was found
	file        *source.File // if it also fits the profile
}

// find turns the costliest tallies into findings.
func (a *analysis) find(tallies map[*site]*tally) {
	const (
		worthReading = 0.001 // a line below this hardly adds to its statement
		worthShowing = 0.01
		alwaysShown  = 10 // in a flat profile, the largest of the small
	)
	lines := slices.DeleteFunc(slices.Collect(maps.Values(tallies)), func(t *tally) bool { return t.site == nil || t.score() == 0 })
	slices.SortFunc(lines, compareTallies)
	testsAreSubject := !slices.ContainsFunc(lines, func(t *tally) bool { return !t.site.inTest })

	var statements []*statement
	byStart := map[siteKey]*statement{}
	for _, t := range lines {
		if t.score() < worthReading && len(statements) >= alwaysShown {
			break
		}
		if t.isContext() || t.site.inTest && (!testsAreSubject || a.isHarness(t.site)) {
			continue
		}
		s := a.statementOf(t)
		key := siteKey{t.site.File, t.site.Name, int64(s.first)}
		if same := byStart[key]; same != nil {
			same.absorb(t)
			same.last = max(same.last, s.last)
		} else {
			byStart[key], statements = s, append(statements, s)
		}
	}
	slices.SortFunc(statements, func(a, b *statement) int { return compareTallies(a.tally, b.tally) })

	isFlat := len(statements) > 0 && statements[0].score() < 10*worthShowing
	for _, s := range statements {
		byChance := s.leading() == cpu && s.accounts[cpu].samples < 2 && s.accounts[cpu].collection < s.accounts[cpu].amount/2
		if len(a.Findings) == 0 || !byChance && (s.score() >= worthShowing || isFlat && len(a.Findings) < alwaysShown) {
			a.Findings = append(a.Findings, a.finding(s))
		}
	}
}

func (a *analysis) open(n report.Node) (*source.File, error) {
	return a.finder.Open(n.File, source.Hint{Function: n.Name, StartLine: int(n.StartLine)})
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

func (a *analysis) statementOf(t *tally) *statement {
	line := int(t.site.Line)
	s := &statement{tally: t, first: line, last: line}
	file, err := a.open(t.site.Node)
	if err != nil || line <= 0 {
		return s
	}
	s.path = file.Path
	if drift := file.Drift(t.site.Name, int(t.site.StartLine), []int{line}); drift != "" || line > len(file.Lines) {
		if a.drifted[file.Path] == "" {
			a.drifted[file.Path] = cmp.Or(drift, "it is shorter")
		}
		return s
	}
	s.file = file
	s.first, s.last, s.edge = statementAt(file, line)
	return s
}

func (a *analysis) finding(s *statement) Finding {
	cause := s.cause()
	share := func(r resource) float64 { return round(s.accounts[r].amount) }
	return Finding{
		File:         displayPath(cmp.Or(s.path, s.site.File)),
		Line:         s.first,
		EndLine:      s.last,
		Function:     s.site.Name,
		Cause:        cause,
		Share:        Share{share(cpu), share(allocBytes), share(allocObjects), share(wait)},
		EstimatedCPU: round(s.accounts[cpu].collection),
		Why:          a.why(s, cause),
		Advice:       advice(s, cause),
		leading:      s.leading(),
		source:       s.file,
	}
}

// displayPath makes a path relative to the working folder if it lies below it.
func displayPath(path string) string {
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
