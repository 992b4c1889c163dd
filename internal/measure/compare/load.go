package compare

import (
	"math"
	"slices"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/stats"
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
	for _, l := range append([]Load{first}, later...) {
		for _, w := range l.Warnings {
			report.Warn(w.Code, "in %s, %s", l.Name, w.Message)
		}
	}
	for _, after := range later {
		if first.Plan != after.Plan {
			report.Warn("other-load", "%s and %s differ in %s, which itself changes the figures; "+
				"send both the same load", first.Name, after.Name, planDifference(first.Plan, after.Plan))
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
	case a.HTTP2 != b.HTTP2:
		return "-http2"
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
func sliceRows(before, after Load) []Row {
	return []Row{
		sliceRow("p50-sec", before, after, before.Latency.P50, after.Latency.P50, medianIn),
		sliceRow("p99-sec", before, after, before.Latency.P99, after.Latency.P99, tailIn),
		sliceRow("requests/s", before, after, before.RequestsPerSecond, after.RequestsPerSecond, Load.rateIn),
	}
}

// sliceRow judges a figure that was and is of the whole runs, by how it varies among their slices.
func sliceRow(unit string, before, after Load, was, is float64, in func(Load, recording.Slice) float64) Row {
	const rows = 3
	row := NewRow(Units{}.Unit(unit), []float64{was}, []float64{is})
	a, b := before.figures(in), after.figures(in)
	if min(len(a), len(b)) < 2 || min(was, is) <= 0 {
		return row
	}
	row.Old.Spread, row.New.Spread = stats.Spread(a), stats.Spread(b)
	d := estimateDrift([]change{changeOf(logs(a), logs(b))})
	d.common = 0 // it would be this row's own change, which may not be of a time
	row, standsOut := d.bound(row, logs(a), logs(b), rows)
	return row.judged(standsOut)
}

// figures returns a figure of each slice that has it.
func (l Load) figures(in func(Load, recording.Slice) float64) (values []float64) {
	for _, s := range l.Slices {
		if value := in(l, s); value > 0 && isFinite(value) {
			values = append(values, value)
		}
	}
	return values
}

func medianIn(_ Load, s recording.Slice) float64 { return s.Latency.P50 }
func tailIn(_ Load, s recording.Slice) float64   { return s.Latency.P99 }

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

// costRows judges what a request cost the server, as far as either side knows it.
func costRows(before, after Load) []Row {
	rows := []Row{
		costRow("cpu-sec/request", before.CPUSeconds, after.CPUSeconds, before.cpuDoubt(), after.cpuDoubt()),
		costRow("B/request", before.Bytes, after.Bytes, before.bytesDoubt(), after.bytesDoubt()),
		costRow("allocs/request", before.Allocs, after.Allocs, before.allocsDoubt(), after.allocsDoubt()),
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row.Old.Runs+row.New.Runs == 0 })
}

// costRow takes one figure of each side, and the doubt in it as a part of that.
func costRow(unit string, before, after *float64, oldDoubt, newDoubt float64) Row {
	row := NewRow(Units{}.Unit(unit), known(before), known(after))
	if row.Verdict == Missing {
		return row
	}
	doubt := math.Exp(math.Hypot(oldDoubt, newDoubt))
	row.Low, row.High = row.Ratio/doubt, row.Ratio*doubt
	return row.judged(row.Low > 1+leastChange || row.High < 1-leastChange)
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
	medians := logs(l.figures(medianIn))
	if len(medians) < 2 {
		return math.Inf(1)
	}
	unrest := changeOf(medians, medians).noise[0]
	return math.Hypot(deviations/math.Sqrt(float64(l.CPUSamples)), scheduling+min(2*unrest, math.Ln2/2))
}

func (l Load) bytesDoubt() float64  { return l.heapDoubt(l.Bytes, 32<<10) }
func (l Load) allocsDoubt() float64 { return l.heapDoubt(l.Allocs, 100) }

// heapDoubt is of the counters, and of what the server allocates once for each connection.
func (l Load) heapDoubt(value *float64, forAConnection float64) float64 {
	const exact, rough = 0.015, 0.25
	if value == nil {
		return math.Inf(1)
	}
	once := forAConnection * float64(l.Plan.Connections) / (*value * float64(l.Requests))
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
