package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/rules/process"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/job/watch/trend"
	"example.com/hotpath/internal/sys/unit"
)

// A subject is the memory or the goroutines of a line.
type subject struct {
	rule string
	place
}

// A gain is what a line has gained and kept in the life of one process, leak or not.
type gain struct {
	subject
	trend.Rise
	function string
	bytes    float64 // what it ranks by
	ended    bool    // its process has
}

func (l *life) gains(died bool) []gain {
	goroutines := l.goroutines.gains(process.GoroutineGrowth,
		trend.Options{Least: leastGoroutines, Died: died}, l.stackSize())
	heap := l.heap.gains(process.HeapGrowth, trend.Options{Least: 2 * leastBytes, Died: died}, 1)
	if len(goroutines) > 0 { // the runtime's records of them are no further growth
		heap = slices.DeleteFunc(heap, func(g gain) bool { return strings.HasPrefix(g.function, "runtime.") })
	}
	return slices.Concat(heap, goroutines)
}

func (s *lineSet) gains(rule string, o trend.Options, bytesEach float64) (gains []gain) {
	for where, l := range s.lines {
		if rise, ok := l.series.Rise(l.options(o)); ok {
			gains = append(gains, gain{subject{rule, where}, rise, l.Function, bytesEach * (rise.To - rise.From), o.Died})
		}
	}
	return gains
}

// A Growth is a line that has grown in one target, and is not found to leak.
type Growth struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	Target   string `json:"target"`
	Service  string `json:"service"`
	Instance string `json:"instance"`

	Unit string  `json:"unit"`
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// It grew between these seconds of the watch, which are these times.
	StartSeconds float64   `json:"start_seconds"`
	EndSeconds   float64   `json:"end_seconds"`
	Start        time.Time `json:"start"`
	End          time.Time `json:"end"`
	// LevelSeconds is how long it then stayed level, or zero if that was not seen.
	LevelSeconds float64 `json:"level_seconds"`
	Ended        bool    `json:"process_ended"`

	targetName string
	bytes      float64
}

// growth may be called when report may.
func (s *session) growth(watchers []*watcher) []Growth {
	all := []Growth{}
	for _, w := range watchers {
		t := w.current()
		for _, g := range w.gains(t.State == Dead) {
			// A heap profile may be a little older than the watch.
			began, ended := max(0, g.Began), max(0, g.Ended)
			one := Growth{
				File: finding.DisplayPath(g.file), Line: g.line, Function: g.function,
				Target: t.URL, Service: t.Service, Instance: t.Instance,
				Unit: unitOf(g.rule), From: g.From, To: g.To, StartSeconds: began.Seconds(), EndSeconds: ended.Seconds(),
				Start: s.began.Add(began), End: s.began.Add(ended), Ended: g.ended, targetName: t.name, bytes: g.bytes,
			}
			if g.IsLevel {
				one.LevelSeconds = g.Kept.Seconds()
			}
			all = append(all, one)
		}
	}
	slices.SortStableFunc(all, func(a, b Growth) int {
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return all
}

func unitOf(rule string) string {
	if rule == process.GoroutineGrowth {
		return "goroutines"
	}
	return "bytes"
}

func (g Growth) format(amount float64) string {
	if g.Unit == "bytes" {
		return unit.Size(amount)
	}
	return unit.Count(int(amount), "goroutine")
}

func (g Growth) describe() string {
	text := fmt.Sprintf("It grew from %s to %s between %s and %s of the watch (%s to %s)",
		g.format(g.From), g.format(g.To),
		formatTime(g.StartSeconds), formatTime(g.EndSeconds), g.Start.Format(time.TimeOnly), g.End.Format(time.TimeOnly))
	switch {
	case g.LevelSeconds > 0:
		return fmt.Sprintf("%s, then stayed level for %s.", text, formatTime(g.LevelSeconds))
	case g.Ended:
		return text + ", and then its process ended."
	}
	return text + ", too late to see if that goes on."
}
