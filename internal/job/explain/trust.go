package explain

import (
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/unit"
)

// checkTrust warns of whatever makes the report less than it seems.
func (a *analysis) checkTrust(tallies map[*attribute.Site]*attribute.Tally) {
	a.checkSamples()
	a.checkSkew()
	if !slices.ContainsFunc(a.Warnings, func(w notice.Warning) bool { return w.Code == "few-samples" || w.Code == "no-names" }) {
		a.checkCoverage(tallies)
	}
}

func (a *analysis) checkSamples() {
	var samples, cpuSamples float64
	var negative, measuredCPU, tiny bool
	var idle []string
	for _, r := range a.Runs {
		for _, l := range r.Ledgers {
			if l != nil {
				samples, negative = samples+l.Samples, negative || l.Negative
			}
		}
		l := r.Ledgers[finding.CPU]
		if l == nil {
			continue
		}
		measuredCPU, cpuSamples = true, cpuSamples+l.Samples
		tiny = tiny || r.Packing > 2 && r.Relevance(finding.AllocObjects) > 0
		if r.Busy() < 0.2 {
			idle = append(idle, r.Benchmark.Name)
		}
	}

	remedy := "profile for longer, while the program is busy"
	if a.Benchmarks != nil {
		remedy = "run for longer, as with -benchtime 3s"
	}
	kind := "samples"
	if a.Nouns[finding.CPU] == "CPU" {
		kind = "CPU samples"
	}
	switch first := a.Runs[0].Measurements[0]; {
	case samples == 0 && a.Benchmarks == nil && !first.HasValues(first.SampleType):
		a.Warnings.Add("few-samples", "%s", first.WhyEmpty(first.SampleType))
	case measuredCPU && cpuSamples < attribute.FewSamples:
		a.Warnings.Add("few-samples", "there are only %.0f %s, so the shares are mostly chance; %s", cpuSamples, kind, remedy)
	case samples == 0:
		a.Warnings.Add("few-samples", "there are no samples; %s", remedy)
	}
	if len(idle) > 0 {
		a.Warnings.Add("mostly-waiting",
			"most of the time of %s is spent waiting, or the machine is too busy to run it; "+
				"a CPU profile shows neither, so for more than locks use hotpath record, then hotpath pprof -type block",
			strings.Join(idle, ", "))
	}
	a.checkTruncation()
	if tiny {
		a.Warnings.Add("tiny-allocations",
			"many allocations are below 16 bytes; a heap profile counts several of those as one, "+
				"so their number is from the benchmark's counters and its division among their lines is an estimate")
	}
	if negative {
		a.Warnings.Add("negative-values",
			"the profile is a difference; shares are of the lines that grew, and hotpath pprof -top also shows those that shrank")
	}
}

// checkSkew warns of a profile from macOS in which the calls that park and wake threads loom large.
// They may be counted many times over there, so that the total exceeds what the machine has: see go.dev/issue/68477.
func (a *analysis) checkSkew() {
	const large = 0.25
	var inThreads, total float64
	for _, r := range a.Runs {
		for _, m := range r.Measurements {
			isThreadCall := func(f profile.Function) bool { return funcname.HasPrefix(f.Name, "runtime.pthread_", "runtime.kevent") }
			if m.Resource != finding.CPU || !slices.ContainsFunc(m.Functions, isThreadCall) {
				continue
			}
			var stack []profile.LocationID
			for i := range m.Samples.Len() {
				value := math.Abs(float64(m.Samples.Value(i, m.SampleType)))
				total, stack = total+value, m.Samples.Stack(i, stack)
				if len(stack) > 0 && slices.ContainsFunc(m.Locations[stack[0]].Lines, func(l profile.Line) bool {
					return isThreadCall(m.Functions[l.Function])
				}) {
					inThreads += value
				}
			}
		}
	}
	if inThreads > large*total {
		a.Warnings.Add("skewed-samples", "%s of the samples are in calls that park and wake threads, which macOS is known to "+
			"overcount; your lines may have larger shares than these, so confirm on Linux", unit.Share(inThreads/total))
	}
}

func (a *analysis) checkTruncation() {
	for _, resource := range []finding.Resource{finding.CPU, finding.AllocBytes, finding.Wait} {
		var mean profile.Truncation
		for _, r := range a.Runs {
			if l := r.Ledgers[resource]; l != nil && l.Truncated.Share > 0 && r.Relevance(resource) > 0 {
				mean.Depth, mean.Share = l.Truncated.Depth, mean.Share+l.Truncated.Share/float64(len(a.Runs))
			}
		}
		if mean.Matters() {
			a.Warnings.Add("truncated-stacks",
				"%s of %s is in stacks that the profiler cut at %d frames; the lines that started them are not known",
				unit.Share(mean.Share), a.Nouns[resource], mean.Depth)
		}
	}
}

// checkCoverage warns if the findings leave out most of the cost.
func (a *analysis) checkCoverage(tallies map[*attribute.Site]*attribute.Tally) {
	resource := a.summaryResource()
	inFindings := slices.ContainsFunc(a.Findings, func(f Finding) bool { return origin.IsTestFile(f.File) })
	if a.Summary.InTests >= 0.5 && !inFindings {
		sites := attribute.Costliest(tallies, func(t *attribute.Tally) float64 { return t.Accounts[resource].Amount })
		first := slices.IndexFunc(sites, func(s *attribute.Site) bool { return s.InTest })
		a.Warnings.Add("mostly-harness",
			"%s of %s is in test code, most of all in %s; move that out of the loop, or it hides what you want to measure",
			unit.Share(a.Summary.InTests), a.Summary.Of, sites[first].Caller())
	}
	if a.Summary.Outside >= 0.5 {
		hint := "-own PREFIX counts more code as yours"
		if outside := &tallies[nil].Accounts[resource]; outside.Collection > outside.Amount/2 && a.Nouns[finding.AllocBytes] == "" {
			hint = "most of that is garbage collection, which is shared out if you give a heap profile too"
		}
		a.Warnings.Add("outside-own-code", "%s of %s has none of your code on its stack; %s",
			unit.Share(a.Summary.Outside), a.Summary.Of, hint)
	}
}
