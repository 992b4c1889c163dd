package explain

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/unit"
)

// remarkOnCollector applies the rule on garbage collection, which no one line answers for.
func (a *analysis) remarkOnCollector(tallies map[*attribute.Site]*attribute.Tally) {
	const drivers = 3
	var collector process.Collector
	forced := func(name string) attribute.Callee { return attribute.Callee{Name: name, Cause: finding.GC} }
	for _, t := range tallies {
		onCPU := t.CPU()
		collector.CPU += onCPU.ByCause[finding.GC] - onCPU.Callees[forced("runtime.GC")] - onCPU.Callees[forced("runtime/debug.FreeOSMemory")]
	}
	bytes := func(t *attribute.Tally) float64 { return t.Bytes().Amount }
	for _, s := range attribute.Costliest(tallies, bytes) {
		if len(collector.Drivers) < drivers && bytes(tallies[s]) >= 0.05 && a.Nouns[finding.AllocBytes] == "allocated bytes" {
			collector.Drivers, collector.Driven = append(collector.Drivers, s.Caller().String()), collector.Driven+bytes(tallies[s])
		}
	}
	for _, m := range a.Runs[0].Measurements {
		if m.Resource == finding.AllocBytes && !a.Runs[0].IsBenchmark {
			collector.LiveBytes = float64(m.Total("inuse_space"))
		}
	}
	a.Collector = collector.CPU
	if words, holds := collector.Judge(); holds && a.Nouns[finding.CPU] == "CPU" {
		a.Remarks = append(a.Remarks, Remark{process.GCPressure, finding.Round(collector.CPU), words.Why, words.Advice})
	}
}

// countLeaked returns how many goroutines at each line are labelled as leaked.
func (a *analysis) countLeaked(goroutines *profile.Profile) map[report.Node]float64 {
	leaked, r, counts := *goroutines, new(attribute.Run), map[report.Node]float64{}
	leaked.Samples = goroutines.Samples.Filter(func(i int) bool {
		return goroutines.LabelSets[goroutines.Samples.Labels(i)].Has("leaked", "true")
	})
	if leaked.Samples.Len() == 0 {
		return nil
	}
	r.Add(&leaked)
	l := a.ChargeLines(r.Measurements[0])
	for _, s := range l.Costliest() {
		counts[s.Node] += l.Accounts[s].Amount
	}
	return counts
}

// findPiles applies the rule on goroutines to a profile of them. If that profile is
// what the findings are of, they get the rule. Otherwise each pile is one more.
func (a *analysis) findPiles(goroutines *profile.Profile) {
	r := new(attribute.Run)
	r.Add(goroutines)
	if len(r.Measurements) == 0 {
		return
	}
	l := a.ChargeLines(r.Measurements[0]) // no other rule has a say in goroutines
	leaked := a.countLeaked(goroutines)
	for _, s := range l.Costliest() {
		count, call := l.Accounts[s].Amount, l.Accounts[s].HeaviestCallees()[0]
		pile := process.Pile{Count: count, Share: count / l.Total, Call: call.Name}
		words, holds := pile.Judge()
		if n := leaked[s.Node]; n > 0 {
			proof := "The runtime has proved that " + unit.Count(int(n), "goroutine") + " here can never wake."
			_, words.Advice = process.WaitIn(call.Name)
			words.Why, holds = finding.Sentences(words.Why, proof), true
		}
		if !holds || s.InTest {
			continue
		}
		f := Finding{Finding: a.StatementAt(s.Node).Finding(call.Cause), leading: finding.Wait}
		f.Rule, f.Goroutines, f.Advice = process.GoroutinePileup, int(pile.Count), words.Advice
		f.Costs = []string{unit.Number(float64(f.Goroutines)) + " goroutines"}
		f.SetWhy(words.Why)
		// Goroutines are no share of any time, so a pile ranks by its size.
		const alarming = 1000
		f.score = pile.Share * min(1, pile.Count/alarming)
		if a.countsGoroutines() {
			f.Share.Wait, f.score = finding.Round(pile.Share), pile.Share
			a.Findings = slices.DeleteFunc(a.Findings, func(other Finding) bool {
				return other.Rule == "" && other.leading == finding.Wait && other.File == f.File && other.Line == f.Line
			})
		}
		a.Findings = append(a.Findings, f)
	}
	slices.SortStableFunc(a.Findings, func(a, b Finding) int {
		return cmp.Compare(finding.Round(b.score), finding.Round(a.score))
	})
}
