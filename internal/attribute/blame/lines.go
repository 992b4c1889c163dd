// Package blame names the lines that are responsible for a change in a benchmark.
package blame

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
)

// FindLines names the lines responsible in the benchmarks that changed most, losses first.
func FindLines(ctx context.Context, result *ab.Result, reporter notice.Reporter) {
	const mostBenchmarks = 3
	size := func(t *ab.Trial) float64 { return math.Abs(math.Log(t.MainRow().Ratio)) }
	isUnchanged := func(t *ab.Trial) bool { return len(changedRows(t, false)) == 0 }
	changed := slices.DeleteFunc(slices.Clone(result.Trials), isUnchanged)
	slices.SortStableFunc(changed, func(a, b *ab.Trial) int {
		if a.HasLoss() == b.HasLoss() {
			return cmp.Compare(size(b), size(a))
		} else if a.HasLoss() {
			return -1
		}
		return 1
	})
	for _, t := range changed[:min(len(changed), mostBenchmarks)] {
		reporter.Doing("profiling both sides of " + t.Name)
		lines, err := responsibleLines(ctx, t)
		result.Lines = append(result.Lines, lines...)
		if err != nil {
			result.Warn("no-lines", "the lines responsible in %s are not known: %v", t.Name, err)
		} else if len(lines) == 0 {
			result.Warn("no-lines", "no line of %s changed by more than the noise of its profiles; "+
				"the change is small, spread thinly, or in waiting", t.Name)
		}
	}
}

func isChanged(row compare.Row) bool {
	return row.Verdict == compare.Better || row.Verdict == compare.Worse
}

// changedRows returns the changes that a profile can explain: one of time, and one of memory.
// The profile does not show waiting, so for a benchmark that waits it explains only the CPU time.
func changedRows(t *ab.Trial, waits bool) (rows []compare.Row) {
	times := []string{compare.Time, compare.CPU}
	if waits {
		times = times[1:]
	}
	for _, units := range [][]string{times, {compare.Bytes, compare.Allocs}} {
		isWanted := func(r compare.Row) bool { return slices.Contains(units, r.Unit.Name) && isChanged(r) }
		if i := slices.IndexFunc(t.Rows, isWanted); i >= 0 {
			rows = append(rows, t.Rows[i])
		}
	}
	return rows
}

// profilingTime gives a smaller change more samples.
func profilingTime(row compare.Row) time.Duration {
	const forTheChange, shortest, longest = 250 * time.Millisecond, 500 * time.Millisecond, 3 * time.Second
	if !isChanged(row) {
		return time.Second
	}
	return min(max(time.Duration(float64(forTheChange)/(1-min(row.Ratio, 1/row.Ratio))), shortest), longest)
}

func responsibleLines(ctx context.Context, t *ab.Trial) (lines []compare.Line, err error) {
	profiles, err := t.Profile(ctx, profilingTime(t.MainRow()))
	if err != nil {
		return nil, err
	}
	before, after := sampledIn(profiles[0]), sampledIn(profiles[1])
	for _, row := range changedRows(t, min(profiles[0].BusyPart, profiles[1].BusyPart) < 1) {
		lines = append(lines, changesIn(row, before, after)...)
	}
	for i, line := range lines {
		lines[i].File = finding.DisplayPath(filepath.Join(profiles[1].Dir, line.File))
	}
	return lines, nil
}

// A statement is known by its text, as its line may have moved. Its file is relative to the package's folder.
type statement struct{ file, function, text string }

func sampledIn(p ab.Profile) sampled {
	s := sampled{costs: map[statement]cost{}, iterations: float64(max(1, p.Recording.Benchmarks[0].Iterations))}
	costs := attribute.RecordedCosts(p.Recording)
	slices.SortFunc(costs, func(a, b attribute.Cost) int { return cmp.Compare(b.Line, a.Line) })
	for _, c := range costs {
		key := statementAt(p, c)
		sum := s.costs[key]
		sum.function, sum.line = c.Function, c.Line
		for r := range finding.ResourceCount {
			*sum.share.Of(r) += *c.Share.Of(r)
			*sum.variance.Of(r) += *c.Variance.Of(r)
		}
		s.costs[key] = sum
	}
	return s
}

func statementAt(p ab.Profile, c attribute.Cost) statement {
	path := filepath.FromSlash(c.File)
	if !filepath.IsAbs(path) { // -trimpath has put an import path for the folder
		below, _ := filepath.Rel(filepath.FromSlash(p.ImportPath), path)
		path = filepath.Join(p.Dir, below)
	}
	_, function := funcname.Split(c.Function)
	key := statement{function: function}
	key.file, _ = filepath.Rel(p.Dir, path)
	text, isEdited := p.Edits()[path]
	if !isEdited {
		text, _ = os.ReadFile(path) // without it, the function has to do
	}
	if lines := strings.Split(string(text), "\n"); 0 < c.Line && c.Line <= len(lines) {
		key.text = strings.Join(strings.Fields(lines[c.Line-1]), " ")
	}
	return key
}
