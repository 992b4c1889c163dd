package trace

import (
	"time"

	xtrace "golang.org/x/exp/trace"
)

// A goroutine is the present state of one. Its past is in the history.
type goroutine struct {
	id        xtrace.GoID
	ancestors [4]xtrace.GoID // its creator first
	born      time.Duration
	state     xtrace.GoState
	last      segmentID

	// The segment that it is in. Plain running is none, but the gap between two.
	doing  Activity
	since  time.Duration
	paused time.Duration // the reader's, at that time
	calls  uint8

	chore  Activity // what it does for the runtime whenever it runs, or the zero value
	chores int      // that have begun, one inside another

	hasWritten bool // to the network, and has not read since
	hasDialled bool // a connection is being made for it
	readsWire  bool // it waited for the network last

	wokenBy                  xtrace.GoID   // the request that gave it work last
	answered, answeredBefore time.Duration // when it woke a request
	answeredAt               StackID
	hasOnlyRun               bool // since then

	errand    errand
	helpers   []*goroutine // that it started for a request; some have ended
	awaitedAt StackID      // by its creator

	request   *request // served, or its whole life; may be nil
	task      *request // the latest that it began; may be nil
	hasServed bool
}

const mainGoroutine = 1

func (r *reader) transition(e *xtrace.Event, t *xtrace.StateTransition) {
	id, stack := t.Resource.Goroutine(), r.intern(e.Stack())
	from, to := t.Goroutine()
	g := r.goroutines[id]
	isStuck, own := from == xtrace.GoUndetermined && r.Stacks[stack].phase == inside, stack
	if stack != 0 && (from == to || from == xtrace.GoUndetermined) {
		r.Tables[len(r.Tables)-1].Idle++
	}
	switch {
	case g == nil:
		g = &goroutine{id: id, born: r.now, since: r.now}
		r.goroutines[id] = g
		if from == xtrace.GoNotExist {
			r.create(g, r.goroutines[e.Goroutine()], stack, r.intern(t.Stack))
		} else {
			r.discover(g)
		}
		stack = 0 // it is not this goroutine's
	case from == to:
		return
	case from == xtrace.GoRunning:
		r.running--
		r.endSegment(g, segment{})
		r.pass(g, stack)
	case from == xtrace.GoWaiting:
		r.wake(g, r.goroutines[e.Goroutine()], stack)
	default:
		r.endSegment(g, segment{})
	}

	switch g.state = to; to {
	case xtrace.GoRunning:
		r.running++
		r.resume(g)
	case xtrace.GoRunnable:
		if from == xtrace.GoRunning && !r.sampled { // a preemption is the next best thing to a sample
			r.sample(g, stack)
		}
		r.begin(g, Activity{State: Runnable})
	case xtrace.GoSyscall:
		r.enterSyscall(g, stack)
	case xtrace.GoWaiting:
		r.block(g, t.Reason, stack)
	case xtrace.GoNotExist:
		r.exit(g)
		g.helpers = nil
		delete(r.goroutines, id)
	}
	if isStuck && (to == xtrace.GoWaiting || to == xtrace.GoSyscall) {
		r.discoverWait(g, own)
	}
}

// discover adds a goroutine that is older than the trace.
func (r *reader) discover(g *goroutine) {
	g.born, g.last = 0, r.add(segment{end: r.now, goroutine: g.id})
	if g.id == mainGoroutine {
		g.request = &request{Request: Request{Kind: Main}, isSure: true}
		r.start(g.request)
	}
}

// create adds a new goroutine, whose history goes on in that of its creator.
func (r *reader) create(g, creator *goroutine, at, entry StackID) {
	if creator == nil {
		return
	}
	r.pass(creator, at)
	r.Stacks[at].Starts = true
	creator.startHelper(g)
	g.last, g.ancestors[0] = creator.last, creator.id
	copy(g.ancestors[1:], creator.ancestors[:])
	if r.Stacks[at].dials {
		creator.hasDialled = true
	}
	if isHTTP2Handler(r.Stacks[entry].root) || r.Stacks[at].handsOver {
		r.expect(g, Served).isSure = true
	}
}

