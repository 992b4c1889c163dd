package ab

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// build links the first layout of each package that has benchmarks. Of two identical ones it links the later.
func (w Benchmarks) build(ctx context.Context, c *comparison) error {
	newFirst := slices.Clone(c.variants) // its errors matter more
	slices.Reverse(newFirst)
	err := inParallel(newFirst, func(v *Variant) error { return v.blame(v.findPrograms(ctx, w)) })
	if err != nil {
		return err
	}
	for _, p := range c.variants[0].programs {
		twin := newFirst[0].program(p.pathToday)
		p.hasTwin = twin != nil && twin != p && !w.RunsAll && p.sources.Identical(twin.sources, c.variants[0].root(p))
	}
	return inParallel(newFirst, func(v *Variant) error {
		for _, p := range v.programs {
			p.patience = w.Patience
			if v == c.variants[0] && p.hasTwin {
				continue
			}
			c.reporter.Doing("building " + p.ImportPath)
			if err := p.link(ctx, 0); err != nil {
				return v.blame(err)
			}
		}
		return nil
	})
}

// findPrograms does nothing for a variant that has been used before.
func (v *Variant) findPrograms(ctx context.Context, w Benchmarks) error {
	if v.programs != nil {
		return nil
	}
	programs := []*program{}
	add := func(pkg gotool.Package, pathToday string) error {
		if !pkg.HasBenchmarks() {
			return nil
		}
		p, err := newProgram(ctx, pkg, pathToday, v.scratch)
		programs = append(programs, p)
		return err
	}
	for _, today := range w.Packages {
		// Only another version can have the tests that the working tree lacks.
		if len(today.TestGoFiles)+len(today.XTestGoFiles)+len(v.Revision)+len(v.Edits) == 0 {
			continue
		}
		pkg, exists, err := v.locate(ctx, today)
		if err == nil && exists {
			err = add(pkg, today.ImportPath)
		}
		if err != nil {
			return err
		}
	}
	gone, err := v.gone(ctx, w.Names, w.Packages)
	if err != nil {
		return err
	}
	for _, pkg := range gone {
		if err := add(pkg, pkg.ImportPath); err != nil {
			return err
		}
	}
	v.programs = programs
	return nil
}

// program returns that of a package of the working tree, or nil.
func (v *Variant) program(pathToday string) *program {
	if i := slices.IndexFunc(v.programs, func(p *program) bool { return p.pathToday == pathToday }); i >= 0 {
		return v.programs[i]
	}
	return nil
}

// findTrials matches the variants' benchmarks by package and name, in the order of the last.
func (w Benchmarks) findTrials(ctx context.Context, c *comparison) error {
	first, last := c.variants[0], c.variants[len(c.variants)-1]
	index := map[[2]string]*Trial{}
	trial := func(p *program, name string) *Trial {
		key := [2]string{p.pathToday, name}
		if index[key] == nil {
			index[key] = &Trial{pkg: p.pathToday, Name: name, sides: make([]*side, len(c.variants))}
			c.Trials = append(c.Trials, index[key])
		}
		return index[key]
	}
	for i, v := range slices.Backward(c.variants) {
		for _, p := range v.programs {
			var err error
			var names []string
			old := first.program(p.pathToday)
			isIdentical := old != nil && old.hasTwin
			c.reporter.Doing("trying the benchmarks of " + p.ImportPath)
			if !isIdentical {
				names, err = p.discover(ctx, w.Pattern)
			} else if v == last {
				names, err = p.binary(0).List(ctx, w.Pattern)
			}
			if err != nil {
				return v.blame(err)
			}
			for _, name := range names {
				t := trial(p, name)
				t.sides[i] = &side{Variant: v, program: p}
				if isIdentical {
					t.settleAsIdentical()
				}
			}
		}
	}
	if len(c.Trials) == 0 {
		var binaries []capture.TestBinary
		for _, p := range last.programs {
			binaries = append(binaries, p.binary(0))
		}
		return capture.WhyNothingRan(ctx, binaries, w.Pattern)
	}
	for _, p := range last.programs {
		isNew := func(t *Trial) bool { return t.pkg == p.pathToday && t.sides[0] == nil && !t.isIdentical }
		if !slices.ContainsFunc(c.Trials, isNew) {
			continue
		}
		c.reporter.Doing("trying the new benchmarks of " + p.ImportPath + " on the old code")
		if lent := w.lend(ctx, p, first, c.Trials); lent != nil {
			for _, name := range lent.names {
				if t := index[[2]string{p.pathToday, name}]; t != nil && isNew(t) {
					t.sides[0] = &side{Variant: first, program: lent}
				}
			}
		}
	}
	return ctx.Err()
}

// settleAsIdentical gives the trial rows without figures.
func (t *Trial) settleAsIdentical() {
	t.isIdentical, t.isDone = true, true
	for _, name := range []string{compare.Time, compare.Bytes, compare.Allocs} {
		none := compare.Summary{Median: math.NaN(), Spread: math.NaN()}
		t.Rows = append(t.Rows, compare.Row{
			Package: t.pkg, Name: strings.TrimPrefix(t.Name, "Benchmark"), Unit: compare.Units{}.Unit(name),
			Old: none, New: none, Ratio: 1, Low: 1, High: 1, P: math.NaN(), Verdict: compare.Same,
		})
	}
}

// lend builds the old code with the new side's tests, for the benchmarks that only those have. It returns
// nil if they do not build or run there. Other new tests may need the new code, so it tries with few files first.
func (w Benchmarks) lend(ctx context.Context, from *program, to *Variant, trials []*Trial) *program {
	var wanted []string
	for _, t := range trials {
		if t.pkg == from.pathToday && t.sides[0] == nil {
			name, _, _ := strings.Cut(t.Name, "/")
			wanted = appendNew(wanted, name)
		}
	}
	today := slices.IndexFunc(w.Packages, func(p gotool.Package) bool { return p.ImportPath == from.pathToday })
	old, exists, err := to.locate(ctx, w.Packages[today])
	if err != nil || !exists {
		return nil
	}
	declares := regexp.MustCompile(`func (` + strings.Join(wanted, "|") + `)\(`)
	few, all := gotool.Edits{}, gotool.Edits{}
	for _, name := range slices.Concat(old.TestGoFiles, old.XTestGoFiles) {
		all[filepath.Join(old.Dir, name)] = nil
	}
	for _, name := range slices.Concat(from.TestGoFiles, from.XTestGoFiles) {
		path := filepath.Join(old.Dir, name)
		if all[path], _ = from.ReadFile(name); declares.Match(all[path]) {
			few[path] = all[path]
		}
	}
	for _, tests := range []gotool.Edits{few, all} {
		if p, err := w.tryWith(ctx, old, tests, from, to); err == nil {
			return p
		}
	}
	return nil
}

func (w Benchmarks) tryWith(ctx context.Context, old gotool.Package, tests gotool.Edits,
	from *program, to *Variant) (*program, error) {
	edits := gotool.Edits{}
	maps.Copy(edits, to.Edits)
	maps.Copy(edits, tests)
	pkg, err := old.Relisted(ctx, edits)
	if err != nil {
		return nil, err
	}
	p, err := newProgram(ctx, pkg, from.pathToday, to.scratch)
	if err != nil {
		return nil, err
	}
	p.patience, p.runsIn = w.Patience, from.Dir // a new benchmark may have new test data
	if err := p.link(ctx, 0); err != nil {
		return nil, err
	}
	_, err = p.discover(ctx, w.Pattern)
	return p, err
}
