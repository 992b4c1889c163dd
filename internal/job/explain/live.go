package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/unit"
)

// findLive names the lines whose objects are still in use. They may have run long before the
// profile's window, or have allocated little beside the garbage, and so rank by nothing else.
func (a *analysis) findLive() {
	const mostLines, realPart = 3, 0.05
	r := a.runs[0]
	i := slices.IndexFunc(r.measurements, func(m measurement) bool { return m.noun() == "allocated bytes" })
	if i < 0 || r.isBenchmark || a.Changes != nil || r.measurements[i].TypeIndex("inuse_space") < 0 {
		return
	}
	heap := r.measurements[i]
	heap.sampleType = heap.TypeIndex("inuse_space")
	clear(a.claims) // the rules are about allocating, not about keeping
	l := a.charge(heap, new(run))

	// Below this, the bytes are a handful of samples.
	least := float64(4 << 20)
	if len(a.Findings) == 0 {
		least /= 4
	}
	bytes := map[*site]float64{}
	for s, account := range l.accounts {
		if s != nil && account.amount >= least {
			bytes[s] = account.amount
		}
	}
	var places []string
	var added []Finding
	for _, s := range heaviest(bytes, compareSites) {
		if len(places) >= mostLines && bytes[s] < realPart*l.total {
			break
		}
		f := a.liveFinding(s, l)
		places = append(places, fmt.Sprintf("%s at %s", unit.Size(bytes[s]), f.place(path.Base(f.File))))
		if same := a.findingAt(f.File, int(s.Line)); same != nil {
			same.LiveBytes += f.LiveBytes
			same.evidence = sentences(same.evidence, f.reason)
			same.Why = sentences(same.Why, f.reason)
		} else {
			added = append(added, f)
		}
	}
	if outside := l.accounts[nil]; outside != nil && outside.amount >= max(least, realPart*l.total) {
		places = append(places, unit.Size(outside.amount)+" outside your code")
	}
	if places != nil {
		a.liveHeap = "Of the live heap, these were allocated: " + strings.Join(places, ", ") + "."
	}

	// What an idle service does in a few seconds matters less than what it keeps.
	isIdle := r.ledgers[cpu] != nil && r.ledgers[cpu].samples < fewSamples && r.ledgers[allocBytes].total < l.total/10 && !r.spends(wait)
	if isIdle {
		piles := slices.IndexFunc(a.Findings, func(f Finding) bool { return f.Goroutines == 0 })
		if piles >= 0 {
			a.Findings = slices.Insert(a.Findings, piles, added...)
			return
		}
	}
	a.Findings = append(a.Findings, added...)
}

func (a *analysis) liveFinding(s *site, l *ledger) Finding {
	account, at := l.accounts[s], a.statementAt(s)
	share := percent(account.amount / l.total)
	f := Finding{
		File: DisplayPath(at.path), Line: at.first, EndLine: at.last, Function: at.function, Cause: Alloc, LiveBytes: int64(account.amount),
		Advice: "A heap profile says who allocated, not who holds. Follow the value to the map, slice or cache that keeps it, " +
			"and bound that. hotpath watch shows whether it grows.",
		reason: fmt.Sprintf("About %s that line %d allocated are still in use, which is %s of the live heap.", unit.Size(account.amount), s.Line, share),
		cost:   unit.Size(account.amount) + " live · " + share + " of live bytes", leading: allocBytes, source: at.file,
	}
	t := newTally(s)
	t.accounts[allocBytes].add(account, 1/l.total)
	t.weights[allocBytes] = account.amount / l.total
	f.Path = callPath(&subject{tally: t})
	f.evidence = pathSentence(&f)
	f.Why = sentences(f.reason, f.evidence)
	return f
}

func (a *analysis) findingAt(file string, line int) *Finding {
	for i, f := range a.Findings {
		if f.File == file && f.Line <= line && line <= f.EndLine && f.Share.AllocBytes > 0 {
			return &a.Findings[i]
		}
	}
	return nil
}
