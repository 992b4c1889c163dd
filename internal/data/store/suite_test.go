package store

// These tests run against both kinds of store.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	oracle "github.com/google/pprof/profile"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/sys/remote"
)

func TestCPUIsSummed(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		write(t, store,
			snap(instance("a"), 0, snapshot.CPU, stacks{"f;main": {1, 10}}),
			snap(instance("b"), 10, snapshot.CPU, stacks{"f;main": {2, 20}, "g;main": {4, 40}}),
			snap(instance("a"), 200, snapshot.CPU, stacks{"g;main": {8, 80}}), // in the next month
			snap(instance("a"), 230, snapshot.CPU, stacks{}))
		expect(t, store, Filter{}, snapshot.CPU, stacks{"f;main": {3, 30}, "g;main": {12, 120}})
		expect(t, store, Filter{From: at(10), To: at(200)}, snapshot.CPU, stacks{"f;main": {2, 20}, "g;main": {4, 40}})
		expect(t, store, Filter{From: at(150)}, snapshot.CPU, stacks{"g;main": {8, 80}})
		expect(t, store, Filter{From: at(230)}, snapshot.CPU, stacks{})
		if p := read(t, store, Filter{}, snapshot.CPU); p.DurationNanos != 20e9 || p.TimeNanos != at(0).UnixNano() || p.Period != 1000 {
			t.Errorf("the header is %+v", p.Header)
		}
	})
}

func TestAllocationsBecomeDeltas(t *testing.T) {
	allocated := func(seconds float64, f, g int64) Snapshot {
		s := stacks{"f": {f, 8 * f, 0, 0}}
		if g > 0 {
			s["g"] = []int64{g, 16 * g, 0, 0}
		}
		return snap(instance("a"), seconds, snapshot.Heap, s)
	}
	for name, c := range map[string]struct {
		snapshots []Snapshot
		f, g      int64
		seconds   int64
	}{
		"what came before watching is left out": {[]Snapshot{allocated(0, 1000, 0), allocated(30, 1010, 0), allocated(60, 1030, 5)}, 30, 5, 60},
		"a new process counts from zero":        {[]Snapshot{allocated(0, 1000, 9), allocated(30, 1010, 9), restarted(allocated(60, 7, 1)), allocated(90, 9, 1)}, 19, 1, 90},
		"even if it has overtaken the old":      {[]Snapshot{allocated(0, 10, 1), restarted(allocated(30, 500, 2))}, 500, 2, 30},
		"a pause loses nothing":                 {[]Snapshot{allocated(0, 10, 1), allocated(3000, 500, 2)}, 490, 1, 3000},
		"another process of unknown age":        {[]Snapshot{allocated(0, 1000, 1), allocated(30, 500, 9), allocated(60, 510, 10)}, 10, 1, 30},
		"which lacks a stack":                   {[]Snapshot{allocated(0, 10, 1), allocated(30, 500, 0), allocated(60, 510, 1)}, 10, 1, 30},
		"a restart without a heap profile":      {[]Snapshot{allocated(0, 10, 1), restarted(goroutines("a", 30, 1)), allocated(60, 50, 3)}, 50, 3, 60},
	} {
		t.Run(name, func(t *testing.T) {
			inBothStores(t, func(t *testing.T, newLocation func() string) {
				store := newLocation()
				write(t, store, c.snapshots...)
				expect(t, store, Filter{}, snapshot.Heap, stacks{"f": {c.f, 8 * c.f, 0, 0}, "g": {c.g, 16 * c.g, 0, 0}})
				if got := read(t, store, Filter{}, snapshot.Heap).DurationNanos; got != c.seconds*1e9 {
					t.Errorf("they are of %v; want %d s", time.Duration(got), c.seconds)
				}
			})
		})
	}
}

