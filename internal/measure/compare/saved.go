package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"example.com/hotpath/internal/measure/stats"
)

// Saved compares each of the later results with the first.
func Saved(first *Results, later ...*Results) *Report {
	report := &Report{Old: first.name, New: later[0].name}
	units := Units{}
	for _, r := range append([]*Results{first}, later...) {
		for key, metadata := range r.units {
			units[key] = cmp.Or(units[key], metadata)
		}
		if r.failed {
			report.Fail("%s is of a run that failed, so it may lack results", r.name)
		}
		for _, w := range r.warnings {
			report.Warn(w.Code, "%s", w.Message)
		}
	}
	for _, after := range later {
		for _, key := range machineKeys() {
			if a, b := first.machine[key], after.machine[key]; a != "" && b != "" && a != b {
				report.Warn("other-machine", "%s has %s %q and %s has %q, so a change may be the machine's", first.name, key, a, after.name, b)
			}
		}
		for _, m := range report.match(first, after) {
			for _, unit := range m.units() {
				row := report.judgeSaved(units.Unit(unit), m.old.values[unit], m.new.values[unit])
				row.Package, row.Name = m.pkg, m.name
				if len(later) > 1 {
					row.Source = after.name
				}
				report.Add(row)
			}
		}
	}
	if !report.HasPairs() {
		report.Warn("nothing-in-common", "no benchmark of %s is in %s, so nothing was compared", first.name, report.New)
	}
	return report
}

func (r *Report) judgeSaved(unit Unit, before, after []float64) Row {
	row := NewRow(unit, before, after)
	if row.Verdict == Missing {
		return row
	}
	isSteady := isConstant(before) && isConstant(after)
	if unit.Exact && isSteady {
		return row.asExact()
	} else if unit.Exact {
		r.Warn("not-exact", "%s is declared exact, but differs from run to run", unit.Name)
	}
	isSingle := min(len(before), len(after)) == 1
	if !isSingle {
		sample := func(values []float64) *benchmath.Sample {
			return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
		}
		row.P = benchmath.AssumeNothing.Compare(sample(before), sample(after)).P
	}
	// One run cannot show that a count is steady, but counts do not waver by much.
	if unit.IsCount() && isSteady && (!isSingle || row.Ratio == 1 || math.Abs(row.Ratio-1) > leastChange) {
		return row.asExact()
	}

	if allPositive(before, after) {
		low, high := stats.Shift(logs(before), logs(after))
		row.Low, row.High = min(row.Ratio, math.Exp(low)), max(row.Ratio, math.Exp(high))
	} else {
		row = row.bounded(stats.Shift(before, after))
	}
	switch {
	case unit.Name == Bytes && row.isWithin(leastChange) && !areApart(before, after):
		row.Verdict = Same
	case row.P <= benchmath.DefaultThresholds.CompareAlpha && row.Ratio != 1:
		return row.asChanged()
	case row.isWithin(Tolerance), unit.IsCount() && math.Abs(row.difference()) < unit.grain():
		row.Verdict = Same
	case math.IsInf(row.High, 1) && unit.Name == Time:
		r.Warn("few-runs", "a verdict on time takes 4 runs or more on each side; use go test -count 10, or hotpath bench -base")
	}
	return row
}

func areApart(a, b []float64) bool {
	return slices.Max(a) < slices.Min(b) || slices.Max(b) < slices.Min(a)
}

// A match is a benchmark on both sides. On one of them it may be empty.
type match struct {
	pkg, name string
	old, new  benchmark
}

func (m match) units() []string {
	added := slices.DeleteFunc(slices.Clone(m.new.units), func(unit string) bool { return m.old.values[unit] != nil })
	return slices.Concat(m.old.units, added)
}

// match pairs the benchmarks by package and name, as far as both sides spell them alike.
func (r *Report) match(before, after *Results) []match {
	usePackage := before.hasPackages() && after.hasPackages() || before.repeatsAName() || after.repeatsAName()
	if a, b := before.onlyPackage(), after.onlyPackage(); a != "" && b != "" && a != b {
		r.Warn("other-package", "%s is of %s and %s of %s; their benchmarks are matched by name", before.name, a, after.name, b)
		usePackage = false
	}
	pair := func(oldSuffix, newSuffix string) (matches []match, common int) {
		index := map[benchmarkKey]int{}
		keyOf := func(b *benchmark, suffix string) benchmarkKey {
			key := benchmarkKey{name: strings.TrimSuffix(b.name, suffix)}
			if usePackage {
				key.pkg = b.pkg
			}
			return key
		}
		for _, b := range before.benchmarks {
			key := keyOf(b, oldSuffix)
			index[key], matches = len(matches), append(matches, match{pkg: b.pkg, name: key.name, old: *b})
		}
		for _, b := range after.benchmarks {
			key := keyOf(b, newSuffix)
			if i, found := index[key]; found {
				matches[i].new = *b
				delete(index, key)
				common++
			} else {
				matches = append(matches, match{pkg: b.pkg, name: key.name, new: *b})
			}
		}
		return matches, common
	}

	// With one processor there is no suffix, and a name may end in a number of its own.
	best, most := pair("", "")
	a, b := before.suffix(), after.suffix()
	for _, suffixes := range [][2]string{{a, ""}, {"", b}, {a, b}} {
		if matches, common := pair(suffixes[0], suffixes[1]); common > most {
			best, most = matches, common
			r.Warn("other-gomaxprocs", "%s ran with GOMAXPROCS %s and %s with %s, which may itself change the results",
				before.name, cmp.Or(suffixes[0], "-1")[1:], after.name, cmp.Or(suffixes[1], "-1")[1:])
		}
	}
	return best
}
