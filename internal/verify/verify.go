// Package verify tells whether a change leaves a module's behaviour as it was, and what it does to its speed.
// Neither version need be on the disk, and nothing is written there.
//
// Package change finds what to compare, and behave runs the functions. Tests and measurements are here.
package verify

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify/behave"
	"example.com/hotpath/internal/verify/change"
)

// A Request is a change, and how to try it.
type Request struct {
	change.Change
	OldName, NewName string
	Unreadable       []string // changed paths whose old content cannot be had

	Program *ab.Executable // if it is not nil, it is the workload
	Bench   string         // as in go test -bench; "" for the benchmarks that reach the change
	Budget  time.Duration  // for comparing and measuring, after the builds and the tests
	// BlamesGains names the lines responsible for a gain too, and not only for a loss.
	BlamesGains bool
}

// A session is the state of one verification.
type session struct {
	Request
	*Report
	reporter notice.Reporter
	tester   *tester
	analysis *change.Analysis

	// base is the old code with the new tests, in each package where those build on it.
	// A test or a benchmark is then the same on both sides, however it was edited.
	base      gotool.Edits
	isUntimed bool
	keepsOwn  map[string]bool // the import paths of the other packages whose tests have changed
	replays   []replay
	noReplay  string
	caches    []string      // the functions that now remember their input
	searching time.Duration // how much of the budget the comparison of behaviour has taken
}

// Run verifies a change.
func Run(ctx context.Context, request Request, reporter notice.Reporter) (*Report, error) {
	s, err := begin(ctx, request, newTester(request.Budget, reporter))
	if err != nil {
		return nil, err
	}
	if len(s.analysis.Files)+len(s.Unreadable) == 0 {
		s.Warnings.Add("no-change", "no file differs from %s; for committed work, give -base, as in HEAD~1", s.OldName)
	}
	if err := s.test(ctx, nil); err != nil {
		return nil, err
	}
	if err := s.compareFunctions(ctx, request.Budget/2); err != nil {
		return nil, err
	}
	if err := s.measure(ctx); err != nil {
		return nil, err
	}
	return s.Report, nil
}

func begin(ctx context.Context, request Request, t *tester) (s *session, err error) {
	s = &session{Request: request, reporter: t.reporter, tester: t, keepsOwn: map[string]bool{}}
	s.Report = &Report{Functions: []Function{}, Rows: []compare.Row{}, Speed: compare.Unsure}
	s.Title = request.NewName + " against " + request.OldName
	s.reporter.Doing("finding what has changed")
	if s.analysis, err = change.Analyse(ctx, request.Change); err != nil {
		return nil, err
	}
	s.Warnings = s.analysis.Warnings
	for _, path := range request.Unreadable {
		s.addGap(change.Gap{File: path, Reason: "it is a link or a submodule whose old content cannot be had"})
	}
	for _, gap := range s.analysis.Gaps {
		s.addGap(gap)
	}
	s.base = request.Old
	for _, p := range s.analysis.Packages {
		mixed, isMixed := s.withTests(s.base, request.New, p.Dir)
		if !isMixed {
			continue
		}
		edited := p.Edited(mixed)
		outcome, err := edited.Selection().BuildTests(ctx)
		if err != nil {
			return nil, err
		}
		if outcome.Passed {
			s.base = mixed
		} else {
			s.keepsOwn[p.ImportPath] = true
		}
	}
	return s, nil
}

// withTests returns one side with the other's test files in a folder, and whether those differ.
func (s *session) withTests(code, tests gotool.Edits, dir string) (_ gotool.Edits, differ bool) {
	mixed := gotool.Edits{}
	maps.Copy(mixed, code)
	for _, path := range s.analysis.Files {
		if filepath.Dir(path) != dir || !strings.HasSuffix(path, "_test.go") {
			continue
		}
		differ = true
		delete(mixed, path)
		if text, isEdited := tests[path]; isEdited {
			mixed[path] = text
		}
	}
	return mixed, differ
}

func (s *session) addGap(gap change.Gap) {
	f := behave.Function{Name: gap.Name, File: finding.DisplayPath(gap.File), Line: gap.Line}
	f.Verdict, f.Reason = behave.Unchecked, gap.Reason
	s.add(Function{Function: f})
}

