package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/capture"
)

// runBlocks gives each open benchmark a block in turn, until none is open or the budget is spent.
func (m *measurement) runBlocks(ctx context.Context) error {
	var linking time.Duration // in the last pass over the benchmarks
	for block, layout := 0, 0; ; block, layout = block+1, m.nextLayout(layout, linking) {
		open := slices.DeleteFunc(slices.Clone(m.benchmarks), func(b *benchmark) bool { return b.isDone })
		if len(open) == 0 {
			return nil
		}
		duration := m.blockTime(block, len(open), linking)
		linking = 0
		for _, b := range open {
			if block > 0 && time.Now().After(m.deadline) {
				return nil
			}
			m.reporter.Doing(fmt.Sprintf("block %d of %s; %d of %d benchmarks are settled", block+1, b.name, len(m.benchmarks)-len(open), len(m.benchmarks)))
			start := time.Now()
			err := b.prepare(ctx, layout)
			if block > 0 {
				linking += time.Since(start)
			}
			if err == nil {
				err = m.runBlock(ctx, b, layout, min(duration, time.Until(m.deadline)))
			}
			if errors.Is(err, capture.ErrDidNotRun) {
				m.Warn("benchmark-skipped", "%v", err)
				m.benchmarks = slices.DeleteFunc(m.benchmarks, func(other *benchmark) bool { return other == b })
			} else if err != nil {
				return err
			}
		}
		m.judge()
		m.markDone()
	}
}

// runBlock tries again with one process at a time if the first block fails. The
// benchmark has worked alone, so both sides may want the same port or file.
func (m *measurement) runBlock(ctx context.Context, b *benchmark, layout int, duration time.Duration) error {
	err := b.runBlock(ctx, layout, duration)
	if err == nil || !b.isPaired() || b.blocks() > 0 || ctx.Err() != nil {
		return err
	}
	b.takesTurns = true
	m.Warn("one-at-a-time", "%s failed while both sides were running, so each run had a process of its own, which is slower and noisier", b.name)
	return b.runBlock(ctx, layout, duration)
}

// nextLayout gives each block of a comparison its own. With nothing to compare,
// a short budget is better spent on running than on linking.
func (m *measurement) nextLayout(layout int, linking time.Duration) int {
	if m.linking += linking; m.old == nil && m.linking > m.Budget/5 {
		return (layout + 1) % min(m.layouts, keptLayouts)
	}
	m.layouts = layout + 2
	return layout + 1
}

// prepare links a layout of each side, and before the first finds their paces.
func (b *benchmark) prepare(ctx context.Context, layout int) (err error) {
	if b.blocks() > 0 {
		sides := slices.CompactFunc(b.sides(), func(a, b *side) bool { return a.program == b.program })
		return inParallel(sides, func(s *side) error { return s.suite.blame(s.link(ctx, layout)) })
	}
	for _, s := range b.sides() {
		if s.pace, err = s.program.pace(ctx, b.name); err != nil {
			return s.suite.blame(err)
		}
	}
	return nil
}

// blockTime returns how long each benchmark's block should take. The first blocks are
// short, as they settle a large change. Later ones are worth what their layout costs.
func (m *measurement) blockTime(block, open int, linking time.Duration) time.Duration {
	const shortest, blocksToFit = 200 * time.Millisecond, 15
	wanted := shortest
	if block > fewestBlocks {
		wanted = max(min(time.Duration(block)*shortest/3, 5*shortest), linking/time.Duration(open))
	}
	return min(wanted, max(m.Budget/time.Duration(blocksToFit*open), linking/time.Duration(open)))
}
