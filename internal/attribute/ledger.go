package attribute

import (
	"math"
	"slices"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
)

// A Site is a line of the user's code, or the part of its samples that some rules claim.
type Site struct {
	report.Node
	InTest bool

	parts  map[string]*Site // of a line, by their claims
	Whole  *Site            // of a part
	Claims []*Claim

	number int // of a line, among those of its Charger
}

// Caller returns the site as a finding names it.
func (s *Site) Caller() finding.Caller {
	return finding.Caller{Function: s.Name, File: finding.DisplayPath(s.File), Line: int(s.Line)}
}

func (a *Charger) siteAt(node report.Node) *Site {
	key := siteKey{file: node.File, line: node.Line}
	if node.Line == 0 {
		key.function = node.Name
	} else if origin.IsRenamed(node.File) {
		key.function = origin.PackageOf(node.Name)
	}
	if a.sites[key] == nil {
		a.sites[key] = &Site{Node: node, InTest: origin.IsTestFile(node.File), parts: map[string]*Site{}, number: len(a.sites)}
	}
	return a.sites[key]
}

// A siteKey leaves out the function where it can: one line has many names if it
// is generic, or in a closure that was inlined.
type siteKey struct {
	file, function string
	line           int64
}

// A Ledger is one resource of one run, charged to sites. What no line of the
// user's is responsible for is charged to nil.
type Ledger struct {
	Accounts map[*Site]*Account
	Total    float64 // of the accounts
	Samples  float64

	background float64            // collection that has not been shared out; not in total
	excluded   float64            // set-up
	Idle       float64            // waits for work; not in total
	tiny       float64            // objects of the size of a tinyBlock
	leaves     map[uint64]leaf    // by address
	Truncated  profile.Truncation // its Share leaves out the set-up
	Negative   bool

	passing []passing // by the number of a site, while the ledger is made
}

// A passing becomes an account's through. Each frame of each sample adds to one, and accounts would miss the cache.
type passing struct {
	amount float64
	stamp  int // of the last sample, so that a recursive one counts once for each line
}

// Costliest returns the user's sites, from the largest amount down.
func (l *Ledger) Costliest() []*Site {
	return Costliest(l.Accounts, func(a *Account) float64 { return a.Amount })
}

func (l *Ledger) account(s *Site) *Account {
	account := l.Accounts[s]
	if account == nil {
		account = new(newAccount())
		l.Accounts[s] = account
	}
	return account
}

// A Measurement is the sample type of a profile that measures a resource.
type Measurement struct {
	*profile.Profile
	SampleType int
	Resource   finding.Resource
	isWall     bool // the waiting includes the time on a processor
}

// observations returns how many times the profiler saw what a sample sums up.
// It meets an object on the heap with a chance that grows with the object's size.
func (m Measurement) observations(sample int, value, count float64) float64 {
	size := float64(m.objectSize(sample))
	if size <= 0 || m.Period <= 0 {
		return count
	} else if m.Resource == finding.AllocBytes {
		value /= size
	}
	return max(1, value*-math.Expm1(-size/float64(m.Period)))
}

// ChargeLines makes the ledger of a measurement by itself. It ends the division of lines by claims.
func (a *Charger) ChargeLines(m Measurement) *Ledger {
	clear(a.claims)
	return a.charge(m, new(Run))
}

