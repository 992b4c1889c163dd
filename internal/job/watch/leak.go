package watch

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/job/watch/trend"
)

// A leak is a line that has grown in the life of one process.
type leak struct {
	attribute.Stack
	trend.Growth
	rule      string
	share     float64 // of the live heap, or of the goroutines
	bytesRate float64 // what it ranks by
	forecast  *forecast
	ended     bool // its process has
}

// A forecast says when a process reaches its limit, counting from its last snapshot.
type forecast struct {
	limit, used, rate, seconds float64
}

func (l leak) isAt(other leak) bool {
	return l.rule == other.rule && l.File == other.File && l.Line == other.Line
}

// The least growth that is reported.
const (
	leastBytes      = 2 << 20
	leastSamples    = 8
	leastGoroutines = 8
)

// leaks judges each line.
func (l *life) leaks(died bool, limit int64) []leak {
	goroutines := l.goroutines.leaks(process.GoroutineGrowth, trend.Options{Least: leastGoroutines, Died: died})
	heap := l.heap.leaks(process.HeapGrowth, trend.Options{Least: leastBytes, Died: died})
	if len(goroutines) > 0 { // the runtime's records of them are no further leak
		heap = slices.DeleteFunc(heap, func(k leak) bool { return strings.HasPrefix(k.Function, "runtime.") })
	}
	for i := range goroutines {
		goroutines[i].bytesRate *= l.stackSize()
	}
	leaks := slices.Concat(heap, goroutines)
	expected := l.forecast(leaks, limit)
	for i := range leaks {
		leaks[i].forecast, leaks[i].ended = expected, died
	}
	return leaks
}

// options raises the least gain to what the line's samples can show.
func (l *line) options(o trend.Options) trend.Options {
	return trend.Options{Least: max(o.Least, leastSamples*l.grain), Died: o.Died}
}

func (s *lineSet) leaks(rule string, o trend.Options) (leaks []leak) {
	// A map that rests between two steps looks like one that is full. The lines that
	// fill it tell which it is, if they stopped meanwhile. A far smaller line is not one of them.
	hasFilled := func(g trend.Growth) bool {
		for _, l := range s.lines {
			filler := l.options(o)
			filler.Least = max(filler.Least, g.To/8)
			if l.series.Filled(g.Pause, filler) {
				return true
			}
		}
		return false
	}
	for _, l := range s.lines {
		g, leaked := l.series.Leak(l.options(o))
		if !leaked || g.Stepwise && hasFilled(g) {
			continue
		}
		found := leak{Stack: l.Stack, Growth: g, rule: rule, share: g.To / s.total, bytesRate: g.Rate}
		if g.From > g.To/2 {
			found.Callers = nil // they may be those of what was there before
		}
		leaks = append(leaks, found)
	}
	return leaks
}

// stackSize returns the mean size of a goroutine's stack.
func (l *life) stackSize() float64 {
	const smallest = 2 << 10

	if l.memory == nil {
		return smallest
	}
	return max(smallest, float64(l.memory.Stacks)/l.goroutines.total)
}

// forecast goes by all the memory of the process. The collector lets garbage grow in
// step with the live heap, so that rises faster than the leaks, by default twice as fast.
func (l *life) forecast(leaks []leak, limit int64) *forecast {
	if limit == 0 || len(leaks) == 0 {
		return nil
	}
	f := &forecast{limit: float64(limit), used: l.used()}
	for _, k := range leaks {
		f.rate += k.bytesRate
	}
	longest := slices.MaxFunc(leaks, func(a, b leak) int { return cmp.Compare(a.Duration, b.Duration) })
	f.rate = max(f.rate, l.held.Rate(longest.Duration))
	f.seconds = max(0, f.limit-f.used) / f.rate
	return f
}
