package explain

import (
	"cmp"
	"math"
	"slices"
)

// summaryResource is the first resource that was spent: CPU, if that was measured.
func (a *analysis) summaryResource() resource {
	for resource := range resourceCount {
		if slices.ContainsFunc(a.runs, func(r *run) bool { return r.spends(resource) }) {
			return resource
		}
	}
	if a.nouns[wait] != "" && a.nouns[cpu] == "" {
		return wait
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
	if l := a.runs[0].ledgers[wait]; l != nil && l.idle > 0 {
		a.Summary.Idle = round(l.idle / (l.idle + l.total))
	}
	for cause, share := range causes {
		if share > 0 {
			a.Summary.Causes = append(a.Summary.Causes, CauseShare{Cause(cause), round(share / causes.sum())})
		}
	}
	slices.SortStableFunc(a.Summary.Causes, func(a, b CauseShare) int { return cmp.Compare(b.Share, a.Share) })
}

// round drops the digits of a share that only the order of additions decides.
func round(share float64) float64 { return math.Round(share*1e6) / 1e6 }
