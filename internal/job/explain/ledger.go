package explain

import (
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A resource is something that a program spends.
type resource int

const (
	cpu resource = iota
	allocBytes
	allocObjects
	wait
	resourceCount
)

// A site is a line of the user's code, or the part of its samples that some rules claim.
type site struct {
	report.Node
	inTest bool

	parts  map[string]*site // of a line, by their claims
	whole  *site            // of a part
	claims []*claim
}

func (a *analysis) siteAt(node report.Node) *site {
	key := siteKey{file: node.File, line: node.Line}
	if node.Line == 0 {
		key.function = node.Name
	} else if isRenamed(node.File) {
		key.function = packageOf(node.Name)
	}
	if a.sites[key] == nil {
		a.sites[key] = &site{Node: node, inTest: isTestFile(node.File), parts: map[string]*site{}}
	}
	return a.sites[key]
}

// A siteKey leaves out the function where it can: one line has many names if it
// is generic, or in a closure that was inlined.
type siteKey struct {
	file, function string
	line           int64
}

// An account is what one site spent of one resource.
type account struct {
	amount  float64
	raw     float64 // the amount in its own unit, where that has become a share
	direct  float64 // the part without a call that was not inlined
	samples float64 // how many observations the amount rests on
	through float64 // spent by other sites that it calls
	serving float64 // the part of its waiting that is within a request

	byCause    byCause
	allocating byCause // the part that was spent in the allocator
	collection float64 // the part that is its estimated share of the background collection
	callees    map[callee]float64
	callers    map[callers]float64
	makers     map[maker]float64 // of its own objects, where the source is known

	stamp int
}

// A callee is the function that a site called in a sample, or "" for none.
type callee struct {
	name  string
	cause Cause
}

// callers are the nearest lines of other functions that lead to a site.
type callers [4]*site

type byCause [causeCount]float64

// A ledger is one resource of one run, charged to sites. What no line of the
// user's is responsible for is charged to nil.
type ledger struct {
	accounts map[*site]*account
	total    float64 // of the accounts
	samples  float64

	background float64            // collection that has not been shared out; not in total
	excluded   float64            // set-up
	idle       float64            // waits for work; not in total
	tiny       float64            // objects of the size of a tinyBlock
	leaves     map[uint64]leaf    // by address
	truncated  profile.Truncation // its Share leaves out the set-up
	negative   bool
}

func newAccount() account {
	return account{callees: map[callee]float64{}, callers: map[callers]float64{}, makers: map[maker]float64{}}
}

func (l *ledger) account(s *site) *account {
	if l.accounts[s] == nil {
		l.accounts[s] = new(newAccount())
	}
	return l.accounts[s]
}

// A measurement is the sample type of a profile that measures a resource.
type measurement struct {
	*profile.Profile
	sampleType int
	resource   resource
	isWall     bool // the waiting includes the time on a processor
}

// eachStack visits the samples that have a value. The stack is leaf first,
// and begins with so many frames that were inlined into the next, or are the runtime's.
func (a *analysis) eachStack(m measurement) func(visit func(sample int, value float64, stack []*frame, inlined int)) {
	options := query.Defaults()
	options.Granularity = query.Lines
	nodes := report.NewNodes(&query.View{Profile: m.Profile, Options: options}, report.KeepPaths|report.KeepBinaries)
	a.note(m.Functions)
	frames, waits := a.newFrames(nodes), hiddenWaits(m.Profile)
	for i := range frames {
		if m.isWall && frames[i].Name == "time.Sleep" {
			frames[i].cause = Sleep
		}
	}
	return func(visit func(int, float64, []*frame, int)) {
		var stack []*frame
		for i := range m.Samples.Len() {
			value := m.Samples.Value(i, m.sampleType)
			if value == 0 {
				continue
			}
			stack = stack[:0]
			inlined := 0
			for _, f := range nodes.Frames(i) {
				if strings.HasPrefix(frames[f.Node()].Name, "runtime.asyncPreempt") { // it only interrupted the line
					stack, inlined = stack[:0], 0
					continue
				}
				depth := len(stack)
				if stack = append(stack, &frames[f.Node()]); depth == inlined && (f.Inlined() || isRuntime(stack[depth].Name)) {
					inlined++
				}
			}
			if wait := waits[m.Samples.Labels(i)]; wait != nil && len(stack) > 0 && !isRuntime(stack[0].Name) {
				stack, inlined = slices.Insert(stack, 0, wait), inlined+1
			}
			visit(i, float64(value), stack, inlined)
		}
	}
}

// charge makes the ledger of a measurement. In a test binary's, it leaves out the set-up.
func (a *analysis) charge(m measurement, r *run) *ledger {
	each := a.eachStack(m)
	if r.isBenchmark {
		each(func(_ int, _ float64, stack []*frame, _ int) { r.loopSeen = r.loopSeen || a.phaseOf(stack) == measured })
	}
	counts := m.TypeIndex("samples")
	l := &ledger{accounts: map[*site]*account{}, leaves: map[uint64]leaf{}}
	l.truncated = m.Truncation(m.sampleType)
	var size, truncated float64
	sorter, hasIdleWaits := newSorter(m), r.hasIdleWaits(m)
	each(func(sample int, value float64, stack []*frame, inlined int) {
		has := func(r role) bool { return slices.ContainsFunc(stack, func(f *frame) bool { return f.role == r }) }
		count := 1.0
		if counts >= 0 {
			count = max(1, float64(m.Samples.Value(sample, counts)))
		}
		if r.isBenchmark {
			// If no loop was recognised at all, the work must be in the unclear part.
			marked := slices.Contains(m.LabelSets[m.Samples.Labels(sample)], recording.SetUpLabel())
			if phase := a.phaseOf(stack); marked || phase == setUp || phase == unclear && r.loopSeen || has(observes) {
				l.excluded += value
				return
			}
		}
		l.samples += count
		if hasIdleWaits && m.isIdle(value, stack) {
			l.idle += value
			return
		}
		if m.resource == allocObjects && m.objectSize(sample) == tinyBlock {
			l.tiny += value
			value *= max(1, r.packing)
		}
		l.negative, size = l.negative || value < 0, size+math.Abs(value)
		if _, isCut := slices.BinarySearch(l.truncated.Samples, sample); isCut {
			truncated += math.Abs(value)
		}
		if m.resource == cpu && has(collects) {
			l.background += value
			return
		}
		var owner *site
		var from origin
		depth := ownDepth(stack)
		if len(a.allocators) > 0 {
			at, _ := m.instructionAt(sample, stack, depth)
			from = a.allocators[at]
		}
		if depth >= 0 {
			owner = sorter.siteFor(sample, stack, depth, from.candidates)
		}
		if m.resource == wait && inRequest(namesOf(stack)) {
			l.account(owner).serving += value
		}
		if from.candidates != nil {
			l.account(owner).makers[from.maker] += value
		}
		if depth == 0 && m.resource == cpu {
			if address := m.locationOf(sample, len(stack)-1).Address; address != 0 {
				l.leaves[address] = leaf{stack[0].site, l.leaves[address].samples + count}
			}
		}
		if l.record(owner, sample+1, value, count, stack, depth); depth <= inlined {
			l.account(owner).direct += value
		}
	})

	l.truncated.Share = truncated / max(size, 1)

	// In a comparison, a line that shrank on the whole is no cost.
	l.background = max(0, l.background)
	for s, account := range l.accounts {
		if account.amount < 0 {
			delete(l.accounts, s)
		} else {
			account.raw = account.amount
			l.total += account.amount
		}
	}
	return l
}

func isRuntime(function string) bool { return hasAnyPrefix(function, "runtime.", "internal/runtime/") }

// record charges a sample to its owner, which is the frame at that depth.
func (l *ledger) record(owner *site, stamp int, value, count float64, stack []*frame, depth int) {
	below, above := stack, stack[:0]
	if depth >= 0 {
		below, above = stack[:depth], stack[depth+1:]
		l.account(stack[depth].site).stamp = stamp // so that a recursive sample counts once for each line
	}
	cause, allocating := Compute, false
	for _, f := range slices.Backward(below) {
		if f.cause != Scheduler || owner == nil {
			cause = cause.then(f.cause)
		}
		allocating = allocating || f.role == allocates
	}

	own := l.account(owner)
	own.amount += value
	own.samples += count
	own.byCause[cause] += value
	if allocating {
		own.allocating[cause] += value
	}
	next := callee{cause: cause}
	if len(below) > 0 {
		next.name = below[len(below)-1].Name
	}
	own.callees[next] += value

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
		if caller := l.account(f.site); caller.stamp != stamp {
			caller.stamp = stamp
			caller.through += value
		}
	}
	own.callers[path] += value
}

// shareOutCollection charges the background collection to the sites in proportion
// to the bytes that they allocated. The part for the set-up's bytes is dropped.
func (l *ledger) shareOutCollection(bytes *ledger) {
	add := func(s *site, cost float64) {
		account := l.account(s)
		account.amount += cost
		account.byCause[GC] += cost
		account.collection += cost
		l.total += cost
	}
	if bytes == nil || bytes.total+bytes.excluded <= 0 {
		add(nil, l.background)
		return
	}
	for s, allocated := range bytes.accounts {
		add(s, l.background*allocated.amount/(bytes.total+bytes.excluded))
	}
}
