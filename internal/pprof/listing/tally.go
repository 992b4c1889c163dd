// Package listing puts the costs in a profile beside the code that has them: as
// source (-list), as assembly (-disasm), or as a page with both (-weblist).
//
// A sample counts once for a function, a line or an instruction, however often
// recursion puts that on its stack.
package listing

import (
	"fmt"
	"io"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/unit"
)

// A tally sums samples into accounts. Each location is first told which
// accounts it feeds, so that the pass over the samples only follows tables.
type tally struct {
	view     *query.View
	postings [][]posting // by location
	costs    []*report.Cost
}

type account int32

type posting struct {
	account account
	flat    bool // the account is that of the location's innermost frame
}

func newTally(v *query.View) *tally {
	return &tally{view: v, postings: make([][]posting, len(v.Locations))}
}

// open returns an account whose sums go to cost.
func (t *tally) open(cost *report.Cost) account {
	t.costs = append(t.costs, cost)
	return account(len(t.costs) - 1)
}

func (t *tally) post(location int, to account, flat bool) {
	t.postings[location] = append(t.postings[location], posting{to, flat})
}

// sum sets the cost of every account.
func (t *tally) sum() {
	// The accounts of a location are accounts[starts[id]:starts[id+1]].
	var accounts []account
	starts := make([]uint32, 1, len(t.postings)+1)
	for _, postings := range t.postings {
		for _, p := range postings {
			accounts = append(accounts, p.account)
		}
		starts = append(starts, uint32(len(accounts)))
	}
	flat, cum := make([]query.Weight, len(t.costs)), make([]query.Weight, len(t.costs))
	stamps := make([]uint32, len(t.costs)) // the last sample seen, plus one
	var stack []profile.LocationID
	for i := range t.view.Samples.Len() {
		w := t.view.Weight(i)
		if w == (query.Weight{}) {
			continue
		}
		if stack = t.view.Samples.Stack(i, stack); len(stack) == 0 {
			continue
		}
		for _, p := range t.postings[stack[0]] {
			if p.flat {
				flat[p.account].Add(w)
			}
		}
		stamp := uint32(i) + 1
		for _, id := range stack {
			for _, a := range accounts[starts[id]:starts[id+1]] {
				if stamps[a] != stamp {
					stamps[a] = stamp
					cum[a].Add(w)
				}
			}
		}
	}
	for a, cost := range t.costs {
		*cost = report.Cost{Flat: flat[a], Cum: cum[a]}
	}
}

func isZero(c report.Cost) bool { return c.Flat.Sum == 0 && c.Cum.Sum == 0 }

// isDropped reports whether -drop_negative removes something of that cost.
func isDropped(v *query.View, c report.Cost) bool {
	return v.Options.DropNegative && c.Shrank()
}

// orDot formats a value for a column in which most rows are empty.
func orDot(v *query.View, value int64) string {
	if value == 0 {
		return "."
	}
	return v.Format(value)
}

func writeHeading(w io.Writer, v *query.View, title string, flat, cum int64) {
	fmt.Fprintf(w, "ROUTINE ======================== %s\n%10s %10s (flat, cum) %6s of Total\n",
		title, v.Format(flat), v.Format(cum), unit.Percent(cum, v.Total))
}
