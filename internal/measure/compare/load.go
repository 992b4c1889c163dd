package compare

import (
	"math"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/sys/unit"
)

// A Load is a recorded run of hotpath load. Its name is for messages.
type Load struct {
	Name string
	*recording.Load
}

// Loads compares each of the later loads with the first.
//
// Requests that are close in time share a queue and a collection, so it is the slices of a run
// that count as evidence. They stand to a run as the runs of a benchmark do to its file.
func Loads(first Load, later ...Load) *Report {
	report := &Report{Old: first.Name, New: later[0].Name, OfCommands: true}
	for _, after := range later {
		if first.Plan != after.Plan {
			report.Warn("other-load", "%s and %s differ in %s, which itself changes the figures; send both the same load",
				first.Name, after.Name, planDifference(first.Plan, after.Plan))
		}
		isFair := !failsUnequally(first, after)
		if !isFair {
			report.Fail("%s of the requests of %s failed, and %s of %s; mend that first, as a failure may be quick",
				failed(first), first.Name, failed(after), after.Name)
		}
		for _, row := range append(sliceRows(first, after), costRows(first, after)...) {
			if !isFair && row.Verdict != Missing {
				row.Verdict, row.Low, row.High = Unsure, math.Inf(-1), math.Inf(1)
			}
			row.Name = "load"
			if len(later) > 1 {
				row.Source = after.Name
			}
			report.Add(row)
		}
	}
	return report
}

func planDifference(a, b recording.LoadPlan) string {
	switch {
	case a.Rate != b.Rate:
		return "-rate"
	case a.Connections != b.Connections:
		return "-c"
	case a.KeepAlive != b.KeepAlive:
		return "-k"
	case a.Profiled != b.Profiled:
		return "whether the server was profiled"
	}
	return "their requests"
}

func (l Load) failureRate() float64 { return float64(l.Failures) / float64(max(1, l.Requests)) }

func failed(l Load) string {
	if l.Failures == 0 {
		return "none"
	}
	return unit.Share(l.failureRate())
}

// failsUnequally lets both sides have their share of failures, as a list of URLs may have some that are not found.
func failsUnequally(a, b Load) bool {
	const negligible, most, deviations = 0.001, 0.5, 3
	p, q := a.failureRate(), b.failureRate()
	chance := math.Sqrt(p/float64(max(1, a.Requests)) + q/float64(max(1, b.Requests)))
	return max(p, q) > most || math.Abs(p-q) > negligible+deviations*chance
}

// sliceRows judges the figures that the slices have too.
func sliceRows(before, after Load) (rows []Row) {
	measures := []struct {
		unit  string
		whole func(Load) float64
		part  func(Load, recording.Slice) float64
	}{
		{"p50-sec", func(l Load) float64 { return l.Latency.P50 }, func(_ Load, s recording.Slice) float64 { return s.Latency.P50 }},
		{"p99-sec", func(l Load) float64 { return l.Latency.P99 }, func(_ Load, s recording.Slice) float64 { return s.Latency.P99 }},
		{"requests/s", func(l Load) float64 { return l.RequestsPerSecond }, Load.rateIn},
	}
	for _, m := range measures {
		var parts [2][]float64
		for side, l := range []Load{before, after} {
			for _, s := range l.Slices {
				if value := m.part(l, s); value > 0 && isFinite(value) {
					parts[side] = append(parts[side], value)
				}
			}
		}
		row := NewRow(Units{}.Unit(m.unit), []float64{m.whole(before)}, []float64{m.whole(after)})
		if min(len(parts[0]), len(parts[1])) > 1 && row.Old.Median > 0 && row.New.Median > 0 {
			row.Old.Spread, row.New.Spread = summarise(parts[0]).Spread, summarise(parts[1]).Spread
			a, b := logs(parts[0]), logs(parts[1])
			d := estimateDrift([]change{changeOf(a, b)})
			d.common = 0 // it would be the row's own change, which may be of a rate
			var standsOut bool
			row, standsOut = d.bound(row, a, b, len(measures))
			row = row.judged(standsOut)
		}
		rows = append(rows, row)
	}
	return rows
}

// rateIn returns the rate of a slice. Without a fixed rate, the replies of a slow server come
// in waves, which a slice would cut at random; Little's law gives their rate all the same.
func (l Load) rateIn(s recording.Slice) float64 {
	switch {
	case l.Plan.Rate == 0:
		return float64(l.Plan.Connections) / s.Latency.Mean
	case l.RequestsPerSecond > (1-leastChange)*l.Plan.Rate: // it is ours, and not the server's
		return l.RequestsPerSecond
	}
	return float64(s.Requests) / s.Seconds
}

// costRows judges what a request cost the server. Each side has one figure, and a doubt as a part of that.
func costRows(before, after Load) (rows []Row) {
	for _, m := range []struct {
		unit  string
		value func(Load) *float64
		doubt func(Load) float64
	}{
		{"cpu-sec/request", func(l Load) *float64 { return l.CPUSeconds }, Load.cpuDoubt},
		{"B/request", func(l Load) *float64 { return l.Bytes }, func(l Load) float64 { return l.heapDoubt(*l.Bytes, 32<<10) }},
		{"allocs/request", func(l Load) *float64 { return l.Allocs }, func(l Load) float64 { return l.heapDoubt(*l.Allocs, 100) }},
	} {
		a, b := known(m.value(before)), known(m.value(after))
		if a == nil && b == nil {
			continue
		}
		row := NewRow(Units{}.Unit(m.unit), a, b)
		if row.Verdict != Missing {
			doubt := math.Exp(math.Hypot(m.doubt(before), m.doubt(after)))
			row.Low, row.High = row.Ratio/doubt, row.Ratio*doubt
			row = row.judged(row.Low > 1+leastChange || row.High < 1-leastChange)
		}
		rows = append(rows, row)
	}
	return rows
}

func known(value *float64) []float64 {
	if value == nil || *value <= 0 {
		return nil
	}
	return []float64{*value}
}

// cpuDoubt is of the sampling, and of the machine, for whose unrest the slices' latencies stand.
func (l Load) cpuDoubt() float64 {
	const deviations, scheduling = 2.5, 0.1 // a server spends more on waking when it is less busy
	var medians []float64
	for _, s := range l.Slices {
		if s.Latency.P50 > 0 {
			medians = append(medians, math.Log(s.Latency.P50))
		}
	}
	if len(medians) < 2 {
		return math.Inf(1)
	}
	unrest := changeOf(medians, medians).noise[0]
	return math.Hypot(deviations/math.Sqrt(float64(l.CPUSamples)), scheduling+min(2*unrest, math.Ln2/2))
}

// heapDoubt is of the counters, and of what the server allocates once for each connection.
func (l Load) heapDoubt(value, forAConnection float64) float64 {
	const exact, rough = 0.015, 0.25
	once := forAConnection * float64(l.Plan.Connections) / (value * float64(l.Requests))
	if l.AllocsExact {
		return exact + once
	}
	return rough + once
}

// judged gives a row with an interval its verdict.
func (r Row) judged(hasChanged bool) Row {
	if hasChanged {
		return r.asChanged()
	} else if r.isWithin(Tolerance) {
		r.Verdict = Same
	}
	return r
}
