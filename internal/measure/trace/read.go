package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	xtrace "golang.org/x/exp/trace"
)

// ReadFile reads the trace at a path.
func ReadFile(ctx context.Context, path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(ctx, file)
}

// Read reads a trace. One that is cut or damaged gives its first part, if that is sound.
func Read(ctx context.Context, source io.Reader) (*Trace, error) {
	buffered := bufio.NewReaderSize(source, 64<<10)
	head, _ := buffered.Peek(16)
	var minor int
	if _, err := fmt.Sscanf(string(head), "go 1.%d trace", &minor); err != nil {
		return nil, errors.New("this is not an execution trace; take one from /debug/pprof/trace or with runtime/trace")
	}
	r := newReader()
	err := r.readEvents(ctx, buffered)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case len(r.goroutines) == 0 && err != nil && strings.Contains(err.Error(), "unsupported"):
		return nil, fmt.Errorf("the trace has the format of Go 1.%d, which this hotpath cannot read; "+
			"install a newer hotpath, or open it with that release's go tool trace", minor)
	case len(r.goroutines) == 0:
		return nil, errors.New("the trace is cut or damaged within its first second, and the stacks come only " +
			"after that; take it again, and let the download or trace.Stop finish")
	}
	r.IsCut = err != nil
	r.finish()
	return r.Trace, nil
}

// A reader is the state of reading one trace. Its times count from the first event.
type reader struct {
	*Trace
	stackTable
	history
	ledger

	goroutines map[xtrace.GoID]*goroutine
	tasks      map[xtrace.TaskID]*request

	origin  xtrace.Time
	now     time.Duration
	running int           // goroutines
	stopper *goroutine    // that has stopped the world, or nil
	paused  time.Duration // for which it has been stopped so far
	sampled bool          // the trace has CPU samples
}

func newReader() *reader {
	return &reader{
		Trace:      &Trace{Stacks: []Stack{{}}},
		stackTable: stackTable{current: map[xtrace.Stack]StackID{}, byPCs: map[string]StackID{"": 0}},
		history:    history{ring: new([ringSize]segment)},
		ledger:     ledger{ids: map[Activity]ActivityID{}, examples: map[exampleKey]int{}, taskIDs: map[string]int{}},
		goroutines: map[xtrace.GoID]*goroutine{}, tasks: map[xtrace.TaskID]*request{},
	}
}

func (r *reader) readEvents(ctx context.Context, source io.Reader) (err error) {
	defer func() {
		if p := recover(); p != nil { // the library trusts some of a trace's numbers
			err = fmt.Errorf("%v", p)
		}
	}()
	events, err := xtrace.NewReader(source)
	for count := 0; err == nil && (count%4096 != 0 || ctx.Err() == nil); count++ {
		var e xtrace.Event
		if e, err = events.ReadEvent(); err == nil {
			if count == 0 {
				r.origin = e.Time()
			}
			r.advance(e.Time().Sub(r.origin))
			r.handle(&e)
		}
	}
	if err == io.EOF { //nolint:errorlint // a cut trace may give an error that wraps it
		return nil
	}
	return err
}

func (r *reader) advance(now time.Duration) {
	elapsed := max(0, now-r.now)
	r.now += elapsed
	r.Busy += elapsed * time.Duration(r.running)
	if r.stopper != nil {
		r.paused += elapsed
	}
}

func (r *reader) handle(e *xtrace.Event) {
	switch kind := e.Kind(); kind {
	case xtrace.EventStateTransition:
		if t := e.StateTransition(); t.Resource.Kind == xtrace.ResourceGoroutine {
			r.transition(e, &t)
		}
	case xtrace.EventSync:
		clear(r.current)
	case xtrace.EventMetric:
		r.intern(e.Stack())
		if m := e.Metric(); m.Name == "/sched/gomaxprocs:threads" {
			r.Processors = int(m.Value.Uint64())
		}
	default:
		stack := r.intern(e.Stack())
		if g := r.goroutines[e.Goroutine()]; g != nil && g.state == xtrace.GoRunning {
			r.annotate(g, e, stack)
		}
	}
}

// annotate handles an event that leaves its goroutine running.
func (r *reader) annotate(g *goroutine, e *xtrace.Event, stack StackID) {
	switch e.Kind() {
	case xtrace.EventStackSample:
		r.sampled = true
		r.sample(g, stack)
	case xtrace.EventRangeBegin:
		switch name := e.Range().Name; {
		case strings.HasPrefix(name, "stop-the-world"):
			r.stopper = g
			r.beginChore(g, Activity{State: Paused, Stack: stack})
		case name == "GC mark assist", name == "GC incremental sweep":
			r.beginChore(g, Activity{State: Assist, Stack: stack})
		}
	case xtrace.EventRangeEnd:
		if name := e.Range().Name; name != "GC concurrent mark phase" {
			if strings.HasPrefix(name, "stop-the-world") {
				r.stopper = nil
			}
			r.endChore(g)
		}
	case xtrace.EventTaskBegin:
		r.pass(g, stack)
		r.beginTask(g, e.Task(), stack)
	case xtrace.EventTaskEnd:
		r.endTask(g, e.Task().ID)
	default:
		r.pass(g, stack)
	}
}
