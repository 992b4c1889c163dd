package behave

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/verify/behave/input"
	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	// A map of two keys is ranged over in the other order only one time in eight.
	fewRuns, manyRuns = 12, 200
	shrinkTime        = 4 * time.Second
	// hangLimit is how long the new code must run, where the old took no time to speak of, to count as hanging.
	hangLimit = 3 * time.Second
)

// A proof is a mismatch that fresh processes have shown again, and that is not the old code's own doing.
type proof struct {
	wire.Case
	mismatch
	outcomes    [2]wire.Outcome
	isSometimes bool // the new code is not the same from run to run
	isUnsteady  bool // nor is the old, in some other respect
}

// examine confirms and shrinks a mismatch, and records it as a finding. The cases of the
// history came before it. It reports whether the mismatch is only noise of the old code's.
func (s *searcher) examine(ctx context.Context, t *target, suspect suspect, history []wire.Case) (isNoise bool, err error) {
	spawns := slices.ContainsFunc(s.changedBelow(t.name), func(d *instrument.Decl) bool { return d.Spawns })
	if suspect.isReordering && spawns { // goroutines may keep to one order for a very long time
		return true, nil
	}
	if suspect.part == wire.Death {
		suspect.Case = s.shrink(ctx, t, suspect, 1, false)
		found, err := s.confirmDeath(ctx, suspect.Case)
		s.record(t, found)
		return false, err
	}
	// Most noise shows in a few runs.
	found, isNoise, err := s.confirm(ctx, suspect, fewRuns)
	if found == nil && !isNoise && err == nil {
		found, isNoise, err = s.confirm(ctx, suspect, manyRuns)
	}
	needsHistory := found == nil && !isNoise && err == nil && len(history) > 0 && t.unrepeatable < 4
	if needsHistory {
		suspect.Case = wire.Join(append(slices.Clip(history), suspect.Case)...)
		if !s.shows(ctx, &pair{sides: s.sides}, suspect.Case, suspect.symptom, 1, true) {
			t.unrepeatable++
			return false, nil
		}
		suspect.isForged = true // the history may be, whatever the case was
		suspect.Case = s.shrink(ctx, t, suspect, 1, true)
		suspect.isForged = s.model.IsForged(suspect.Case, t.Target)
		found, isNoise, err = s.confirm(ctx, suspect, fewRuns)
	}
	if found == nil {
		if !isNoise && !needsHistory && len(history) > 0 {
			t.unrepeatable++
		}
		return isNoise, err
	}
	repeats := 1
	if found.isSometimes || found.isUnsteady {
		repeats = 30
	}
	// Shrinking in processes that live on is quick, but may lean on state that they have gathered.
	// It may also slide into noise, and the case then has to do as it is.
	suspect.Case = found.Case
	for _, simplify := range []func() wire.Case{
		func() wire.Case { return s.shrink(ctx, t, suspect, repeats, false) },
		func() wire.Case { return s.shrink(ctx, t, suspect, repeats, true) },
		func() wire.Case { return suspect.Case },
	} {
		small := suspect
		small.Case = simplify()
		if found, isNoise, err = s.confirm(ctx, small, manyRuns); found != nil || err != nil {
			break
		}
	}
	s.record(t, found)
	return isNoise, err
}

// matching returns the first mismatch that has much the same symptom.
func matching(c wire.Case, old, now *wire.Outcome, want symptom) (mismatch, bool) {
	found, _ := mismatches(old, now)
	for _, m := range found {
		got := symptomOf(c, m, want.isForged)
		if got.callee == want.callee && got.part == want.part && got.name == want.name && (want.isReordering || !got.isReordering) &&
			(want.afterClear || !got.afterClear) {
			return m, true
		}
	}
	return mismatch{}, false
}

// shows reports whether some of several runs of a case have a symptom.
func (s *searcher) shows(ctx context.Context, p *pair, c wire.Case, want symptom, repeats int, isAlone bool) bool {
	if isAlone {
		defer p.stop()
	}
	outcomes, _ := p.run(ctx, wire.Batch{Cases: slices.Repeat([]wire.Case{c}, repeats), Limit: stepLimit / 2})
	for i := range outcomes[before] {
		if _, ok := matching(c, &outcomes[before][i], &outcomes[after][i], want); ok {
			return true
		}
	}
	return false
}

