package ab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
)

// Benchmarks is a Workload for one variant or two. If they have none, the error is capture.ErrNoBenchmarks.
type Benchmarks struct {
	Packages []gotool.Package
	Pattern  string // as in go test -bench
	// Patience bounds the wait for one run. By default it follows from the budget.
	Patience capture.Patience
	// Quick asks only whether something is better and nothing worse. It ends at the first
	// sure loss, and after a sure gain it looks at the others just for a large one.
	Quick bool
}

// A benchSchedule gives each pass over the benchmarks a link layout, and a time for each block.
type benchSchedule struct {
	*comparison
	quick               bool
	open                int // trials in this pass
	duration            time.Duration
	layout, layouts     int
	linking, allLinking time.Duration // in this pass, and in those before
}

func (w Benchmarks) start(ctx context.Context, c *comparison) (schedule, error) {
	newFirst := slices.Clone(c.variants) // its errors, and its order of benchmarks, matter more
	slices.Reverse(newFirst)
	for _, v := range c.variants {
		if err := v.export(ctx, w.Packages[0].Dir, c.reporter); err != nil {
			return nil, err
		}
	}
	if err := inParallel(newFirst, func(v *Variant) error { return v.build(ctx, w.Packages, c.reporter) }); err != nil {
		return nil, err
	}
	if w.Patience.Limit == 0 {
		w.Patience = capture.WithinBudget(cmp.Or(c.Budget, time.Minute))
	}
	start := time.Now()
	if err := w.findTrials(ctx, c); err != nil {
		return nil, err
	}
	c.Budget = cmp.Or(c.Budget, max(time.Minute, 5*time.Second*time.Duration(len(c.Trials))))
	c.deadline, c.beforeBudget = start.Add(c.Budget), 1
	return &benchSchedule{comparison: c, quick: w.Quick}, nil
}

// findTrials matches the variants' benchmarks by package and name.
func (w Benchmarks) findTrials(ctx context.Context, c *comparison) error {
	index := map[[2]string]*Trial{}
	for i, v := range slices.Backward(c.variants) {
		for _, p := range v.programs {
			c.reporter.Doing("trying the benchmarks of " + p.ImportPath)
			p.patience = w.Patience
			if err := p.discover(ctx, w.Pattern); err != nil {
				return v.blame(err)
			}
			for _, name := range p.names {
				key := [2]string{p.pathToday, name}
				if index[key] == nil {
					index[key] = &Trial{pkg: p.pathToday, Name: name, sides: make([]*side, len(c.variants))}
					c.Trials = append(c.Trials, index[key])
				}
				index[key].sides[i] = &side{Variant: v, program: p}
			}
		}
	}
	if len(c.Trials) > 0 {
		return nil
	}
	var binaries []capture.TestBinary
	for _, p := range c.variants[len(c.variants)-1].programs {
		binaries = append(binaries, p.binary(0))
	}
	return capture.WhyNothingRan(ctx, binaries, w.Pattern)
}

func (s *benchSchedule) next(blocks int) []*Trial {
	if blocks > 0 {
		s.judge()
		s.markDone()
		s.nextLayout()
	}
	open := slices.DeleteFunc(slices.Clone(s.Trials), func(t *Trial) bool { return t.isDone })
	if s.open = len(open); s.open > 0 {
		s.duration, s.linking = s.blockTime(blocks), 0
	}
	return open
}

// nextLayout gives each block of a comparison its own. With nothing to compare,
// a short budget is better spent on running than on linking.
func (s *benchSchedule) nextLayout() {
	s.layout++
	s.allLinking += s.linking
	if len(s.variants) == 1 && s.allLinking > s.Budget/5 {
		s.layout %= min(s.layouts, keptLayouts)
	} else {
		s.layouts = s.layout + 1
	}
}

// blockTime returns how long each benchmark's block should take. The first blocks are
// short, as they settle a large change. Later ones are worth what their layout costs.
func (s *benchSchedule) blockTime(block int) time.Duration {
	const shortest, blocksToFit = 200 * time.Millisecond, 15
	wanted, linking := shortest, s.linking/time.Duration(s.open)
	if block > fewestBlocks {
		wanted = max(min(time.Duration(block)*shortest/3, 5*shortest), linking)
	}
	return min(wanted, max(s.Budget/time.Duration(blocksToFit*s.open), linking))
}

