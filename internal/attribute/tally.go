package attribute

import (
	"cmp"
	"maps"
	"slices"

	"example.com/hotpath/internal/finding"
)

// WorthShowing is the least share that is a finding in any profile.
const WorthShowing = 0.01

// A Tally is what a piece of code cost over all runs. Its accounts hold shares:
// each run in which a resource matters weighs the same in that resource's account.
type Tally struct {
	Site     *Site // the costliest of its lines
	Accounts [finding.ResourceCount]Account
	// weights are the shares to rank by: each counts as far as its resource is relevant.
	weights [finding.ResourceCount]float64
	ByRun   map[*Run]*[finding.ResourceCount]float64
}

// NewTally returns an empty tally.
func NewTally(s *Site) *Tally {
	t := &Tally{Site: s, ByRun: map[*Run]*[finding.ResourceCount]float64{}}
	for i := range t.Accounts {
		t.Accounts[i] = newAccount()
	}
	return t
}

// Charge charges the runs and adds them up. The tally of nil is what is outside the user's code.
func (a *Charger) Charge() map[*Site]*Tally {
	for _, r := range a.Runs {
		a.chargeRun(r)
	}
	tallies := map[*Site]*Tally{}
	for resource := range finding.ResourceCount {
		// A benchmark with a handful of bytes must not dilute the shares of one with gigabytes.
		spenders := slices.DeleteFunc(slices.Clone(a.Runs), func(r *Run) bool { return r.Relevance(resource) == 0 })
		if len(spenders) == 0 {
			spenders = slices.DeleteFunc(slices.Clone(a.Runs), func(r *Run) bool { return !r.Spends(resource) })
		}
		for _, r := range spenders {
			l, relevance := r.Ledgers[resource], r.Relevance(resource)
			for s, account := range l.Accounts {
				if tallies[s] == nil {
					tallies[s] = NewTally(s)
				}
				t, share := tallies[s], account.Amount/l.Total
				t.Accounts[resource].add(account, 1/l.Total/float64(len(spenders)))
				t.InRun(r)[resource] += share
				t.weights[resource] += relevance * share / float64(len(a.Runs))
			}
		}
	}
	return tallies
}

// CPU returns its account of that resource.
func (t *Tally) CPU() *Account { return &t.Accounts[finding.CPU] }

// Bytes returns its account of the bytes on the heap.
func (t *Tally) Bytes() *Account { return &t.Accounts[finding.AllocBytes] }

// Objects returns its account of the objects on the heap.
func (t *Tally) Objects() *Account { return &t.Accounts[finding.AllocObjects] }

// Allocates reports whether either profile has seen it allocate.
func (t *Tally) Allocates() bool { return t.Bytes().Amount > 0 || t.CPU().Allocating.Sum() > 0 }

// InRun returns its shares of one run.
func (t *Tally) InRun(r *Run) *[finding.ResourceCount]float64 {
	if t.ByRun[r] == nil {
		t.ByRun[r] = new([finding.ResourceCount]float64)
	}
	return t.ByRun[r]
}

// Absorb adds another tally.
func (t *Tally) Absorb(other *Tally) {
	for resource := range finding.ResourceCount {
		t.Accounts[resource].add(&other.Accounts[resource], 1)
		t.weights[resource] += other.weights[resource]
		for r, shares := range other.ByRun {
			t.InRun(r)[resource] += shares[resource]
		}
	}
}

// Sum adds tallies up, under the site of the costliest.
func Sum(tallies []*Tally) *Tally {
	total := NewTally(slices.MinFunc(tallies, CompareTallies).Site)
	for _, t := range tallies {
		total.Absorb(t)
	}
	return total
}

// Share returns its part of each resource.
func (t *Tally) Share() (share finding.Share) {
	for r := range finding.ResourceCount {
		*share.Of(r) = finding.Round(t.Accounts[r].Amount)
	}
	return share
}

// LargestShare counts what the line's calls spend too, and every resource in full.
func (t *Tally) LargestShare() (share float64) {
	for i := range t.Accounts {
		share = max(share, t.Accounts[i].Amount+t.Accounts[i].through)
	}
	return share
}

