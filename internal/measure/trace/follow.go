package trace

import (
	"slices"
	"strings"
	"time"
)

// wake ends a wait, and finds out what it was for. waker is nil if a timer or the network poller ended it.
func (r *reader) wake(g, waker *goroutine, at StackID) {
	waiting, waking := &r.Stacks[g.doing.Stack], &r.Stacks[at]
	if waker != nil {
		r.pass(waker, at)
	}
	var s segment
	isTimer := waker == nil || waking.isIn("time.sendTime") || isDeadline(waking)
	if waiting.does("runtime.selectgo") && (isTimer || waking.Has("net/http.(*connReader).handleReadError")) {
		s.joined = r.joinUnfinished(g, waker) // it gives up, and the time went to what it gives up on
	}
	switch state := &g.doing.State; {
	case s.joined != 0:
	case *state == Connect && waiting.inSyscall != Connect,
		*state == Network && waiting.awaitsReply() && !strings.HasSuffix(waking.root, ".writeLoop"):
		g.calls = 1
	case *state < Lock:
	case isTimer:
		if *state == Channel {
			*state = Sleep
		}
	case *state != Channel:
		g.doing.Behind = r.behind(g, waker, at)
	case r.takesTurns(g, waker, waiting, waking):
		*state = Pool
		g.doing.Behind = r.behind(g, waker, at)
	case waker.worksFor(g), waker.helpsWith(g):
		s.joined = waker.last
	case waker.readsWire && !waking.hasUserCode && !waiting.IsInUserCode():
		*state, g.calls = Network, 1 // a client that reads its replies on a goroutine of its own
	case r.takesJob(g, waker, at):
		*state = Pool
		g.doing.Behind = r.behind(g, waker, at)
		waker.wokenBy, waker.answered, waker.answeredBefore, waker.answeredAt = g.id, 0, 0, 0
	default:
		g.doing.Behind = r.behind(g, waker, at)
		s.joined = r.answer(g, waker, at)
	}
	if g.doing.State == Channel && waker != nil && waker.isServing() {
		g.wokenBy = waker.id
	}
	if state := g.doing.State; state != Paused && state != Assist && state != Lock {
		g.readsWire = state == Network
	}
	waiting.Joins = waiting.Joins || s.joined != 0
	r.endSegment(g, s)
	if waking.handsOver {
		r.exit(g)
		r.expect(g, Served).isSure = true
	}
}

// takesJob reports whether a worker ends a request's wait by taking work from it, and not by answering it.
func (r *reader) takesJob(g, worker *goroutine, at StackID) bool {
	waiting, waking := &r.Stacks[g.doing.Stack], &r.Stacks[at]
	switch {
	case !g.isServing() || worker.isServing():
		return false
	case waiting.does("runtime.selectgo") && waking.does("runtime.selectgo"):
		// Neither shows which way the value goes, but a busy worker takes a job as soon as it has answered one.
		return worker.answeredAt != 0 && worker.answeredAt != at && worker.hasOnlyRun
	}
	return waiting.does("runtime.chansend") || waking.does("runtime.chanrecv")
}

// answer is for a request that a worker wakes. Until the worker's previous answer the request stood in its queue, and
// from then on the worker worked for it. That is also so if the request woke the worker.
// If neither shows, it returns 0.
func (r *reader) answer(g, worker *goroutine, at StackID) (joined segmentID) {
	const together = 100 * time.Microsecond // are the answers to one batch

	if !g.isServing() || worker.isServing() {
		return 0
	}
	if r.now-worker.answered > together {
		worker.answeredBefore = worker.answered
	}
	worker.answered, worker.answeredAt, worker.hasOnlyRun = r.now, at, true
	if turn := worker.answeredBefore; turn > g.since {
		queue := g.doing
		queue.State = Pool
		r.append(g, segment{Activity: queue}, g.since, turn)
		g.since = turn
	} else if worker.wokenBy != g.id {
		return 0
	}
	return worker.last
}

