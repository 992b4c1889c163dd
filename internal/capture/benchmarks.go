// Package capture measures Go code and returns its profiles.
package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hotpath/internal/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/term"
)

// A Benchmark is one benchmark, or one sub-benchmark, with its profiles.
type Benchmark struct {
	Package string
	Result
	// The profiles cover the whole process: also package initialisation, set-up,
	// and the rounds in which the number of iterations was found.
	CPU, Heap *profile.Profile
}

// BenchOptions says which benchmarks to run, with the meanings of go test's flags.
type BenchOptions struct {
	Pattern string // -bench
	Time    string // -benchtime; "" suits it to the number of benchmarks
}

// ErrNoBenchmarks is the error for packages without a benchmark.
var ErrNoBenchmarks = errors.New("no benchmarks")

// Benchmarks builds each package's test binary once, and runs each benchmark in
// a process of its own. That is the only way to keep their profiles apart:
// a heap profile has no labels, and the collector's samples no benchmark.
func Benchmarks(ctx context.Context, packages []gotool.Package, options BenchOptions, console *term.Console) ([]Benchmark, error) {
	scratch, err := os.MkdirTemp("", "hotpath-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return nil, err
	}

	type job struct {
		binary testBinary
		name   string
	}
	var jobs []job
	var binaries []testBinary
	for i, p := range packages {
		if !mayHaveBenchmarks(p) {
			continue
		}
		console.Doing("building " + p.ImportPath)
		binary := testBinary{p, filepath.Join(scratch, fmt.Sprintf("%d.test.exe", i))}
		if err := p.BuildTest(ctx, binary.path); err != nil {
			return nil, fmt.Errorf("%s does not build with its tests; mend this first:\n%w", p.ImportPath, err)
		}
		console.Doing("trying the benchmarks of " + p.ImportPath)
		names, err := binary.discover(ctx, options.Pattern)
		if err != nil {
			return nil, err
		}
		binaries = append(binaries, binary)
		for _, name := range names {
			jobs = append(jobs, job{binary, name})
		}
	}
	if len(jobs) == 0 {
		return nil, whyNothingRan(ctx, binaries, options.Pattern)
	}

	if options.Time == "" {
		options.Time = suitableTime(len(jobs)).String()
	}
	var benchmarks []Benchmark
	for i, job := range jobs {
		console.Doing(fmt.Sprintf("running %s (%d of %d)", job.name, i+1, len(jobs)))
		benchmark, err := job.binary.profile(ctx, job.name, options.Time)
		if errors.Is(err, errDidNotRun) && len(jobs) > 1 {
			console.Warn(err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		benchmarks = append(benchmarks, benchmark)
	}
	return benchmarks, nil
}

// mayHaveBenchmarks saves building the tests of a package that plainly has none.
func mayHaveBenchmarks(p gotool.Package) bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || bytes.Contains(text, []byte("Benchmark"))
	})
}

// suitableTime gives a lone benchmark the time for a few hundred CPU samples,
// and keeps a package with hundreds from taking many minutes.
func suitableTime(benchmarks int) time.Duration {
	n := time.Duration(benchmarks)
	each := min(max(3*time.Second/n, time.Second), 20*time.Second/n)
	return max(each, 100*time.Millisecond).Round(time.Millisecond)
}
