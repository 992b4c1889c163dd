package workbench

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// Findings is what explain says of the whole input, whatever the filters.
type Findings struct {
	After  Explanation  `json:"after"`
	Before *Explanation `json:"before,omitempty"`
	// Measure is that of each finding's Cost, in a comparison.
	Measure *Measure `json:"measure,omitempty"`
}

// An Explanation is the report on one input.
type Explanation struct {
	Own        []string              `json:"own,omitempty"`
	Benchmarks []recording.Benchmark `json:"benchmarks,omitempty"`
	Summary    explain.Summary       `json:"summary"`
	Remarks    []explain.Remark      `json:"remarks,omitempty"`
	Findings   []Finding             `json:"findings"`
	Count      int                   `json:"count"` // of all findings
	Warnings   []string              `json:"warnings,omitempty"`
}

// A Finding is one of explain's, with what the page needs to show it and to link it.
type Finding struct {
	explain.Finding
	Short      string  `json:"short"`
	Outcome    Outcome `json:"outcome,omitempty"`
	Shares     []Share `json:"shares"`
	Code       []Line  `json:"code,omitempty"`
	QuotedFrom string  `json:"-"`              // the path of the file that has the Code
	Marked     []int   `json:"marked"`         // the lines of Code that start the statement, or have its cost
	Cost       *Amount `json:"cost,omitempty"` // the cum of its function, in a comparison
	// Measure is that of the Cost, if that of the Findings says little of this one.
	Measure *Measure `json:"measure,omitempty"`
}

// A Share is a finding's part of one sample type.
type Share struct {
	Of      string  `json:"of"`
	Share   float64 `json:"share"`
	Profile string  `json:"profile"`
	Type    string  `json:"type"`
}

type explanations struct{ after, before *explain.Report }

func (w *Workbench) explain() (e explanations, err error) {
	if e.after, err = w.explainInput(w.after); err == nil && w.before != nil {
		e.before, err = w.explainInput(w.before)
	}
	return e, err
}

func (w *Workbench) explainInput(in *sourceSet) (*explain.Report, error) {
	options := explain.Options{Own: w.options.Own, Search: in.search, NoRewrites: true}
	if in.Recording != nil {
		return explain.Recording(w.lifetime, in.Recording, options)
	}
	if in.trace != nil {
		options.Trace = in.trace
		return explain.Profiles(w.lifetime, nil, options)
	}
	return explain.Profiles(w.lifetime, in.profiles(), options)
}

// Findings explains the input when it is first called, which can take seconds.
func (w *Workbench) Findings(q Query) (*Findings, error) {
	reports, err := w.explanations()
	if err != nil {
		return nil, err
	}
	answer := &Findings{After: w.present(reports.after, w.after)}
	if w.before == nil {
		return answer, nil
	}
	answer.Before = new(w.present(reports.before, w.before))

	after, before, err := w.judge(reports)
	if err != nil {
		return nil, err
	}
	// A share may rise while its cost falls, so a comparison needs the costs too.
	whole := Query{Profile: q.Profile, Options: query.Defaults(), Scale: q.Scale}
	whole.SampleIndex = q.SampleIndex
	chosen, err := w.evaluate(whole, "")
	if err != nil {
		return nil, err
	}
	answer.Measure = new(chosen.measure())
	for side, findings := range [][]Finding{answer.After.Findings, answer.Before.Findings} {
		for i := range findings {
			f, judged, s := &findings[i], [][]comparedFinding{after, before}[side][i], chosen
			if len(f.Shares) == 0 && f.Share.Latency > 0 { // no profile has its cost
				f.Outcome = judged.outcome
				continue
			}
			isChosen := func(share Share) bool { return share.Type == chosen.view.Type().Name }
			telling := f.Shares
			if judged.outcome != "" { // its figures should be the reason for that
				telling = []Share{f.Leading()}
			}
			if len(f.Shares) > 0 && !slices.ContainsFunc(telling, isChosen) {
				leading := Query{Profile: f.Leading().Profile, Options: query.Defaults()}
				leading.SampleIndex = f.Leading().Type
				if own, err := w.evaluate(leading, ""); err == nil { // the other side may lack that profile
					s, f.Measure = own, new(own.measure())
				}
			}
			s.Selected = judged.function
			f.Outcome, f.Cost = judged.outcome, new(s.amount(s.Through(s.selected())))
		}
	}
	return answer, nil
}

// byShare returns a finding's shares, the largest first.
func byShare(shares []Share) []Share {
	return slices.SortedStableFunc(slices.Values(shares), func(a, b Share) int { return cmp.Compare(b.Share, a.Share) })
}

// Leading returns the share that a finding's links lead to. It is zero if there is none.
func (f Finding) Leading() Share { return append(byShare(f.Shares), Share{})[0] }

// anyTypes stands for the type arguments of all instantiations, in a selection.
const anyTypes = "[…]"

// genericName returns the name that selects a function with all its instantiations.
func genericName(function string) string {
	head, _, isGeneric := strings.Cut(function, "[")
	if !isGeneric {
		return function
	}
	if _, tail, found := strings.Cut(funcname.Short(function), anyTypes); found {
		return head + anyTypes + tail
	}
	return function
}

