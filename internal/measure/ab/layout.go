package ab

import (
	"context"
	"slices"
	"time"
)

// chooseLayout moves the trial on to its next layout, or leaves it on the one that it has, so that
// it runs for about as long as is spent on linking. It reports whether a new block begins.
func (s *benchSchedule) chooseLayout(ctx context.Context, t *Trial) (isNew bool, err error) {
	// A duet loses nothing to a neighbour. Anything else needs the machine to itself.
	if err := s.awaitLinking(t.manner != duet); err != nil {
		return false, err
	}
	next := t.blocks()
	switch {
	case t.hasLayout(next):
	case len(s.variants) == 1 && s.linking > s.Budget/5:
		// With nothing to compare, a short budget is better spent on running.
		if t.layout++; !t.hasLayout(t.layout) {
			t.layout = 0
		}
		return true, nil
	case t.manner == duet && t.hasLayout(t.layout) && time.Now().Before(s.deadline):
		s.linkInBackground(ctx, t, next)
		return false, nil
	case len(s.variants) > 1 && next > fewestBlocks && t.hasLayout(t.layout) && time.Since(s.lastLinked) < s.lastLinking:
		return false, nil
	default:
		start := time.Now()
		if err := t.link(ctx, next); err != nil {
			return false, err
		}
		s.lastLinked, s.lastLinking = time.Now(), time.Since(start)
		s.linking += s.lastLinking
	}
	t.layout = next
	for _, side := range t.present() {
		side.dropLayout(next - 1)
	}
	if t.manner == duet {
		s.linkInBackground(ctx, t, next+1+next%2) // they come in pairs, and it is time for the next pair
	}
	return true, nil
}

func (t *Trial) hasLayout(layout int) bool {
	return !slices.ContainsFunc(t.present(), func(s *side) bool { return !s.hasLayout(layout) })
}

func (t *Trial) link(ctx context.Context, layouts ...int) error {
	return inParallel(layouts, func(layout int) error {
		return inParallel(t.present(), func(s *side) error { return s.blame(s.link(ctx, layout)) })
	})
}

// linkInBackground starts on a layout and the one after it, unless some are under way.
func (s *benchSchedule) linkInBackground(ctx context.Context, t *Trial, first int) {
	if s.linked != nil || t.hasLayout(first) || time.Now().After(s.deadline) {
		return
	}
	linked := make(chan error, 1)
	s.linked = linked
	s.background.Go(func() { linked <- t.link(ctx, first, first+1) })
}

// awaitLinking returns the error of the linking in the background, once that has ended.
func (s *benchSchedule) awaitLinking(waits bool) error {
	if s.linked == nil || !waits && len(s.linked) == 0 {
		return nil
	}
	err := <-s.linked
	s.linked = nil
	return err
}
