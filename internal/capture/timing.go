package capture

import (
	"context"
	"fmt"
	"time"

	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/measure"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
)

// A Timing is a run of a test binary with no profiler on.
type Timing struct {
	Results []Result
	Config  []string      // the lines of benchmark text that go above the results
	Usage   measure.Usage // of the whole process
}

// Time runs the benchmark of that full name count times, in one process.
func (b TestBinary) Time(ctx context.Context, name, benchtime string, count int) (Timing, error) {
	output, err := b.runOne(ctx, nil, name, "-test.benchmem", "-test.benchtime="+benchtime, fmt.Sprint("-test.count=", count))
	return Timing{output.results, output.config, output.usage}, err
}

// Idle starts the binary, and lets it end without a benchmark.
func (b TestBinary) Idle(ctx context.Context) (Timing, error) {
	output, err := b.run(ctx, nil)
	return Timing{Usage: output.usage}, err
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