// The process allocates one object a second.
func TestTwoWatchersCountAllocationsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		watchers [][2]int64 // from and to
		want     int64
	}{
		"side by side":       {[][2]int64{{0, 300}, {7, 307}}, 300},
		"one within another": {[][2]int64{{70, 130}, {0, 300}, {200, 260}}, 300},
		"one takes over":     {[][2]int64{{0, 150}, {90, 300}}, 300},
		"one after another":  {[][2]int64{{0, 150}, {151, 301}}, 300},
	} {
		t.Run(name, func(t *testing.T) {
			inBothStores(t, func(t *testing.T, newLocation func() string) {
				store := newLocation()
				for _, watcher := range c.watchers {
					var snapshots []Snapshot
					for second := watcher[0]; second <= watcher[1]; second += 30 {
						snapshots = append(snapshots, snap(instance("a"), float64(second), snapshot.Heap, stacks{"f": {second + 1, 8 * (second + 1), 1, 8}}))
					}
					write(t, store, snapshots...)
				}
				expect(t, store, Filter{}, snapshot.Heap, stacks{"f": {c.want, 8 * c.want, 1, 8}})
				if got := read(t, store, Filter{}, snapshot.Heap).DurationNanos; got != c.want*1e9 {
					t.Errorf("they are of %v", time.Duration(got))
				}
			})
		})
	}
}

func TestGaugesAreAveragedOverTime(t *testing.T) {
	type run = []Snapshot
	steady := func(name string, from, to float64, count int64) (r run) {
		for seconds := from; seconds <= to; seconds += every.Seconds() {
			r = append(r, goroutines(name, seconds, count))
		}
		return r
	}
	for name, c := range map[string]struct {
		watchers []run
		want     stacks
	}{
		"one snapshot": {[]run{steady("a", 0, 0, 7)}, stacks{"a": {7}}},
		"quick snapshots weigh less": {
			[]run{{goroutines("a", 0, 100), goroutines("a", 10, 400), goroutines("a", 20, 400), goroutines("a", 30, 400)}}, stacks{"a": {250}},
		},
		"instances add up, however their scrapes are spread": {
			[]run{steady("a", 0, 60, 100), steady("b", 29, 59, 10), steady("c", 15, 75, 1)}, stacks{"a": {100}, "b": {10}, "c": {1}},
		},
		"and however unevenly they come": {
			[]run{steady("a", 0, 60, 100), {goroutines("b", 32, 10), goroutines("b", 50, 10), goroutines("b", 92, 10)}}, stacks{"a": {100}, "b": {10}},
		},
		"one that replaces another does not": {[]run{steady("a", 0, 270, 100), steady("b", 300, 570, 60)}, stacks{"a": {50}, "b": {30}}},
		"one that dies counts for its time":  {[]run{steady("a", 0, 270, 100), steady("b", 0, 120, 60)}, stacks{"a": {100}, "b": {30}}},
		"time without a watcher is left out": {[]run{steady("a", 0, 60, 100), steady("a", 9000, 9000, 500)}, stacks{"a": {200}}},
		"and so is time without an answer":   {[]run{append(steady("a", 0, 60, 100), goroutines("a", 9000, 500))}, stacks{"a": {200}}},
		"a restart is no second instance":    {[]run{{goroutines("a", 0, 100), restarted(goroutines("a", 30, 300))}}, stacks{"a": {200}}},
		"nor is a second watcher":            {[]run{steady("a", 0, 90, 100), steady("a", 1, 91, 100), steady("a", 2, 2, 100)}, stacks{"a": {100}}},
	} {
		t.Run(name, func(t *testing.T) {
			inBothStores(t, func(t *testing.T, newLocation func() string) {
				store := newLocation()
				for _, snapshots := range c.watchers {
					write(t, store, snapshots...)
				}
				expect(t, store, Filter{}, snapshot.Goroutine, c.want)
			})
		})
	}
}

func TestARarelyScrapedTargetTiltsNoOther(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		write(t, store, goroutines("a", 0, 1000), restarted(goroutines("a", 30, 200)), goroutines("a", 60, 200), goroutines("a", 90, 200))
		rarely := newWriter(t, store, WriteOptions{Every: 10 * time.Minute})
		save(t, rarely, goroutines("b", 5, 1))
		closeWriter(t, rarely)
		expect(t, store, Filter{}, snapshot.Goroutine, stacks{"a": {400}, "b": {1}})
	})
}

func TestARangeThatMissesInstancesSaysSo(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		var snapshots []Snapshot
		for turn := range 30 {
			snapshots = append(snapshots, goroutines(fmt.Sprint("i", turn%3), float64(10*turn), 100))
		}
		write(t, store, snapshots...)
		r, err := tryRead(store, Filter{From: at(95), To: at(115)}, "")
		if err != nil || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0].Message, "only 2 of the 3 instances") {
			t.Errorf("got %+v, %v", r, err)
		}
		expect(t, store, Filter{From: at(95), To: at(125)}, snapshot.Goroutine, stacks{"i0": {100}, "i1": {100}, "i2": {100}})
	})
}

