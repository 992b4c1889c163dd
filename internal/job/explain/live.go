package explain

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/sys/unit"
)

const (
	leastLive = 4 << 20 // below this, the bytes are a handful of samples

	findTheHolder = "A heap profile says who allocated, not who holds. Follow the value to the map, slice or cache " +
		"that keeps it, and bound that. hotpath watch shows whether it grows."
)

// findLive names the lines whose objects are still in use. They may have run long before the
// profile's window, or have allocated little beside the garbage, and so rank by nothing else.
func (a *analysis) findLive() {
	const mostLines, realPart = 3, 0.05
	r := a.Runs[0]
	i := slices.IndexFunc(r.Measurements, func(m attribute.Measurement) bool { return m.Noun() == "allocated bytes" })
	if i < 0 || r.IsBenchmark || a.Changes != nil || r.Measurements[i].TypeIndex("inuse_space") < 0 {
		return
	}
	heap := r.Measurements[i]
	heap.SampleType = heap.TypeIndex("inuse_space")
	l := a.ChargeLines(heap) // the rules are about allocating, not about keeping

	least := float64(leastLive)
	if len(a.Findings) == 0 {
		least /= 4
	}
	var places []string
	var added []Finding
	for _, s := range l.Costliest() {
		bytes := l.Accounts[s].Amount
		if bytes < least || len(places) >= mostLines && bytes < realPart*l.Total {
			break
		}
		f := a.liveFinding(s, l)
		places = append(places, fmt.Sprintf("%s at %s", unit.Size(bytes), f.Place(path.Base(f.File))))
		if same := a.findingAt(f.File, int(s.Line)); same != nil {
			same.LiveBytes += f.LiveBytes
			same.Evidence = finding.Sentences(same.Evidence, f.Reason)
			same.Why = finding.Sentences(same.Why, f.Reason)
		} else {
			added = append(added, f)
		}
	}
	if outside := l.Accounts[nil]; outside != nil && outside.Amount >= max(least, realPart*l.Total) {
		places = append(places, unit.Size(outside.Amount)+" outside your code")
	}
	if places != nil {
		a.liveHeap = "Of the live heap, these were allocated: " + strings.Join(places, ", ") + "."
	}

	// What an idle service does in a few seconds matters less than what it keeps.
	usesLittleCPU := r.Ledgers[finding.CPU] != nil && r.Ledgers[finding.CPU].Samples < attribute.FewSamples
	if usesLittleCPU && r.Ledgers[finding.AllocBytes].Total < l.Total/10 && !r.Spends(finding.Wait) {
		piles := slices.IndexFunc(a.Findings, func(f Finding) bool { return f.Goroutines == 0 })
		if piles >= 0 {
			a.Findings = slices.Insert(a.Findings, piles, added...)
			return
		}
	}
	a.Findings = append(a.Findings, added...)
}

// markLive is for a profile of nothing but the live heap, whose findings are all about memory that is kept.
func (a *analysis) markLive(f *finding.Finding, s *subject) {
	if a.Nouns[finding.AllocBytes] != "live bytes" || a.Changes != nil {
		return
	}
	if bytes := s.Bytes().Amount * a.Runs[0].Ledgers[finding.AllocBytes].Total; bytes >= leastLive {
		f.LiveBytes, f.Advice = int64(math.Round(bytes)), cmp.Or(f.Advice, findTheHolder)
	}
}

func (a *analysis) liveFinding(s *attribute.Site, l *attribute.Ledger) Finding {
	account, f := l.Accounts[s], a.StatementAt(s.Node).Finding(finding.Alloc)
	size, share := unit.Size(account.Amount), unit.Share(account.Amount/l.Total)
	f.LiveBytes, f.Costs, f.Path = int64(account.Amount), []string{size + " live · " + share + " of live bytes"}, account.CallPath()
	f.SetWhy(fmt.Sprintf("About %s that line %d allocated are still in use, which is %s of the live heap.",
		size, s.Line, share))
	f.Advice = findTheHolder
	return Finding{Finding: f, leading: finding.AllocBytes}
}

func (a *analysis) findingAt(file string, line int) *Finding {
	for i, f := range a.Findings {
		if f.Covers(file, line) && f.Share.AllocBytes > 0 {
			return &a.Findings[i]
		}
	}
	return nil
}
