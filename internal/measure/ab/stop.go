package ab

import (
	"slices"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/measure/stats"
)

const (
	fewestBlocks = stats.FirstLook
	// savedBlocks gives hotpath compare enough runs to go by.
	savedBlocks = 10

	// In a quick comparison, a change within the tolerance is not worth waiting for. Once
	// something has gained, it is enough that the others cannot have lost quickLoss,
	// or that they have shown no sign of a loss for quickBlocks.
	quickLoss   = 0.15
	quickBlocks = 4
)

// markDone decides which benchmarks need no more rounds. Any rule would keep the
// intervals valid, as they hold at every number of blocks at once.
func (s *benchSchedule) markDone() {
	hasGain := slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.MainRow().Verdict == compare.Better })
	hasLoss := slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.HasLoss() && t.blocks() >= fewestBlocks })
	for _, t := range s.Trials {
		row, blocks := t.MainRow(), t.blocks()
		switch {
		case t.isDone:
		case len(s.variants) == 1:
			t.isDone = blocks >= savedBlocks && row.Verdict == compare.Same
		case !t.isPaired():
			t.isDone = blocks >= fewestBlocks
		case s.quick:
			t.isDone = hasLoss || blocks >= fewestBlocks && isClear(row, blocks, hasGain)
		default:
			t.isDone = blocks >= fewestBlocks && (row.Verdict == compare.Missing || row.IsSettled(s.Threshold))
		}
	}
}

// isClear reports whether a quick comparison knows enough of a benchmark.
func isClear(row compare.Row, blocks int, hasGain bool) bool {
	least, most := row.Loss()
	switch {
	case row.Verdict != compare.Unsure:
		return row.Verdict != compare.Better || row.IsSettled(0)
	case least > -compare.Tolerance && most < quickLoss:
		return true
	}
	return hasGain && (most < quickLoss || blocks >= quickBlocks && row.Ratio < 1+compare.Tolerance)
}
