package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/measure/stats"
)

// lab builds the programs and collects the results.
type lab struct {
	options
	dir  string // temporary
	rows []row
}

// pair holds something for each version of a study.
type pair[T any] struct {
	slow, fast T
}

// build compiles both versions of a study with a go command such as "build" or
// "test -c", and returns the paths of the programs.
func (l *lab) build(ctx context.Context, study string, command ...string) (pair[string], error) {
	path := func(version string) string {
		return filepath.Join(l.dir, study+"-"+version+"-"+command[0]+".exe")
	}
	for _, version := range []string{"slow", "fast"} {
		pkg := "example.com/hotpath/examples/" + study + "/" + version
		args := slices.Concat(command, []string{"-buildvcs=false", "-o", path(version), pkg})
		if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
			return pair[string]{}, fmt.Errorf("building %s: %w\n%s", pkg, err, output)
		}
	}
	return pair[string]{path("slow"), path("fast")}, nil
}

// takeTurns measures every subject once in each round, and returns the results
// by subject. Each round starts with another subject, so none is always first.
func takeTurns[S, R any](rounds int, measure func(S) (R, error), subjects ...S) ([][]R, error) {
	results := make([][]R, len(subjects))
	for round := range rounds {
		for turn := range subjects {
			i := (round + turn) % len(subjects)
			result, err := measure(subjects[i])
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], result)
		}
	}
	return results, nil
}

// medians returns the median of one figure for each version.
func medians[R any](slow, fast []R, figure func(R) float64) pair[float64] {
	median := func(results []R) float64 {
		values := make([]float64, len(results))
		for i, result := range results {
			values[i] = figure(result)
		}
		return stats.Median(values)
	}
	return pair[float64]{median(slow), median(fast)}
}
