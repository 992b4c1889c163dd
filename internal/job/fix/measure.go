package fix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/compare"
)

const (
	noGain     = "no gain was measured"
	notDecided = "not decided, as the runs were too noisy to show a gain or to rule one out"
)

// A verdict is what a comparison makes of some steps.
type verdict struct {
	gains       Gains
	objection   string // or ""
	isHarmless  bool   // the objection is only that they gain too little
	isUndecided bool
}

// usualShare is the part of the budget that a comparison gets at first.
func (s *session) usualShare() time.Duration {
	const least = 5 * time.Second
	return max(least, min(s.Budget/12, time.Until(s.deadline)))
}

func (s *session) compare(ctx context.Context, before, after *ab.Variant, a attempt) (*ab.Result, error) {
	variants := []*ab.Variant{before, after}
	return ab.Compare(ctx, s.workload.timing(a), variants, ab.Options{Budget: a.budget}, s.reporter)
}

func (s *session) measure(ctx context.Context, candidate *ab.Variant, steps []*step, a attempt) (verdict, error) {
	// Each of several changes has to pay for its lines, and what each gains is not known.
	longest := slices.MaxFunc(steps, func(a, b *step) int { return cmp.Compare(a.addedLines(), b.addedLines()) })
	if longest.mayPayInTime(steps[0].candidate.mostGain()) { // if not, the counts say all
		a.leastSaving = longest.neededMemory()
	}
	result, err := s.compare(ctx, s.best, candidate, a)
	if err != nil { // the checks have the better words for code that is broken
		reason, checkErr := s.check(ctx, steps)
		return verdict{objection: cmp.Or(reason, untimed(err))}, checkErr
	}
	for _, output := range result.Outputs {
		if output.Verdict == compare.Differs {
			return verdict{objection: "the program's " + string(output.Stream) + " would differ"}, nil
		} else if output.Verdict == compare.Varies && output.Stream != compare.Stderr {
			s.Warnings.Add("output-varies", "the program's %s varies from run to run, so only the rest of it was compared",
				output.Stream)
		}
	}
	return judge(result.Rows, longest), nil
}

// untimed is the objection to steps whose comparison has failed. Its advice is for code that the user has.
func untimed(err error) string {
	complaint, output, hasOutput := strings.Cut(err.Error(), "\n")
	complaint, _, _ = strings.Cut(complaint, "; ")
	if hasOutput {
		complaint += ": " + firstComplaint(output)
	}
	return "it could not be timed: " + complaint
}

func judge(rows []compare.Row, longest *step) verdict {
	v := verdict{gains: gainsOf(rows), objection: noGain, isHarmless: true}
	if loss := loss(rows); loss != "" {
		return verdict{gains: v.gains, objection: loss}
	}
	pays := func(g Gain) bool { return g.pays(longest.neededTime(), longest.neededMemory()) }
	switch {
	case slices.ContainsFunc(v.gains, pays):
		v.objection, v.isHarmless = "", false
	case slices.ContainsFunc(v.gains, func(g Gain) bool { return g.mayBeFaster(longest.neededTime()) }):
		v.objection, v.isUndecided = notDecided, true
	case len(v.gains) > 0 && v.gains[0].isSure():
		v.objection = longest.tooLittle(v.gains.sentence())
	}
	return v
}

// loss describes the first row that has got worse, or returns "".
func loss(rows []compare.Row) string {
	i := slices.IndexFunc(rows, isLoss)
	if i < 0 {
		return ""
	}
	row, unit := rows[i], rows[i].Unit.Name
	return fmt.Sprintf("%s got worse, from %s to %s in %s",
		row.Name, compare.FormatValue(row.Old.Median, unit), compare.FormatValue(row.New.Median, unit), unit)
}

// isLoss lets a program's peak of memory move a little, as that follows the times of its collections.
// Bytes and allocations are exact, so they show a rise that is too small to count as a gain if it were a fall.
func isLoss(row compare.Row) bool {
	const slack = 1.2
	switch row.Unit.Name {
	case compare.UserTime, compare.SystemTime:
		return false
	case compare.PeakBytes:
		return row.Verdict == compare.Worse && row.Low > slack
	case compare.Bytes, compare.Allocs:
		return row.Verdict == compare.Worse && row.New.Median > row.Old.Median*(1+leastGain)
	}
	return row.Verdict == compare.Worse
}

// A wholeResult is a comparison of all the workload, with the steps up to one and with none.
type wholeResult struct {
	last *step
	rows []compare.Row
}

// lossOf runs the benchmarks that some steps were not measured on, and says which has got worse, or returns "".
func (s *session) lossOf(ctx context.Context, steps []*step) (string, error) {
	if !slices.ContainsFunc(steps, func(st *step) bool { return st.isPartial }) {
		return "", nil
	}
	first, last := steps[0], steps[len(steps)-1]
	before, after := s.original, s.best
	if len(first.before) > 0 {
		before = s.workload.variant("before", first.before)
		defer before.Close()
	}
	if !reflect.DeepEqual(last.after, s.edits) {
		after = s.workload.variant("after", last.after)
		defer after.Close()
	}
	s.reporter.Doing("measuring the changes on all the benchmarks")
	result, err := s.compare(ctx, before, after, attempt{budget: s.usualShare(), isQuick: true})
	if err != nil {
		return untimed(err), ctx.Err()
	} else if before == s.original {
		s.whole = &wholeResult{last, result.Rows}
	}
	return loss(result.Rows), nil
}

// total measures all the changes together, since the errors of their own figures would multiply.
func (s *session) total(ctx context.Context) error {
	var groups [][]*step
	for _, st := range s.applied {
		if st == st.group[0] {
			groups = append(groups, st.group)
		}
	}
	switch {
	case len(groups) == 0:
		return nil
	case len(groups) == 1 && !groups[0][0].isPartial:
		s.Benchmarks = groups[0][0].Gains
	default:
		if last := s.applied[len(s.applied)-1]; s.whole == nil || s.whole.last != last {
			s.reporter.Doing("measuring all the changes together")
			result, err := s.compare(ctx, s.original, s.best, attempt{budget: s.usualShare(), isQuick: true})
			if err != nil {
				return err
			}
			s.whole = &wholeResult{last, result.Rows}
		}
		s.Benchmarks = gainsOf(s.whole.rows)
		s.Benchmarks.reconcileWith(groups)
		if loss := loss(s.whole.rows); loss != "" {
			s.Warnings.Add("worse-together", "with all the changes, %s, though no single change showed that", loss)
		}
	}
	for _, g := range s.Benchmarks {
		s.Speedup *= math.Pow(g.Speedup, 1/float64(len(s.Benchmarks)))
	}
	return nil
}

// reconcileWith brings the totals and the changes that they are of into agreement, where each has a figure.
func (gains Gains) reconcileWith(groups [][]*step) {
	for i := range gains {
		total := &gains[i]
		var steps []*Gain
		for _, group := range groups {
			isOfIt := func(g Gain) bool { return g.Package == total.Package && g.Benchmark == total.Benchmark }
			if j := slices.IndexFunc(group[0].Gains, isOfIt); j >= 0 {
				steps = append(steps, &group[0].Gains[j])
			}
		}
		if len(steps) == len(groups) {
			reconcile(total, steps)
		}
	}
	gains.sort()
	for _, group := range groups {
		group[0].Gains.sort()
		for _, st := range group {
			copy(st.Gains, group[0].Gains)
			st.giveReason()
		}
	}
}
