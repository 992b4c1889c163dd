package compare

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"example.com/hotpath/internal/measure/stats"
	"example.com/hotpath/internal/sys/unit"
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
				report.Warn("other-machine", "%s has %s %q and %s has %q, so a change may be the machine's",
					first.name, key, a, after.name, b)
			}
		}
		matches := report.match(first, after)
		judge, rowsBefore := newSavedJudge(report, matches), len(report.Rows)
		for _, m := range matches {
			for _, unit := range m.units() {
				row := judge.row(units.Unit(unit), m)
				row.Package, row.Name = m.pkg, m.name
				if len(later) > 1 {
					row.Source = after.name
				}
				report.Add(row)
			}
		}
		judge.explainDoubts(report.Rows[rowsBefore:], first.name, after.name)
	}
	if !report.HasPairs() {
		report.Warn("nothing-in-common", "no benchmark of %s is in %s, so nothing was compared", first.name, report.New)
	}
	return report
}

// A savedJudge judges the rows of one pair of files.
type savedJudge struct {
	*Report
	drift      drift
	benchmarks int
}

func newSavedJudge(r *Report, matches []match) savedJudge {
	var times []change
	for _, m := range matches {
		before, after := m.old.values[Time], m.new.values[Time]
		if min(len(before), len(after)) > 1 && allPositive(before, after) {
			times = append(times, changeOf(logs(before), logs(after)))
		}
	}
	return savedJudge{r, estimateDrift(times), len(matches)}
}

func (j savedJudge) row(unit Unit, m match) Row {
	before, after := m.old.values[unit.Name], m.new.values[unit.Name]
	row := NewRow(unit, before, after)
	if row.Verdict == Missing {
		return row
	}
	isSteady := isConstant(before) && isConstant(after)
	if unit.Exact && isSteady {
		return row.asExact()
	} else if unit.Exact {
		j.Warn("not-exact", "%s is declared exact, but differs from run to run", unit.Name)
	}
	isSingle := min(len(before), len(after)) == 1
	if !isSingle {
		sample := func(values []float64) *benchmath.Sample {
			return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
		}
		row.P = benchmath.AssumeNothing.Compare(sample(before), sample(after)).P
	}
	// One run cannot show that a count is steady, but counts do not waver by much.
	isPlain := row.Ratio == 1 || math.Abs(math.Log(row.Ratio)) > leastChange+m.amortisation(unit.Name)
	if unit.IsCount() && isSteady && (!isSingle || isPlain) {
		return row.asExact()
	}

	isClear := row.P <= benchmath.DefaultThresholds.CompareAlpha && row.Ratio != 1
	if isSingle || !allPositive(before, after) {
		row = row.bounded(stats.Shift(before, after))
	} else {
		d := j.drift
		if isSteady {
			d = drift{}
		} else if unit.IsCount() {
			d = drift{unseen: m.amortisation(unit.Name)}
		}
		var standsOut bool
		row, standsOut = d.bound(row, logs(before), logs(after), j.benchmarks)
		isClear = isClear && standsOut
	}
	switch {
	case unit.Name == Bytes && row.isWithin(leastChange) && !areApart(before, after):
		row.Verdict = Same
	case isClear:
		return row.asChanged()
	case row.isWithin(Tolerance), unit.IsCount() && math.Abs(row.difference()) < unit.grain():
		row.Verdict = Same
	case math.IsInf(row.High, 1) && unit.Name == Time:
		j.Warn("few-runs", "a verdict on time takes 4 runs or more on each side; "+
			"use go test -count 10, or hotpath bench -base")
	}
	return row
}

// explainDoubts says why rows that benchstat would call changed have no verdict.
func (j savedJudge) explainDoubts(rows []Row, before, after string) {
	doubted := 0
	for _, row := range rows {
		if row.Unit.Name == Time && row.Verdict == Unsure && row.P <= benchmath.DefaultThresholds.CompareAlpha {
			doubted++
		}
	}
	if doubted > 0 {
		j.Warn("drift", "%s and %s may differ by about %s where the code does not, which leaves %s "+
			"with a low p unsure; hotpath bench -base runs both sides under the same load",
			before, after, unit.Share(math.Expm1(j.drift.typical())), unit.Count(doubted, "row"))
	}
}

func areApart(a, b []float64) bool {
	return slices.Max(a) < slices.Min(b) || slices.Max(b) < slices.Min(a)
}
