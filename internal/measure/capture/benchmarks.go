// Package capture measures Go code and returns its profiles.
package capture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// A Benchmark is one benchmark, or one sub-benchmark, with its profiles.
type Benchmark struct {
	Package string
	Result
	// The profiles cover the whole process: also package initialisation, set-up,
	// and the rounds in which the number of iterations was found.
	CPU, Heap *profile.Profile
	// Waiting has the block, mutex and goroutine profiles, as far as they were
	// taken. They are of a separate run of WaitIterations.
	Waiting        map[recording.Type]*profile.Profile
	WaitIterations int64

	binary string
	config []string
}

// BenchOptions says which benchmarks to run, with the meanings of go test's flags.
type BenchOptions struct {
	Pattern string // -bench
	Time    string // -benchtime; "" suits it to the number of benchmarks
	Trace   bool   // also trace them, in a run of its own
	// MayTrace does so only if they mostly wait.
	MayTrace bool
	// Brief halves the time that suits the benchmarks, for those who profile again and again.
	Brief bool
	// EveryProfile takes the profiles of waiting also where nothing seems to wait.
	EveryProfile bool
	// Budget, if not 0, is the -budget of a job that has one. It bounds the wait for a result.
	Budget time.Duration
}

// ErrNoBenchmarks is the error for packages without a benchmark.
var ErrNoBenchmarks = errors.New("no benchmarks")

// RecordBenchmarks builds each package's test binary once, and runs each benchmark
// in a process of its own. That is the only way to keep their profiles apart: a
// heap profile has no labels, and the collector's samples no benchmark. The
// recording has one profile of each type, with labels to tell the benchmarks apart.
func RecordBenchmarks(ctx context.Context, packages []gotool.Package, options BenchOptions, reporter notice.Reporter) (_ *recording.Recording, err error) {
	r := &recording.Recording{Kind: recording.Benchmarks, Time: time.Now(), Profiles: map[recording.Type]*profile.Profile{}}
	defer closeOnError(r, &err)
	s := suite{BenchOptions: options, reporter: reporter, recording: r}
	benchmarks, err := s.run(ctx, packages)
	if err != nil {
		return nil, err
	}
	return r, record(ctx, r, packages, benchmarks)
}

// record adds the profiles and results of benchmarks to a recording.
func record(ctx context.Context, r *recording.Recording, packages []gotool.Package, benchmarks []Benchmark) (err error) {
	parts := map[recording.Type][]*profile.Profile{}
	var config []string
	for _, b := range benchmarks {
		result := recording.Benchmark{
			Package: b.Package, Name: b.Name, Iterations: b.Iterations, WaitIterations: b.WaitIterations,
			NsPerOp: b.NsPerOp, BytesPerOp: b.BytesPerOp, AllocsPerOp: b.AllocsPerOp,
		}
		r.Benchmarks = append(r.Benchmarks, result)
		profiles := map[recording.Type]*profile.Profile{recording.CPU: b.CPU, recording.Heap: b.Heap}
		maps.Copy(profiles, b.Waiting)
		for t, p := range profiles {
			parts[t] = append(parts[t], result.Mark(ofBinary(p, b.binary)))
		}
		if !slices.Equal(config, b.config) {
			config = b.config
			r.BenchText = fmt.Appendln(r.BenchText, strings.Join(config, "\n"))
		}
		r.BenchText = fmt.Appendln(r.BenchText, b.Line)
	}
	for t, profiles := range parts {
		if r.Profiles[t], err = profile.Merge(profiles...); err != nil {
			return fmt.Errorf("adding up the %s profiles: %w", t, err)
		}
	}
	describe(ctx, r, packages)
	return ctx.Err()
}

// Record takes the CPU and heap profiles of the benchmark of that full name.
func (b TestBinary) Record(ctx context.Context, name, benchtime string) (*recording.Recording, error) {
	r := &recording.Recording{Kind: recording.Benchmarks, Time: time.Now(), Profiles: map[recording.Type]*profile.Profile{}}
	benchmark, err := b.profile(ctx, name, benchtime)
	if err != nil {
		return nil, err
	}
	b.markSetUp(ctx, &benchmark)
	return r, record(ctx, r, []gotool.Package{b.Package}, []Benchmark{benchmark})
}
