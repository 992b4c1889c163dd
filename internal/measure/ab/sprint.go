package ab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// A sprint is a run so brief that the scheduler seldom cuts it, and that the other side's meets the core at the
// same speed. That makes it precise however busy the machine is, and blind to whatever is rare. See compare.Series.
const (
	sprintRun    = 300 * time.Microsecond
	sprintRounds = 16 // in a pair of processes, each of which has luck of its own
	sprintPairs  = 3  // in a block
	sprintBlocks = 20 // after which the longer runs are what is lacking
)

// gainsFromSprints reports whether they could show a loss that is not yet sure. Those of a benchmark
// that makes garbage would reuse a few pages of memory again and again, and measure mostly their luck.
func (t *Trial) gainsFromSprints() bool {
	const longest = 5 * sprintRun
	for _, s := range t.present() {
		if s.perOp > float64(longest) || untimedPart(s.once) > longest {
			return false
		}
	}
	row := t.MainRow()
	if row.Ratio < 1-compare.Tolerance/2 || row.Verdict == compare.Worse {
		return false
	}
	return t.manner == duet && !t.collects() && len(t.sprints) < sprintBlocks
}

// sprint adds a block of sprints on the trial's layout.
func (t *Trial) sprint(ctx context.Context) error {
	var block []compare.Pair
	for range sprintPairs {
		rounds, err := t.runSprints(ctx)
		if err != nil {
			return err
		}
		block = append(block, rounds...)
	}
	t.sprints = append(t.sprints, block)
	return nil
}

// runSprints has a process of each side take turns on one core.
func (t *Trial) runSprints(ctx context.Context) (rounds []compare.Pair, err error) {
	const warmUps = 2
	before, after := t.sides[0], t.sides[1]
	iterations := int64(max(1, float64(sprintRun)/math.Sqrt(before.perOp*after.perOp)))
	runs := capture.Runs{Name: t.Name, Benchtime: fmt.Sprint(iterations, "x"), WarmUps: warmUps, Core: anyCore()}
	var runners []*capture.Runner
	for _, s := range t.sides {
		runner := s.binary(t.layout).Runner(runs)
		runners = append(runners, runner)
		defer func() { err = cmp.Or(err, s.blame(runner.Close())) }()
	}
	timings, err := t.runRounds(sprintRounds, 0, func(i int) (capture.Timing, error) { return runners[i].Run(ctx) })
	if err != nil {
		return nil, err
	}
	for i, old := range timings[0] {
		rounds = append(rounds, compare.Pair{Old: old.NsPerOp, New: timings[1][i].NsPerOp})
	}
	return rounds, nil
}

func anyCore() int { return 1 + rand.N(1024) }
