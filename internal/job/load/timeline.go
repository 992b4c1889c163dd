package load

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"time"

	"example.com/hotpath/internal/data/recording"
)

// A timeline keeps the latencies by when their requests ended. Its slices
// double in width whenever they are used up, so it suits a run of any length.
type timeline struct {
	width  time.Duration
	slices [20]*times
}

func newTimeline() *timeline {
	t := &timeline{width: time.Second / 1024}
	for i := range t.slices {
		t.slices[i] = newTimes(2)
	}
	return t
}

func (t *timeline) add(ended, latency time.Duration) {
	for int64(ended/t.width) >= int64(len(t.slices)) {
		t.widen()
	}
	t.slices[ended/t.width].add(latency)
}

func (t *timeline) widen() {
	narrow, half := t.slices, len(t.slices)/2
	for i := range half {
		narrow[2*i].take(narrow[2*i+1])
		t.slices[i], t.slices[half+i] = narrow[2*i], narrow[2*i+1]
	}
	t.width *= 2
}

// until returns the slices that are whole by that time.
func (t *timeline) until(end time.Duration) []recording.Slice {
	whole := []recording.Slice{}
	for _, s := range t.slices[:min(int64(len(t.slices)), int64(end/t.width))] {
		whole = append(whole, recording.Slice{
			Seconds: t.width.Seconds(), Requests: s.histogram.TotalCount(), Latency: s.percentiles(),
		})
	}
	return whole
}

// kept returns what a recording keeps of the load, for hotpath compare.
func (g *generator) kept(r *Report) *recording.Load {
	checksum := crc32.NewIEEE()
	for _, target := range g.Targets { // without the server, whose two versions may have two ports
		fmt.Fprintln(checksum, g.Method, target.Method, target.URL.RequestURI(), len(g.Body), len(target.Body))
	}
	kept := &recording.Load{
		Plan: recording.LoadPlan{
			Connections: g.Connections, Rate: g.Rate, KeepAlive: g.KeepAlive, HTTP2: g.HTTP2,
			Profiled: r.Server != nil, Checksum: checksum.Sum32(),
		},
		Requests: r.Requests, Failures: r.Errors, RequestsPerSecond: r.RequestsPerSecond, Latency: r.Latency,
		Slices: g.tally.timeline.until(g.measured()),
	}
	for status, count := range r.Statuses {
		if status >= http.StatusBadRequest {
			kept.Failures += count
		}
	}
	for _, w := range r.Warnings {
		if w.Code == "generator-limit" || w.Code == "other-work" {
			kept.Warnings = append(kept.Warnings, w)
		}
	}
	if r.Server != nil {
		cost := r.Server.Cost
		kept.CPUSeconds, kept.CPUSamples = cost.CPUSeconds, cost.CPUSamples
		kept.Bytes, kept.Allocs, kept.AllocsExact = cost.Bytes, cost.Objects, cost.Exact
	}
	return kept
}