func (w *Workbench) present(r *explain.Report, in *sourceSet) Explanation {
	const mostFindings, mostBenchmarks = 50, 500
	e := Explanation{
		Own: r.Own, Benchmarks: r.Benchmarks[:min(len(r.Benchmarks), mostBenchmarks)], Summary: r.Summary, Remarks: r.Remarks,
		Findings: []Finding{}, Count: len(r.Findings),
	}
	for _, warning := range r.Warnings {
		if in == w.before && warning.Code == "source-changed" && in.Recording != nil && in.Recording.Archive != nil {
			continue // that is what is being compared
		}
		isInOverview := slices.Contains(in.Warnings, warning.Message) ||
			warning.Code == "few-samples" || warning.Code == "truncated-stacks"
		if !isInOverview {
			e.Warnings = append(e.Warnings, clip(warning.Message, longestName))
		}
	}
	for _, f := range r.Findings[:min(len(r.Findings), mostFindings)] {
		finding := Finding{Finding: f, Short: shortName(f.Function), Shares: in.shares(f, r.Summary)}
		finding.Function = genericName(f.Function)
		if in == w.after {
			finding.Code, finding.QuotedFrom = excerpt(f)
		}
		finding.Marked, finding.Lines, finding.Path = []int{f.Line}, nil, nil
		for _, line := range f.Lines {
			if line.Line != f.Line && f.Covers(line.File, line.Line) {
				finding.Marked = append(finding.Marked, line.Line)
			}
		}
		for _, text := range []*string{&finding.Function, &finding.File, &finding.Why} {
			*text = clip(*text, longestName)
		}
		e.Findings = append(e.Findings, finding)
	}
	return e
}

// shares finds the sample type behind each share, in the order in which explain tries them.
func (in *sourceSet) shares(f explain.Finding, summary explain.Summary) []Share {
	wallTime := "wall time"
	if summary.Idle > 0 { // the other views count it
		wallTime = "non-idle " + wallTime
	}
	share := f.Share
	type source struct{ sampleType, noun string }
	shares := []Share{}
	add := func(share float64, sources ...source) {
		for _, s := range sources {
			for i, p := range in.Profiles {
				hasSameClock := (in.wallTypes()[i] >= 0) == (s.noun == wallTime) // converters call wall time cpu
				if share > 0 && hasSameClock && p.TypeIndex(s.sampleType) >= 0 && p.Samples.Len() > 0 {
					shares = append(shares, Share{s.noun, share, p.Kind, s.sampleType})
					return
				}
			}
		}
	}
	if f.Goroutines > 0 { // beside other profiles, a pile has no share of its own
		for _, p := range in.Profiles {
			if all := p.Samples.Magnitude(0); strings.HasPrefix(p.Kind, "goroutine") && all > 0 {
				return []Share{{"goroutines", float64(f.Goroutines) / all, p.Kind, p.SampleTypes[0].Name}}
			}
		}
	}
	times := []source{{"cpu", "CPU"}}
	for _, p := range in.Profiles {
		if t, err := p.SelectType(""); err == nil && p.Kind == p.SampleTypes[len(p.SampleTypes)-1].Name && !isGauge(p.Kind) {
			times = append(times, source{p.SampleTypes[t].Name, p.SampleTypes[t].Name})
		}
	}
	add(share.CPU, times...)
	add(share.AllocBytes, source{"alloc_space", "allocated bytes"}, source{"inuse_space", "live bytes"}, source{
		"space", "live bytes",
	})
	add(share.AllocObjects, source{"alloc_objects", "allocations"}, source{"inuse_objects", "live objects"}, source{
		"objects", "live objects",
	})
	var waits []source
	for i, p := range in.Profiles {
		if f.LiveBytes > 0 && p.Total("inuse_space") > 0 {
			add(float64(f.LiveBytes)/float64(p.Total("inuse_space")), source{"inuse_space", "live bytes"})
		}
		if t := in.wallTypes()[i]; t >= 0 {
			waits = append(waits, source{p.SampleTypes[t].Name, wallTime})
		}
	}
	waits = append(waits, source{"delay", "waiting"})
	add(share.Wait, append(waits, source{"goroutine", "goroutines"}, source{"goroutines", "goroutines"}, source{
		"goroutineleak", "goroutines",
	})...)
	return shares
}

// excerpt returns a finding's statement between the lines around it, if the source still fits.
func excerpt(f explain.Finding) (lines []Line, path string) {
	if f.Source == nil || f.Line <= 0 {
		return nil, ""
	}
	return linesAround(f.Source, f.Function, f.Line, f.EndLine, 2), f.Source.Path
}

// linesAround returns some lines of a function, with more on each side as far as the function goes.
func linesAround(file *srcfile.File, function string, from, to, more int) []Line {
	first, last := file.Extent(srcfile.Hint{Function: function})
	if from < first || to > last {
		first, last = 1, len(file.Lines)
	}
	var numbers []int
	for number := max(first, from-more); number <= min(to+more, last); number++ {
		numbers = append(numbers, number)
	}
	return highlight(file, &profile.Function{}, numbers)
}
