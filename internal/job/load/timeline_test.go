package load

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestATimelineHasEachRequestInItsSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type request struct{ ended, latency time.Duration }
		duration := func(most time.Duration, label string) time.Duration {
			return time.Duration(rapid.Int64Range(1, int64(most)).Draw(t, label))
		}
		line, end := newTimeline(), time.Duration(0)
		requests := make([]request, rapid.IntRange(1, 30).Draw(t, "requests"))
		for i := range requests {
			requests[i] = request{duration(time.Second, "ended"), duration(time.Millisecond, "latency")}
			line.add(requests[i].ended, requests[i].latency)
			end = max(end, requests[i].ended)
		}
		slices := line.until(end)
		if end > 20*time.Millisecond && len(slices) < 10 {
			t.Fatalf("%v has %d slices", end, len(slices))
		}
		for i, s := range slices {
			var count int64
			var longest time.Duration
			for _, r := range requests {
				if int(r.ended/line.width) == i {
					count, longest = count+1, max(longest, r.latency)
				}
			}
			if s.Requests != count || s.Latency.Max != longest.Seconds() || s.Latency.P99 < 0.99*longest.Seconds() {
				t.Fatalf("slice %d is %+v, and has %d requests of up to %v", i, s, count, longest)
			}
		}
	})
}
