package fix

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

const (
	noGain     = "no gain was measured"
	notDecided = "not decided, as the runs were too noisy to show a gain or to rule one out"
)

// usualShare is the part of the budget that a comparison gets at first.
func (s *session) usualShare() time.Duration {
	const least = 5 * time.Second
	return max(least, min(s.Budget/12, time.Until(s.deadline)))
}

func (s *session) compare(ctx context.Context, before, after *ab.Variant, budget time.Duration,
	quick bool) ([]compare.Row, error) {
	workload := ab.Benchmarks{Packages: s.packages, Pattern: s.Bench.Pattern, Quick: quick}
	workload.Patience = capture.WithinBudget(s.Budget)
	result, err := ab.Compare(ctx, workload, []*ab.Variant{before, after}, ab.Options{Budget: budget}, s.reporter)
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

// measure fills in what a change gains, and returns why it must be rejected, or "".
func (s *session) measure(ctx context.Context, candidate *ab.Variant, budget time.Duration, c *Change) (string, error) {
	rows, err := s.compare(ctx, s.best, candidate, budget, true)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return "the benchmarks failed: " + reason, ctx.Err()
	}
	return c.judge(rows), nil
}

func (c *Change) judge(rows []compare.Row) (objection string) {
	if c.Gains = gainsOf(rows); len(c.Gains) == 0 {
		return noGain
	}
	c.Speedup = &c.Gains[0].Speedup
	if i := slices.IndexFunc(rows, func(row compare.Row) bool { return row.Verdict == compare.Worse }); i >= 0 {
		row, unit := rows[i], rows[i].Unit.Name
		return fmt.Sprintf("%s got worse, from %s to %s in %s",
			row.Name, compare.FormatValue(row.Old.Median, unit), compare.FormatValue(row.New.Median, unit), unit)
	}
	switch {
	case c.Gains[0].isSure():
		return ""
	case slices.ContainsFunc(c.Gains, Gain.mayBeFaster):
		c.Undecided = true
		return notDecided
	}
	return noGain
}

// total measures all the changes together, since the errors of their own figures would multiply.
func (s *session) total(ctx context.Context) error {
	s.Changes = slices.DeleteFunc(s.Changes, func(c Change) bool { return c.Rule == "" })
	var applied []*Change
	for i := range s.Changes {
		if s.Changes[i].Applied {
			applied = append(applied, &s.Changes[i])
		}
	}
	switch len(applied) {
	case 0:
		return nil
	case 1:
		s.Benchmarks = applied[0].Gains
	default:
		s.reporter.Doing("measuring all the changes together")
		rows, err := s.compare(ctx, s.original, s.best, s.usualShare(), false)
		if err != nil {
			return err
		}
		s.Benchmarks = gainsOf(rows)
		s.Benchmarks.reconcileWith(applied)
		for _, row := range rows {
			if row.Verdict == compare.Worse {
				s.Warnings.Add("worse-together", "with all the changes, %s is worse in %s, though no single change showed that",
					row.Name, row.Unit.Name)
			}
		}
	}
	for _, g := range s.Benchmarks {
		s.Speedup *= math.Pow(g.Speedup, 1/float64(len(s.Benchmarks)))
	}
	return nil
}

// reconcileWith brings the totals and the changes that they are of into agreement.
func (gains Gains) reconcileWith(changes []*Change) {
	for i := range gains {
		total := &gains[i]
		var steps []*Gain
		for _, c := range changes {
			isOfIt := func(g Gain) bool { return g.Package == total.Package && g.Benchmark == total.Benchmark }
			if j := slices.IndexFunc(c.Gains, isOfIt); j >= 0 {
				steps = append(steps, &c.Gains[j])
			}
		}
		if len(steps) > 0 {
			reconcile(total, steps)
		}
	}
	gains.sort()
	for _, c := range changes {
		c.Gains.sort()
		c.giveReason()
	}
}
