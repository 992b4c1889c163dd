package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/profile"
)

// A snapshot is profiles as they stand at one moment. All but that of the
// goroutines count from the start of the program.
type snapshot map[recording.Type]fetched

type fetched struct {
	*profile.Profile
	err error
}

func cumulativeTypes() []recording.Type {
	return []recording.Type{recording.Heap, recording.Block, recording.Mutex}
}

func (s *service) snapshot(ctx context.Context, types []recording.Type) snapshot {
	results := make([]fetched, len(types))
	var fetching sync.WaitGroup
	for i, t := range types {
		fetching.Go(func() {
			var parameters []string
			if t == recording.Heap {
				// The profile is as of the last collection, which may be minutes ago.
				// The server's own ?seconds= does not collect.
				parameters = collection(!s.noGC)
			}
			results[i].Profile, results[i].err = s.fetch(ctx, string(t), parameters...)
		})
	}
	fetching.Wait()
	taken := snapshot{}
	for i, t := range types {
		taken[t] = results[i]
	}
	return taken
}

// finish ends the window that began with a snapshot. cpu may be nil.
func (s *service) finish(ctx context.Context, before snapshot, cpu *profile.Profile) (*recording.Recording, error) {
	types := append(cumulativeTypes(), recording.Goroutine)
	after := s.snapshot(ctx, types)
	profiles := map[recording.Type]*profile.Profile{}
	if cpu != nil {
		profiles[recording.CPU] = cpu
	}
	var lost []string
	var cause error
	for _, t := range types {
		p, err := after[t].Profile, after[t].err
		if base, counts := before[t]; counts && err == nil {
			if err = base.err; err == nil {
				p, err = subtract(p, base.Profile)
			}
		}
		if err != nil {
			lost, cause = append(lost, string(t)), err
			continue
		}
		profiles[t] = withoutProfiler(p)
	}
	s.checkSampling(ctx, after)
	if s.noGC && profiles[recording.Heap] != nil {
		s.warn("heap-stale", "with -no-gc, the heap profile runs from the service's last collection before the window to its last one "+
			"before the end, and lacks all that was allocated since; leave -no-gc out to have it cover the window")
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case len(profiles) == 0:
		return nil, fmt.Errorf("%s: %w", s, cause)
	case cause != nil:
		s.warn("profile-missing", "there is no profile of %s: %v", strings.Join(lost, ", "), cause)
	}
	return &recording.Recording{
		Kind: recording.Service, Command: []string{s.String()}, Time: time.Now(), Profiles: profiles, Warnings: s.warnings,
	}, nil
}

var errOtherProcess = errors.New("its counts went down, so the service restarted or the address has several processes behind it; give the address of one")

// subtract returns what happened between two readings of a profile. The memory
// in use is no running count, and stays as it was at the end.
func subtract(after, before *profile.Profile) (*profile.Profile, error) {
	negated := *before
	negated.Samples = before.Samples.MapValues(func(t int, value int64) int64 {
		if strings.HasPrefix(before.SampleTypes[t].Name, "inuse_") {
			return 0
		}
		return -value
	})
	delta, err := profile.Merge(after, &negated)
	if err != nil {
		return nil, err
	}
	for i := range delta.Samples.Len() {
		if delta.Samples.Value(i, 0) < 0 {
			return nil, errOtherProcess
		}
	}
	delta.TimeNanos, delta.DurationNanos = before.TimeNanos, max(0, after.TimeNanos-before.TimeNanos)
	if delta.TypeIndex("alloc_space") >= 0 {
		delta.DefaultSampleType = "alloc_space"
	}
	return delta, nil
}

// withoutProfiler drops the samples that are there only because we asked for profiles.
// They would be charged to whatever middleware of the user's the handlers run under.
func withoutProfiler(p *profile.Profile) *profile.Profile {
	profiler := make([]bool, len(p.Functions))
	for i, f := range p.Functions {
		profiler[i] = isProfiler(f.Name)
	}
	if !slices.Contains(profiler, true) {
		return p
	}
	observes := make([]bool, len(p.Locations))
	for i, location := range p.Locations {
		observes[i] = slices.ContainsFunc(location.Lines, func(l profile.Line) bool { return profiler[l.Function] })
	}
	var stack []profile.LocationID
	kept := *p
	kept.Samples = p.Samples.Filter(func(i int) bool {
		stack = p.Samples.Stack(i, stack)
		return !slices.ContainsFunc(stack, func(id profile.LocationID) bool { return observes[id] })
	})
	return &kept
}

func isProfiler(function string) bool {
	// The rest of runtime/pprof and runtime/trace, such as Do, wraps the user's own work.
	if strings.HasPrefix(function, "runtime.trace") { // the tracer's, but for the unwinder
		return !strings.HasPrefix(function, "runtime.traceback")
	}
	return funcname.HasPrefix(function,
		"net/http/pprof.", "runtime/pprof.profileWriter", "runtime/pprof.(*Profile).WriteTo",
		"runtime/trace.Start.", "runtime/trace.(*traceMultiplexer)", "runtime.(*traceAdvancerState)",
	)
}

// checkSampling warns of the profiles that are empty because they are switched off.
func (s *service) checkSampling(ctx context.Context, after snapshot) {
	isEmpty := func(t recording.Type) bool { return after[t].err == nil && after[t].Samples.Len() == 0 }

	var where string
	if s.isTraced {
		where = " outside requests"
	}
	// No handler tells the block rate, but any server that samples has waited for something.
	if isEmpty(recording.Block) {
		s.warn("block-sampling-off", "block sampling is off, so waits%s are not shown; "+
			"call runtime.SetBlockProfileRate(100_000) as the service starts", where)
	}
	if isEmpty(recording.Mutex) {
		if period, err := s.readSamplingPeriod(ctx); err == nil && period == 0 {
			s.warn("mutex-sampling-off", "mutex sampling is off, so lock holders%s are not shown; "+
				"call runtime.SetMutexProfileFraction(10) as the service starts", where)
		}
	}
}
