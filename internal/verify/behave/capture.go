package behave

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/verify/behave/wire"
)

// ErrNoCalls is the error for tests that make no call which can be made again.
var ErrNoCalls = errors.New("its tests make no call that can be replayed without touching files or the network")

// Capture makes benchmarks of the costliest calls that a package's tests make. If there is a focus, it takes only
// calls that reach one of those functions. hazard is as in a Request.
func Capture(
	ctx context.Context, p gotool.Package, hazard func(string) string, focus []string, reporter notice.Reporter,
) (*Replay, error) {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	c := &comparison{Request: Request{Old: p, New: p, Hazard: hazard}, reporter: reporter, scratch: scratch}
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	reporter.Doing("capturing the calls that the tests make")
	records, err := c.recordTestsOf(ctx, c.sides[after], c.sides[after].listed)
	if err != nil {
		return nil, err
	}
	c.addSeeds(ctx, records)
	calls := map[string][]wire.Case{}
	for _, seed := range c.calls.seeds {
		name := c.model.Func(seed[len(seed)-1].Name).Decl.Name
		calls[name] = append(calls[name], seed)
	}
	costs := map[string]time.Duration{}
	for name := range calls {
		if calls[name], costs[name], err = c.rehearse(ctx, calls[name], focus); err != nil {
			return nil, err
		}
	}
	const most, leastShare = 6, 20
	names := slices.SortedFunc(maps.Keys(calls), func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a, b))
	})
	var source strings.Builder
	for _, name := range names[:min(len(names), most)] {
		if cases := c.spellable(calls[name]); len(cases) > 0 && costs[name] >= costs[names[0]]/leastShare {
			audit, err := c.sides[after].audit(ctx, cases)
			if err != nil {
				return nil, err
			}
			source.WriteString(c.benchmark(name, cases, audit.changesArgs))
		}
	}
	if replay := c.replayOf(source.String()); replay != nil {
		return replay, nil
	}
	return nil, ErrNoCalls
}

// rehearse returns the cases that run to their end and reach the focus, and the time that they take.
func (c *comparison) rehearse(
	ctx context.Context, cases []wire.Case, focus []string,
) (kept []wire.Case, cost time.Duration, err error) {
	const most = 300
	isInFocus := func(hit wire.Hit) bool {
		return slices.ContainsFunc(focus, func(name string) bool {
			decl := c.sides[after].Decls[name]
			return decl != nil && decl.Entry == hit.Counter()
		})
	}
	cases = slices.DeleteFunc(cases, func(c wire.Case) bool {
		return c.Has(func(v *wire.Value) bool { return v.Form == wire.Hole })
	})
	if cases = cases[:min(len(cases), most)]; len(cases) == 0 {
		return nil, 0, nil
	}
	outcomes, err := c.sides[after].runAlone(ctx, wire.Batch{Cases: cases, Limit: hangLimit})
	for i, outcome := range outcomes {
		isWhole := outcome.Died == "" && !hasPart(&outcome, wire.Skipped, wire.Panic, wire.Fault, wire.Misuse)
		if isWhole && (focus == nil || slices.ContainsFunc(outcome.Hits, isInFocus)) {
			kept, cost = append(kept, cases[i]), cost+outcome.Elapsed
		}
	}
	return kept, cost, err
}
