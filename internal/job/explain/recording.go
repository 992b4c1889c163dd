package explain

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/measure/trace"
)

// Recording explains a recording, and repeats its warnings. The user's code is
// what the recording says, or for a service what Profiles would infer.
func Recording(ctx context.Context, r *recording.Recording, options Options) (*Report, error) {
	if options.BuildFlags == nil {
		// A recording is not trusted, and other flags can make go run a program.
		options.BuildFlags = slices.DeleteFunc(slices.Clone(r.Command), func(word string) bool {
			return !strings.HasPrefix(word, "-tags=")
		})
	}
	a := newAnalysis(r, options, attribute.RunsOf(r)...)
	a.Memory, a.MemoryIsMean = r.Memory, r.Averaged
	a.Warnings = slices.Clone(r.Warnings)
	a.isService = r.Kind == recording.Service
	if r.Trace != "" && options.Trace == nil {
		var err error
		if a.options.Trace, err = trace.ReadFile(ctx, r.Trace); err != nil {
			a.Warnings.Add("no-trace", "the execution trace is left out: %v", err)
		}
	}
	for _, b := range r.Benchmarks {
		b.WaitIterations = 0 // no part of a report
		a.Benchmarks = append(a.Benchmarks, b)
	}
	if len(r.Benchmarks) == 0 {
		a.goroutines = r.Profiles[recording.Goroutine]
	}
	if !a.hasProfiles() && a.options.Trace == nil {
		return nil, errors.New("the recording has no profile of CPU, heap, waiting or goroutines; record it again")
	}
	if len(options.Own) > 0 || len(r.Packages) == 0 {
		if err := a.chooseOwnCode(options.Own); err != nil {
			return nil, err
		}
	}
	report, err := a.report(ctx)
	a.checkRecordedSources(r)
	return report, err
}

// checkRecordedSources warns of changed benchmarks, as it is their source that tells
// set-up from work, and of findings whose line numbers are no longer those of the disk.
func (a *analysis) checkRecordedSources(r *recording.Recording) {
	var outdated []string
	for _, f := range a.Findings {
		if f.Source != nil && f.Source.Outdated() {
			outdated = append(outdated, f.File)
		}
	}
	slices.Sort(outdated)
	for _, file := range slices.Compact(outdated) {
		a.Warnings.Add("source-changed",
			"%s has changed since it was recorded; its lines and their numbers are shown as they were", file)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Sources)) {
		if !origin.IsTestFile(name) {
			continue
		}
		if file, err := a.Finder.Open(name, srcfile.Hint{}); err == nil && file.Changed() && !a.HasDrifted(file.Path) {
			a.Warnings.Add("source-changed",
				"%s has changed since it was profiled, so set-up may be taken for work; check out the version that ran",
				finding.DisplayPath(file.Path))
		}
	}
}
