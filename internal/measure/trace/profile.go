package trace

import "example.com/hotpath/internal/profile"

// Profile returns the time of all requests by stack, as a profile of latency. Without requests,
// it is that of the main goroutine.
func (t *Trace) Profile() *profile.Profile {
	requests, main := make([]int64, len(t.Stacks)), make([]int64, len(t.Stacks))
	byStack := main
	for _, r := range t.Requests() {
		into := main
		if r.Kind != Main {
			into, byStack = requests, requests
		}
		for _, s := range r.Shares {
			if r.Kind != InnerTask {
				into[t.Activities[s.Activity].Stack] += int64(s.Time)
			}
		}
	}
	b := profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "latency", Unit: "nanoseconds"}}, DurationNanos: int64(t.Duration),
	})
	mapping := b.Mapping(profile.Mapping{HasFunctions: true})
	for id, nanoseconds := range byStack {
		frames := t.Stacks[id].Frames
		if nanoseconds == 0 {
			continue
		} else if len(frames) == 0 {
			frames = []Frame{{Function: "(running or ready to run)"}}
		}
		var stack []profile.LocationID
		for _, f := range frames {
			function := b.Function(profile.Function{Name: f.Function, File: f.File})
			line := profile.Line{Function: function, Line: int64(f.Line)}
			stack = append(stack, b.Location(profile.Location{Mapping: mapping, Lines: []profile.Line{line}}))
		}
		b.Sample(stack, []int64{nanoseconds}, b.LabelSet(nil))
	}
	return b.Profile()
}