func TestRareStacksKeepTheTotal(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		var snapshots []Snapshot
		for i := range 10 {
			snapshots = append(snapshots, snap(instance("a"), float64(30*i), snapshot.Goroutine, stacks{fmt.Sprint("f", i): {3}, "main": {1}}))
		}
		write(t, store, snapshots...)
		if p := read(t, store, Filter{}, snapshot.Goroutine); p.Total("goroutine") != 4 || stacksOf(p)["main"][0] != 1 {
			t.Errorf("there were always four, and the mean is %v", stacksOf(p))
		}
	})
}

// A history of one instance with restarts, against sums that know nothing of stretches or tables.
func TestRandomHistories(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		for seed := range uint64(4) {
			random := rand.New(rand.NewPCG(seed, 1))
			type truth struct {
				seconds, span float64
				made, live    [5]int64
			}
			var history []truth
			var snapshots []Snapshot
			var total [5]int64
			for i, seconds := 0, 0.0; i < 30; i++ {
				now, heap := truth{span: every.Seconds()}, stacks{}
				isNew := i > 0 && random.IntN(6) == 0
				if i > 0 {
					now.span = float64(1 + random.IntN(30))
				}
				if seconds += now.span; isNew {
					total = [5]int64{}
				}
				for s := range total {
					made := random.Int64N(2) * random.Int64N(1<<40)
					if total[s], now.live[s] = total[s]+made, random.Int64N(2)*random.Int64N(1<<30); i > 0 {
						now.made[s] = made
					}
					heap[fmt.Sprint("f", s, ";main")] = []int64{total[s], total[s], now.live[s], now.live[s]}
				}
				now.seconds = seconds
				s := snap(instance("a"), seconds, snapshot.Heap, heap)
				s.Restarted = isNew
				history, snapshots = append(history, now), append(snapshots, s)
			}
			store := newLocation()
			write(t, store, snapshots...)

			for range 5 {
				first := random.IntN(len(history))
				part := history[first : first+1+random.IntN(len(history)-first)]
				got := stacksOf(read(t, store, Filter{From: at(part[0].seconds), To: at(part[len(part)-1].seconds + 0.5)}, snapshot.Heap))
				for s := range total {
					var made int64
					var live, seconds float64
					for _, now := range part {
						made, live, seconds = made+now.made[s], live+float64(now.live[s])*now.span, seconds+now.span
					}
					values := slices.Concat(got[fmt.Sprint("f", s, ";main")], make([]int64, 4))
					if values[1] != made || math.Abs(float64(values[3])-live/seconds) >= 1 {
						t.Fatalf("seed %d, stack %d: got %v; want %d made and %.1f live", seed, s, values, made, live/seconds)
					}
				}
			}
		}
	})
}

func byLines(t *testing.T, p *profile.Profile, column int) map[string]int64 {
	var encoded bytes.Buffer
	if err := p.Encode(&encoded); err != nil {
		t.Fatal(err)
	}
	parsed, err := oracle.Parse(&encoded)
	if err != nil {
		t.Fatal(err)
	}
	sums := map[string]int64{}
	for _, s := range parsed.Sample {
		key := fmt.Sprint(s.Label, s.NumLabel)
		for _, location := range s.Location {
			for _, line := range location.Line {
				key += fmt.Sprint(line.Function.Name, line.Function.Filename, line.Function.StartLine, line.Line, "+")
			}
			key += ";"
		}
		if s.Value[column] != 0 {
			sums[key] += s.Value[column]
		}
	}
	return sums
}

