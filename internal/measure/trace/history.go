package trace

import (
	"time"

	xtrace "golang.org/x/exp/trace"
)

// A segment is a stretch for which a goroutine did one thing, other than simply run.
type segment struct {
	Activity
	start, end time.Duration
	goroutine  xtrace.GoID
	previous   segmentID // of the same goroutine, or else of its creator
	// joined is the last segment of the goroutine that it waited for, if that worked for it.
	joined segmentID
	calls  uint8
}

// A segmentID counts segments from 1.
type segmentID int64

// A history is a ring of the latest segments of all goroutines. A segment is added when it ends,
// so a long one is still there when the wait that it caused is over.
type history struct {
	ring  *[ringSize]segment
	added segmentID
}

const ringSize = 1 << 17

func (h *history) add(s segment) segmentID {
	h.ring[h.added%ringSize] = s
	h.added++
	return h.added
}

// segment returns nil for one that is gone.
func (h *history) segment(id segmentID) *segment {
	if id <= max(0, h.added-ringSize) {
		return nil
	}
	return &h.ring[(id-1)%ringSize]
}

// A visitor is given a step, and the calls or samples in it. It reports whether to go on.
type visitor func(step Step, count int) bool

// walk visits the critical path from one time back to an earlier one. It starts in a goroutine, at its last
// segment, and goes into those that the goroutine joined. What is not known stays with the wait that led here.
func (r *reader) walk(last segmentID, from, to time.Duration, wait Step, visit visitor) bool {
	for to > from {
		s := r.segment(last)
		if s == nil {
			break
		}
		if end := max(s.end, from); end < to {
			if !visit(Step{Activity{State: Running}, end, to, int64(s.goroutine)}, 0) {
				return false
			}
			to = end
		}
		if s.State == Unknown || to == from {
			break
		}
		step := Step{s.Activity, max(s.start, from), to, int64(s.goroutine)}
		// A library's goroutine has no line of the user's, so its time goes to the line that waits for it.
		if s.Stack != 0 && !r.Stacks[s.Stack].hasUserCode && r.Stacks[wait.Stack].hasUserCode {
			step.Stack = wait.Stack
		}
		var goesOn bool
		switch {
		case s.joined != 0:
			goesOn = r.walk(s.joined, step.Start, step.End, step, visit)
		case s.start < from: // its call overlapped another
			goesOn = visit(step, 0)
		default:
			goesOn = visit(step, int(s.calls))
		}
		if !goesOn {
			return false
		}
		last, to = s.previous, step.Start
	}
	wait.Start, wait.End = from, to
	return to <= from || visit(wait, 0)
}
