package explain

import (
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// checkTrust warns of whatever makes the report less than it seems.
func (a *analysis) checkTrust(tallies map[*site]*tally) {
	a.checkSamples()
	if !slices.ContainsFunc(a.Warnings, func(w notice.Warning) bool { return w.Code == "few-samples" || w.Code == "no-names" }) {
		a.checkCoverage(tallies)
	}
	a.checkSources()
}

func (a *analysis) checkSources() {
	for _, path := range slices.Sorted(maps.Keys(a.drifted)) {
		if slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.File == DisplayPath(path) }) {
			a.warn("source-changed", "%s has changed since it was profiled (%s), so its lines are not shown; check out the version that ran",
				DisplayPath(path), a.drifted[path])
		}
	}
	if len(a.drifted) == 0 && len(a.Findings) > 0 && a.Findings[0].source == nil && a.Findings[0].Line > 0 {
		a.warn("no-source", "%s was not found in this project, so its lines are not shown; run hotpath in the program's checkout", a.Findings[0].File)
	}
}

func (a *analysis) checkSamples() {
	var samples, cpuSamples float64
	var negative, measuredCPU, tiny bool
	var idle []string
	for _, r := range a.runs {
		for _, l := range r.ledgers {
			if l != nil {
				samples, negative = samples+l.samples, negative || l.negative
			}
		}
		l := r.ledgers[cpu]
		if l == nil {
			continue
		}
		measuredCPU, cpuSamples = true, cpuSamples+l.samples
		tiny = tiny || r.packing > 2 && r.relevance(allocObjects) > 0
		if r.busy() < 0.2 {
			idle = append(idle, r.benchmark.Name)
		}
	}

	remedy := "profile for longer, while the program is busy"
	if a.Benchmarks != nil {
		remedy = "run for longer, as with -benchtime 3s"
	}
	kind := "samples"
	if a.nouns[cpu] == "CPU" {
		kind = "CPU samples"
	}
	switch first := a.runs[0].measurements[0]; {
	case samples == 0 && a.Benchmarks == nil && !first.HasValues(first.sampleType):
		a.warn("few-samples", "%s", first.WhyEmpty(first.sampleType))
	case measuredCPU && cpuSamples < fewSamples:
		a.warn("few-samples", "there are only %.0f %s, so the shares are mostly chance; %s", cpuSamples, kind, remedy)
	case samples == 0:
		a.warn("few-samples", "there are no samples; %s", remedy)
	}
	if len(idle) > 0 {
		a.warn("mostly-waiting", "most of the time of %s is spent waiting, or the machine is too busy to run it; a CPU profile shows neither, so for more than locks use hotpath record, then hotpath pprof -type block",
			strings.Join(idle, ", "))
	}
	a.checkTruncation()
	if tiny {
		a.warn("tiny-allocations", "many allocations are below 16 bytes; a heap profile counts several of those as one, so their number is from the benchmark's counters and its division among their lines is an estimate")
	}
	if negative {
		a.warn("negative-values", "the profile is a difference; shares are of the lines that grew, and hotpath pprof -top also shows those that shrank")
	}
}

func (a *analysis) checkTruncation() {
	for _, resource := range []resource{cpu, allocBytes, wait} {
		var mean profile.Truncation
		for _, r := range a.runs {
			if l := r.ledgers[resource]; l != nil && l.truncated.Share > 0 && r.relevance(resource) > 0 {
				mean.Depth, mean.Share = l.truncated.Depth, mean.Share+l.truncated.Share/float64(len(a.runs))
			}
		}
		if mean.Matters() {
			a.warn("truncated-stacks", "%s of %s is in stacks that the profiler cut at %d frames; the lines that started them are not known",
				percent(mean.Share), a.nouns[resource], mean.Depth)
		}
	}
}

// checkCoverage warns if the findings leave out most of the cost.
func (a *analysis) checkCoverage(tallies map[*site]*tally) {
	resource := a.summaryResource()
	inFindings := slices.ContainsFunc(a.Findings, func(f Finding) bool { return isTestFile(f.File) })
	if a.Summary.InTests >= 0.5 && !inFindings {
		amounts := map[*site]float64{}
		for s, t := range tallies {
			if s != nil && s.inTest {
				amounts[s] = t.accounts[resource].amount
			}
		}
		a.warn("mostly-harness", "%s of %s is in test code, most of all in %s; move that out of the loop, or it hides what you want to measure",
			percent(a.Summary.InTests), a.Summary.Of, heaviest(amounts, compareSites)[0].describe())
	}
	if a.Summary.Outside >= 0.5 {
		hint := "-own PREFIX counts more code as yours"
		if outside := &tallies[nil].accounts[resource]; outside.collection > outside.amount/2 && a.nouns[allocBytes] == "" {
			hint = "most of that is garbage collection, which is shared out if you give a heap profile too"
		}
		a.warn("outside-own-code", "%s of %s has none of your code on its stack; %s", percent(a.Summary.Outside), a.Summary.Of, hint)
	}
}
