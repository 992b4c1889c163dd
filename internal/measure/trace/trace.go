// Package trace finds the requests in a Go execution trace, and what each of them spent its time on.
//
// The trace is read once, as a stream. Every goroutine's time is cut into segments, of which a ring keeps the
// latest. When a wait ends, the segments of the goroutine that ended it say what the wait was for. A request
// sums its segments as they end, and is then packed into a few dozen bytes.
package trace

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"time"
)

// A Trace is what is left of an execution trace once it has been read.
type Trace struct {
	Duration   time.Duration
	Busy       time.Duration // that goroutines ran, added up
	Processors int           // GOMAXPROCS
	Stacks     []Stack       // by StackID
	Activities []Activity    // by ActivityID
	Tasks      []string      // the types of task
	Examples   []Example     // for each way to be slow, and each range of latency
	Count      int           // of Requests
	// Unfinished counts the requests that began before the trace or ended after it. They are left out.
	Unfinished int
	// Lasting has those of them that were served for a second or more, as far as the trace saw them.
	Lasting []Request
	// IsCut says that the trace ends early or is damaged, so that this is only its first part.
	IsCut bool
	// Tables has one for about each second. The traced program allocated memory to write it, as that second ended.
	Tables []Table

	blocks [][]byte // of packed requests
}

// A Table is the size of a table of stacks, and of the list of goroutines that did nothing meanwhile.
type Table struct{ Stacks, Frames, Idle int }

// A State is what a goroutine is doing, or waits for.
type State uint8

// The states. From Lock on, another goroutine ends the wait.
const (
	Unknown  State = iota // from before the trace, or too long ago to be kept
	Running               // with a stack if a sample gave one
	Runnable              // waits for a processor
	Assist                // works for the collector
	Paused                // the world is stopped
	Syscall
	Sleep // or a timer
	Network
	Connect // the network, for a new connection
	Lock
	Pool    // one of a limited number of places, which others hold
	Channel // or any other wait for a goroutine
)

// IsCall reports whether the time depends on what was asked for, and not on other goroutines.
func (s State) IsCall() bool { return Syscall <= s && s <= Connect }

// An Activity is a way to spend time.
type Activity struct {
	State  State
	Stack  StackID
	Behind Behind
	// IsPause says that a stream waits for more to send, as it is meant to.
	IsPause bool
}

// An ActivityID is an index of Trace.Activities.
type ActivityID uint32

// Behind is what the goroutine that ended a wait did for most of it.
type Behind struct {
	State State
	Frame uint8 // of the function that held the lock or the place
	Stack StackID
}

// A Kind is what a Request stands for.
type Kind uint8

// The kinds.
const (
	Served    Kind = iota // by a server of HTTP or gRPC
	Task                  // of runtime/trace, with no parent
	InnerTask             // a Task that began inside a Served request, and so has no time of its own
	Main                  // the main goroutine
	Benchmark             // a stretch for which a benchmark's timer ran
)

// A Request is a stretch of work with a beginning and an end.
type Request struct {
	Kind    Kind
	Task    int // an index of Trace.Tasks
	Latency time.Duration
	Queued  time.Duration // waiting for a processor, before the latency begins
	Busy    time.Duration // that all goroutines ran meanwhile; only for Main and Benchmark
	// Shares add up to the latency, and are in the order of their first use. Some have no time: they
	// only show that the request passed through a stack.
	Shares []Share
}

// A Share is the part of a request that went to one activity.
type Share struct {
	Activity ActivityID
	Time     time.Duration
	Count    int // of samples if it is Running, and otherwise of the calls that it made over the network
}

// An Example is one request, step by step.
type Example struct {
	Request   int // its place in Trace.Requests
	Latency   time.Duration
	Goroutine int64  // its own
	Steps     []Step // in order, from the start of the request; a long request has only its longest
}

// A Step is a stretch of a request's critical path.
type Step struct {
	Activity
	Start, End time.Duration
	Goroutine  int64
}

// BinOf returns the index of a narrow range of latency. There are eight for each doubling, and 0 begins at a second.
func BinOf(latency time.Duration) int {
	return int(math.Floor(8 * math.Log2(max(latency, 1).Seconds())))
}

// keep packs a request. A busy service has millions.
func (t *Trace) keep(r *Request) {
	const blockSize = 256 << 10

	need := (6 + 3*len(r.Shares)) * binary.MaxVarintLen64
	if n := len(t.blocks); n == 0 || cap(t.blocks[n-1])-len(t.blocks[n-1]) < need {
		t.blocks = append(t.blocks, make([]byte, 0, max(blockSize, need)))
	}
	block := &t.blocks[len(t.blocks)-1]
	put := func(values ...int64) {
		for _, v := range values {
			*block = binary.AppendUvarint(*block, uint64(v))
		}
	}
	put(int64(r.Kind), int64(r.Task), int64(r.Latency), int64(r.Queued), int64(r.Busy), int64(len(r.Shares)))
	for _, s := range r.Shares {
		put(int64(s.Activity), int64(s.Time), int64(s.Count))
	}
}

// Requests yields the requests in the order in which they ended. Each is valid until the next.
func (t *Trace) Requests() iter.Seq2[int, *Request] {
	return func(yield func(int, *Request) bool) {
		var r Request
		index := 0
		for _, block := range t.blocks {
			next := func() int64 {
				v, size := binary.Uvarint(block)
				block = block[size:]
				return int64(v)
			}
			for ; len(block) > 0; index++ {
				r.Kind, r.Task = Kind(next()), int(next())
				r.Latency, r.Queued, r.Busy = time.Duration(next()), time.Duration(next()), time.Duration(next())
				count := int(next())
				r.Shares = slices.Grow(r.Shares[:0], count)[:count]
				for i := range r.Shares {
					r.Shares[i] = Share{ActivityID(next()), time.Duration(next()), int(next())}
				}
				if !yield(index, &r) {
					return
				}
			}
		}
	}
}
