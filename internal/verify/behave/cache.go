package behave

import (
	"context"
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// caches reports whether the new code, and not the old, takes another way when it gets an input for
// the second time. A benchmark makes the same calls again and again, and would time only that way.
func (c *comparison) caches(ctx context.Context, t *target) (bool, error) {
	const warmUp, trials = 20, 60
	seeds := slices.Concat(t.real, c.samples(t))
	if len(seeds) == 0 {
		return false, nil
	}
	// What is done once, or until a buffer has grown, is over after the warm-up.
	cases := slices.Clone(seeds[:min(len(seeds), warmUp)])
	first := len(cases)
	for i := range trials {
		fresh := t.Vary(seeds[i%len(seeds)])
		cases = append(cases, fresh, fresh)
	}
	limited, cancel := context.WithTimeout(ctx, hangLimit) // a varied input may take a million times as long
	defer cancel()
	var tried, repeats [2]int
	err := onBoth(func(side int) error {
		outcomes, err := c.sides[side].runAlone(limited, wire.Batch{Cases: cases, Limit: stepLimit})
		if limited.Err() != nil {
			err = ctx.Err()
		}
		for i := first; i+1 < len(outcomes); i += 2 {
			tried[side]++
			if outcomes[i+1].Died == "" && c.sides[side].isShortCut(outcomes[i].Hits, outcomes[i+1].Hits) {
				repeats[side]++
			}
		}
		return err
	})
	return repeats[after] >= max(3, tried[after]/6) && repeats[after] > 3*repeats[before], err
}

// isShortCut reports whether a second run has left out something that the first did.
func (s *side) isShortCut(first, second []wire.Hit) bool {
	return slices.ContainsFunc(first, func(hit wire.Hit) bool {
		i, _ := slices.BinarySearch(second, wire.NewHit(hit.Counter(), 0))
		return !s.IsGap[hit.Counter()] && (i == len(second) || second[i].Counter() != hit.Counter())
	})
}

// findCaches returns the changed functions that cache.
func (c *comparison) findCaches(ctx context.Context) (names []string, err error) {
	for _, t := range c.targets {
		if !c.hasLines(t.name) || c.findings[t.name].isSolid() || slices.Contains(names, t.name) {
			continue
		}
		if caches, err := c.caches(ctx, t); err != nil {
			return nil, err
		} else if caches {
			names = append(names, t.name)
		}
	}
	return names, nil
}
