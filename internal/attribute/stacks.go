package attribute

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// eachStack visits the samples that have a value. The stack is leaf first,
// and begins with so many frames that were inlined into the next, or are the runtime's.
// It has so many fewer at its leaf than were recorded.
func (a *Charger) eachStack(m Measurement) func(visit func(sample int, value float64, stack []*frame, inlined, dropped int)) {
	options := query.Defaults()
	options.Granularity = query.Lines
	nodes := report.NewNodes(&query.View{Profile: m.Profile, Options: options}, report.KeepPaths|report.KeepBinaries)
	a.note(m.Functions)
	frames, waits := a.newFrames(nodes), hiddenWaits(m.Profile)
	isRuntime, preempts := make([]bool, len(frames)), make([]bool, len(frames))
	for i := range frames {
		isRuntime[i], preempts[i] = IsRuntime(frames[i].Name), strings.HasPrefix(frames[i].Name, "runtime.asyncPreempt")
		if m.isWall && frames[i].Name == "time.Sleep" {
			frames[i].cause = finding.Sleep
		}
	}
	return func(visit func(int, float64, []*frame, int, int)) {
		var stack []*frame
		for i := range m.Samples.Len() {
			value := m.Samples.Value(i, m.SampleType)
			if value == 0 {
				continue
			}
			stack = stack[:0]
			inlined, recorded := 0, nodes.Frames(i)
			for _, f := range recorded {
				next := &frames[f.Node()]
				if preempts[f.Node()] { // it only interrupted the line
					stack, inlined = stack[:0], 0
					continue
				}
				if len(stack) == inlined && (f.Inlined() || isRuntime[f.Node()]) {
					inlined++
				}
				stack = append(stack, next)
			}
			if hidden := waits[m.Samples.Labels(i)]; hidden != nil && len(stack) > 0 && !IsRuntime(stack[0].Name) {
				stack, inlined = slices.Insert(stack, 0, hidden), inlined+1
			}
			visit(i, float64(value), stack, inlined, len(recorded)-len(stack))
		}
	}
}

// hiddenWaits returns, for each label set of a goroutine dump, the frame of the
// channel operation that its state stands for, or nil. A dump leaves out the
// runtime's frames, so a goroutine that waits on a channel seems to be computing.
func hiddenWaits(p *profile.Profile) map[profile.LabelSetID]*frame {
	if p.TypeIndex("goroutine") < 0 {
		return nil
	}
	waits := map[profile.LabelSetID]*frame{}
	for id, set := range p.LabelSets {
		for _, label := range set {
			if function := functionOfLabel(label); function != "" {
				f := &frame{cause: finding.Channel}
				f.Name, waits[profile.LabelSetID(id)] = function, f
			}
		}
	}
	return waits
}

func functionOfLabel(label profile.Label) string {
	switch state := label.Text; {
	case label.Key == "waits_in" && state == "channel": // debug=1 text does not say in which operation
		return "runtime.gopark"
	case label.Key != "state":
	case strings.HasPrefix(state, "chan receive"):
		return "runtime.chanrecv1"
	case strings.HasPrefix(state, "chan send"):
		return "runtime.chansend1"
	case state == "select (no cases)":
		return "runtime.block"
	case strings.HasPrefix(state, "select"):
		return "runtime.selectgo"
	}
	return ""
}
