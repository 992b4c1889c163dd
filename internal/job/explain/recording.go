package explain

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// Recording explains a recording, and repeats its warnings. The user's code is
// what the recording says, or for a service what Profiles would infer.
func Recording(ctx context.Context, r *recording.Recording, options Options) (*Report, error) {
	if options.BuildFlags == nil {
		// A recording is not trusted, and other flags can make go run a program.
		options.BuildFlags = slices.DeleteFunc(slices.Clone(r.Command), func(word string) bool { return !strings.HasPrefix(word, "-tags=") })
	}
	a := &analysis{options: options, own: ownPackages(r)}
	a.useSource(r)
	a.Memory, a.MemoryIsMean = r.Memory, r.Averaged
	a.Warnings = slices.Clone(r.Warnings)
	for _, b := range r.Benchmarks {
		a.runs = append(a.runs, benchmarkRun(r, b))
		a.Benchmarks = append(a.Benchmarks, Benchmark{b.Package, b.Name, b.Iterations, b.NsPerOp, b.BytesPerOp, b.AllocsPerOp})
	}
	if len(r.Benchmarks) == 0 {
		a.runs = []*run{new(run)}
		a.runs[0].addRecorded(r.Kind, r.Profiles, 1)
		a.goroutines = r.Profiles[recording.Goroutine]
	}
	if len(a.runs[0].measurements) == 0 && a.goroutines != nil {
		a.runs[0].add(a.goroutines)
	}
	if len(a.runs[0].measurements) == 0 {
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

// OwnCode returns the test by which Recording, or Profiles if r is nil, tells the
// user's code from everyone else's.
func OwnCode(r *recording.Recording, profiles []*profile.Profile, prefixes []string) func(function, file string) bool {
	if r != nil && len(r.Packages) > 0 && len(prefixes) == 0 {
		return ownPackages(r).contains
	}
	a := &analysis{runs: []*run{new(run)}, own: ownPrefixes(prefixes, "")} // stays if nothing matches
	for _, p := range profiles {
		a.runs[0].add(p)
	}
	_ = a.chooseOwnCode(prefixes) // an explanation reports that
	return a.own.contains
}

// useSource looks for source in the recording, around the working folder, and then where
// it was built. The rules see it as it was. r may be nil.
func (a *analysis) useSource(r *recording.Recording) {
	search := r.Search(a.options.Search)
	search.Reach = cmp.Or(search.Reach, srcfile.Nearby)
	if a.options.Patient { // the folder is then the user's choice, and not a recording's claim
		search.Dir = search.BuildDir
	}
	if edits := a.options.Edits; len(edits) > 0 {
		search.Checksums, search.Archive, search.Edits = nil, nil, edits
	}
	a.finder = srcfile.NewFinder(search)
	if search.Archive != nil && !a.options.NoRules {
		a.options.Edits = a.finder.Edits()
	}
}

func benchmarkRun(r *recording.Recording, b recording.Benchmark) *run {
	parts := map[recording.Type]*profile.Profile{}
	for t, p := range r.Profiles {
		parts[t] = b.Part(p)
	}
	one := &run{benchmark: &b, isBenchmark: true}
	one.addRecorded(r.Kind, parts, float64(b.Iterations)/float64(cmp.Or(b.WaitIterations, b.Iterations, 1)))
	return one
}

// addRecorded adds the profiles that findings come from. waitScale makes the
// waiting, which may be of a shorter run, comparable with the CPU time.
func (r *run) addRecorded(kind recording.Kind, profiles map[recording.Type]*profile.Profile, waitScale float64) {
	// Some lock is contended in every program. If that is a trifle, its share would only mislead.
	const trifle = 0.05

	var cpuTime int64
	var passesMessages bool
	if p := profiles[recording.CPU]; p != nil {
		r.add(p)
		cpuTime = p.Total("cpu")
		passesMessages = withFrame(p, isChannelOperation).Total("cpu") > cpuTime/10
	}
	if p := profiles[recording.Heap]; p != nil {
		r.add(p)
	}
	if waits := costlyWaits(kind, profiles, passesMessages); waits != nil {
		scaled := *waits
		scaled.Samples = waits.Samples.MapValues(func(_ int, value int64) int64 { return int64(float64(value) * waitScale) })
		if float64(scaled.Total("delay")) > trifle*float64(cpuTime) {
			r.add(&scaled)
		}
	}
}

// costlyWaits returns the waiting that holds up work, or nil. The block profile
// comes first, as it has the line that waits and not the one that unlocks.
// A sender that waits for room is usually the victim of a slow receiver, so outside
// services it counts only where channels also take much of the CPU.
func costlyWaits(kind recording.Kind, profiles map[recording.Type]*profile.Profile, passesMessages bool) *profile.Profile {
	for _, t := range []recording.Type{recording.Block, recording.Mutex} {
		p := profiles[t]
		if p == nil {
			continue
		}
		if t == recording.Block && kind == recording.Service {
			p = withFrame(p, showsWork)
		} else {
			p = onlyLocks(p, passesMessages)
		}
		if p.Samples.Len() > 0 {
			return p
		}
	}
	return nil
}

// onlyLocks keeps the waits for a mutex, except the testing package's. A goroutine
// that waits for a channel or a group may simply have nothing to do.
func onlyLocks(p *profile.Profile, andSends bool) *profile.Profile {
	kept := *p
	var stack []profile.LocationID
	kept.Samples = p.Samples.Filter(func(i int) bool {
		stack = p.Samples.Stack(i, stack)
		inLock := false
		for _, id := range stack {
			for _, line := range p.Locations[id].Lines {
				name := p.Functions[line.Function].Name
				if hasAnyPrefix(name, "sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).") || andSends && hasAnyPrefix(name, "runtime.chansend") {
					inLock = true
				} else if inLock {
					return packageOf(name) != "testing"
				}
			}
		}
		return false
	})
	return &kept
}

// checkRecordedSources warns of changed benchmarks, as it is their source that tells
// set-up from work, and of findings whose line numbers are no longer those of the disk.
func (a *analysis) checkRecordedSources(r *recording.Recording) {
	var outdated []string
	for _, f := range a.Findings {
		if f.source != nil && f.source.Outdated() {
			outdated = append(outdated, f.File)
		}
	}
	for _, file := range distinct(outdated) {
		a.warn("source-changed", "%s has changed since it was recorded; its lines and their numbers are shown as they were", file)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Sources)) {
		if !isTestFile(name) {
			continue
		}
		if file, err := a.finder.Open(name, srcfile.Hint{}); err == nil && file.Changed() && a.drifted[file.Path] == "" {
			a.warn("source-changed", "%s has changed since it was profiled, so set-up may be taken for work; check out the version that ran",
				DisplayPath(file.Path))
		}
	}
}

// Source returns the file that a finding quotes, or nil if that was not found or no longer fits.
func (f Finding) Source() *srcfile.File { return f.source }
