package explain

import (
	"cmp"
	"slices"

	"example.com/hotpath/internal/attribute/latency"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/unit"
)

// A Path is the critical path of a program or a benchmark: what it would have to do faster to end sooner.
type Path struct {
	Name       string         `json:"name"`
	Seconds    float64        `json:"seconds"` // that were traced
	Busy       float64        `json:"busy_processors"`
	Processors int            `json:"processors"`
	Parts      []latency.Part `json:"parts"`
}

// explainTrace adds what the requests of a trace wait for, and ranks all findings by their share of the latency.
func (a *analysis) explainTrace(t *trace.Trace) {
	a.Latency = latency.Analyse(t, a.Code, a.Sources)
	a.Handlers, a.Unfinished = a.Latency.Handlers, a.Latency.Unfinished
	for _, g := range a.Handlers {
		if g.Overdue > 0 {
			a.Warnings.Add("requests-overdue", "the trace has only a part of %s to %s, far slower than any that ended; "+
				"the true latency is higher than shown", unit.Count(g.Overdue, "request"), nameOf(g))
		}
	}
	groups := slices.DeleteFunc(slices.Clone(a.Handlers), func(g *latency.Group) bool {
		return g.Kind == trace.InnerTask
	})
	for _, g := range a.Latency.Paths {
		// A main goroutine may well sleep while the others do the work.
		busy := finding.Round(g.Busy.Seconds() / g.Seconds)
		if mostlyWaits := onCPU(g.Mean) < 0.5 && busy < 0.75; !a.isService && (mostlyWaits || !a.hasProfiles()) {
			groups = append(groups, g)
			a.CriticalPaths = append(a.CriticalPaths, Path{g.Name, g.Seconds, busy, t.Processors, inAll(g)})
		}
	}
	if t.IsCut {
		a.Warnings.Add("trace-cut", "the execution trace is cut short or damaged, so only its first %s count",
			unit.Seconds(t.Duration.Seconds()))
	}
	if len(groups) == 0 {
		if !a.hasProfiles() {
			a.Warnings.Add("no-requests", "no request both begins and ends in the %s of the trace; take one that is "+
				"longer, while the service has work, or mark the work with trace.NewTask",
				unit.Seconds(t.Duration.Seconds()))
		}
		return
	}
	a.Warnings = slices.DeleteFunc(a.Warnings, func(w notice.Warning) bool {
		return slices.Contains([]string{"block-sampling-off", "mutex-sampling-off", "mostly-waiting"}, w.Code)
	})
	a.rank(groups)
}

func (a *analysis) hasProfiles() bool { return len(a.Runs[0].Measurements) > 0 }

// inAll returns the parts of all of a group's runs together.
func inAll(g *latency.Group) []latency.Part {
	parts := slices.Clone(g.Mean)
	for i := range parts {
		parts[i].Seconds *= float64(g.Count)
	}
	return parts
}

// onCPU returns the share of some parts that less use of the CPU would shorten.
func onCPU(parts []latency.Part) (share float64) {
	for _, p := range parts {
		switch {
		case p.State != trace.Unknown && p.State <= trace.Syscall:
			share += p.Share
		case p.Behind != nil && p.Behind.State < trace.Syscall:
			share += p.Share * p.Behind.Share
		}
	}
	return share
}

// rank puts the delays among the findings of the profiles. A share of the CPU or of the allocations is
// then worth what the CPU is of the latency.
func (a *analysis) rank(groups []*latency.Group) {
	var seconds, computing float64
	for _, g := range groups {
		seconds, computing = seconds+g.Seconds-g.Pauses, computing+g.Seconds*onCPU(g.Mean)
	}
	// The odd health check does not make latency the concern of a service.
	const inFlight = 0.02
	weight := min(1, seconds/a.Latency.Duration.Seconds()/inFlight)
	if weight == 1 {
		a.Warnings = slices.DeleteFunc(a.Warnings, func(w notice.Warning) bool { return w.Code == "service-idle" })
	}
	var hottest float64
	for i := range a.Findings {
		f := &a.Findings[i]
		if f.Goroutines == 0 {
			f.score *= 1 - weight*(1-max(computing/seconds, a.busyShare()))
		}
		if f.leading == finding.CPU {
			hottest = max(hottest, f.score)
		}
	}

	count := len(a.Findings)
	for _, d := range a.findDelays(groups) {
		f := a.delayFinding(d)
		if f.score = weight * d.score; d.State == trace.Runnable && hottest > 0 {
			f.score = min(f.score, hottest) // the queue is only the symptom of the costliest line
		}
		if f.score >= leastDelay/2 {
			a.addDelay(f)
		}
	}
	if len(a.Findings) > count || weight == 1 {
		slices.SortStableFunc(a.Findings, func(a, b Finding) int { return cmp.Compare(b.score, a.score) })
	}
}

// busyShare returns how much of the processors' time was used.
func (a *analysis) busyShare() float64 {
	t := a.Latency.Trace
	return min(1, t.Busy.Seconds()/t.Duration.Seconds()/float64(max(1, t.Processors)))
}

// addDelay adds a finding, unless a profile has given one for the same line that says as much.
func (a *analysis) addDelay(f Finding) {
	i := slices.IndexFunc(a.Findings, func(other Finding) bool {
		isAlike := other.leading == finding.Wait || other.Cause == f.Cause
		return isAlike && other.Share.Latency == 0 &&
			slices.ContainsFunc(f.Lines, func(l finding.Line) bool { return other.Covers(l.File, l.Line) })
	})
	switch {
	case i < 0:
		a.Findings = append(a.Findings, f)
	case f.Rule == "" && (a.Findings[i].Rule != "" || a.Findings[i].leading != finding.Wait):
		other := &a.Findings[i]
		other.Share.Latency, other.score = f.Share.Latency, max(other.score, f.score)
		other.Costs = append(other.Costs, f.Costs[0])
	default:
		f.Share.Wait, f.Goroutines = a.Findings[i].Share.Wait, a.Findings[i].Goroutines
		a.Findings[i] = f
	}
}
