package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/hotpath/internal/measure/stats"
)

// A trial is a change whose effect is known.
type trial struct {
	name, flag       string
	change           change
	unit             string // in which it is worse, or "" for none
	times, peerTimes int
	budget           time.Duration
}

// An outcome is the verdict for each unit, and how long it took to get them.
type outcome struct {
	verdicts map[string]string
	seconds  float64
}

// isHit reports whether the outcome has the verdict that the trial counts: the
// right one where there is a change, and a false one, in any unit, where there is none.
func (o outcome) isHit(t trial) bool {
	for unit, verdict := range o.verdicts {
		if t.unit == "" && (verdict == "better" || verdict == "worse") || unit == t.unit && verdict == "worse" {
			return true
		}
	}
	return false
}

type tally []outcome

func (all *tally) add(ctx context.Context, t trial, tool string, judge func(context.Context, trial) (map[string]string, error)) error {
	start := time.Now()
	verdicts, err := judge(ctx, t)
	if err != nil {
		return fmt.Errorf("%s, with %s: %w", t.name, tool, err)
	}
	*all = append(*all, outcome{verdicts, time.Since(start).Seconds()})
	log.Printf("%s, %s %d: %v in %.1f s", t.name, tool, len(*all), verdicts, time.Since(start).Seconds())
	return nil
}

func (all tally) hits(t trial) (n int) {
	for _, o := range all {
		if o.isHit(t) {
			n++
		}
	}
	return n
}

func (all tally) seconds() float64 {
	var times []float64
	for _, o := range all {
		times = append(times, o.seconds)
	}
	return stats.Median(times)
}

func (all tally) cells(t trial) string {
	counted := "`worse`"
	if len(all) == 0 {
		return "not run | "
	} else if t.unit == "" {
		counted = "false"
	}
	return fmt.Sprintf("%d %s in %d | %.1f s", all.hits(t), counted, len(all), all.seconds())
}

func (t trial) target(ours, theirs tally) string {
	hits, n := ours.hits(t), len(ours)
	text, isMet := "always", hits == n
	switch t.flag {
	case "same":
		text, isMet = "at most 1 in 50", 50*hits <= n
	case "more":
		text, isMet = "at least 9 in 10", 10*hits >= 9*n
	case "double":
		text = "under a quarter of the time"
		if len(theirs) > 0 {
			part := ours.seconds() / theirs.seconds()
			text, isMet = fmt.Sprintf("%s (%.2f)", text, part), isMet && part < 0.25
		}
	}
	if !isMet {
		return "**" + text + ", missed**"
	}
	return text
}
