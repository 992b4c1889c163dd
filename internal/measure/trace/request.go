package trace

import (
	"cmp"
	"slices"
	"time"

	xtrace "golang.org/x/exp/trace"
)

// A request is one that has not ended.
type request struct {
	Request
	start, charged time.Duration      // its shares cover the time between these
	index          map[ActivityID]int // of its shares, once they are too many to search
	steps          []Step

	isPending bool // it starts again when its goroutine next runs
	isSure    bool // it is more than a connection that waits for one
	isInside  bool // its handler has been seen, so its start is final
	isPartial bool // it began before the trace
	isIgnored bool
	isStream  bool // it has sent a part of its reply
}

// A ledger is what the reader needs to keep requests.
type ledger struct {
	ids      map[Activity]ActivityID
	taskIDs  map[string]int
	examples map[exampleKey]int // indexes of Trace.Examples
	spare    []*request         // that have ended, for their buffers
}

// expect gives a goroutine a request that has yet to start.
func (r *reader) expect(g *goroutine, kind Kind) *request {
	if last := len(r.spare) - 1; g.request == nil && last >= 0 {
		g.request, r.spare = r.spare[last], r.spare[:last]
	} else if g.request == nil {
		g.request = new(request)
	}
	r.start(g.request)
	g.request.Kind, g.request.isPending = kind, true
	return g.request
}

func (r *reader) start(q *request) {
	q.start, q.charged, q.Busy, q.isPending = r.now, r.now, r.Busy, false
	q.Shares, q.steps, q.index = q.Shares[:0], q.steps[:0], nil
}

// pass moves a goroutine's request on, as an event shows where it is.
func (r *reader) pass(g *goroutine, stack StackID) {
	s, q := &r.Stacks[stack], g.request
	if g.id == mainGoroutine && s.phase != unrelated {
		return // the benchmarks have goroutines of their own
	}
	switch s.phase {
	case before:
		if q == nil || !q.isInside {
			r.expect(g, s.kind)
		}
		return
	case inside:
		if q == nil && (!g.hasServed || s.root == "net/http.(*conn).serve") {
			q = r.expect(g, Served) // it was read along with the one before, or before the trace
			q.isPartial = !g.hasServed
		}
		if q != nil {
			q.isSure, q.isInside, q.isStream = true, true, q.isStream || s.flushes
		}
	case after:
		if q != nil {
			q.isSure = true
		}
		r.exit(g)
		g.hasServed = true
		return
	case ignored:
		if q == nil && s.kind == Served { // it began before the trace
			q = r.expect(g, Served)
		}
		if q != nil {
			q.isIgnored = true
		}
	}
	if q != nil && (s.phase == inside || s.hasUserCode) { // a very deep stack has no root to tell its phase
		q.isPending = false
		r.share(q, Activity{State: Running, Stack: stack})
	}
}

// exit ends a goroutine's request, if it has one.
func (r *reader) exit(g *goroutine) {
	q := g.request
	if q == nil {
		return
	}
	switch {
	case !q.isSure || q.isIgnored:
	case q.isPartial:
		r.leaveOut(q, g)
	default:
		q.isPending = false
		r.end(q, g)
	}
	*q = request{Request: Request{Shares: q.Shares}, steps: q.steps}
	g.request, g.helpers, r.spare = nil, nil, append(r.spare, q)
}

// charge brings a request's shares up to a time, from the history of the goroutine that works on it.
func (r *reader) charge(q *request, g *goroutine, until time.Duration) {
	if q.isPending {
		if s := r.segment(g.last); s.State == Runnable {
			q.Queued += s.end - s.start
		} else if s.State == Network && r.Stacks[s.Stack].isIn("internal/poll.") {
			q.Queued = 0 // what came before was not for this request
		}
		return
	}
	first := len(q.steps)
	r.walk(g.last, q.charged, until, Step{Goroutine: int64(g.id)}, func(step Step, count int) bool {
		step.IsPause = q.isStream && (step.State == Sleep || step.State == Channel)
		share := r.share(q, step.Activity)
		share.Time, share.Count = share.Time+step.End-step.Start, share.Count+count
		if step.End > step.Start {
			step.Start, step.End = step.Start-q.start, step.End-q.start
			q.steps = append(q.steps, step)
		}
		return true
	})
	slices.Reverse(q.steps[first:])
	q.charged = until
	if len(q.steps) > 2*mostSteps {
		q.steps = longest(q.steps)
	}
}

