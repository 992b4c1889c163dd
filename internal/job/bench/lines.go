// Package bench names the lines that are responsible for a change in a benchmark.
package bench

import (
	"cmp"
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/recording"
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
	changed := slices.DeleteFunc(slices.Clone(result.Trials), func(t *ab.Trial) bool { return len(changedRows(t)) == 0 })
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
			result.Warn("no-lines", "no line stands out in the profiles of %s; its change is spread thinly, or is in waiting", t.Name)
		}
	}
}

func isChanged(row compare.Row) bool {
	return row.Verdict == compare.Better || row.Verdict == compare.Worse
}

// changedRows returns the changes that a profile can explain: one of time, and one of memory.
func changedRows(t *ab.Trial) (rows []compare.Row) {
	for _, units := range [][]string{{compare.Time, compare.CPU}, {compare.Bytes, compare.Allocs}} {
		if i := slices.IndexFunc(t.Rows, func(r compare.Row) bool { return slices.Contains(units, r.Unit.Name) && isChanged(r) }); i >= 0 {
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
	before, after := newSideProfile(profiles[0]), newSideProfile(profiles[1])
	for _, row := range changedRows(t) {
		lines = append(lines, changesIn(row, before, after)...)
	}
	for i, line := range lines {
		lines[i].File = finding.DisplayPath(filepath.Join(after.Dir, line.File))
	}
	return lines, nil
}

// A sideProfile is what the statements of one side cost.
type sideProfile struct {
	ab.Profile
	costs                   map[statement]attribute.Cost
	cpuSamples, heapSamples float64
}

// A statement is known by its text, as its line may have moved. Its file is relative to the package's folder.
type statement struct{ file, function, text string }

func newSideProfile(p ab.Profile) *sideProfile {
	s, recorded := &sideProfile{Profile: p}, p.Recording
	cpu, heap := recorded.Profiles[recording.CPU], recorded.Profiles[recording.Heap]
	s.cpuSamples, s.heapSamples = float64(cpu.Total("samples")), float64(heap.Total("alloc_space"))/float64(max(1, heap.Period))

	costs := attribute.RecordedCosts(recorded)
	slices.SortFunc(costs, func(a, b attribute.Cost) int { return cmp.Compare(b.Line, a.Line) })
	s.costs = map[statement]attribute.Cost{}
	for _, c := range costs {
		key := s.statementAt(c)
		same := s.costs[key].Share
		c.Share.CPU, c.Share.AllocBytes, c.Share.AllocObjects = c.Share.CPU+same.CPU, c.Share.AllocBytes+same.AllocBytes, c.Share.AllocObjects+same.AllocObjects
		s.costs[key] = c
	}
	return s
}

// estimate returns a statement's part of a total, and the variance that sampling gives it.
func (s *sideProfile) estimate(key statement, unit string, total float64) (value, variance float64) {
	share, samples := s.costs[key].Share.CPU, s.cpuSamples
	switch unit {
	case compare.Time:
		total *= s.BusyPart // the profile does not show waiting
	case compare.Bytes:
		share, samples = s.costs[key].Share.AllocBytes, s.heapSamples
	case compare.Allocs:
		share, samples = s.costs[key].Share.AllocObjects, s.heapSamples
	}
	return share * total, share * max(0, 1-share) * total * total / max(1, samples)
}

// changesIn returns the statements whose cost moved by a good part of the row's change.
func changesIn(row compare.Row, before, after *sideProfile) (lines []compare.Line) {
	const mostLines, leastPart, leastDeviations = 6, 0.1, 1.5
	all := maps.Clone(before.costs)
	maps.Copy(all, after.costs)
	for key, c := range all {
		oldCost, oldVariance := before.estimate(key, row.Unit.Name, row.Old.Median)
		newCost, newVariance := after.estimate(key, row.Unit.Name, row.New.Median)
		moved := math.Abs(newCost - oldCost)
		if moved > leastPart*math.Abs(row.New.Median-row.Old.Median) && moved > leastDeviations*math.Sqrt(oldVariance+newVariance) {
			_, inNew := after.costs[key]
			lines = append(lines, compare.Line{
				Package: row.Package, Benchmark: row.Name, File: key.file, Line: c.Line, InOld: !inNew,
				Function: c.Function, Text: key.text, Unit: row.Unit.Name, Old: oldCost, New: newCost,
			})
		}
	}
	slices.SortFunc(lines, func(a, b compare.Line) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return lines[:min(len(lines), mostLines)]
}

func (s *sideProfile) statementAt(c attribute.Cost) statement {
	path := filepath.FromSlash(c.File)
	if !filepath.IsAbs(path) { // -trimpath has put an import path for the folder
		below, _ := filepath.Rel(filepath.FromSlash(s.ImportPath), path)
		path = filepath.Join(s.Dir, below)
	}
	_, function := funcname.Split(c.Function)
	key := statement{function: function}
	key.file, _ = filepath.Rel(s.Dir, path)
	text, isEdited := s.Edits()[path]
	if !isEdited {
		text, _ = os.ReadFile(path) // without it, the function has to do
	}
	if lines := strings.Split(string(text), "\n"); 0 < c.Line && c.Line <= len(lines) {
		key.text = strings.Join(strings.Fields(lines[c.Line-1]), " ")
	}
	return key
}
