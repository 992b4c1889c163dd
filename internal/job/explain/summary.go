package explain

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
)

// summaryResource is the first resource that was spent: CPU, if that was measured.
func (a *analysis) summaryResource() finding.Resource {
	for resource := range finding.ResourceCount {
		if slices.ContainsFunc(a.Runs, func(r *attribute.Run) bool { return r.Spends(resource) }) {
			return resource
		}
	}
	if a.Nouns[finding.Wait] != "" && a.Nouns[finding.CPU] == "" {
		return finding.Wait
	}
	return finding.CPU
}

func (a *analysis) summarise(tallies map[*attribute.Site]*attribute.Tally) {
	resource := a.summaryResource()
	var causes attribute.ByCause
	var inTests, outside float64
	for s, t := range tallies {
		account := &t.Accounts[resource]
		for cause, share := range account.ByCause {
			causes[cause] += max(0, share)
		}
		if s == nil {
			outside += account.Amount
		} else if s.InTest {
			inTests += account.Amount
		}
	}
	if resource.IsMemory() {
		causes[finding.Alloc], causes[finding.Compute] = causes[finding.Alloc]+causes[finding.Compute], 0
	}
	a.Summary = Summary{Of: a.Nouns[resource], InTests: finding.Round(inTests), Outside: finding.Round(outside)}
	if l := a.Runs[0].Ledgers[finding.Wait]; l != nil && l.Idle > 0 {
		a.Summary.Idle = finding.Round(l.Idle / (l.Idle + l.Total))
	}
	for cause, share := range causes {
		if share > 0 {
			a.Summary.Causes = append(a.Summary.Causes, CauseShare{finding.Cause(cause), finding.Round(share / causes.Sum())})
		}
	}
	slices.SortStableFunc(a.Summary.Causes, func(a, b CauseShare) int { return cmp.Compare(b.Share, a.Share) })
}