// Leading returns the resource by which the tally ranks. If it hardly ranks, that is its largest share.
func (t *Tally) Leading() finding.Resource {
	if t.Score() < WorthShowing {
		for _, r := range []finding.Resource{finding.AllocObjects, finding.AllocBytes} {
			if t.Accounts[r].Amount >= WorthShowing {
				return r
			}
		}
	}
	return finding.Resource(slices.Index(t.weights[:], t.Score()))
}

// Score returns the share that it ranks by.
func (t *Tally) Score() float64 { return slices.Max(t.weights[:]) }

// CompareTallies puts the costlier first.
func CompareTallies(a, b *Tally) int {
	const precision = 1e9 // the order in which shares were added must not break a tie
	descending := func(a, b float64) int { return cmp.Compare(int64(b*precision+0.5), int64(a*precision+0.5)) }
	return cmp.Or(descending(a.Score(), b.Score()), descending(a.Objects().Amount, b.Objects().Amount),
		compareSites(a.Site, b.Site))
}

func compareSites(a, b *Site) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
}

// IsContext reports whether the line only calls other code of the user's. It may
// still have a few samples, as the call itself takes time.
func (t *Tally) IsContext() bool {
	own := t.CPU()
	return t.Leading() == finding.CPU && own.ByCause[finding.Compute] > 0.9*own.Amount && own.Amount < own.through/4
}

// Evidence returns the resource that says best what the line does. That is the
// CPU wherever the line has a good part of it, whatever the line ranks by.
func (t *Tally) Evidence() finding.Resource {
	leading, onCPU := t.Leading(), t.CPU()
	if leading != finding.Wait && onCPU.Samples >= 5 && onCPU.Amount >= t.Accounts[leading].Amount/3 {
		return finding.CPU
	}
	return leading
}

// Cause returns the kind of work that the tally is mostly for.
func (t *Tally) Cause() finding.Cause {
	switch t.Evidence() {
	case finding.Wait:
		return t.Accounts[finding.Wait].ByCause.largest()
	case finding.CPU:
		// Collection is the price of allocating, and that is what can be changed.
		votes := t.CPU().ByCause
		if t.Allocates() {
			votes[t.allocationCause()] += votes[finding.GC]
			votes[finding.GC] = 0
		}
		return votes.largest()
	}
	return t.allocationCause()
}

// allocationCause says what the line allocates for. A heap profile lacks the
// runtime's frames, so it takes the CPU profile to tell a growing map or a
// joined string from any other allocation.
func (t *Tally) allocationCause() finding.Cause {
	inCPU := t.CPU().Allocating
	inCPU[finding.GC] = 0
	heap := &t.Accounts[t.Memory()]
	// A call such as Sprintf also makes the line itself allocate, to box its arguments.
	inHeap := heap.ByCause
	inOtherCalls := inHeap[finding.Compute] - heap.Direct
	inHeap[finding.Compute], inCPU[finding.Compute] = 0, 0
	switch cause := inHeap.largest(); {
	case inOtherCalls > max(inHeap[cause], heap.Amount/2):
		return finding.Alloc
	case inHeap[cause] > heap.Amount/5:
		return cause
	}
	return cmp.Or(inCPU.largest(), finding.Alloc)
}

// Costliest returns the user's sites that have an amount, from the largest down.
func Costliest[T any](bySite map[*Site]T, amount func(T) float64) []*Site {
	sites := slices.DeleteFunc(slices.Collect(maps.Keys(bySite)), func(s *Site) bool {
		return s == nil || amount(bySite[s]) <= 0
	})
	slices.SortFunc(sites, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(amount(bySite[b]), amount(bySite[a])), compareSites(a, b))
	})
	return sites
}

// Heaviest returns the keys of amounts from the largest down.
func Heaviest[K comparable](amounts map[K]float64, tieBreak func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b K) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), tieBreak(a, b))
	})
}

// MainRun returns the run in which a tally has its largest part of a resource.
func (a *Charger) MainRun(t *Tally, of finding.Resource) *Run {
	return slices.MaxFunc(a.Runs, func(x, y *Run) int { return cmp.Compare(t.InRun(x)[of], t.InRun(y)[of]) })
}
