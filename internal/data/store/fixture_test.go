package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

const every = 30 * time.Second

// at is a time some seconds after one that is close to the end of an hour, a day and a month.
func at(seconds float64) time.Time {
	return time.Date(2026, 1, 31, 23, 58, 0, 0, time.UTC).Add(time.Duration(seconds * float64(time.Second)))
}

// stacks has values by stack. A stack is functions with ";" between them, the leaf first.
type stacks map[string][]int64

func makeProfile(kind snapshot.Kind, s stacks) *profile.Profile {
	b := profile.NewBuilder(kind.Header())
	b.Period = 1000
	if kind == snapshot.CPU {
		b.DurationNanos = int64(5 * time.Second)
	}
	for stack, values := range s {
		var frames []profile.LocationID
		for name := range strings.SplitSeq(stack, ";") {
			function := b.Function(profile.Function{Name: name, File: "/src/main.go", StartLine: 1})
			frames = append(frames, b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{{Function: function, Line: 7}}}))
		}
		b.Sample(frames, values, profile.NoLabels)
	}
	return b.Profile()
}

func stacksOf(p *profile.Profile) stacks {
	s := stacks{}
	for i := range p.Samples.Len() {
		var names []string
		for _, frame := range p.Samples.Stack(i, nil) {
			for _, line := range p.Locations[frame].Lines {
				names = append(names, p.Functions[line.Function].Name)
			}
		}
		s[strings.Join(names, ";")] = p.Samples.Values(i, nil)
	}
	return s
}

func instance(name string) Target { return Target{Service: "api", Instance: name} }

func snap(target Target, seconds float64, kind snapshot.Kind, s stacks) Snapshot {
	return Snapshot{Target: target, Time: at(seconds), Profiles: map[recording.Type]*profile.Profile{typeOf(kind): makeProfile(kind, s)}}
}

func goroutines(name string, seconds float64, count int64) Snapshot {
	return snap(instance(name), seconds, snapshot.Goroutine, stacks{name: {count}})
}

func restarted(s Snapshot) Snapshot {
	s.Restarted = true
	return s
}

// newWriter returns one that does not wait for batches to fill.
func newWriter(t testing.TB, location string, o WriteOptions) *Writer {
	t.Helper()
	ctx, hurry := context.WithCancel(context.Background())
	defer hurry()
	o.Every, o.Spool = cmp.Or(o.Every, every), cmp.Or(o.Spool, t.TempDir())
	if o.Services == nil {
		o.Services = []string{"api"}
	}
	if o.Warn == nil {
		o.Warn = func(message string) { t.Error("warning: ", message) }
	}
	w, err := NewWriter(ctx, location, o)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func save(t testing.TB, w *Writer, snapshots ...Snapshot) {
	t.Helper()
	for _, s := range snapshots {
		if err := w.Save(s); err != nil {
			t.Fatal(err)
		}
	}
}

func closeWriter(t testing.TB, w *Writer) {
	t.Helper()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

// write is one run of a watcher.
func write(t testing.TB, location string, snapshots ...Snapshot) {
	t.Helper()
	w := newWriter(t, location, WriteOptions{KeepLabels: []string{"route"}})
	save(t, w, snapshots...)
	closeWriter(t, w)
}

func tryRead(location string, f Filter, only recording.Type) (*recording.Recording, error) {
	s, err := Open(context.Background(), location, remote.Options{})
	if err != nil {
		return nil, err
	}
	return s.Read(context.Background(), f, only)
}

func read(t testing.TB, location string, f Filter, kind snapshot.Kind) *profile.Profile {
	t.Helper()
	r, err := tryRead(location, f, typeOf(kind))
	if err != nil {
		t.Fatal(err)
	}
	for _, warning := range r.Warnings {
		if warning.Code != "several-services" && warning.Code != "short-range" { // these are about the filter
			t.Error("warning: ", warning.Message)
		}
	}
	return r.Profiles[typeOf(kind)]
}

func expect(t testing.TB, location string, f Filter, kind snapshot.Kind, want stacks) {
	t.Helper()
	got := stacksOf(read(t, location, f, kind))
	if !maps.EqualFunc(got, want, func(a, b []int64) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
		t.Errorf("%v with %+v:\n got %v\nwant %v", kind, f, got, want)
	}
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v; want one with %q", err, want)
	}
}

// tick is a snapshot that adds one CPU sample to a stack of its own and one to a shared stack, so that a sum shows which were counted.
func tick(target Target, number int, when time.Time) Snapshot {
	s := snap(target, 0, snapshot.CPU, stacks{fmt.Sprint("tick", number, ";main"): {1, 10}, "shared;main": {1, 10}})
	s.Time = when
	return s
}

// countTicks checks that a store has each of some ticks in a row whole and once, and returns their range.
func countTicks(t testing.TB, p *profile.Profile) (first, end int) {
	t.Helper()
	got := stacksOf(p)
	count := int(got["shared;main"][0])
	for got[fmt.Sprint("tick", first, ";main")] == nil {
		first++
	}
	for i := first; i < first+count; i++ {
		if values := got[fmt.Sprint("tick", i, ";main")]; fmt.Sprint(values) != "[1 10]" {
			t.Fatalf("tick %d, of %d from %d on, has %v", i, count, first, values)
		}
	}
	if len(got) != count+1 {
		t.Fatalf("%d snapshots have %d stacks", count, len(got))
	}
	return first, first + count
}