// Lines, inlining and labels of the runtime's own profiles come back as pprof's library has them.
func TestRealProfilesComeBackWhole(t *testing.T) {
	held := make([][]byte, 64)
	for i := range held {
		held[i] = bytes.Repeat([]byte{1}, 1<<18+i<<12)
	}
	profiles := map[recording.Type]*profile.Profile{}
	pprof.Do(t.Context(), pprof.Labels("route", "/a'b"), func(context.Context) {
		runtime.GC()
		runtime.GC()
		for _, name := range []recording.Type{recording.Heap, recording.Goroutine} {
			var encoded bytes.Buffer
			err := pprof.Lookup(string(name)).WriteTo(&encoded, 0)
			if err == nil {
				profiles[name], err = profile.Decode(&encoded)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	runtime.KeepAlive(held)
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		write(t, store, Snapshot{Target: instance("a"), Time: at(0), Profiles: profiles})
		for _, kind := range []snapshot.Kind{snapshot.Heap, snapshot.Goroutine} {
			got, want := byLines(t, read(t, store, Filter{}, kind), kind.Width()-1), byLines(t, profiles[typeOf(kind)], kind.Width()-1)
			if len(want) == 0 || !maps.Equal(got, want) {
				t.Errorf("%v:\n got %v\nwant %v", kind, got, want)
			}
		}
	})
}

func TestFilters(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		_, err := tryRead(store, Filter{}, "")
		if err == nil {
			t.Error("a store that is not there was read")
		}
		write(t, store)
		_, err = tryRead(store, Filter{}, "")
		expectError(t, err, "no snapshots yet")

		one := func(service, name string, labels map[string]string) Snapshot {
			return snap(Target{Service: service, Instance: name, Labels: labels}, 0, snapshot.Goroutine, stacks{name: {1}})
		}
		write(t, store, one("api", "a", map[string]string{"zone": "eu", "track": "canary"}), one("api", "b", map[string]string{"zone": "us"}),
			one("api", "c", nil), one("API", "d", map[string]string{"zone": "eu", "track": ""}))
		type labels = map[string][]string
		for want, f := range map[string]Filter{
			"abcd": {}, "abc": {Service: "api"}, "ad": {Labels: labels{"zone": {"eu"}}}, "ab": {Service: "api", Labels: labels{"zone": {"eu", "us"}}},
			"a": {Labels: labels{"zone": {"eu"}, "track": {"canary"}}}, "c": {Labels: labels{"instance": {"c"}}}, "d": {Labels: labels{"track": {""}}},
		} {
			chosen := stacks{}
			for _, name := range want {
				chosen[string(name)] = []int64{1}
			}
			expect(t, store, f, snapshot.Goroutine, chosen)
		}
		if r, err := tryRead(store, Filter{}, ""); err != nil || len(r.Warnings) != 1 || r.Warnings[0].Code != "several-services" {
			t.Errorf("two services were added up with %+v, %v", r, err)
		}

		for want, f := range map[string]Filter{
			`-service can be "API", "api"`:              {Service: "web"},
			"with these labels":                         {Service: "api", Labels: labels{"zone": {"mars"}}},
			"some from " + at(0).Local().Format("2006"): {From: at(1), To: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)},
			"with a cpu profile; -type can be gorou":    {},
		} {
			_, err := tryRead(store, f, recording.CPU)
			if expectError(t, err, want); !errors.Is(err, ErrNoSnapshots) {
				t.Errorf("%v is no ErrNoSnapshots", err)
			}
		}
	})
}

func TestNamesStayData(t *testing.T) {
	names := []string{`'; DROP TABLE hotpath_snapshots --`, `\`, `a\'b"c` + "`", "../../up", "CON", "tab\tline\nnul\x00", "\xff\xfe 世界", `%s {x:String} \x41 ? $1`, string(make([]byte, 5000))}
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		var snapshots []Snapshot
		for i, name := range names {
			target := Target{Service: name, Instance: name, Labels: map[string]string{name: name}}
			snapshots = append(snapshots, snap(target, 0, snapshot.Goroutine, stacks{name: {int64(i + 1)}}))
		}
		write(t, store, snapshots...)
		for i, name := range names {
			expect(t, store, Filter{Service: name}, snapshot.Goroutine, stacks{name: {int64(i + 1)}})
			expect(t, store, Filter{Labels: map[string][]string{name: {name}, "instance": {name}}}, snapshot.Goroutine, stacks{name: {int64(i + 1)}})
		}
	})
}

func TestUnfitProfilesAreRefused(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store := newLocation()
		w := newWriter(t, store, WriteOptions{})
		defer closeWriter(t, w)
		wrongKind := snap(instance("a"), 0, snapshot.CPU, stacks{"f": {1, 1}})
		wrongKind.Profiles[recording.Heap] = wrongKind.Profiles[recording.CPU]
		expectError(t, w.Save(wrongKind), "not Go's")
		expectError(t, w.Save(goroutines("a", 0, -1)), "negative")
		expectError(t, w.Save(snap(instance("a"), 0, snapshot.CPU, stacks{"f": {1, math.MaxInt64}, "g": {1, 1}})), "too large")

		large := stacks{"f": {1, math.MaxInt64/2 + 1}}
		save(t, w, snap(instance("a"), 0, snapshot.CPU, large), snap(instance("a"), 30, snapshot.CPU, large))
		expect(t, store, Filter{From: at(30)}, snapshot.CPU, large)
		_, err := tryRead(store, Filter{}, recording.CPU)
		expectError(t, err, "too large to count")
	})
}

