package behave

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/verify/behave/wire"
)

func (s *searcher) confirmDeath(ctx context.Context, c wire.Case) (*proof, error) {
	const quick, small = hangLimit / 100, 64 << 20
	found := &proof{Case: c}
	for _, side := range []int{before, after, before} {
		outcomes, err := s.sides[side].runAlone(ctx, wire.Batch{Cases: []wire.Case{c}, Limit: hangLimit, Verbose: true})
		if err != nil {
			return nil, err
		}
		outcome := outcomes[0]
		if (outcome.Died == "") != (side == before) || outcome.Elapsed > quick || outcome.Allocated > small {
			return nil, nil
		}
		found.outcomes[side] = outcome
	}
	var ok bool
	death := symptom{part: wire.Death, afterClear: true}
	if found.mismatch, ok = matching(c, &found.outcomes[before], &found.outcomes[after], death); !ok {
		return nil, nil
	}
	// No counters come from a process that has died, but the old side took much the same way.
	for _, decl := range s.sides[before].Decls {
		isEntry := func(hit wire.Hit) bool { return hit.Counter() == decl.Entry }
		if twin := s.sides[after].Decls[decl.Name]; twin != nil && slices.ContainsFunc(found.outcomes[before].Hits, isEntry) {
			found.outcomes[after].Hits = append(found.outcomes[after].Hits, wire.NewHit(twin.Entry, 1))
		}
	}
	return found, nil
}

// confirm runs a case many times over in two fresh processes for each side. What the two
// of the old side agree on, run for run, is its behaviour; the rest is noise.
func (s *searcher) confirm(ctx context.Context, suspect suspect, most int) (_ *proof, isNoise bool, err error) {
	c := suspect.Case
	var runs [4][]wire.Outcome
	for i, side := range []int{before, after, after, before} { // so that no tick of the clock can part the sides
		patience := 2 * time.Second
		if i > 0 {
			most, patience = len(runs[0]), math.MaxInt64
		}
		if runs[i], err = s.sides[side].repeat(ctx, c, most, patience); runs[i] == nil {
			return nil, false, err
		}
	}
	repeats := len(runs[0])
	old, now := [2][]wire.Outcome{runs[0], runs[3]}, [2][]wire.Outcome{runs[1], runs[2]}
	for i := range repeats {
		m, ok := matching(c, &old[0][i], &now[0][i], suspect.symptom)
		if !ok {
			continue
		}
		view, ok := steadyView(m, old)
		if !ok || isAddress(m) {
			return nil, true, nil
		}
		found := &proof{Case: c, mismatch: m, outcomes: [2]wire.Outcome{old[0][i], now[0][i]}}
		found.isSometimes = disagreements(now[0], now[1], m.Key, view) > 0
		found.isUnsteady = disagreements(old[0], old[1], m.Key, bySum) > 0
		deviations := disagreements(old[0], now[0], m.Key, view) + disagreements(old[0], now[1], m.Key, view)
		switch {
		case found.isSometimes && deviations < min(20, repeats/2+2): // the old code may do so too, if seldom
			return nil, false, nil
		case !found.isSometimes && i > 0: // it takes the state that the earlier runs left
			suspect.Case = wire.Join(slices.Repeat([]wire.Case{c}, i+1)...)
			return s.confirm(ctx, suspect, most)
		case suspect.afterClear && s.dependsOnClear(ctx, found):
			return nil, false, nil
		}
		return found, false, nil
	}
	for _, f := range old[0][0].Facets {
		isNoise = isNoise || f.Part == suspect.part && disagreements(old[0], old[1], f.Key, bySum) > 0
	}
	return nil, isNoise, nil
}

// repeat runs a case in a fresh process, a few times at once, until that is often or long enough.
// It returns no outcomes if the process dies.
func (s *side) repeat(ctx context.Context, c wire.Case, most int, patience time.Duration) ([]wire.Outcome, error) {
	w, err := s.startWorker(ctx)
	if err != nil {
		return nil, err
	}
	defer w.stop()
	var outcomes []wire.Outcome
	batch := wire.Batch{Cases: slices.Repeat([]wire.Case{c}, fewRuns), Limit: hangLimit, Verbose: true}
	for start := time.Now(); outcomes == nil || len(outcomes) < most && time.Since(start) < patience; {
		outcomes = append(outcomes, w.run(batch)...)
		if outcomes[len(outcomes)-1].Died != "" {
			return nil, ctx.Err()
		}
	}
	return outcomes, nil
}

// isAddress reports whether the sides differ only in printed addresses of code or
// static data, which stay the same from run to run but not from build to build.
func isAddress(m mismatch) bool {
	if m.facets[before] == nil || m.facets[after] == nil {
		return false
	}
	address, old, now := regexp.MustCompile(`0x[0-9a-f]{5,15}[08]\b`), m.facets[before].Text, m.facets[after].Text
	if old == now || address.ReplaceAllString(old, "0x") != address.ReplaceAllString(now, "0x") {
		return false
	}
	return slices.EqualFunc(address.FindAllString(old, -1), address.FindAllString(now, -1), func(a, b string) bool {
		x, _ := strconv.ParseInt(a, 0, 64)
		y, _ := strconv.ParseInt(b, 0, 64)
		return max(x-y, y-x) < 1<<22
	})
}

// A view is what is compared of a facet.
type view func(*wire.Facet) string

func bySum(f *wire.Facet) string { return strconv.FormatUint(f.Sum, 16) }
func byBag(f *wire.Facet) string { return strconv.FormatUint(f.Bag, 16) }

func (v view) of(f *wire.Facet) string {
	if f == nil {
		return "none"
	}
	return v(f)
}

// steadyView finds a respect in which the sides differ, and the old one is always the same: the whole
// facet, or else its content in any order, or else a field beside one that has the time, say.
func steadyView(m mismatch, old [2][]wire.Outcome) (view, bool) {
	views := []view{bySum, byBag}
	if m.facets[before] != nil && m.facets[after] != nil {
		for _, leaf := range m.facets[before].Leaves {
			if !strings.Contains(leaf.Expr, "[") && len(views) < 50 {
				views = append(views, func(f *wire.Facet) string { return leafOf(f, leaf.Expr).Want })
			}
		}
	}
	for _, view := range views {
		if view.of(m.facets[before]) != view.of(m.facets[after]) && disagreements(old[0], old[1], m.Key, view) == 0 {
			return view, true
		}
	}
	return nil, false
}

func leafOf(f *wire.Facet, expr string) wire.Leaf {
	if i := slices.IndexFunc(f.Leaves, func(leaf wire.Leaf) bool { return leaf.Expr == expr }); i >= 0 {
		return f.Leaves[i]
	}
	return wire.Leaf{}
}

func disagreements(a, b []wire.Outcome, key wire.Key, view view) (count int) {
	for i := range a {
		if view.of(facetOf(&a[i], key)) != view.of(facetOf(&b[i], key)) {
			count++
		}
	}
	return count
}

// dependsOnClear reports whether the old code too shows that a caller has cleared a slice or map.
// That caller was at fault.
func (s *searcher) dependsOnClear(ctx context.Context, found *proof) bool {
	untouched := slices.Clone(found.Case)
	for i, step := range untouched {
		if isClear(step) {
			untouched[i] = wire.Step{Op: wire.Let, Args: []wire.Value{{Type: "bool"}}}
		}
	}
	outcomes, err := s.sides[before].runAlone(ctx, wire.Batch{Cases: []wire.Case{untouched}, Limit: hangLimit})
	return err != nil || view(bySum).of(facetOf(&outcomes[0], found.Key)) != view(bySum).of(found.facets[before])
}
