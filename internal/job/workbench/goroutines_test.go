package workbench

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/textprofile"
)

func dump(headers ...string) *Input {
	var text strings.Builder
	for i, header := range headers {
		function, state, _ := strings.Cut(header, " ")
		fmt.Fprintf(&text, "goroutine %d [%s]:\n%s()\n\t/app/main.go:10 +0x1d\n\n", i+1, state, function)
	}
	return inputOf(must(textprofile.ParseText(text.String())))
}

func listGroups(t *testing.T, w *Workbench, q Query, o GoroutineOptions) (list []string) {
	t.Helper()
	o.Bytes = 1 << 20
	answer := must(w.Goroutines(q, o))
	for _, g := range answer.Groups {
		list = append(list, fmt.Sprint(g.Count.Before, g.Count.Value, " ", answer.Names[g.Stack[0]].ID, " ", g.State, g.Minutes))
	}
	return list
}

func TestGoroutinesAreGroupedByStackAndState(t *testing.T) {
	in := dump("main.a chan receive, 10 minutes", "main.a chan receive, 59 minutes", "main.a chan receive, 12 minutes",
		"main.a chan receive, 9 minutes", "main.a running", "main.b select, 60 minutes", "main.b select, 600 minutes")
	w, search := benchOf(t, in, nil), plainQuery()
	search.Search = "MAIN.B"
	all := []string{"0 4 main.a chan receive[9 59]", "0 2 main.b select[60 600]", "0 1 main.a running[0 0]"}
	for _, c := range []struct{ got, want []string }{
		{listGroups(t, w, plainQuery(), GoroutineOptions{}), all},
		{listGroups(t, w, plainQuery(), GoroutineOptions{State: "chan receive", Wait: "1 to 9 minutes"}), []string{"0 1 main.a chan receive[9 9]"}},
		{listGroups(t, w, search, GoroutineOptions{}), all[1:2]},
		{
			listGroups(t, benchOf(t, dump("main.a sleep", "main.b sleep", "main.b sleep"), dump("main.a sleep", "main.c sleep")), plainQuery(), GoroutineOptions{}),
			[]string{"0 2 main.b sleep[0 0]", "1 0 main.c sleep[0 0]", "1 1 main.a sleep[0 0]"},
		},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got  %q\nwant %q", c.got, c.want)
		}
	}
}

func TestStatesAreInferredFromTheRuntimesOwnProfile(t *testing.T) {
	done, never := make(chan struct{}), make(chan struct{})
	var mutex sync.Mutex
	mutex.Lock()
	defer mutex.Unlock()
	defer close(done)
	go func() { <-done }()
	go func() { mutex.Lock(); runtime.Gosched(); mutex.Unlock() }()
	go func() {
		select {
		case <-done:
		case <-never:
		}
	}()

	q := plainQuery()
	q.Search = t.Name()
	for debug, want := range [][]string{
		{"chan receive", "running or runnable", "select", "sync.Mutex.Lock"},
		{"chan or select", "chan or select", "sync.Mutex.Lock", "unknown"},
	} {
		awaitStates(t, q, debug, want)
	}
}

func awaitStates(t *testing.T, q Query, debug int, want []string) {
	decode := func(encoded *bytes.Buffer) (*profile.Profile, error) {
		if debug == 0 {
			return profile.Decode(encoded)
		}
		return textprofile.ParseText(encoded.String())
	}
	var states []string
	for deadline := time.Now().Add(time.Minute); !slices.Equal(states, want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("debug=%d: got %q, want %q", debug, states, want)
		}
		var encoded bytes.Buffer
		must(0, pprof.Lookup("goroutine").WriteTo(&encoded, debug))
		states = nil
		for _, g := range must(benchOf(t, inputOf(must(decode(&encoded))), nil).Goroutines(q, GoroutineOptions{Bytes: 1 << 20})).Groups {
			states = append(states, g.State)
		}
		slices.Sort(states)
	}
}