func (s *benchSchedule) runBlock(ctx context.Context, t *Trial) (err error) {
	s.reporter.Doing(fmt.Sprintf("block %d of %s; %d of %d benchmarks are settled", t.blocks()+1, t.Name, len(s.Trials)-s.open, len(s.Trials)))
	if err := s.prepare(ctx, t); err != nil {
		return err
	}
	duration := min(s.duration, time.Until(s.deadline))
	err = t.runBenchmark(ctx, s.layout, duration)
	if err == nil || !t.isPaired() || t.blocks() > 0 || ctx.Err() != nil {
		return err
	}
	// The benchmark has worked alone, so both sides may want the same port or file.
	t.takesTurns = true
	s.Warn("one-at-a-time", "%s failed while both sides were running, so each run had a process of its own, which is slower and noisier", t.Name)
	return t.runBenchmark(ctx, s.layout, duration)
}

// prepare links a layout of each side, and before the first finds their paces.
func (s *benchSchedule) prepare(ctx context.Context, t *Trial) (err error) {
	if t.blocks() > 0 {
		defer func(start time.Time) { s.linking += time.Since(start) }(time.Now())
		return inParallel(t.present(), func(side *side) error { return side.blame(side.link(ctx, s.layout)) })
	}
	for _, side := range t.present() {
		if side.pace, err = side.program.pace(ctx, t.Name); err != nil {
			return side.blame(err)
		}
	}
	return nil
}

// runBenchmark runs a block on a layout for about that time.
func (t *Trial) runBenchmark(ctx context.Context, layout int, duration time.Duration) (err error) {
	sides := t.present()
	plans := plans(sides, math.Exp2(rand.Float64()-0.5))
	runners := make([]*capture.Runner, len(sides))
	for i, s := range sides {
		runners[i] = s.binary(layout).Runner(t.Name, plans[i].benchtime(), plans[i].warmUps)
		defer func() { err = cmp.Or(err, s.blame(runners[i].Close())) }()
	}
	fewest, round := 1, plans[0].length+plans[len(plans)-1].length
	if t.blocks() == 0 && round < longRun/2 {
		fewest = 3 // these can show that a count is steady, whatever the budget
	}
	blocks, err := t.runRounds(fewest, duration-round, func(i int) (capture.Timing, error) {
		timing, err := runners[i].Run(ctx)
		if t.takesTurns {
			err = cmp.Or(err, runners[i].Close())
		}
		return timing, err
	})
	if err != nil {
		return err
	}
	for i, s := range sides {
		s.sureParts = append(s.sureParts, plans[i].addCPU(blocks[i]))
	}
	t.add(blocks)
	return nil
}

func (s *benchSchedule) judge() {
	var standard compare.Standard
	for _, t := range s.Trials {
		standard.Rows += t.varyingRows()
	}
	for _, t := range s.Trials {
		if !t.isDone {
			t.judge(standard)
		}
	}
}

func (s *benchSchedule) report() error {
	s.judge()
	var sides []*side
	unsure := 0
	for _, t := range s.Trials {
		for _, row := range t.Rows {
			s.Add(row)
		}
		if !t.isDone && t.MainRow().Verdict == compare.Unsure {
			unsure++
		}
		sides = append(sides, t.present()...)
	}
	s.setNoiseFloor(sides)
	if unsure > 0 && time.Now().After(s.deadline) {
		s.Warn("budget-spent", "the budget of %v ended with %d of %d benchmarks still unsure; raise -budget, or choose fewer with -bench",
			s.Budget, unsure, len(s.Trials))
	}
	if len(s.Rows) == 0 {
		return errors.New("no benchmark gave a result twice; each must keep its name from run to run, and must not skip itself")
	}
	if len(s.variants) > 1 && !s.HasPairs() {
		s.Warn("nothing-in-common", "no benchmark ran on both sides, so nothing was compared")
	}
	return nil
}