func (g *goroutine) isServing() bool {
	return g.task != nil || g.request != nil && g.request.Kind == Served
}

func isDeadline(s *Stack) bool { return strings.HasPrefix(s.root, "context.WithDeadline") }

// IsInUserCode reports whether the user's own line waits, and not a library that it calls.
func (s *Stack) IsInUserCode() bool {
	return s.caller < len(s.Frames) && isUserCode(s.Frames[s.caller])
}

// worksFor reports whether g was started for what another goroutine is doing now.
func (g *goroutine) worksFor(other *goroutine) bool {
	isLeftOver := other.request != nil && other.request.Kind == Served && g.born < other.request.start
	return slices.Contains(g.ancestors[:], other.id) && !isLeftOver
}

// takesTurns reports whether a channel or a condition is used as a pool: what the waiter gets was given up
// by one of its own kind, or it waits to hand work to the goroutines that it started.
func (r *reader) takesTurns(g, waker *goroutine, waiting, waking *Stack) bool {
	switch {
	case waking.does("runtime.closechan", "sync.(*WaitGroup).", "sync.(*Cond).Broadcast"):
		return false
	case waker.worksFor(g):
		return waiting.does("runtime.chansend") || waking.does("runtime.chanrecv")
	case g.worksFor(waker):
		return false
	}
	return waiting.root == waking.root || waking.phase == inside && g.request != nil
}

// behind returns what the waker did for most of a wait that it ends now. If it was itself only the one ahead in the
// queue, that is what it waited behind in turn.
func (r *reader) behind(g, waker *goroutine, at StackID) Behind {
	const farthest = 64

	type candidate struct {
		Behind
		time time.Duration
	}
	var candidates []candidate
	steps := 0
	r.walk(waker.last, g.since, r.now, Step{}, func(step Step, _ int) bool {
		b, holds := r.whileHolding(g.doing, step.Activity, at)
		i := slices.IndexFunc(candidates, func(c candidate) bool { return c.Behind == b })
		if i < 0 {
			i, candidates = len(candidates), append(candidates, candidate{Behind: b})
		}
		candidates[i].time += step.End - step.Start
		steps++
		return holds && steps < farthest
	})
	best := candidate{time: (r.now - g.since) / 10} // less than this explains nothing
	for _, c := range candidates {
		if c.State != Unknown && c.time > best.time {
			best = c
		}
	}
	return best.Behind
}

// whileHolding says what a step of the waker's has to do with a wait, and whether earlier steps may have too.
// A mutex can be taken past those that wait, so what its holder did before counts only if it is in the same function,
// and between the Lock and the Unlock.
func (r *reader) whileHolding(wait, step Activity, release StackID) (b Behind, holds bool) {
	waiting, doing, releasing := &r.Stacks[wait.Stack], &r.Stacks[step.Stack], &r.Stacks[release]
	switch {
	case step.State == wait.State && step.Behind.State != Unknown, step.State == wait.State && step.Stack == wait.Stack:
		return step.Behind, true
	case step.State == Unknown:
		return Behind{}, false
	case step.Stack == 0, step.State == Running:
		return Behind{step.State, uint8(releasing.holder()), release}, true
	case wait.State != Lock:
		return Behind{step.State, uint8(doing.sharedFrame(releasing)), step.Stack}, true
	}
	if releasing.holder() >= len(releasing.Frames) {
		return Behind{}, false
	}
	unlock := releasing.Frames[releasing.holder()]
	inHolder := func(f Frame) bool { return f.Function == unlock.Function }
	i, lock := slices.IndexFunc(doing.Frames, inHolder), slices.IndexFunc(waiting.Frames, inHolder)
	if i < 0 || doing.Frames[i].Line > unlock.Line || lock >= 0 && doing.Frames[i].Line < waiting.Frames[lock].Line {
		return Behind{}, false
	}
	return Behind{step.State, uint8(i), step.Stack}, true
}
