package explain

import (
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

func TestTheLinesOfTheLiveHeapAreNamed(t *testing.T) {
	heap := stacks("heap", "20 runtime.main main.main:1 main.load:7", "3 net/http.serve bufio.NewReader")
	heap.SampleTypes = []profile.ValueType{{Name: "alloc_space"}, {Name: "inuse_space"}}
	heap.Samples = heap.Samples.MapValues(func(t int, value int64) int64 { return value * int64(t) }) // all before the window
	for cpu, rank := range map[string]int{"1 net/http.serve": 0, "2 main.tick:3": 0, "500 main.work:3": 1} {
		report, err := Recording(t.Context(), &recording.Recording{Kind: recording.Service, Profiles: map[recording.Type]*profile.Profile{
			recording.CPU: stacks("cpu", cpu), recording.Heap: heap,
		}}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if err := report.WriteText(&text, 3); err != nil {
			t.Fatal(err)
		}
		if f := report.Findings[rank]; f.Line != 7 || f.LiveBytes != 200e6 || !strings.Contains(text.String(), "87% of live bytes") ||
			!strings.Contains(text.String(), "outside your code") {
			t.Errorf("%s: %+v\n%s", cpu, f, &text)
		}
	}
}

func TestAProfileOfOnlyTheLiveHeapAsksForTheHolder(t *testing.T) {
	for sampleType, want := range map[string]int64{"inuse_space": 200e6, "alloc_space": 0} {
		heap := stacks("heap", "20 runtime.main main.main:1 main.load:7", "3 net/http.serve bufio.NewReader")
		heap.SampleTypes = []profile.ValueType{{Name: "other"}, {Name: sampleType, Unit: "bytes"}}
		report, err := Profiles(t.Context(), []*profile.Profile{heap}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if f := report.Findings[0]; f.LiveBytes != want || (f.Advice == findTheHolder) != (want > 0) {
			t.Errorf("%s: %d bytes are live, and the advice is %q", sampleType, f.LiveBytes, f.Advice)
		}
	}
}
