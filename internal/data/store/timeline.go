package store

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

// A Timeline is how the chosen targets did over time, all together.
type Timeline struct {
	Start time.Time // of the first step
	Last  time.Time // of the snapshots
	Step  time.Duration
	// Lines has a value for each step and measure, which is NaN where nothing was measured.
	// Allocation is in bytes a second.
	Lines [snapshot.Measures][]float64
}

// Timeline divides the time of the chosen snapshots into about that many steps, or fewer if there are not enough.
func (s *Store) Timeline(ctx context.Context, f Filter, steps int) (*Timeline, error) {
	c, _, err := s.contents(ctx, f)
	if err == nil && len(c) == 0 {
		err = s.whyNone(ctx, f, "")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	first, last := c.times()
	// A step is longer than any span, so that each target has a snapshot in it, and a whole number of milliseconds.
	step := max(last.Sub(first)/time.Duration(steps), c.longestSpan()).Truncate(time.Millisecond) + time.Millisecond
	cells, err := s.source.Cells(ctx, f, step)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}

	firstStep := first.UnixNano() / int64(step)
	t := &Timeline{Start: time.Unix(0, firstStep*int64(step)), Last: last, Step: step}
	t.Lines = unknownLines(int(last.Sub(t.Start)/step) + 1)
	present, watched := c.presence()
	whole := t.coverage(watched)
	intervalsOf, cellsOf := map[uint64][]interval{}, map[uint64][]snapshot.Cell{}
	for _, in := range present {
		intervalsOf[in.Target] = append(intervalsOf[in.Target], in)
	}
	for _, cell := range cells {
		cell.Step -= firstStep
		if 0 <= cell.Step && cell.Step < int64(len(whole)) { // others have come meanwhile
			cellsOf[cell.Target] = append(cellsOf[cell.Target], cell)
		}
	}
	for _, target := range slices.Sorted(maps.Keys(cellsOf)) {
		t.add(cellsOf[target], t.coverage(intervalsOf[target]), whole)
	}
	return t, nil
}

func unknownLines(steps int) (lines [snapshot.Measures][]float64) {
	for m := range lines {
		lines[m] = slices.Repeat([]float64{math.NaN()}, steps)
	}
	return lines
}

// coverage returns how much of each step some intervals cover. They must not overlap.
func (t *Timeline) coverage(intervals []interval) []time.Duration {
	covered := make([]time.Duration, len(t.Lines[0]))
	for _, in := range intervals {
		for i := max(0, int(in.start.Sub(t.Start)/t.Step)); i < len(covered) && i <= int(in.end.Sub(t.Start)/t.Step); i++ {
			from := t.Start.Add(time.Duration(i) * t.Step)
			covered[i] += in.overlap(from, from.Add(t.Step))
		}
	}
	return covered
}

// add adds one target, for the part of each step in which it was there.
func (t *Timeline) add(cells []snapshot.Cell, present, whole []time.Duration) {
	own := unknownLines(len(whole))
	for _, cell := range cells {
		cell.Amount[snapshot.Allocation] *= float64(time.Second)
		for m := range own {
			if cell.Nanos[m] > 0 {
				own[m][cell.Step] = cell.Amount[m] / cell.Nanos[m]
			}
		}
	}
	for m, line := range t.Lines {
		for i, value := range own[m] {
			// A target is there from a span before its first snapshot, and at the edges a little longer.
			for _, near := range []int{i + 1, i - 1, i + 2, i - 2, i + 3} {
				if math.IsNaN(value) && 0 <= near && near < len(line) {
					value = own[m][near]
				}
			}
			if present[i] > 0 && !math.IsNaN(value) {
				if math.IsNaN(line[i]) {
					line[i] = 0
				}
				line[i] += value * float64(present[i]) / float64(whole[i])
			}
		}
	}
}
