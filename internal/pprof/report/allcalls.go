package report

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A pathWalker sums all calls between present nodes. A profile's next stack often
// differs from the last only near its leaf, so the walker visits only the frames
// that differ: a call is opened when it comes onto the path, and when it leaves,
// it is given the weight of all the samples in between.
type pathWalker struct {
	*Nodes
	callTable
	roles []role

	last  profile.Stack
	steps []pathStep   // at the root, and after each location of last
	open  []uint32     // the calls on the path, from the root
	sum   query.Weight // of all samples so far
}

type pathStep struct {
	open      int // how many calls are open
	caller    Frame
	hasCaller bool
	skipped   bool // frames have been passed over since the caller
}

func (n *Nodes) allCalls(roles []role) []call {
	w := &pathWalker{Nodes: n, roles: roles, steps: []pathStep{{}}}
	for i := range n.view.Samples.Len() {
		weight := n.view.Weight(i)
		if weight == (query.Weight{}) {
			continue
		}
		stack := n.view.Samples.Stored(i)
		if len(stack.Wide) > 0 {
			moveTo(w, stack.Wide, w.last.Wide)
		} else {
			moveTo(w, stack.Narrow, w.last.Narrow)
		}
		w.last = stack
		w.sum.Add(weight)
	}
	w.closeFrom(0)
	return w.list
}

func moveTo[T profile.StackItem](w *pathWalker, stack, last []T) {
	shared := sharedRoot(stack, last)
	step := w.steps[shared]
	w.steps = w.steps[:shared+1]
	w.closeFrom(step.open)
	for depth := len(stack) - 1 - shared; depth >= 0; depth-- {
		step = w.enter(step, profile.LocationID(stack[depth]))
		w.steps = append(w.steps, step)
	}
}

func (w *pathWalker) enter(step pathStep, id profile.LocationID) pathStep {
	frames := w.At(id)
	for i := len(frames); i > 0; i-- {
		frame := frames[i-1]
		if w.roles[frame.Node()] == 0 {
			step.skipped = true
			continue
		}
		if step.hasCaller && step.caller.Node() != frame.Node() {
			// Here the stamp says that the call is open. It counts once, where it is outermost.
			if id := w.find(step.caller.Node(), frame.Node()); w.list[id].stamp == 0 {
				c := &w.list[id]
				c.stamp, w.open = 1, append(w.open, id)
				c.weight.Add(query.Weight{Sum: -w.sum.Sum, Count: -w.sum.Count})
				c.note(frame, step.skipped)
			}
		}
		step = pathStep{len(w.open), frame, true, false}
	}
	return step
}

func (w *pathWalker) closeFrom(first int) {
	for _, id := range w.open[first:] {
		w.list[id].weight.Add(w.sum)
		w.list[id].stamp = 0
	}
	w.open = w.open[:first]
}
