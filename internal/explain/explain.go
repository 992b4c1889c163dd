// Package explain names the lines of the user's own code that cost the most,
// and says why.
//
// Each sample is charged to the user's line nearest to its leaf, and the frames
// below that line give its cause. A ledger holds those charges for one resource
// of one run; a tally adds up a line's shares over all runs; the costliest
// tallies become findings.
package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/source"
)

// A Report is the explanation of a target.
type Report struct {
	Own        []string    `json:"own"` // what was taken for the user's code
	Benchmarks []Benchmark `json:"benchmarks"`
	Summary    Summary     `json:"summary"`
	Findings   []Finding   `json:"findings"` // the costliest first
	Warnings   []Warning   `json:"warnings"`

	// InFullFlag is the flag that shows more findings in full, if that is not -n.
	InFullFlag string `json:"-"`

	nouns [resourceCount]string // what each share is a share of
}

// A Benchmark is the result of a benchmark while it was profiled.
type Benchmark struct {
	Package     string  `json:"package"`
	Name        string  `json:"name"`
	Iterations  int64   `json:"iterations"`
	NsPerOp     float64 `json:"ns_per_op"`
	BytesPerOp  float64 `json:"bytes_per_op"`
	AllocsPerOp float64 `json:"allocs_per_op"`
}

// A Summary says where the CPU went or, without a CPU profile, what was measured instead.
type Summary struct {
	Of     string       `json:"of"`
	Causes []CauseShare `json:"causes"` // the largest first; they add up to one
	// These parts can be in no finding.
	InTests float64 `json:"in_tests"`
	Outside float64 `json:"outside_own_code"`
}

// A CauseShare is the part of a resource that has one cause.
type CauseShare struct {
	Cause Cause   `json:"cause"`
	Share float64 `json:"share"`
}

// A Finding is a costly statement.
type Finding struct {
	File     string `json:"file"` // relative to the working folder if it lies below it
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
	Function string `json:"function"`
	Cause    Cause  `json:"cause"`
	Rule     string `json:"rule"`
	Share    Share  `json:"share"`
	// EstimatedCPU is the part of Share.CPU that is background collection, which
	// has no stack and is shared out by bytes allocated.
	EstimatedCPU float64 `json:"estimated_cpu"`
	Why          string  `json:"why"`
	Advice       string  `json:"advice"`

	leading resource     // what it ranks by
	source  *source.File // nil if it was not found, or no longer fits
}

// A Share is a finding's part, from 0 to 1, of each resource.
type Share struct {
	CPU          float64 `json:"cpu"`
	AllocBytes   float64 `json:"alloc_bytes"`
	AllocObjects float64 `json:"alloc_objects"`
	Wait         float64 `json:"wait"`
}

// A Warning says why the report should not be trusted, or is less than it could be.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// An analysis is the state of making one report.
type analysis struct {
	Report
	runs   []*run
	own    ownCode
	sites  map[siteKey]*site
	finder *source.Finder
	// drifted says, for each file that has changed since it was profiled, how that shows.
	drifted map[string]string
}

// Profiles explains profiles of one program. It infers which code is the
// program's own, unless own names import paths.
func Profiles(profiles []*profile.Profile, own []string) (*Report, error) {
	usable := oneKindOfWaiting(profiles)
	r, err := newRun(usable)
	if err != nil {
		return nil, err
	}
	a := &analysis{runs: []*run{r}, finder: source.NewFinder(source.Options{})}
	if len(usable) < len(profiles) {
		a.warn("unused-profile", "block, mutex and goroutine profiles show the same waiting, so only the first of these kinds counts; explain the others by themselves")
	}
	if err := a.chooseOwnCode(own); err != nil {
		return nil, err
	}
	return a.report(), nil
}

func (a *analysis) chooseOwnCode(prefixes []string) error {
	var functions []profile.Function
	samples := 0
	for _, r := range a.runs {
		for _, m := range r.measurements {
			functions, samples = append(functions, m.Functions...), samples+m.Samples.Len()
		}
	}
	goroot := findGoroot(functions)
	inferred := inferProjects(functions, goroot)
	switch {
	case samples == 0:
		a.own = ownPrefixes(prefixes, goroot)
	case !slices.ContainsFunc(functions, func(f profile.Function) bool { return f.Name != "" }):
		return errors.New("the profile has addresses and no names; put its binary before it: hotpath explain BINARY PROFILE")
	case len(prefixes) > 0:
		a.own = ownPrefixes(prefixes, goroot)
		if !slices.ContainsFunc(functions, func(f profile.Function) bool { return a.own.contains(f.Name, f.File) }) {
			return fmt.Errorf("-own %s matches no function with samples; give an import path, such as %s",
				strings.Join(prefixes, ","), append(inferred, "net/http")[0])
		}
	case !isGo(functions):
		a.own = ownCode{contains: func(string, string) bool { return true }}
		a.warn("not-go", "this is not a Go program, so all code counts as your own and causes are not known; -own PREFIX narrows it")
	default:
		a.own = ownPrefixes(inferred, goroot)
	}
	return nil
}

func (a *analysis) report() *Report {
	a.Own, a.sites, a.drifted = a.own.names, map[siteKey]*site{}, map[string]string{}
	for _, r := range a.runs {
		a.chargeRun(r)
	}
	tallies := a.tallies()
	a.summarise(tallies)
	a.find(tallies)
	a.checkTrust(tallies)
	return &a.Report
}

func (a *analysis) warn(code, format string, args ...any) {
	a.Warnings = append(a.Warnings, Warning{code, fmt.Sprintf(format, args...)})
}
