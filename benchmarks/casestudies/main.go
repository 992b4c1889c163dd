// Casestudies measures the slow and the fast version of each case study under
// examples/, and prints each gain beside its target:
//
//	go run ./benchmarks/casestudies [flags] [havlak] [leftpad] [product] [useragent]
//
// The two versions take turns, so that a change in the machine's load falls on
// both. A missed target is marked, and is not an error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

type options struct {
	rounds      int
	passes      int
	benchTime   time.Duration
	loadTime    time.Duration
	connections int
}

func main() {
	var opts options
	flag.IntVar(&opts.rounds, "rounds", 3, "`number` of turns for each version; the median is reported")
	flag.IntVar(&opts.passes, "passes", 51, "`number` of passes for havlak; its targets are for 51")
	flag.DurationVar(&opts.benchTime, "benchtime", time.Second, "`time` for each Go benchmark in a turn")
	flag.DurationVar(&opts.loadTime, "loadtime", 2*time.Second, "`time` under load for each service in a turn")
	flag.IntVar(&opts.connections, "connections", 16, "`number` of keep-alive connections in the load")
	flag.Parse()
	if err := run(opts, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "casestudies:", err)
		os.Exit(1)
	}
}

func run(opts options, names []string) error {
	if min(opts.rounds, opts.passes, opts.connections) < 1 || min(opts.benchTime, opts.loadTime) <= 0 {
		return errors.New("every count and time must be above zero")
	}
	studies, err := selectStudies(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "casestudies")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	lab := &lab{options: opts, dir: dir}
	for _, s := range studies {
		fmt.Fprintln(os.Stderr, "measuring", s.name)
		if err := s.measure(ctx, lab); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return writeTable(os.Stdout, lab.rows)
}

type study struct {
	name    string
	measure func(context.Context, *lab) error
}

// selectStudies returns the named studies, or all of them for no names.
func selectStudies(names []string) ([]study, error) {
	studies := []study{
		// First, while this process is small: on Linux a child inherits its peak memory.
		{"havlak", measureHavlak},
		service{
			name:   "leftpad",
			target: "/v1/leftpad/?str=test&len=50&chr=*",
			statsd: true,
			benchmarks: []benchmark{
				{name: "Pad50", label: "padding to 50", speedUp: 20, allocations: atMost(1)},
				{name: "Metric", label: "formatting a metric", speedUp: 8, allocations: atMost(0)},
				{name: "Handler", label: "handler", speedUp: 5},
			},
		}.study(),
		service{
			name:   "product",
			target: "/product?code=AA11",
			benchmarks: []benchmark{
				{name: "Handler", label: "handler, reused request", speedUp: 4300},
				{name: "ParseAndHandle", label: "handler with parsing"},
			},
		}.study(),
		service{
			name:       "useragent",
			target:     "/",
			benchmarks: []benchmark{{name: "Handler", label: "handler", speedUp: 4, allocations: atMost(1)}},
		}.study(),
	}
	for _, name := range names {
		if !slices.ContainsFunc(studies, func(s study) bool { return s.name == name }) {
			return nil, fmt.Errorf("%q is not havlak, leftpad, product or useragent", name)
		}
	}
	return slices.DeleteFunc(studies, func(s study) bool { return len(names) > 0 && !slices.Contains(names, s.name) }), nil
}