func (r *reader) begin(g *goroutine, a Activity) {
	g.doing, g.since, g.paused, g.calls = a, r.now, r.paused, 0
}

// resume is for a goroutine that runs again.
func (r *reader) resume(g *goroutine) {
	r.begin(g, g.chore)
	if g.chores == 0 {
		g.doing.State = Running
		if g.request != nil && g.request.isPending {
			r.start(g.request)
		}
	}
}

func (r *reader) beginChore(g *goroutine, chore Activity) {
	if g.chores++; g.chores == 1 {
		g.chore = chore
		r.begin(g, chore)
		r.pass(g, chore.Stack)
	}
}

func (r *reader) endChore(g *goroutine) {
	if g.chores = max(0, g.chores-1); g.chores == 0 {
		r.endSegment(g, segment{})
		g.chore = Activity{}
		r.resume(g)
	}
}

func (r *reader) enterSyscall(g *goroutine, stack StackID) {
	s := &r.Stacks[stack]
	r.begin(g, Activity{State: s.inSyscall, Stack: stack})
	switch {
	case s.inSyscall == Connect && s.Has("syscall.Connect"):
		g.calls = 1
	case s.inSyscall != Network:
	case s.reads:
		if g.hasWritten {
			g.calls = 1
		}
		g.hasWritten = false
	default:
		g.hasWritten = s.phase != after
	}
}

func (r *reader) block(g *goroutine, reason string, stack StackID) {
	s := &r.Stacks[stack]
	state := Channel
	switch {
	case stack == 0:
		state = Unknown
	case g.chores > 0:
		state = g.chore.State
	case reason == "sleep":
		state = Sleep
	case reason == "network":
		state = max(Network, s.inSyscall)
	case reason == "preempted": // so that the collector can scan its stack
		state, stack = Paused, 0
	case s.does("runtime.GC", "runtime.gcStart", "runtime.gcMarkDone", "runtime.stopTheWorld"):
		state = Assist
	case s.waits == Pool && g.hasDialled:
		state = Connect
	case s.waits != Unknown:
		state = s.waits
	}
	if state >= Sleep && state != Lock {
		g.awaitHelpers(stack)
		g.hasOnlyRun = false
	}
	g.hasDialled = false
	r.begin(g, Activity{State: state, Stack: stack})
}

// sample notes where a goroutine was running.
func (r *reader) sample(g *goroutine, stack StackID) {
	if g.chores == 0 && stack != 0 {
		r.Stacks[stack].Samples++
		s := segment{Activity: Activity{State: Running, Stack: stack}, calls: 1}
		r.append(g, s, r.now, r.now)
	}
}

// endSegment ends what a goroutine was doing. s has what was learnt by following a wait.
func (r *reader) endSegment(g *goroutine, s segment) {
	if g.doing.State == Running {
		return
	}
	start := g.since
	if pause := r.paused - g.paused; g.doing.State == Runnable && pause > 0 {
		r.append(g, segment{Activity: Activity{State: Paused}}, start, start+pause)
		start += pause
	}
	s.Activity, s.calls = g.doing, g.calls
	if s.State.IsCall() {
		r.Stacks[s.Stack].Calls = true
	}
	r.append(g, s, start, r.now)
	g.doing = Activity{State: Running}
}

// append adds a segment to the history, and to what the goroutine is working on.
func (r *reader) append(g *goroutine, s segment, start, end time.Duration) {
	s.start, s.end, s.previous, s.goroutine = start, end, g.last, g.id
	g.last = r.add(s)
	if g.request != nil {
		r.charge(g.request, g, end)
	}
	if g.task != nil {
		r.charge(g.task, g, end)
	}
}
