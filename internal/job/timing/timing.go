// Package timing times commands, and judges each against the first.
package timing

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/usage"
)

// Options say how often to run the commands.
type Options struct {
	WarmUp int
	Runs   int // 0 goes on until the wall times are settled, or the budget is spent
	Budget time.Duration
	// Threshold, if above 0, keeps it going while a loss may be on either side of it.
	Threshold float64
}

// The units of the rows.
const (
	Wall   = "wall-sec"
	User   = "user-sec"
	System = "system-sec"
	Peak   = "peak-bytes"
)

func units() []string { return []string{Wall, User, System, Peak} }

func valueOf(u usage.Usage, unit string) float64 {
	switch unit {
	case Wall:
		return u.Wall.Seconds()
	case User:
		return u.User.Seconds()
	case System:
		return u.System.Seconds()
	}
	return float64(u.PeakBytes)
}

// Time runs the commands in rounds, each in a random order.
func Time(ctx context.Context, commands []string, options Options, reporter notice.Reporter) (*compare.Report, error) {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	t := timing{
		Options: options, commands: commands, scratch: scratch,
		runs: make([][]usage.Usage, len(commands)), leftRunning: map[string]bool{},
	}
	start := time.Now()
	for round := -options.WarmUp; round <= 0 || !t.isDone(round, time.Since(start)); round++ {
		for _, i := range rand.Perm(len(commands)) {
			if round < 0 {
				reporter.Doing("warming up " + commands[i])
			} else {
				reporter.Doing(fmt.Sprintf("run %d of %s", round+1, commands[i]))
			}
			used, err := t.run(ctx, commands[i])
			if err != nil {
				return nil, err
			} else if round >= 0 {
				t.runs[i] = append(t.runs[i], used)
			}
		}
	}
	return t.report(), nil
}

type timing struct {
	Options
	commands    []string
	scratch     string
	runs        [][]usage.Usage // by command
	leftRunning map[string]bool // the commands that have left a process behind
}

func (t *timing) isDone(rounds int, spent time.Duration) bool {
	const fewest, usual, most = 5, 10, 1000
	switch {
	case t.Runs > 0:
		return rounds >= t.Runs
	case spent > t.Budget || rounds >= most:
		return rounds >= fewest
	case rounds < usual || rounds%(1+rounds/usual) != 0: // a look must not take longer than the runs
		return false
	}
	return !slices.ContainsFunc(t.rows(Wall), func(row compare.Row) bool { return !row.IsSettled(t.Threshold) })
}

func (t *timing) values(command int, unit string) (values []float64) {
	for _, used := range t.runs[command] {
		values = append(values, valueOf(used, unit))
	}
	return values
}

// rows returns a row for each later command, or for the only one.
func (t *timing) rows(name string) (rows []compare.Row) {
	unit := compare.Unit{Name: name, Better: compare.Lower}
	standard := compare.Standard{Rows: len(units()) * max(1, len(t.commands)-1), OneLook: t.Runs > 0}
	first := t.values(0, name)
	if len(t.commands) == 1 {
		row := compare.Alone(unit, first)
		row.Name = t.commands[0]
		return []compare.Row{row}
	}
	for i := 1; i < len(t.commands); i++ {
		series := compare.Series{Unit: unit}
		for round, value := range t.values(i, name) {
			series.Blocks = append(series.Blocks, []compare.Pair{{Old: first[round], New: value}})
		}
		row := series.Judge(standard)
		row.Name = t.commands[i]
		rows = append(rows, row)
	}
	return rows
}

func (t *timing) report() *compare.Report {
	report := &compare.Report{New: t.commands[0], OfCommands: true}
	if len(t.commands) > 1 {
		report.Old, report.New = t.commands[0], t.commands[1]
	}
	floor := float64(usage.InheritedPeak())
	for _, unit := range units() {
		for _, row := range t.rows(unit) {
			if unit == Peak {
				row = boundedBy(row, floor)
			}
			report.Add(row)
		}
	}
	if steps := stats.Steps(t.values(0, Wall)); len(steps) > 0 {
		report.NoiseFloor = stats.Median(steps)
	}
	for _, line := range t.commands {
		if t.leftRunning[line] {
			report.Warn("left-running", `%q left processes running, which were ended and not timed; `+
				`to time them, end it with "wait", and to keep a server, start that beforehand`, line)
		}
	}
	return report
}

// boundedBy marks a peak that may be ours and not the command's.
func boundedBy(row compare.Row, floor float64) compare.Row {
	const slack = 1.05 // the kernel's counts lag
	row.Old.AtMost, row.New.AtMost = row.Old.Median <= slack*floor, row.New.Median <= slack*floor
	if row.Old.AtMost {
		row.High = math.Inf(1)
	}
	if row.New.AtMost {
		row.Low = 0
	}
	if row.Low <= 1 && row.High >= 1 && (row.Old.AtMost || row.New.AtMost) {
		row.Verdict = compare.Unsure
	}
	return row
}
