package ab

import (
	"cmp"
	"math"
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
	hasGain := slices.ContainsFunc(s.Trials, s.hasGain)
	hasLoss := slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.HasLoss() && t.hasEnoughBlocks() })
	for _, t := range s.Trials {
		row, blocks := t.MainRow(), t.blocks()
		switch {
		case t.isDone:
		case len(s.variants) == 1:
			t.isDone = blocks >= savedBlocks && row.Verdict == compare.Same
		case !t.isPaired():
			t.isDone = blocks >= fewestBlocks
		case s.quick && hasLoss:
			t.isDone = true
		case !t.hasEnoughBlocks():
		case s.quick:
			t.isDone = isClear(row, blocks, hasGain) && !t.mayAllocateMore()
		case s.Threshold > 0:
			t.isDone = t.answers(compare.Gate{Threshold: s.Threshold})
		default:
			t.isDone = row.Verdict == compare.Missing || row.IsSettled()
		}
	}
}

// hasEnoughBlocks reports whether further layouts could not turn the time's verdict into another story.
func (t *Trial) hasEnoughBlocks() bool {
	const large = 2
	row := t.MainRow()
	return t.blocks() >= fewestBlocks || row.Low > large || row.High < 1.0/large
}

// hasGain reports whether a time is surely better, or a count by enough.
func (s *benchSchedule) hasGain(t *Trial) bool {
	return slices.ContainsFunc(t.Rows, func(row compare.Row) bool {
		isTime := row.Unit.Name == compare.Time || row.Unit.Name == compare.CPU
		isSaving := row.Unit.IsCount() && row.Ratio <= 1-s.leastSaving
		return row.Verdict == compare.Better && (isTime || isSaving)
	})
}

// mayAllocateMore reports whether a count seems to have risen, and that is not sure yet.
func (t *Trial) mayAllocateMore() bool {
	return slices.ContainsFunc(t.Rows, func(row compare.Row) bool {
		return row.Unit.IsCount() && row.Verdict == compare.Unsure && row.New.Median > row.Old.Median*(1+compare.Tolerance)
	})
}

// answers reports whether the trial has tripped the gate, or has no row left that more rounds could decide.
func (t *Trial) answers(gate compare.Gate) bool {
	isOpen := false
	for _, row := range t.Rows {
		switch gate.Outcome(row, t.Rows) {
		case compare.Tripped:
			return t.MainRow().Verdict != compare.Unsure || t.blocks() > savedBlocks
		case compare.Undecided:
			isOpen = isOpen || row.Verdict != compare.Missing && row.Low != row.High
		default:
		}
	}
	// A gain too is worth a figure, but not the time that other benchmarks need.
	return !isOpen && (t.MainRow().Verdict != compare.Unsure || t.blocks() > savedBlocks)
}

// isClear reports whether a quick comparison knows enough of a benchmark.
func isClear(row compare.Row, blocks int, hasGain bool) bool {
	least, most := row.Loss()
	switch {
	case row.Verdict != compare.Unsure:
		return row.Verdict != compare.Better || row.IsSettled()
	case least > -compare.Tolerance && most < quickLoss:
		return true
	case !hasGain:
		return false
	}
	return most < quickLoss || blocks >= quickBlocks && row.Ratio < 1+compare.Tolerance
}

// mostUrgent returns the trials for a pass, the largest likely loss first. Those that seem to have changed
// by more than the threshold have three passes in four to themselves. Those with a verdict come last of all.
func (s *benchSchedule) mostUrgent(open []*Trial, pass int) []*Trial {
	if pass == 0 || len(s.variants) == 1 {
		return open
	}
	slices.SortStableFunc(open, func(a, b *Trial) int { return cmp.Compare(b.likelyRatio(), a.likelyRatio()) })
	seemsChanged := func(t *Trial) bool {
		if s.Threshold > 0 {
			return t.likelyRatio() > 1+s.Threshold && pass%4 != 0
		}
		return math.Abs(t.likelyRatio()-1) > compare.Tolerance && pass%4 != 0
	}
	isUnsure := func(t *Trial) bool { return t.MainRow().Verdict != compare.Same || s.Threshold > 0 }
	for _, isUrgent := range []func(*Trial) bool{seemsChanged, isUnsure} {
		if urgent := slices.DeleteFunc(slices.Clone(open), func(t *Trial) bool { return !isUrgent(t) }); len(urgent) > 0 {
			return urgent
		}
	}
	return open
}

// likelyRatio goes by the time, unless the instructions have risen by more.
func (t *Trial) likelyRatio() float64 {
	row := t.MainRow()
	if row.Instructions > max(row.Ratio, 1+compare.Tolerance) {
		return row.Instructions
	}
	return row.Ratio
}
