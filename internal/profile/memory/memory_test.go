package memory

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func heapText(t testing.TB) []byte {
	var text bytes.Buffer
	if err := pprof.Lookup("heap").WriteTo(&text, 1); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestReadsTheRuntimesText(t *testing.T) {
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := heapText(t)
	runtime.ReadMemStats(&after)

	s, err := ReadStats(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	for name, n := range map[string][3]uint64{
		"Sys":         {before.Sys, uint64(s.Sys), after.Sys},
		"TotalAlloc":  {before.TotalAlloc, uint64(s.TotalAlloc), after.TotalAlloc},
		"Mallocs":     {before.Mallocs, uint64(s.Mallocs), after.Mallocs},
		"NumGC":       {uint64(before.NumGC), uint64(s.NumGC), uint64(after.NumGC)},
		"NumForcedGC": {uint64(before.NumForcedGC), uint64(s.NumForcedGC), uint64(after.NumForcedGC)},
	} {
		if n[1] < n[0] || n[1] > n[2] {
			t.Errorf("%s is %d, want %d to %d", name, n[1], n[0], n[2])
		}
	}
	if end, known := s.Collection(int64(before.NumGC)); !known || !end.Equal(time.Unix(0, int64(before.LastGC))) {
		t.Errorf("the last collection ended at %v, want %d", end, before.LastGC)
	}
	if b := Divide(s, s.HeapAlloc/2); b.Total() != s.Sys-s.HeapReleased {
		t.Errorf("%+v adds up to %d, and the runtime holds %d", b, b.Total(), s.Sys-s.HeapReleased)
	}
}

func randomStats(r *rand.Rand) *Stats {
	size := func() int64 { return r.Int64N(1 << r.IntN(36)) }
	s := &Stats{HeapAlloc: size(), HeapReleased: size(), StackSys: size(), TotalAlloc: size(), Mallocs: size(), NumGC: r.Int64N(600), NumForcedGC: size()}
	s.HeapSys = s.HeapAlloc + s.HeapReleased + size()
	s.Sys = s.HeapSys + s.StackSys + size()
	for range 256 {
		s.PauseEnd = append(s.PauseEnd, r.Int64())
	}
	return s
}

func (s *Stats) text() string {
	return fmt.Sprintf("\n# runtime.MemStats\n# TotalAlloc = %d\n# Sys = %d\n# Mallocs = %d\n# HeapAlloc = %d\n# HeapSys = %d\n# HeapReleased = %d\n"+
		"# Stack = %d / %d\n# PauseEnd = %d\n# NumGC = %d\n# NumForcedGC = %d\n",
		s.TotalAlloc, s.Sys, s.Mallocs, s.HeapAlloc, s.HeapSys, s.HeapReleased, s.StackSys/2, s.StackSys, s.PauseEnd, s.NumGC, s.NumForcedGC)
}

func TestStatsAreReadWholeOrNotAtAll(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		want := randomStats(r)
		text := strings.Repeat("#\t0x1 main.f+0x1 # Sys = 1\n", r.IntN(9000)) + want.text()
		if r.IntN(2) == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if got, err := ReadStats(iotest.HalfReader(strings.NewReader(text))); !reflect.DeepEqual(got, want) {
			t.Fatalf("read %+v, %v; want %+v", got, err, want)
		}
		cut := text[:len(text)-1-r.IntN(200)]
		if got, err := ReadStats(strings.NewReader(cut)); !errors.Is(err, ErrNoStats) {
			t.Fatalf("read %+v, %v from text that ends %q", got, err, cut[len(cut)-30:])
		}
	}
}

func checkParts(t *testing.T, b Breakdown) {
	t.Helper()
	if min(b.Live, b.Garbage, b.Idle, b.Stacks, b.Runtime, b.Outside) < 0 || b.RSS != 0 && b.Total() != b.RSS {
		t.Fatalf("%+v has a negative part, or does not add up", b)
	}
}

func FuzzReadStats(f *testing.F) {
	f.Add(heapText(f))
	f.Add([]byte(randomStats(rand.New(rand.NewPCG(3, 4))).text()))
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := ReadStats(bytes.NewReader(text)); err == nil {
			checkParts(t, DivideResident(s, s.Mallocs, &Residence{total: 1 << 30, anonymous: 1 << 29}))
			if !s.Follows(s) {
				t.Errorf("%+v is not its own process", s)
			}
		}
	})
}

func TestPartsAddUpToWhatIsResident(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 10000 {
		s := randomStats(r)
		residence := &Residence{total: 1 + r.Int64N(2*s.Sys+1)}
		residence.anonymous = r.Int64N(residence.total)
		for range r.IntN(3) {
			residence.regions = append(residence.regions, region{writable: r.Int64N(2*s.HeapSys + 1), resident: r.Int64N(residence.total)})
		}
		checkParts(t, DivideResident(s, r.Int64N(2*s.HeapAlloc+1), residence))
	}
}

func TestFollows(t *testing.T) {
	process := func(start, collections int64) *Stats {
		s := &Stats{NumGC: collections, TotalAlloc: 100 * collections, PauseEnd: make([]int64, 256)}
		for n := range collections {
			s.PauseEnd[n%256] = start + n
		}
		return s
	}
	for name, c := range map[string]struct {
		later *Stats
		want  bool
	}{
		"later":                     {process(1000, 500), true},
		"too much later to tell":    {process(1000, 900), true},
		"new":                       {process(2000, 5), false},
		"new, and has done more by": {process(2000, 500), false},
	} {
		if got := c.later.Follows(process(1000, 300)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
