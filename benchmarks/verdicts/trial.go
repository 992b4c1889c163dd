package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"example.com/hotpath/internal/measure/stats"
)

// A trial is a change whose effect is known.
type trial struct {
	name               string
	passes, benchmarks int // of the first benchmark, in place of 100; and how many there are
	times, peerTimes   int
	target             string
	isMet              func(ours, theirs tally) bool
}

func trials() []trial {
	return []trial{
		{"The same work", 100, 1, 50, 4, "at most 1 false in 100; `same` in 9 of 10", func(ours, _ tally) bool {
			return 100*ours.wrong <= ours.tries && 10*ours.first["same"] >= 9*ours.tries
		}},
		{"3% more work", 103, 1, 10, 2, "`worse` in 9 of 10", func(ours, _ tally) bool {
			return 10*ours.first["worse"] >= 9*ours.tries
		}},
		{"10% more work", 110, 1, 10, 2, "always `worse`, in a quarter of the time", func(ours, theirs tally) bool {
			return ours.first["worse"] == ours.tries && stats.Median(ours.seconds) <= stats.Median(theirs.seconds)/4
		}},
		{"2x", 200, 1, 10, 1, "never `unsure`", func(ours, _ tally) bool { return ours.first["worse"] == ours.tries }},
		{"One of 100 does 8% more", 108, 100, 1, 0, "found, and no other accused", func(ours, _ tally) bool {
			return ours.first["worse"] == ours.tries && ours.wrong == 0
		}},
	}
}

// An outcome is the verdict on each benchmark's time, and how long it took to get them.
type outcome struct {
	verdicts map[string]string
	seconds  float64
}

// A tally is the outcomes of one tool in a trial.
type tally struct {
	tries   int
	first   map[string]int // the verdicts on the first benchmark
	wrong   int            // those on any benchmark that claim a change that there is not
	seconds []float64
}

func (all *tally) add(ctx context.Context, l lab, tool string, judge judge) error {
	o, err := l.try(ctx, judge)
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	for name, verdict := range o.verdicts {
		if verdict == "better" || verdict == "worse" && (name != "Total0" || l.passes == 100) {
			all.wrong++
		}
	}
	all.first[o.verdicts["Total0"]]++
	all.tries, all.seconds = all.tries+1, append(all.seconds, o.seconds)
	log.Printf("%d passes, %s %d: %s in %.1f s; %d false so far",
		l.passes, tool, all.tries, o.verdicts["Total0"], o.seconds, all.wrong)
	return nil
}

func (all tally) cells() string {
	if all.tries == 0 {
		return "not run | "
	}
	var counts []string
	for _, verdict := range []string{"worse", "same", "unsure", "better"} {
		if n := all.first[verdict]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d `%s`", n, verdict))
		}
	}
	return fmt.Sprintf("%s; %d false | %.1f s", strings.Join(counts, ", "), all.wrong, stats.Median(all.seconds))
}

// run tries a change again and again, and returns its row.
func (t trial) run(ctx context.Context, l lab) (string, error) {
	ours, theirs := tally{first: map[string]int{}}, tally{first: map[string]int{}}
	for i := range t.times {
		if err := ours.add(ctx, l, "hotpath", lab.hotpath); err != nil {
			return "", err
		}
		for theirs.tries < (i+1)*t.peerTimes/t.times { // spread out, so that both meet the same weather
			if err := theirs.add(ctx, l, "benchstat", lab.benchstat); err != nil {
				return "", err
			}
		}
	}
	target, code := t.target, "computes"
	if !t.isMet(ours, theirs) {
		target = "**" + target + ": missed**"
	}
	if l.allocates {
		code = "allocates"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", t.name, code, ours.cells(), theirs.cells(), target), nil
}
