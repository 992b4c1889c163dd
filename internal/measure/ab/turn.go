package ab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
)

// A manner is how the sides of a benchmark share the machine.
type manner int

const (
	// alternating sides each have the whole machine for a run, and the clock times them.
	alternating manner = iota
	// duet has both run at once on one core, whose speed they then share from moment to moment
	// (Bulej et al. 2020). What each waited for the core is taken out of its time.
	duet
	// exclusive sides alternate, and each run has a process of its own, as two cannot live side by side.
	exclusive
)

// runBlock gives the trial a turn: a process for each side, and some rounds in those.
func (s *benchSchedule) runBlock(ctx context.Context, t *Trial) error {
	s.reporter.Doing(fmt.Sprintf("block %d of %s; %d of %d benchmarks are settled",
		t.blocks()+1, t.Name, len(s.Trials)-s.open, len(s.Trials)))
	if t.blocks() == 0 || t.shouldTryDuet {
		if err := s.chooseManner(ctx, t); err != nil {
			return err
		}
	}
	isNew, err := s.chooseLayout(ctx, t)
	if err != nil {
		return err
	}
	const fewestTurns = 8
	limit := min(s.Budget/time.Duration(fewestTurns*s.open), time.Until(s.deadline))
	if t.manner == duet && isNew && t.blocks() < fewestBlocks {
		limit = 0 // the first blocks may settle it, and the layouts for them are on their way
	}
	runs, err := t.runTurn(ctx, limit)
	// A duet that has worked before gets more tries, as the machine may have had a bad moment.
	for try := 0; err == nil && len(runs[0]) == 0 && try < min(1+t.blocks(), 5); try++ {
		runs, err = t.runTurn(ctx, limit)
	}
	isUnusable := err != nil || len(runs[0]) == 0
	if t.manner == duet && isUnusable && ctx.Err() == nil {
		if err := t.leaveDuet(ctx); err != nil {
			return err
		}
		runs, err = t.runTurn(ctx, limit)
	}
	// The benchmark has worked alone, so both sides may want the same port or file.
	if err != nil && t.isPaired() && t.blocks() == 0 && ctx.Err() == nil {
		t.manner = exclusive
		s.Warn("one-at-a-time", "%s failed while both sides were running, "+
			"so each run had a process of its own, which is slower and noisier", t.Name)
		runs, err = t.runTurn(ctx, limit)
	}
	if err != nil {
		return err
	}
	t.shouldTryDuet = t.manner == alternating && t.mayDuet && isStarved(slices.Concat(runs...))
	if !isNew {
		t.extend(runs)
		return nil
	}
	t.add(runs)
	// Among many benchmarks, the first pass is for finding those that are worth it.
	isWorthIt := s.open <= fewestTurns || t.blocks() > 1
	if isWorthIt && t.gainsFromSprints() && time.Now().Before(s.deadline) {
		return t.sprint(ctx)
	}
	return nil
}

// chooseManner finds the paces, and makes it a duet where that measures the same thing: the benchmark
// has one goroutine, and either the collector has little to do or there is no core to spare for it.
func (s *benchSchedule) chooseManner(ctx context.Context, t *Trial) error {
	if err := s.awaitLinking(true); err != nil {
		return err
	}
	isBusy := t.shouldTryDuet
	t.mayDuet, t.shouldTryDuet = t.isPaired(), false
	for _, side := range t.present() {
		found, err := side.survey(ctx, t.Name, false)
		if err != nil {
			return side.blame(err)
		}
		t.mayDuet = t.mayDuet && side.allowsDuet(t.Name, found)
		isBusy = isBusy || isStarved(found)
	}
	if t.mayDuet && isBusy {
		s.linkInBackground(ctx, t, max(1, t.blocks()))
	}
	// An error on one core may be the core's fault, and otherwise comes again.
	t.mayDuet = t.mayDuet && t.findPaces(ctx, true) == nil
	if t.mayDuet && (isBusy || !t.collects()) {
		t.manner = duet
		return nil
	}
	return t.findPaces(ctx, false)
}

func (t *Trial) leaveDuet(ctx context.Context) error {
	t.manner, t.mayDuet = alternating, false
	return t.findPaces(ctx, false)
}