// test runs the tests of the affected packages, but for those that have passed already.
// Where the change has altered tests, they also run as they were, since it may have weakened them.
func (s *session) test(ctx context.Context, passed []gotool.Package) error {
	var packages []gotool.Package
	for _, p := range s.analysis.Packages {
		if !p.DepOnly && !slices.ContainsFunc(passed, func(other gotool.Package) bool { return other.Dir == p.Dir }) {
			packages = append(packages, p.Package)
		}
	}
	var err error
	if s.Tests, err = s.tester.compare(ctx, packages, s.base, s.New, false); err != nil {
		return err
	}
	for _, p := range s.analysis.Packages {
		if len(p.AlteredTests) == 0 || p.DepOnly {
			continue
		}
		mixed, _ := s.withTests(s.New, s.Old, p.Dir)
		edited := p.Edited(mixed)
		outcome, err := edited.Selection().BuildTests(ctx)
		if err != nil {
			return err
		} else if !outcome.Passed {
			s.Warnings.Add("tests-altered", "the old tests of %s do not build on the new code; read what became of %s",
				p.ImportPath, unit.Some(p.AlteredTests))
			continue
		}
		old, err := s.tester.compare(ctx, []gotool.Package{p.Package}, s.Old, mixed, false)
		if err != nil {
			return err
		}
		s.Tests.addOld(old, p.AlteredTests)
	}
	return nil
}

// compareFunctions gives each package a share of the budget by its number of changed functions.
func (s *session) compareFunctions(ctx context.Context, budget time.Duration) error {
	weight := func(p change.Package) (n time.Duration) {
		for _, subject := range p.Subjects {
			n += time.Duration(min(len(subject.Lines), 1))
		}
		return n
	}
	var total time.Duration
	for _, p := range s.analysis.Packages {
		total += weight(p)
	}
	for _, p := range s.analysis.Packages {
		if weight(p) == 0 {
			continue
		}
		start, share := time.Now(), budget*weight(p)/total
		if err := s.comparePackage(ctx, p, share); err != nil {
			return err
		}
		s.searching += min(share, time.Since(start))
	}
	return nil
}

func (s *session) comparePackage(ctx context.Context, p change.Package, budget time.Duration) error {
	old, err := p.Relisted(ctx, s.base)
	if err != nil {
		return err
	}
	request := behave.Request{Old: old, New: p.Package, Subjects: p.Subjects, Budget: budget, NoReplay: s.isUntimed}
	request.Hazard = func(function string) string { return s.analysis.Hazard(p.ImportPath, function) }
	request.IsFenced = func(function string) bool { return s.analysis.IsFenced(p.ImportPath, function) }
	request.Exits = s.analysis.Exits(p.ImportPath)
	for _, other := range s.analysis.Packages {
		imports := slices.Concat(other.Imports, other.TestImports, other.XTestImports)
		if other.Dir != p.Dir && !other.DepOnly && !s.keepsOwn[other.ImportPath] && slices.Contains(imports, p.ImportPath) {
			request.Importers = append(request.Importers, other.Package)
		}
	}
	if s.Program != nil {
		request.Program, request.Args = new(s.Program.Package.Edited(s.New)), s.Program.Args
	}
	result, err := behave.Compare(ctx, request, s.reporter)
	if err != nil {
		return err
	}
	for _, f := range result.Functions {
		covers := p.Covers[f.Name]
		if effect := s.analysis.Effect(p.ImportPath, f.Name); effect != "" && f.Verdict == behave.Same {
			f.Verdict, f.Reason = behave.Unchecked, "what it does through "+effect+" is not compared"
		}
		if f.Name == "main" && p.Name == "main" && s.Program == nil {
			f.Reason = "the program was not run; name its package, and give its arguments after --, or -main"
		}
		f.Name, f.File = p.Name+"."+f.Name, finding.DisplayPath(f.File)
		for i, line := range f.NotRun {
			f.NotRun[i].File = finding.DisplayPath(line.File)
		}
		s.add(Function{Function: f, Covers: covers})
	}
	for _, name := range result.Caches {
		s.caches = append(s.caches, p.Name+"."+name)
	}
	s.Warnings = append(s.Warnings, result.Warnings...)
	s.noReplay = cmp.Or(s.noReplay, result.NoReplay)
	if result.Replay != nil {
		s.addReplay(p.Package, result.Replay)
	}
	return nil
}
