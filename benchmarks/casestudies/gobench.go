package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// benchmark is a Go benchmark that both versions of a study have.
type benchmark struct {
	name        string // without "Benchmark"
	label       string
	speedUp     float64 // the target, or 0 for none
	allocations *target // nil leaves them out of the table
}

// operation is the cost of one iteration of a benchmark.
type operation struct {
	nanoseconds, allocations float64
}

func (b benchmark) measure(ctx context.Context, l *lab, study string, tests pair[string]) error {
	results, err := takeTurns(l.rounds,
		func(program string) (operation, error) { return b.run(ctx, program, l.benchTime) },
		tests.slow, tests.fast)
	if err != nil {
		return err
	}
	times := medians(results[0], results[1], func(op operation) float64 { return op.nanoseconds })
	l.rows = append(l.rows, row{study, b.label, nanoseconds, times, gainOf(b.speedUp)})
	if b.allocations != nil {
		counts := medians(results[0], results[1], func(op operation) float64 { return op.allocations })
		l.rows = append(l.rows, row{study, b.label + ", allocations", count, counts, b.allocations})
	}
	return nil
}

func (b benchmark) run(ctx context.Context, program string, benchTime time.Duration) (operation, error) {
	cmd := exec.CommandContext(ctx, program, "-test.run=^$", "-test.bench=^Benchmark"+b.name+"$",
		"-test.benchmem", "-test.benchtime="+benchTime.String())
	output, err := cmd.CombinedOutput()
	if err != nil {
		return operation{}, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return parseOperation(string(output))
}

func parseOperation(output string) (operation, error) {
	match := regexp.MustCompile(`(?m)^Benchmark.*\s([\d.]+) ns/op.*\s(\d+) allocs/op`).FindStringSubmatch(output)
	if match == nil {
		return operation{}, fmt.Errorf("no benchmark result in %q", output)
	}
	nanos, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		return operation{}, err
	}
	allocations, err := strconv.ParseFloat(match[2], 64)
	return operation{nanos, allocations}, err
}
