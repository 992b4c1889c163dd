package trace

import (
	"bytes"
	"context"
	"math/rand/v2"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"time"
)

func traceOf(t *testing.T, work func()) []byte {
	var data bytes.Buffer
	if err := trace.Start(&data); err != nil {
		t.Skip(err) // as under go test -trace
	}
	work()
	trace.Stop()
	return data.Bytes()
}

func mustRead(t *testing.T, data []byte) *Trace {
	t.Helper()
	read, err := Read(t.Context(), bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// tasksOf returns the time that each task spent in each state. It must add up to the task's latency.
func tasksOf(t *testing.T, read *Trace) (tasks []map[State]time.Duration) {
	for _, r := range read.Requests() {
		states, sum := map[State]time.Duration{}, time.Duration(0)
		for _, s := range r.Shares {
			states[read.Activities[s.Activity].State] += s.Time
			if sum += s.Time; s.Time < 0 {
				t.Errorf("a share has %v", s.Time)
			}
		}
		if sum != r.Latency {
			t.Errorf("the shares of a request of %v add up to %v", r.Latency, sum)
		}
		if r.Kind == Task {
			tasks = append(tasks, states)
		}
	}
	return tasks
}

// A playground does things at random, on goroutines that share a lock and a pool.
type playground struct {
	mu     sync.Mutex
	places chan int
}

func (p *playground) play(random *rand.Rand, depth int) {
	for range 1 + random.IntN(3) {
		switch child := rand.New(rand.NewPCG(random.Uint64(), 0)); random.IntN(7) {
		case 0:
			time.Sleep(time.Duration(random.IntN(200)) * time.Microsecond)
		case 1:
			p.mu.Lock()
			time.Sleep(10 * time.Microsecond)
			p.mu.Unlock()
		case 2:
			p.places <- 1
			runtime.Gosched()
			<-p.places
		case 3:
			if random.IntN(20) == 0 {
				runtime.GC()
			}
		default:
			var both sync.WaitGroup
			if depth > 0 {
				both.Go(func() { p.play(child, depth-1) })
				both.Go(runtime.Gosched)
			}
			both.Wait()
		}
	}
}

func randomTrace(t *testing.T, tasks int) []byte {
	return traceOf(t, func() {
		p := &playground{places: make(chan int, 2)}
		var all sync.WaitGroup
		for seed := range tasks {
			all.Go(func() {
				ctx, task := trace.NewTask(context.Background(), "play")
				_, child := trace.NewTask(ctx, "child")
				p.play(rand.New(rand.NewPCG(uint64(seed), 1)), 3)
				if child.End(); seed%3 == 0 {
					all.Go(task.End)
				} else {
					task.End()
				}
			})
		}
		all.Wait()
	})
}

func TestSharesAddUpWhateverGoroutinesDo(t *testing.T) {
	read := mustRead(t, randomTrace(t, 300))
	if tasks := tasksOf(t, read); len(tasks) != 300 || read.IsCut || read.Unfinished > 0 {
		t.Errorf("there are %d tasks and %d unfinished; cut is %v", len(tasks), read.Unfinished, read.IsCut)
	}
	for _, e := range read.Examples {
		var end time.Duration
		for _, s := range e.Steps {
			if s.Start < end || s.End <= s.Start || s.End > e.Latency {
				t.Fatalf("a step from %v to %v follows one to %v, in %v", s.Start, s.End, end, e.Latency)
			}
			end = s.End
		}
	}
}

func TestALongRequestOutlastsTheHistory(t *testing.T) {
	const pause = 20 * time.Millisecond
	read := mustRead(t, traceOf(t, func() {
		_, task := trace.NewTask(context.Background(), "long")
		defer task.End()
		time.Sleep(pause)
		var child sync.WaitGroup
		child.Go(func() {
			for range ringSize + 1000 {
				runtime.Gosched()
			}
		})
		child.Wait()
	}))
	// The start of the child's work is gone, so that much stays with the wait for it.
	if tasks := tasksOf(t, read); len(tasks) != 1 || tasks[0][Sleep] < pause/2 || tasks[0][Channel] == 0 || tasks[0][Runnable] == 0 {
		t.Errorf("the tasks are %v", tasks)
	}
}

func TestACutTraceGivesItsWholeSeconds(t *testing.T) {
	data := traceOf(t, func() {
		_, task := trace.NewTask(context.Background(), "early")
		task.End()
		time.Sleep(1100 * time.Millisecond)
	})
	whole := mustRead(t, data)
	if len(whole.Tables) < 2 {
		t.Skip("the machine was too busy to end the first second")
	}
	if cut := mustRead(t, data[:len(data)-10]); !cut.IsCut || cut.Duration >= whole.Duration {
		t.Errorf("cut is %v, and it lasts %v of %v", cut.IsCut, cut.Duration, whole.Duration)
	} else if tasks := tasksOf(t, cut); len(tasks) != 1 {
		t.Errorf("it has %d tasks", len(tasks))
	}
}

func TestDamageIsAnErrorOrAShorterTrace(t *testing.T) {
	data, random := randomTrace(t, 10), rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		damaged := bytes.Clone(data)
		if at := 16 + random.IntN(len(data)-16); i%2 == 0 {
			damaged = damaged[:at]
		} else {
			damaged[at] = byte(random.Uint32())
		}
		if read, err := Read(t.Context(), bytes.NewReader(damaged)); err == nil {
			read.Profile()
			if i%2 == 0 && !read.IsCut && len(mustRead(t, data).Tables) == 1 {
				t.Errorf("%d of %d bytes pass for the whole", len(damaged), len(data))
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"go 1.99 trace\x00\x00\x00\x01": "format of Go 1.99",
		"go 1.26 trace\x00\x00\x00":     "cut or damaged",
		"<html>":                        "not an execution trace",
	} {
		if _, err := Read(t.Context(), strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// gRPC is too large a dependency for a test, so these are the shapes of its stacks, from the root.
func TestPhasesOfGRPC(t *testing.T) {
	const stream = "~(*Server).serveStreams.func2.1 ~(*Server).handleStream "
	for functions, want := range map[string]phase{
		stream + "~(*Server).processUnaryRPC ~recvAndDecompress runtime.selectgo":                   before,
		stream + "~(*Server).processRPC x/pb._Shop_Buy_Handler ~(*serverStream).RecvMsg":            before,
		stream + "~(*Server).processRPC x/pb._Shop_Buy_Handler main.(*shop).Buy time.Sleep":         inside,
		stream + "~(*Server).processRPC x/pb._Shop_List_Handler main.List ~(*serverStream).SendMsg": inside,
		stream + "~(*Server).processUnaryRPC ~(*Server).sendResponse":                               after,
		stream + "~(*Server).processRPC ~(*serverStream).SendMsg":                                   after,
		"~(*Server).serverWorker runtime.chanrecv2":                                                 after,
		"~(*Server).serveStreams runtime.selectgo":                                                  unrelated,
	} {
		var frames []Frame
		for name := range strings.FieldsSeq(strings.ReplaceAll(functions, "~", grpcPackage)) {
			frames = append([]Frame{{Function: name}}, frames...)
		}
		if got := newStack(frames).phase; got != want {
			t.Errorf("%s has the phase %d, and not %d", functions, got, want)
		}
	}
}
