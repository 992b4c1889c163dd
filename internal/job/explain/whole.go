package explain

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/profile"
)

// remarkOnCollector applies the rule on garbage collection, which no one line answers for.
func (a *analysis) remarkOnCollector(tallies map[*site]*tally) {
	const drivers = 3
	var collector process.Collector
	bytes := map[*site]float64{}
	for s, t := range tallies {
		onCPU := &t.accounts[cpu]
		collector.CPU += onCPU.byCause[GC] - onCPU.callees[callee{"runtime.GC", GC}] - onCPU.callees[callee{"runtime/debug.FreeOSMemory", GC}]
		if s != nil && a.nouns[allocBytes] == "allocated bytes" {
			bytes[s] = t.accounts[allocBytes].amount
		}
	}
	for _, s := range heaviest(bytes, compareSites) {
		if len(collector.Drivers) < drivers && bytes[s] >= 0.05 {
			collector.Drivers, collector.Driven = append(collector.Drivers, s.describe()), collector.Driven+bytes[s]
		}
	}
	for _, m := range a.runs[0].measurements {
		if m.resource == allocBytes && !a.runs[0].isBenchmark {
			collector.LiveBytes = float64(m.Total("inuse_space"))
		}
	}
	if words, holds := collector.Judge(); holds && a.nouns[cpu] == "CPU" {
		a.Remarks = append(a.Remarks, Remark{process.GCPressure, round(collector.CPU), words.Why, words.Advice})
	}
}

// findPiles applies the rule on goroutines to a profile of them. If that profile is
// what the findings are of, they get the rule. Otherwise each pile is one more.
func (a *analysis) findPiles(goroutines *profile.Profile) {
	r := new(run)
	r.add(goroutines)
	if len(r.measurements) == 0 {
		return
	}
	clear(a.claims) // no other rule has a say in goroutines
	l := a.charge(r.measurements[0], new(run))
	counts := map[*site]float64{}
	for s, account := range l.accounts {
		if s != nil && !s.inTest && account.amount > 0 {
			counts[s] = account.amount
		}
	}
	for _, s := range heaviest(counts, compareSites) {
		call := heaviest(l.accounts[s].callees, func(a, b callee) int { return strings.Compare(a.name, b.name) })[0]
		pile := process.Pile{Count: counts[s], Share: counts[s] / l.total, Call: call.name}
		words, holds := pile.Judge()
		if !holds {
			continue
		}
		at := a.statementAt(s)
		f := Finding{File: DisplayPath(at.path), Line: at.first, EndLine: at.last, Function: at.function, Cause: call.cause,
			Rule: process.GoroutinePileup, Goroutines: int(pile.Count), Why: words.Why, Advice: words.Advice, reason: words.Why, leading: wait, source: at.file}
		// Goroutines are no share of any time, so a pile ranks by its size.
		const alarming = 1000
		f.score = pile.Share * min(1, pile.Count/alarming)
		if a.nouns[wait] == "goroutines" {
			f.Share.Wait, f.score = round(pile.Share), pile.Share
			a.Findings = slices.DeleteFunc(a.Findings, func(other Finding) bool {
				return other.Rule == "" && other.leading == wait && other.File == f.File && other.Line == f.Line
			})
		}
		a.Findings = append(a.Findings, f)
	}
	slices.SortStableFunc(a.Findings, func(a, b Finding) int { return cmp.Compare(round(b.score), round(a.score)) })
}
