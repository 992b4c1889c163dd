package explain

import (
	"cmp"
	"maps"
	"slices"
)

// A tally is what a piece of code cost over all runs. Its accounts hold shares:
// each run in which a resource matters weighs the same in that resource's account.
type tally struct {
	site     *site // the costliest of its lines
	accounts [resourceCount]account
	// weights are the shares to rank by: each counts as far as its resource is relevant.
	weights [resourceCount]float64
	byRun   map[*run]*[resourceCount]float64
}

func newTally(s *site) *tally {
	t := &tally{site: s, byRun: map[*run]*[resourceCount]float64{}}
	for i := range t.accounts {
		t.accounts[i] = newAccount()
	}
	return t
}

// tallies charges the runs and adds them up. The tally of nil is what is outside the user's code.
func (a *analysis) tallies() map[*site]*tally {
	for _, r := range a.runs {
		a.chargeRun(r)
	}
	tallies := map[*site]*tally{}
	for resource := range resourceCount {
		// A benchmark with a handful of bytes must not dilute the shares of one with gigabytes.
		spenders := slices.DeleteFunc(slices.Clone(a.runs), func(r *run) bool { return r.relevance(resource) == 0 })
		if len(spenders) == 0 {
			spenders = slices.DeleteFunc(slices.Clone(a.runs), func(r *run) bool { return !r.spends(resource) })
		}
		for _, r := range spenders {
			l, relevance := r.ledgers[resource], r.relevance(resource)
			for s, account := range l.accounts {
				if tallies[s] == nil {
					tallies[s] = newTally(s)
				}
				t, share := tallies[s], account.amount/l.total
				t.accounts[resource].add(account, 1/l.total/float64(len(spenders)))
				t.inRun(r)[resource] += share
				t.weights[resource] += relevance * share / float64(len(a.runs))
			}
		}
	}
	return tallies
}

func (t *tally) inRun(r *run) *[resourceCount]float64 {
	if t.byRun[r] == nil {
		t.byRun[r] = new([resourceCount]float64)
	}
	return t.byRun[r]
}

func (a *account) add(other *account, scale float64) {
	a.amount += other.amount * scale
	a.raw += other.raw
	a.direct += other.direct * scale
	a.samples += other.samples
	a.serving += other.serving * scale
	a.through += other.through * scale
	a.collection += other.collection * scale
	for cause := range causeCount {
		a.byCause[cause] += other.byCause[cause] * scale
		a.allocating[cause] += other.allocating[cause] * scale
	}
	for callee, amount := range other.callees {
		a.callees[callee] += amount * scale
	}
	for caller, amount := range other.callers {
		a.callers[caller] += amount * scale
	}
	for maker, amount := range other.makers {
		a.makers[maker] += amount * scale
	}
}

func (t *tally) absorb(other *tally) {
	for resource := range resourceCount {
		t.accounts[resource].add(&other.accounts[resource], 1)
		t.weights[resource] += other.weights[resource]
		for r, shares := range other.byRun {
			t.inRun(r)[resource] += shares[resource]
		}
	}
}

// sum adds tallies up, under the site of the costliest.
func sum(tallies []*tally) *tally {
	total := newTally(slices.MinFunc(tallies, compareTallies).site)
	for _, t := range tallies {
		total.absorb(t)
	}
	return total
}

// largestShare counts what the line's calls spend too, and every resource in full.
func (t *tally) largestShare() (share float64) {
	for i := range t.accounts {
		share = max(share, t.accounts[i].amount+t.accounts[i].through)
	}
	return share
}

// leading returns the resource by which the tally ranks. If it hardly ranks, that is its largest share.
func (t *tally) leading() resource {
	if t.score() < worthShowing {
		for _, r := range []resource{allocObjects, allocBytes} {
			if t.accounts[r].amount >= worthShowing {
				return r
			}
		}
	}
	return resource(slices.Index(t.weights[:], t.score()))
}

func (t *tally) score() float64 { return slices.Max(t.weights[:]) }

func compareTallies(a, b *tally) int {
	const precision = 1e9 // the order in which shares were added must not break a tie
	descending := func(a, b float64) int { return cmp.Compare(int64(b*precision+0.5), int64(a*precision+0.5)) }
	return cmp.Or(descending(a.score(), b.score()), descending(a.accounts[allocObjects].amount, b.accounts[allocObjects].amount), compareSites(a.site, b.site))
}

func compareSites(a, b *site) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
}

// isContext reports whether the line only calls other code of the user's. It may
// still have a few samples, as the call itself takes time.
func (t *tally) isContext() bool {
	own := &t.accounts[cpu]
	return t.leading() == cpu && own.byCause[Compute] > 0.9*own.amount && own.amount < own.through/4
}

// evidence returns the resource that says best what the line does. That is the
// CPU wherever the line has a good part of it, whatever the line ranks by.
func (t *tally) evidence() resource {
	leading, onCPU := t.leading(), &t.accounts[cpu]
	if leading != wait && onCPU.samples >= 5 && onCPU.amount >= t.accounts[leading].amount/3 {
		return cpu
	}
	return leading
}

// cause returns the kind of work that the tally is mostly for.
func (t *tally) cause() Cause {
	switch t.evidence() {
	case wait:
		return t.accounts[wait].byCause.largest()
	case cpu:
		// Collection is the price of allocating, and that is what can be changed.
		votes := t.accounts[cpu].byCause
		if t.accounts[allocBytes].amount > 0 || t.accounts[cpu].allocating.sum() > 0 {
			votes[t.allocationCause()] += votes[GC]
			votes[GC] = 0
		}
		return votes.largest()
	}
	return t.allocationCause()
}

// allocationCause says what the line allocates for. A heap profile lacks the
// runtime's frames, so it takes the CPU profile to tell a growing map or a
// joined string from any other allocation.
func (t *tally) allocationCause() Cause {
	inCPU := t.accounts[cpu].allocating
	inCPU[GC] = 0
	heap := &t.accounts[t.memory()]
	// A call such as Sprintf also makes the line itself allocate, to box its arguments.
	inHeap := heap.byCause
	inOtherCalls := inHeap[Compute] - heap.direct
	inHeap[Compute], inCPU[Compute] = 0, 0
	switch cause := inHeap.largest(); {
	case inOtherCalls > max(inHeap[cause], heap.amount/2):
		return Alloc
	case inHeap[cause] > heap.amount/5:
		return cause
	}
	return cmp.Or(inCPU.largest(), Alloc)
}

// heaviest returns the keys of amounts from the largest down.
func heaviest[K comparable](amounts map[K]float64, tieBreak func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b K) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), tieBreak(a, b))
	})
}