// charge makes the ledger of a measurement. In a test binary's, it leaves out the set-up.
func (a *Charger) charge(m Measurement, r *Run) *Ledger {
	each := a.eachStack(m)
	if r.IsBenchmark {
		each(func(_ int, _ float64, stack []*frame, _, _ int) {
			r.loopSeen = r.loopSeen || a.phaseOf(stack) == measured
		})
	}
	counts := m.TypeIndex("samples")
	l := &Ledger{Accounts: map[*Site]*Account{}, leaves: map[uint64]leaf{}, passing: make([]passing, len(a.sites))}
	l.Truncated = m.Truncation(m.SampleType)
	var size, truncated float64
	sorter, hasIdleWaits := newSorter(m), r.hasIdleWaits(m)
	each(func(sample int, value float64, stack []*frame, inlined, dropped int) {
		has := func(r role) bool { return slices.ContainsFunc(stack, func(f *frame) bool { return f.role == r }) }
		count := 1.0
		if counts >= 0 {
			count = max(1, float64(m.Samples.Value(sample, counts)))
		}
		if r.IsBenchmark {
			marked := slices.Contains(m.LabelSets[m.Samples.Labels(sample)], recording.SetUpLabel())
			if marked || a.phaseOf(stack).isSetUp(r.loopSeen) || has(observes) {
				l.excluded += value
				return
			}
		}
		l.Samples += count
		if hasIdleWaits && m.isIdle(value, stack) {
			l.Idle += value
			return
		}
		observations := m.observations(sample, value, count)
		if m.Resource == finding.AllocObjects && m.objectSize(sample) == tinyBlock {
			l.tiny += value
			value *= max(1, r.Packing)
		}
		l.Negative, size = l.Negative || value < 0, size+math.Abs(value)
		if _, isCut := slices.BinarySearch(l.Truncated.Samples, sample); isCut {
			truncated += math.Abs(value)
		}
		if m.Resource == finding.CPU && has(collects) {
			l.background += value
			return
		}
		var owner *Site
		var from makers
		depth := ownDepth(stack)
		if len(a.Allocators) > 0 {
			at, _ := m.instructionAt(sample, stack, depth, dropped)
			from = a.Allocators[at]
		}
		if depth >= 0 {
			owner = sorter.siteFor(sample, stack, depth, from.candidates)
		}
		own := l.record(owner, m.Resource, sample+1, value, count, stack, depth)
		if m.Resource == finding.Wait && inRequest(namesOf(stack)) {
			own.Serving += value
		}
		if from.candidates != nil {
			own.Makers[from.Maker] += value
		}
		if depth == 0 && m.Resource == finding.CPU {
			if address := m.locationOf(sample, dropped).Address; address != 0 {
				l.leaves[address] = leaf{stack[0].site, l.leaves[address].samples + count}
			}
		}
		own.Variance += value * value / observations
		if m.Resource == finding.AllocBytes {
			own.sized += value * float64(m.objectSize(sample))
		}
		if depth <= inlined {
			own.Direct += value
		}
	})

	l.Truncated.Share = truncated / max(size, 1)
	for _, s := range a.sites {
		if p := l.passing[s.number]; p.stamp != 0 {
			l.account(s).through = p.amount
		}
	}
	l.passing = nil

	// In a comparison, a line that shrank on the whole is no cost.
	l.background = max(0, l.background)
	for s, account := range l.Accounts {
		if account.Amount < 0 {
			delete(l.Accounts, s)
		} else {
			account.raw = account.Amount
			l.Total += account.Amount
		}
	}
	return l
}

// IsRuntime reports whether a function is of the runtime.
func IsRuntime(function string) bool {
	return funcname.HasPrefix(function, "runtime.", "internal/runtime/")
}

// record charges a sample to its owner, which is the frame at that depth, and returns its account.
func (l *Ledger) record(owner *Site, resource finding.Resource, stamp int, value, count float64, stack []*frame, depth int) *Account {
	below, above := stack, stack[:0]
	if depth >= 0 {
		below, above = stack[:depth], stack[depth+1:]
		l.passing[stack[depth].siteNumber].stamp = stamp
	}
	own := l.account(owner)
	cause, allocating := finding.Compute, false
	if growsArgument(below, resource) {
		cause = finding.Alloc
		own.Makers[Maker{What: "the growth of the slice that it appends to", grows: true, IsAlone: true}] += value
	}
	for _, f := range slices.Backward(below) {
		if f.cause != finding.Scheduler || owner == nil {
			cause = refine(cause, f.cause)
		}
		allocating = allocating || f.role == allocates
	}

	own.Amount += value
	own.Samples += count
	own.ByCause[cause] += value
	if allocating {
		own.Allocating[cause] += value
	}
	next := Callee{Cause: cause}
	if len(below) > 0 {
		next.Name = below[len(below)-1].Name
	}
	own.Callees[next] += value

	var path callers
	known, last := 0, owner
	for _, f := range above {
		if f.site == nil {
			continue
		}
		if known < len(path) && f.site.Name != last.Name {
			path[known], last = f.site, f.site
			known++
		}
		if p := &l.passing[f.siteNumber]; p.stamp != stamp {
			p.amount, p.stamp = p.amount+value, stamp
		}
	}
	own.callers[path] += value
	return own
}

// shareOutCollection charges the background collection to the sites in proportion
// to the bytes that they allocated. The part for the set-up's bytes is dropped.
func (l *Ledger) shareOutCollection(bytes *Ledger) {
	sample := (l.Total + l.background) / max(1, l.Samples)
	add := func(s *Site, cost float64) {
		account := l.account(s)
		account.Amount += cost
		account.ByCause[finding.GC] += cost
		account.Collection += cost
		account.Variance += cost * sample
		l.Total += cost
	}
	if bytes == nil || bytes.Total+bytes.excluded <= 0 {
		add(nil, l.background)
		return
	}
	for s, allocated := range bytes.Accounts {
		add(s, l.background*allocated.Amount/(bytes.Total+bytes.excluded))
	}
}