func TestMemoryIsAveraged(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		with := func(name string, seconds float64, b memory.Breakdown) Snapshot {
			s := snap(instance(name), seconds, snapshot.Heap, stacks{})
			s.Memory = b
			return s
		}
		store := newLocation()
		write(t, store, with("a", 0, memory.Breakdown{Live: 10, Garbage: 2, Idle: 3, Stacks: 4, Runtime: 5, Outside: 6, RSS: 30}),
			with("a", 30, memory.Breakdown{Live: 30, Garbage: 2, Idle: 3, Stacks: 4, Runtime: 5, Outside: 6, RSS: 50}),
			with("b", 5, memory.Breakdown{Live: 100}), with("b", 35, memory.Breakdown{}))
		for name, want := range map[string]memory.Breakdown{
			"a": {Live: 20, Garbage: 2, Idle: 3, Stacks: 4, Runtime: 5, Outside: 6, RSS: 40},
			"b": {Live: 120, Garbage: 2, Idle: 3, Stacks: 4, Runtime: 5},
		} {
			r, err := tryRead(store, Filter{Labels: map[string][]string{"instance": {"a", name}}}, "")
			if err != nil || r.Memory == nil || *r.Memory != want {
				t.Errorf("a and %s have %+v, %v; want %+v", name, r.Memory, err, want)
			}
		}
	})
}

// Three instances that replace each other, beside one that stays: no line may show more or less than two.
func TestTimelineOfARollingDeploy(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		var snapshots []Snapshot
		for i := range 30 {
			for name, seconds := range map[string]float64{"stays": float64(30 * i), fmt.Sprint("rolls", i/10): float64(30*i + 17)} {
				s := goroutines(name, seconds, 50)
				s.Profiles[recording.CPU] = makeProfile(snapshot.CPU, stacks{"f": {1, 1e9}})
				s.Profiles[recording.Heap] = makeProfile(snapshot.Heap, stacks{"f": {int64(i), int64(i) * 3000, 1, 700}})
				s.Memory.Live = 900
				snapshots = append(snapshots, s)
			}
		}
		location := newLocation()
		write(t, location, append(snapshots, goroutines("later", 3000, 1))...)
		s, err := Open(t.Context(), location, remote.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, steps := range []int{1, 7, 1000} {
			timeline, err := s.Timeline(t.Context(), Filter{To: at(1000)}, steps)
			if err != nil {
				t.Fatal(err)
			}
			for m, want := range []float64{0.4, 200, 1400, 100, 1800} {
				if line := timeline.Lines[m]; len(line) == 0 || slices.ContainsFunc(line, func(v float64) bool { return !(math.Abs(v/want-1) < 1e-9) }) {
					t.Errorf("in %d steps, measure %d is %v; want %v", steps, m, line, want)
				}
			}
		}
		timeline, err := s.Timeline(t.Context(), Filter{}, 50)
		if err != nil {
			t.Fatal(err)
		}
		if line := timeline.Lines[snapshot.Goroutines]; !math.IsNaN(line[len(line)/2]) || line[len(line)-1] != 1 {
			t.Errorf("around a pause, there are %v goroutines", line)
		}
	})
}

func TestReadersWorkBesideTheWriter(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		const ticks = 60
		store := newLocation()
		w := newWriter(t, store, WriteOptions{})
		save(t, w, tick(instance("a"), 0, at(0)))
		var writing sync.WaitGroup
		var saved atomic.Int64
		writing.Go(func() {
			for i := 1; i < ticks; i++ {
				if err := w.Save(tick(instance("a"), i, at(float64(30*i)))); err != nil {
					t.Error(err)
				}
				saved.Store(int64(i))
			}
		})
		for end := 0; end < ticks && !t.Failed(); {
			promised := int(saved.Load())
			if _, end = countTicks(t, read(t, store, Filter{}, snapshot.CPU)); end <= promised {
				t.Errorf("tick %d was saved, and is not there", promised)
			}
		}
		writing.Wait()
		closeWriter(t, w)
	})
}

func eventually(t *testing.T, isSo func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it did not come to pass")
		}
	}
}
