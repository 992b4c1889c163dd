package behave

import (
	"context"
	"slices"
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

// isWritten reports whether the mismatch is in what has gone to a Writer.
func (p *proof) isWritten() bool {
	source := p.Step
	if p.Part == wire.Argument && p.Case[p.Step].Args[p.Index].Form == wire.Ref {
		source = p.Source(&p.Case[p.Step].Args[p.Index], p.Step)
	} else if p.Part != wire.Final {
		return false
	}
	return strings.HasPrefix(p.Case[source].Name, wire.Library)
}

// examine confirms and shrinks a mismatch, and records it as a finding. The cases of the
// history came before it. It reports whether the mismatch is only noise of the old code's.
func (s *searcher) examine(
	ctx context.Context, t *target, suspect suspect, history []wire.Case,
) (isNoise bool, err error) {
	defer func(start time.Time) {
		t.isCutShort = t.isCutShort || err != nil
		if s.findings[t.name].isSolid() && s.isRoot(t.name) {
			s.confirming += time.Since(start)
		}
	}(time.Now())
	spawns := slices.ContainsFunc(s.changedBelow(t.name), func(d *instrument.Decl) bool { return d.Spawns })
	if suspect.isReordering && spawns { // goroutines may keep to one order for a very long time
		return true, nil
	}
	if suspect.part == wire.Death {
		// It may only have been slow, or the machine busy.
		again, err := s.sides[after].runAlone(ctx, wire.Batch{Cases: []wire.Case{suspect.Case}, Limit: hangLimit / 4})
		if err != nil || again[0].Died == "" {
			return false, err
		}
		suspect.Case = s.shrink(ctx, t, suspect, 1, false)
		found, err := s.confirmDeath(ctx, suspect.Case)
		s.record(t, found, suspect.isReal)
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
	if found == nil && !isNoise && !suspect.afterClear {
		t.unrepeatable++
	}
	s.record(t, found, suspect.isReal)
	return isNoise, err
}

// matching returns the first mismatch that has much the same symptom.
func matching(c wire.Case, old, now *wire.Outcome, want symptom) (mismatch, bool) {
	found, _ := mismatches(old, now)
	for _, m := range found {
		got := symptomOf(c, m, want.isForged)
		isWeaker := got.isReordering && !want.isReordering
		isWeaker = isWeaker || got.afterClear && !want.afterClear
		if got.callee == want.callee && got.part == want.part && got.name == want.name && !isWeaker {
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
	patience := max(shrinkTime, s.Budget/15)
	if !isAlone && (suspect.isForged || !s.isRoot(t.name)) { // it is only a hint for the callers
		patience /= 10
	}
	p, deadline := &pair{sides: s.sides}, time.Now().Add(patience)
	defer p.stop()
	return s.model.Shrink(suspect.Case, func(c wire.Case) bool {
		return time.Now().Before(deadline) && (suspect.isForged || !s.model.IsForged(c, t.Target)) &&
			s.shows(ctx, p, c, suspect.symptom, repeats, isAlone)
	})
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

func (s *searcher) record(t *target, p *proof, isReal bool) {
	if p == nil {
		return
	}
	if p.Part == wire.Death {
		p.Step = len(p.Case) - 1
	}
	owner := s.owner(p.Case, p.Step, t)
	f := s.describe(owner, p)
	f.isReal = isReal
	f.isForged, f.isPrivate = s.model.IsForged(p.Case, s.model.Instances(owner)[0]), p.Part == wire.Private
	f.isPlain = (isPlain(p.Part, p.facets) || p.isWritten()) && !slices.ContainsFunc(p.Case, isClear)
	for _, step := range p.Case {
		if callee := s.model.Func(step.Name); step.Op == wire.Call && callee.Decl != nil {
			f.called = append(f.called, callee.Decl.Name)
		}
	}
	f.ran = s.subjectsRun(p.outcomes[after].Hits)
	s.addFinding(owner, f)
	s.settle()
	// Its callers now look for the way to the same difference.
	for _, other := range s.targets {
		if other.name != owner && slices.Contains(s.below(other.name), owner) {
			for range 1 + len(other.Near.Strings)/10 {
				var learnt instrument.Literals
				input.Learn(&learnt, p.Case)
				other.Near.Add(learnt)
			}
			other.quiet = 0
		}
	}
}
