package explain

import (
	"strings"
	"testing"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/measure/trace"
)

// Unnamed requests include those that queue for a lock in a handler, and time that no sample gives a line.
func TestTheTableOfUnnamedRequests(t *testing.T) {
	var lock, running latency.Part
	lock.File, lock.Line, lock.What, lock.Seconds, lock.Share = "main.go", 33, "waits for a lock", 0.06, 0.75
	running.What, running.Seconds, running.Share = "runs", 0.02, 0.25
	report := Report{Latency: &latency.Analysis{Trace: new(trace.Trace)}}
	report.Handlers = []*latency.Group{{
		Name: latency.Unnamed, IsUnnamed: true, Kind: trace.Served, Count: 100, Seen: []string{"main.clean"},
		Slow: []latency.Part{lock, running},
	}}
	var text strings.Builder
	if err := report.WriteText(&text, 0); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(text.String()), " ")
	for _, want := range []string{
		"main.go:33 waits for a lock 0 60 ms (no line) runs 0 20 ms all else",
		"only while it waits or is sampled, so the unnamed requests may be of any. Some were seen in main.clean.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, &text)
		}
	}
}