func (s *searcher) shrink(ctx context.Context, t *target, suspect suspect, repeats int, isAlone bool) wire.Case {
	p, deadline := &pair{sides: s.sides}, time.Now().Add(shrinkTime)
	defer p.stop()
	return s.model.Shrink(suspect.Case, func(c wire.Case) bool {
		return time.Now().Before(deadline) && (suspect.isForged || !s.model.IsForged(c, t.Target)) &&
			s.shows(ctx, p, c, suspect.symptom, repeats, isAlone)
	})
}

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
	if found.mismatch, ok = matching(c, &found.outcomes[before], &found.outcomes[after], symptom{part: wire.Death, afterClear: true}); !ok {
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
	batch := wire.Batch{Cases: slices.Repeat([]wire.Case{c}, fewRuns), Limit: hangLimit, Verbose: true}
	var runs [4][]wire.Outcome
	for i, side := range []int{before, after, after, before} { // so that no tick of the clock can part the sides
		w, err := s.sides[side].startWorker(ctx)
		if err != nil {
			return nil, false, err
		}
		for elapsed := time.Duration(0); i == 0 && len(runs[0]) < most && elapsed < time.Second/2 || len(runs[i]) < len(runs[0]); {
			outcomes := w.run(batch)
			if runs[i] = append(runs[i], outcomes...); outcomes[len(outcomes)-1].Died != "" {
				w.stop()
				return nil, false, ctx.Err()
			}
			for _, outcome := range outcomes {
				elapsed += outcome.Elapsed
			}
		}
		w.stop()
	}
	repeats := len(runs[0])
	old, now := [2][]wire.Outcome{runs[0], runs[3]}, [2][]wire.Outcome{runs[1], runs[2]}
	for i := range repeats {
		m, ok := matching(c, &old[0][i], &now[0][i], suspect.symptom)
		if !ok {
			continue
		}
		view, ok := steadyView(m, old)
		if !ok {
			return nil, true, nil
		}
		found := &proof{Case: c, mismatch: m, outcomes: [2]wire.Outcome{old[0][i], now[0][i]}}
		found.isSometimes, found.isUnsteady = disagreements(now[0], now[1], m.Key, view) > 0, disagreements(old[0], old[1], m.Key, bySum) > 0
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

// dependsOnClear reports whether the old code too shows that a caller has cleared a slice or map. That caller was at fault.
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

// owner returns the subject that a mismatch at a step is put down to: the last one that the case has called.
func (c *comparison) owner(steps wire.Case, position int, t *target) string {
	for _, step := range slices.Backward(steps[:min(position+1, len(steps))]) {
		if f := c.model.Func(step.Name); step.Op == wire.Call && f.Decl != nil && c.subjects[f.Decl.Name] != nil {
			return f.Decl.Name
		}
	}
	return t.name
}

func (s *searcher) record(t *target, p *proof) {
	if p == nil {
		return
	}
	if p.Part == wire.Death {
		p.Step = len(p.Case) - 1
	}
	owner := s.owner(p.Case, p.Step, t)
	f := s.describe(owner, p)
	f.isForged, f.isPrivate = s.model.IsForged(p.Case, s.model.Instances(owner)[0]), p.Part == wire.Private
	f.oldPanics = p.Part == wire.Panic && p.facets[before] != nil
	for _, step := range p.Case {
		if callee := s.model.Func(step.Name); step.Op == wire.Call && callee.Decl != nil {
			f.called = append(f.called, callee.Decl.Name)
		}
	}
	f.ran = s.subjectsRun(p.outcomes[after].Hits)
	s.addFinding(owner, f)
	// Its callers now look for the way to the same difference.
	for _, other := range s.targets {
		if other.name == owner {
			other.MayForge = other.MayForge && !f.isForged
		} else if slices.Contains(s.below(other.name), owner) {
			for range 1 + len(other.Near.Strings)/10 {
				var learnt instrument.Literals
				input.Learn(&learnt, p.Case)
				other.Near.Add(learnt)
			}
			other.quiet = 0
		}
	}
}