// collects reports whether the collector's own threads matter to a side.
func (t *Trial) collects() bool { return slices.ContainsFunc(t.present(), (*side).collects) }

// isStarved reports whether runs had clearly less than one processor, as when the machine is busy.
func isStarved(runs []capture.Timing) bool {
	var cpu, wall time.Duration
	for _, run := range runs {
		cpu, wall = cpu+run.CPU, wall+run.Wall
	}
	return cpu < wall*2/3
}

// runTurn returns the runs of each side. After the fewest, it goes on until starting the processes
// has been worth while, or until the limit. A duet that has not worked out may have no runs.
func (t *Trial) runTurn(ctx context.Context, limit time.Duration) (runs [][]capture.Timing, err error) {
	const shortest, overheads = 200 * time.Millisecond, 4
	sides, start, core := t.present(), time.Now(), 0
	if t.manner == duet {
		core = anyCore()
	}
	plans := plans(sides, math.Exp2(rand.Float64()-0.5))
	runners := make([]*capture.Runner, len(sides))
	for i, s := range sides {
		runners[i] = s.binary(t.layout).Runner(plans[i].runs(t.Name, core))
		defer func() { err = cmp.Or(err, s.blame(runners[i].Close())) }()
	}
	fewest := 1
	if plans[0].length+plans[len(plans)-1].length < longRun/2 {
		fewest = 3 // these can show that a count is steady, and how much a time varies, whatever the budget
	}
	runs = make([][]capture.Timing, len(sides))
	var duration time.Duration
	for round := 0; round < fewest || time.Since(start) < duration; round++ {
		timings, err := t.runRound(ctx, runners)
		if err != nil {
			return nil, err
		}
		if round == 0 {
			overhead := time.Since(start) - t.lengthOf(timings)
			duration = min(max(shortest, overheads*overhead), limit)
		}
		for i, timing := range timings {
			runs[i] = append(runs[i], timing)
		}
	}
	if t.manner == duet {
		// A time may have been too short to show in a single iteration.
		isTimed := fewest > 1 && slices.ContainsFunc(runs, mayReportTimes)
		if runs = soloRounds(runs); isTimed || slices.ContainsFunc(runs, hidesStalls) {
			return make([][]capture.Timing, len(sides)), nil
		}
		t.countInstructions(runs)
	}
	for i, s := range sides {
		if len(runs[i]) > 0 {
			s.sureParts = append(s.sureParts, s.correct(runs[i], plans[i]))
		}
	}
	return runs, nil
}

func (t *Trial) runRound(ctx context.Context, runners []*capture.Runner) ([]capture.Timing, error) {
	sides, timings := t.present(), make([]capture.Timing, len(runners))
	run := func(i int) (err error) {
		timings[i], err = runners[i].Run(ctx)
		if t.manner == exclusive {
			err = cmp.Or(err, runners[i].Close())
		}
		return sides[i].blame(err)
	}
	order := rand.Perm(len(runners))
	if t.manner == duet {
		return timings, inParallel(order, run)
	}
	for _, i := range order {
		if err := run(i); err != nil {
			return nil, err
		}
	}
	return timings, nil
}

// lengthOf returns how long the runs of a round took together.
func (t *Trial) lengthOf(round []capture.Timing) (length time.Duration) {
	for _, run := range round {
		if wall := cmp.Or(run.Wall, time.Duration(timedPart(run))); t.manner == duet {
			length = max(length, wall)
		} else {
			length += wall
		}
	}
	return length
}

// soloRounds keeps the rounds in which each side stayed on one thread, as only those have their stalls known.
// Unless most also had one goroutine it keeps none, as the others may be the slow ones.
func soloRounds(runs [][]capture.Timing) [][]capture.Timing {
	kept, solos := make([][]capture.Timing, len(runs)), 0
	for round := range runs[0] {
		hasStalls, isSerial := true, true
		for _, side := range runs {
			hasStalls, isSerial = hasStalls && side[round].HasStalls, isSerial && side[round].IsSerial
		}
		if !hasStalls {
			continue
		} else if isSerial {
			solos++
		}
		for i, side := range runs {
			kept[i] = append(kept[i], side[round])
		}
	}
	if 3*solos < 2*len(runs[0]) {
		return make([][]capture.Timing, len(runs))
	}
	return kept
}
