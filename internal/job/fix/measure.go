package fix

import (
	"cmp"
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

const noGain = "no gain was measured"

// A Gain is what a change did to one benchmark.
type Gain struct {
	Package   string  `json:"package"`
	Benchmark string  `json:"benchmark"`
	Speedup   float64 `json:"speedup"` // old time over new
	// Verdict is that on the time. Unless it is "better", the speedup may be noise.
	Verdict   compare.Verdict `json:"verdict"`
	OldNs     float64         `json:"old_ns_per_op"`
	NewNs     float64         `json:"new_ns_per_op"`
	OldAllocs float64         `json:"old_allocs_per_op"`
	NewAllocs float64         `json:"new_allocs_per_op"`
	OldBytes  float64         `json:"old_bytes_per_op"`
	NewBytes  float64         `json:"new_bytes_per_op"`

	savesMemory bool
}

// Gains are those of all benchmarks, the greatest first.
type Gains []Gain

func gainsOf(rows []compare.Row) (gains Gains) {
	for _, row := range rows {
		if row.Unit.Name != compare.Time || !(row.Ratio > 0) || math.IsInf(row.Ratio, 0) {
			continue
		}
		g := Gain{Package: row.Package, Benchmark: row.Name, Speedup: 1 / row.Ratio, Verdict: row.Verdict, OldNs: row.Old.Median, NewNs: row.New.Median}
		for _, other := range rows {
			if other.Package != row.Package || other.Name != row.Name || math.IsNaN(other.Old.Median+other.New.Median) {
				continue
			}
			switch other.Unit.Name {
			case compare.Allocs:
				g.OldAllocs, g.NewAllocs = other.Old.Median, other.New.Median
			case compare.Bytes:
				g.OldBytes, g.NewBytes = other.Old.Median, other.New.Median
			default:
				continue
			}
			g.savesMemory = g.savesMemory || other.Verdict == compare.Better
		}
		gains = append(gains, g)
	}
	rank := func(g Gain) float64 {
		switch {
		case g.Verdict == compare.Better:
			return 1 + g.Speedup
		case g.savesMemory:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(gains, func(a, b Gain) int { return cmp.Compare(rank(b), rank(a)) })
	return gains
}

func (g Gain) isSure() bool { return g.Verdict == compare.Better || g.savesMemory }

// sentence names the greatest gain.
func (gains Gains) sentence() string {
	g := gains[0]
	switch {
	case g.Verdict == compare.Better:
		return fmt.Sprintf("%s is %s faster", g.Benchmark, times(g.Speedup))
	case g.NewAllocs < g.OldAllocs:
		return fmt.Sprintf("%s goes from %s to %s allocs/op", g.Benchmark, count(g.OldAllocs), count(g.NewAllocs))
	}
	return fmt.Sprintf("%s goes from %s to %s B/op", g.Benchmark, count(g.OldBytes), count(g.NewBytes))
}

// compareWithin gives a comparison its share of what is left of the budget.
func (s *session) compareWithin(ctx context.Context, before, after *ab.Variant, quick bool) ([]compare.Row, error) {
	const least = 5 * time.Second
	budget := max(least, min(s.Budget/12, time.Until(s.deadline)))
	workload := ab.Benchmarks{Packages: s.packages, Pattern: s.Bench.Pattern, Quick: quick, Patience: capture.WithinBudget(s.Budget)}
	result, err := ab.Compare(ctx, workload, []*ab.Variant{before, after}, ab.Options{Budget: budget}, s.reporter)
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

// measure fills in what a change gains, and returns why it must be rejected, or "".
func (s *session) measure(ctx context.Context, candidate *ab.Variant, c *Change) (string, error) {
	rows, err := s.compareWithin(ctx, s.best, candidate, true)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return "the benchmarks failed: " + reason, ctx.Err()
	}
	if c.Gains = gainsOf(rows); len(c.Gains) == 0 {
		return noGain, nil
	}
	c.Speedup = &c.Gains[0].Speedup
	if i := slices.IndexFunc(rows, func(row compare.Row) bool { return row.Verdict == compare.Worse }); i >= 0 {
		row := rows[i]
		return fmt.Sprintf("%s got worse, from %s to %s in %s", row.Name,
			compare.FormatValue(row.Old.Median, row.Unit.Name), compare.FormatValue(row.New.Median, row.Unit.Name), row.Unit.Name), nil
	}
	// Fewer allocations do not make up for a time that may well be longer.
	if best := c.Gains[0]; !best.isSure() || best.Verdict != compare.Better && best.Speedup < 1/(1+compare.Tolerance) {
		return noGain, nil
	}
	return "", nil
}

// total measures all the changes together, since the errors of their own figures would multiply.
func (s *session) total(ctx context.Context) error {
	s.Changes = slices.DeleteFunc(s.Changes, func(c Change) bool { return c.Rule == "" })
	applied := slices.DeleteFunc(slices.Clone(s.Changes), func(c Change) bool { return !c.Applied })
	switch len(applied) {
	case 0:
		return nil
	case 1:
		s.Benchmarks = applied[0].Gains
	default:
		s.reporter.Doing("measuring all the changes together")
		rows, err := s.compareWithin(ctx, s.original, s.best, false)
		if err != nil {
			return err
		}
		s.Benchmarks = gainsOf(rows)
		for _, row := range rows {
			if row.Verdict == compare.Worse {
				s.Warnings.Add("worse-together", "with all the changes, %s is worse in %s, though no single change showed that", row.Name, row.Unit.Name)
			}
		}
	}
	for _, g := range s.Benchmarks {
		s.Speedup *= math.Pow(g.Speedup, 1/float64(len(s.Benchmarks)))
	}
	return nil
}
