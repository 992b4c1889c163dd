package behave

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/verify/behave/wire"
)

// An audit tells what some cases change, whether or not a caller can see it.
type audit struct {
	changesArgs []bool          // the last call of each case
	changesVars map[string]bool // any of the cases
}

// audit runs cases in a fresh process.
func (s *side) audit(ctx context.Context, cases []wire.Case) (a audit, err error) {
	batch := wire.Batch{Cases: slices.Concat([]wire.Case{nil}, cases), Limit: hangLimit, Audit: true}
	outcomes, err := s.runAlone(ctx, batch)
	a = audit{changesArgs: slices.Repeat([]bool{true}, len(cases)), changesVars: map[string]bool{}}
	sums := map[string]uint64{}
	for i := range outcomes {
		for _, f := range outcomes[i].Facets {
			if sum, ok := sums[f.Name]; f.Part == wire.Changes && f.Name != "" {
				sums[f.Name] = f.Sum
				if ok && sum != f.Sum {
					a.changesVars[f.Name] = true
				}
			}
		}
		if j := i - 1; j >= 0 && outcomes[i].Died == "" {
			a.changesArgs[j] = facetOf(&outcomes[i], wire.Key{Step: len(cases[j]) - 1, Part: wire.Changes}) != nil
		}
	}
	return a, err
}

// auditBoth returns an audit of each side, and a variable that only the new one changes.
func (c *comparison) auditBoth(ctx context.Context, cases []wire.Case) (audits [2]audit, written string, err error) {
	err = onBoth(func(i int) (err error) {
		audits[i], err = c.sides[i].audit(ctx, cases)
		return err
	})
	for _, name := range slices.Sorted(maps.Keys(audits[after].changesVars)) {
		if !audits[before].changesVars[name] {
			written = name
		}
	}
	return audits, written, err
}

// samples returns some of the small cases that a target has kept, each cut off after a call of it. None needs fences.
func (c *comparison) samples(t *target) (cases []wire.Case) {
	const most = 40
	entries := slices.Concat(t.corpus.entries[0][hot:]...)
	if len(entries) == 0 {
		entries = slices.Concat(t.corpus.entries[0][:hot]...)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return a.size - b.size })
	for _, e := range entries {
		last := len(e.Case) - 1
		for last >= 0 && e.Case[last].Name != t.Target.Name {
			last--
		}
		if last >= 0 && len(cases) < most && !hasPinned(e.Case) {
			cases = append(cases, e.Case[:last+1])
		}
	}
	return cases
}

// mayRace spares most changes the builds with the race detector.
// A new race takes a new write, or a change to code that synchronises.
func (c *comparison) mayRace(ctx context.Context, t *target, cases []wire.Case) (bool, error) {
	for _, decl := range c.changedBelow(t.name) {
		if decl.Syncs || decl.Spawns {
			return true, nil
		}
	}
	audits, written, err := c.auditBoth(ctx, cases)
	writesArgs := slices.Contains(audits[after].changesArgs, true) && !slices.Contains(audits[before].changesArgs, true)
	return written != "" || writesArgs, err
}

// compareRaces looks for functions that could be called from several goroutines at once, and no longer can.
func (c *comparison) compareRaces(ctx context.Context) error {
	var racing [2]*side
	races := func(i int, cases []wire.Case) (wire.Case, error) {
		if racing[i] == nil {
			c.reporter.Doing("looking for new data races")
			twin := *c.sides[i]
			twin.dir, twin.setup.Counters = filepath.Join(twin.dir, "race"), 0
			if err := twin.build(ctx, twin.Uncounted, "-race"); err != nil {
				return nil, err
			}
			racing[i] = &twin
		}
		return racing[i].firstRace(ctx, cases)
	}
	for _, t := range c.targets {
		cases := c.samples(t)
		if c.findings[t.name].isSolid() || len(cases) == 0 {
			continue
		}
		if may, err := c.mayRace(ctx, t, cases); err != nil {
			return err
		} else if !may {
			continue
		}
		racy, err := races(after, slices.Repeat(cases, 3))
		if racy == nil && err == nil {
			continue
		} else if err != nil {
			c.calls.doubts[t.name] = "it may have a new data race, and the race detector could not be run"
			return err
		}
		// The old side gets the harder test, beginning with the case that may race only as a first call.
		if old, err := races(before, slices.Insert(slices.Repeat(cases, 6), 0, racy)); err != nil {
			return err
		} else if old == nil {
			c.addFinding(t.name, c.raceFinding(t, racy))
		}
	}
	return nil
}

// firstRace returns the first case whose last call races with itself, or nil.
func (s *side) firstRace(ctx context.Context, cases []wire.Case) (wire.Case, error) {
	for deadline := time.Now().Add(2 * hangLimit); len(cases) > 0 && time.Now().Before(deadline); {
		outcomes, err := s.runAlone(ctx, wire.Batch{Cases: cases, Limit: hangLimit, Racing: true})
		if err != nil {
			return nil, err
		}
		last := len(outcomes) - 1
		if died := outcomes[last].Died; strings.Contains(died, raceReport) || strings.Contains(died, "concurrent map") {
			return cases[last], nil
		}
		cases = cases[last+1:]
	}
	return nil, nil
}

func (c *comparison) raceFinding(t *target, racy wire.Case) *finding {
	code := c.speller.Case(racy, wire.Key{})
	last := len(code.Statements) - 1
	setUp, call := strings.Join(code.Statements[:last], "\n"), code.Statements[last]
	calls := strings.TrimSpace(setUp + "\ngo " + call + "\ngo " + call)
	example := &Example{Call: calls, Old: "no race", New: "a data race"}
	if code.IsExact {
		example.Test = string(c.speller.RaceTest(t.name, setUp, call))
	}
	const reason = "it has a data race when it is called from several goroutines, which the old code has not"
	return &finding{reason: reason, example: example, called: []string{t.name}, ran: c.below(t.name)}
}