func (r *reader) share(q *request, a Activity) *Share {
	const few = 24

	for i := range q.Shares[:min(len(q.Shares), few)] {
		if r.Activities[q.Shares[i].Activity] == a {
			return &q.Shares[i]
		}
	}
	id, known := r.ids[a]
	if !known {
		id = ActivityID(len(r.Activities))
		r.ids[a], r.Activities = id, append(r.Activities, a)
	}
	if i, known := q.index[id]; known {
		return &q.Shares[i]
	}
	if len(q.Shares) == few {
		q.index = map[ActivityID]int{}
	}
	if len(q.Shares) >= few {
		q.index[id] = len(q.Shares)
	}
	q.Shares = append(q.Shares, Share{Activity: id})
	return &q.Shares[len(q.Shares)-1]
}

func (r *reader) end(q *request, g *goroutine) {
	r.charge(q, g, r.now)
	q.Latency, q.Busy = r.now-q.start, r.Busy-q.Busy
	if q.Kind < Main {
		q.Busy = 0
	}
	r.keep(&q.Request)
	r.offerExample(q, g)
	r.Count++
}

func (r *reader) beginTask(g *goroutine, task xtrace.Task, stack StackID) {
	if task.Parent != xtrace.NoTask && task.Parent != xtrace.BackgroundTask {
		return
	}
	id, known := r.taskIDs[task.Type]
	if !known {
		id = len(r.Tasks)
		r.taskIDs[task.Type], r.Tasks = id, append(r.Tasks, task.Type)
	}
	g.task = &request{Request: Request{Kind: Task, Task: id}}
	if g.request != nil && g.request.Kind == Served {
		g.task.Kind = InnerTask
	}
	r.tasks[task.ID] = g.task
	r.start(g.task)
	r.share(g.task, Activity{State: Running, Stack: stack})
}

func (r *reader) endTask(g *goroutine, id xtrace.TaskID) {
	q := r.tasks[id]
	if q == nil {
		return
	}
	delete(r.tasks, id)
	if q == g.task {
		g.task = nil
	} else { // it was handed on, so its path is that of the goroutine that ends it
		q.Shares, q.steps, q.index, q.charged = []Share{{Activity: q.Shares[0].Activity}}, nil, nil, q.start
	}
	r.end(q, g)
	q.isPending = true // the goroutine that began it may still point at it
}

// Of the requests that spent most of their time in one way and took about as long, the slowest is the example.
type exampleKey struct {
	largest ActivityID
	last    ActivityID
	bin     int
}

const mostSteps, mostExamples = 200, 2000

func (r *reader) offerExample(q *request, g *goroutine) {
	if len(q.Shares) == 0 {
		return
	}
	largest := slices.MaxFunc(q.Shares, func(a, b Share) int { return cmp.Compare(a.Time, b.Time) })
	key := exampleKey{largest: largest.Activity, bin: BinOf(q.Latency)}
	for _, s := range q.Shares {
		if a := r.Activities[s.Activity]; a.State != Running && r.Stacks[a.Stack].hasUserCode {
			key.last = s.Activity // which tells handlers apart if the largest does not
		}
	}
	i, known := r.examples[key]
	if !known && len(r.Examples) < mostExamples {
		i, known = len(r.Examples), true
		r.examples[key], r.Examples = i, append(r.Examples, Example{})
	}
	if known && q.Latency >= r.Examples[i].Latency {
		r.Examples[i] = Example{r.Count, q.Latency, int64(g.id), slices.Clone(longest(q.steps))}
	}
}

// longest returns no more than mostSteps of the steps, in order.
func longest(steps []Step) []Step {
	if len(steps) > mostSteps {
		slices.SortFunc(steps, func(a, b Step) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
		steps = steps[:mostSteps]
		slices.SortFunc(steps, func(a, b Step) int { return cmp.Compare(a.Start, b.Start) })
	}
	return steps
}
