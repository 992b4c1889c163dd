package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/compare"
	"example.com/hotpath/internal/explain"
	"example.com/hotpath/internal/stats"
)

// findLines names the lines responsible in the benchmarks that changed most.
func (m *measurement) findLines(ctx context.Context) {
	const mostBenchmarks = 3
	size := func(b *benchmark) float64 { return math.Abs(math.Log(b.mainRow().Ratio)) }
	urgency := func(b *benchmark) int {
		if b.has(compare.Worse) {
			return 1
		}
		return 0
	}
	changed := slices.DeleteFunc(slices.Clone(m.benchmarks), func(b *benchmark) bool { return len(b.changedRows()) == 0 })
	slices.SortStableFunc(changed, func(a, b *benchmark) int {
		return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(size(b), size(a)))
	})
	for _, b := range changed[:min(len(changed), mostBenchmarks)] {
		m.console.Doing("profiling both sides of " + b.name)
		lines, err := b.responsibleLines(ctx, profilingTime(b.mainRow()))
		if m.Result.Lines = append(m.Result.Lines, lines...); err != nil {
			m.Warn("no-lines", "the lines responsible in %s are not known: %v", b.name, err)
		}
	}
}

// changedRows returns the changes that a profile can explain.
func (b *benchmark) changedRows() (rows []compare.Row) {
	for _, units := range [][]string{{compare.Time, compare.CPU}, {compare.Allocs, compare.Bytes}} {
		if i := slices.IndexFunc(b.rows, func(r compare.Row) bool {
			return slices.Contains(units, r.Unit.Name) && (r.Verdict == compare.Better || r.Verdict == compare.Worse)
		}); i >= 0 {
			rows = append(rows, b.rows[i])
		}
	}
	return rows
}

// samplePeriod is that of the CPU profiler.
const samplePeriod = 10 * time.Millisecond

// profilingTime gives a smaller change more samples.
func profilingTime(row compare.Row) time.Duration {
	const samplesOfChange, shortest, longest = 30, 600 * time.Millisecond, 3 * time.Second
	if row.Verdict != compare.Better && row.Verdict != compare.Worse {
		return time.Second
	}
	part := 1 - min(row.Ratio, 1/row.Ratio)
	return min(max(time.Duration(samplesOfChange/part)*samplePeriod, shortest), longest)
}

// A statement is known by its text, as its line may have moved.
type statement struct{ file, function, text string }

// A cost is what a statement costs on one side.
type cost struct {
	line  int
	share explain.Share
}

func (b *benchmark) responsibleLines(ctx context.Context, duration time.Duration) (lines []compare.Line, err error) {
	var before, after map[statement]cost
	// Shares do not suffer from a neighbour as times do.
	err = inParallel([]*side{b.old, b.new}, func(s *side) (err error) {
		if s == b.old {
			before, err = s.costs(ctx, b.name, duration)
		} else {
			after, err = s.costs(ctx, b.name, duration)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, row := range b.changedRows() {
		found := changesIn(row, before, after, float64(duration/samplePeriod))
		for i := range found {
			found[i].File = b.new.displayPath(found[i].File)
		}
		lines = append(lines, found...)
	}
	return lines, nil
}

// changesIn returns the statements that moved the most in the way that the row did.
func changesIn(row compare.Row, before, after map[statement]cost, samples float64) (lines []compare.Line) {
	const mostLines, leastPart = 5, 0.1
	shareOf := func(c cost) float64 {
		switch row.Unit.Name {
		case compare.Bytes:
			return c.share.AllocBytes
		case compare.Allocs:
			return c.share.AllocObjects
		}
		return c.share.CPU
	}
	all := map[statement]cost{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	change := row.New.Median - row.Old.Median
	for s, c := range all {
		p, q := shareOf(before[s]), shareOf(after[s])
		_, inNew := after[s]
		line := compare.Line{
			Package: row.Package, Benchmark: row.Name, File: s.file, Line: c.line, InOld: !inNew, Function: s.function, Text: s.text,
			Unit: row.Unit.Name, Old: p * row.Old.Median, New: q * row.New.Median,
		}
		chance := math.Sqrt((p*(1-p)*row.Old.Median*row.Old.Median + q*(1-q)*row.New.Median*row.New.Median) / samples)
		if moved := line.New - line.Old; moved/change > leastPart && math.Abs(moved) > 2*chance {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b compare.Line) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return lines[:min(len(lines), mostLines)]
}

// costs profiles a benchmark. Files are named relative to the package's folder, which both sides have.
func (s *side) costs(ctx context.Context, name string, duration time.Duration) (map[statement]cost, error) {
	benchtime := fmt.Sprint(max(1, int64(min(float64(duration)/stats.Median(append(s.typicalValues(compare.Time), s.perOp)), 1e9))), "x")
	if s.runsParallel {
		benchtime = duration.String()
	}
	recorded, err := s.binary(0).Record(ctx, name, benchtime)
	if err != nil {
		return nil, err
	}
	report, err := explain.Recording(recorded, nil)
	if err != nil {
		return nil, err
	}
	costs := map[statement]cost{}
	for _, f := range report.Findings {
		path, _ := filepath.Abs(f.File)
		key := statement{file: path, function: f.Function, text: s.lineOf(path, f.Line)}
		if relative, err := filepath.Rel(s.Dir, path); err == nil {
			key.file = relative
		}
		c := costs[key]
		c.line = cmp.Or(c.line, f.Line)
		c.share.CPU += f.Share.CPU
		c.share.AllocBytes += f.Share.AllocBytes
		c.share.AllocObjects += f.Share.AllocObjects
		costs[key] = c
	}
	return costs, nil
}

func (p *program) lineOf(path string, line int) string {
	text, isEdited := p.Edits()[path]
	if !isEdited {
		text, _ = os.ReadFile(path) // without it, the function has to do
	}
	if lines := strings.Split(string(text), "\n"); 0 < line && line <= len(lines) {
		return strings.Join(strings.Fields(lines[line-1]), " ")
	}
	return ""
}

// displayPath names a file of the package relative to the working folder, if it lies below that.
func (p *program) displayPath(relative string) string {
	path := filepath.Join(p.Dir, relative)
	if dir, err := os.Getwd(); err == nil {
		if below, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(below) {
			return filepath.ToSlash(below)
		}
	}
	return path
}
