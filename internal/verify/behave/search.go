package behave

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

const (
	// defaultPatience is how many cases in a row may find nothing new before a function is left.
	defaultPatience = 40000
	fewestCases     = 1000
	enoughToJudge   = 1500 // cases, to tell whether the old code ever shares memory
	stepLimit       = 250 * time.Millisecond
	slowCase        = 20 * time.Millisecond
	longestHistory  = 4000 // cases, before the workers start afresh
	grace           = 30 * time.Second
)

// A searcher looks for differences.
type searcher struct {
	*comparison
	pair    pair
	history []wire.Case // what the pair has run to the end
	pool    []wire.Case // cases of any target, whose results may serve another
	// shares has the symptoms of shared memory that the old code shows too.
	shares map[symptom]bool
	// parted has the variables that are known to differ between the sides, so that they tell no more.
	parted     map[string]bool
	hasCrashed bool
	// confirming is the time that has gone into differences that count. The search gets it back,
	// as no time will be needed to measure the speed.
	confirming time.Duration

	settled map[string]bool    // the subjects whose difference a caller has borne out
	isLine  []bool             // by counter: it is of a changed line of any other subject
	entered []*instrument.Decl // by counter
}

func (c *comparison) search(ctx context.Context, deadline time.Time) error {
	limited, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	s := &searcher{
		comparison: c, pair: pair{sides: c.sides}, pool: slices.Clone(c.calls.seeds),
		shares: map[symptom]bool{}, parted: map[string]bool{},
	}
	defer s.pair.stop()
	s.entered = make([]*instrument.Decl, c.sides[after].Counters+1)
	for _, decl := range c.sides[after].Decls {
		s.entered[decl.Entry] = decl
	}
	s.settle()
	err := s.explore(limited, deadline)
	if limited.Err() != nil {
		for _, t := range c.targets {
			t.isCutShort = t.isCutShort || len(t.deferred) > 0
		}
		return ctx.Err()
	}
	return err
}

func (s *searcher) explore(ctx context.Context, deadline time.Time) error {
	end := deadline.Add(grace / 2)
	for {
		start := time.Now()
		deadline := deadline.Add(min(s.confirming, grace/2))
		active := slices.DeleteFunc(slices.Clone(s.targets), s.isDone) // a finding may give a caller more to do
		// On a busy machine, a short budget must not pass for a search.
		if start.After(deadline) {
			active = slices.DeleteFunc(active, func(t *target) bool {
				return t.tried >= fewestCases || !s.isNeeded(t) || !s.hasLines(t.name) && !s.isRoot(t.name)
			})
		}
		if len(active) == 0 || start.After(end) {
			break
		}
		t := slices.MinFunc(active, func(a, b *target) int { return cmp.Compare(a.spent, b.spent) })
		s.reporter.Doing("comparing " + t.name)
		if err := s.runBatch(ctx, t); err != nil {
			return err
		}
		if t.tried > enoughToJudge {
			if err := s.examineDeferred(ctx, t); err != nil {
				return err
			}
		}
		t.spent += s.handicap(t) * (time.Since(start) + 1)
	}
	for _, t := range s.targets {
		if err := s.examineDeferred(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// handicap gives the time to the functions from which a difference is most likely to be shown.
func (s *searcher) handicap(t *target) time.Duration {
	factor := [tiers]time.Duration{cold: 8, warm: 3, hot: 2, astray: 1}[t.corpus.best()]
	switch {
	case s.hasLines(t.name):
		return min(factor, 2)
	case !s.isNeeded(t):
		return 8 * factor
	case !s.isRoot(t.name):
		return 4 * factor
	}
	return factor
}

// isRoot reports whether a subject may be called by code that gets no made-up input, so that a difference in it counts.
func (c *comparison) isRoot(name string) bool {
	callers := c.subjects[name].Callers
	return len(callers) == 0 || slices.ContainsFunc(callers, func(caller string) bool { return !c.isTarget(caller) })
}

func (c *comparison) isTarget(name string) bool {
	return slices.ContainsFunc(c.targets, func(t *target) bool { return t.name == name })
}

// forgery returns how seldom a target should get forged values. They can run a line, but bear no difference out.
func (s *searcher) forgery(t *target) int {
	isUncovered := func(name string) bool { return !s.isCovered(name) }
	switch isHonest := t.corpus.best() >= hot; {
	case s.findings[t.name] != nil, isHonest && !s.hasLines(t.name):
		return 0
	case !isHonest && slices.ContainsFunc(s.below(t.name), isUncovered):
		return 3
	}
	return 12 + 4*t.Tameness
}

// settle notes the subjects on which there is nothing more to find.
func (s *searcher) settle() {
	guilty, _ := s.blame()
	s.settled, s.isLine = map[string]bool{}, make([]bool, s.sides[after].Counters)
	for _, subject := range s.Subjects {
		owner := s.subjects[guilty[subject.Name]]
		if s.settled[subject.Name] = owner != nil && len(owner.Callers) == 0; s.settled[subject.Name] {
			continue
		}
		for _, line := range subject.Lines {
			for _, counter := range s.sides[after].Lines[line] {
				s.isLine[counter] = true
			}
		}
	}
}

// examineDeferred is for when the old code has had the chance to show that it shares memory too.
func (s *searcher) examineDeferred(ctx context.Context, t *target) error {
	deferred := t.deferred
	t.deferred = nil
	for _, suspect := range deferred {
		known, isWeak := s.findings[t.name], suspect.isForged || suspect.part == wire.Private
		if known.isSolid() || known != nil && isWeak || s.sharesToo(suspect) {
			continue
		}
		if _, err := s.examine(ctx, t, suspect, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) patienceFor(subject string) int {
	if c.patience != nil {
		return c.patience(subject)
	}
	return defaultPatience
}

// isDone leaves a function when it has a verdict, or when its cases have long found nothing new.
func (s *searcher) isDone(t *target) bool {
	patience := s.patienceFor(t.name)
	isOpen := func(name string) bool { return !s.isCovered(name) || s.findings[name] != nil }
	switch {
	case s.findings[t.name].isSolid():
		return true
	case t.tried >= fewestCases && !slices.ContainsFunc(s.below(t.name), func(name string) bool { return !s.settled[name] }):
		return true
	case !s.isNeeded(t):
		patience /= 5
	case slices.ContainsFunc(s.below(t.name), isOpen):
		patience *= 4
	}
	return t.quiet >= patience && (len(t.waiting) == 0 || !t.waiting[0].isReal)
}

// isNeeded is false for a mere caller of functions that do well when they are called by themselves.
// Only a root can bear a difference out.
func (s *searcher) isNeeded(t *target) bool {
	return s.hasLines(t.name) || slices.ContainsFunc(s.below(t.name), func(name string) bool {
		isSuspect := s.findings[name] != nil || s.hasPrivateMismatch(name)
		isUntried := !s.isTarget(name) || !s.isCovered(name) && !s.findings[name].isSolid()
		return !s.settled[name] && (isUntried || isSuspect && s.isRoot(t.name))
	})
}

func (s *searcher) hasPrivateMismatch(name string) bool {
	return slices.ContainsFunc(s.targets, func(t *target) bool { return t.name == name && len(t.deferred) > 0 })
}

func (s *searcher) runBatch(ctx context.Context, t *target) error {
	t.Forgery = s.forgery(t)
	batch := wire.Batch{Limit: stepLimit, Buffered: !s.hasCrashed}
	if t.tried > fewestCases/2 && t.Tameness > 0 { // the real calls and the long inputs have had their time
		batch.Limit /= 4
	}
	for len(t.waiting) < t.batchSize {
		t.waiting = append(t.waiting, s.nextTrial(t))
	}
	for _, trial := range t.waiting[:t.batchSize] {
		batch.Cases = append(batch.Cases, trial.Case)
	}
	if len(s.history) > longestHistory {
		s.pair.stop()
	}
	if s.pair.workers[before] == nil {
		s.history = nil
	}
	start := time.Now()
	outcomes, err := s.pair.run(ctx, batch)
	if err != nil {
		return err
	}
	for _, side := range outcomes {
		if last := len(side) - 1; batch.Buffered && strings.HasPrefix(side[last].Died, crashes) {
			s.hasCrashed = true
			return nil
		}
	}
	if w := s.pair.workers[after]; w != nil {
		s.calls.initialised = w.started.Hits
	}
	perCase := time.Since(start)/time.Duration(len(outcomes[before])) + 1
	t.batchSize = min(max(int(50*time.Millisecond/perCase), 4), 2*t.batchSize, 256)
	for i, isInStep := 0, true; isInStep && i < len(outcomes[before]) && err == nil; i++ {
		isInStep, err = s.judge(ctx, t, t.waiting[0], &outcomes[before][i], &outcomes[after][i])
		t.waiting = t.waiting[1:]
	}
	return err
}

// judge takes in the outcomes of a case. It reports whether the pair is still in step.
func (s *searcher) judge(ctx context.Context, t *target, trial trial, old, now *wire.Outcome) (bool, error) {
	c, isReal, isForged := trial.Case, trial.isReal, s.model.IsForged(trial.Case, t.Target)
	t.tried, t.quiet = t.tried+1, t.quiet+1
	if old.Died != "" || now.Died != "" || old.Elapsed > slowCase && !isReal {
		t.Tameness++
		if trial.parent != nil {
			trial.parent.turns += 50
		}
		t.quiet += 10
	} else if t.tried%2000 == 0 { // it may have been the machine
		t.Tameness = max(min(t.Tameness-1, 10), 0)
	}
	found, isWhole := mismatches(old, now)
	agrees := isWhole
	for _, f := range old.Facets {
		if f.Part == wire.Later || f.Part == wire.Spare {
			s.shares[sharing(c, f.Key)] = true
		}
	}
	for _, m := range found {
		if m.Part == wire.Variable && s.parted[m.Name] {
			continue
		}
		suspect := suspect{c, symptomOf(c, m, isForged), isReal}
		seen := t.examined[suspect.symptom]
		if seen == nil {
			seen = &tally{}
			t.examined[suspect.symptom] = seen
		}
		seen.count++
		isDue := seen.count <= 3 && !seen.isNoise || seen.count&(seen.count-1) == 0 && seen.count&0x55555555 != 0 // ever more seldom
		if m.Part == wire.Private || m.Part == wire.Later || m.Part == wire.Spare || suspect.afterClear {
			if m.Part == wire.Private && seen.count < 20 {
				t.corpus.keep(result{Case: c, level: astray, isForged: isForged}) // some further call may show it
			}
			if isDue && len(t.deferred) < 30 && (m.Part != wire.Private || !s.model.IsJudgedByUse(m.Name)) {
				t.deferred = append(t.deferred, suspect)
			}
			continue
		}
		if known := s.findings[s.owner(c, m.Step, t)]; isDue && !known.isSolid() && (known == nil || !isForged) {
			s.pair.stop()
			var err error
			seen.isNoise, err = s.examine(ctx, t, suspect, s.history)
			if m.Part == wire.Variable && (seen.isNoise || s.findings[s.owner(c, m.Step, t)].isSolid()) {
				s.parted[m.Name] = true
			}
			return false, err
		} else if slices.ContainsFunc(found, func(m mismatch) bool { return m.Part == wire.Variable && !s.parted[m.Name] }) {
			s.pair.stop()
			return false, nil
		}
		agrees = agrees && seen.isNoise && suspect.isReordering
		if seen.isNoise && !suspect.isReordering {
			t.unsteady++
		}
	}
	if isWhole && !hasPart(old, wire.Full) {
		s.history = append(s.history, c)
	}
	if old.Died != "" || hasPart(old, wire.Fault, wire.Misuse) {
		t.failed++
		agrees = false
	}
	if old.Died == "" && now.Died == "" {
		s.learn(t, trial, old, now, agrees || len(found) == 0 && hasPart(old, wire.Full), isForged)
	}
	return true, nil
}

// learn counts what a case ran, and keeps it if that is new.
func (s *searcher) learn(t *target, trial trial, old, now *wire.Outcome, agrees, isForged bool) {
	c, counts, level := trial.Case, t.agreed, cold
	if isForged {
		counts = t.agreedForged
	}
	for _, hit := range now.Hits {
		if s.isLine[hit.Counter()] {
			level = hot
		} else if s.sides[after].IsNear[hit.Counter()] {
			level = max(level, warm)
		}
		if agrees {
			counts[hit.Counter()]++
		}
	}
	isRelevant := level == hot || len(s.sides[after].Lines) == 0
	if trial.isReal && agrees && !isForged && isRelevant && !hasPart(old, wire.Skipped, wire.Panic) {
		t.real = append(t.real, c)
	}
	if level == hot && old.Path != now.Path {
		level = astray
	}
	r := result{c, [2][]wire.Hit{old.Hits, now.Hits}, level, isForged}
	if trial.parent != nil {
		t.corpus.improve(trial.parent, r)
	}
	if trial.parent == nil {
		for position, step := range c {
			s.model.Note(step.Name, hasWorked(old, position))
		}
	}
	if old.Elapsed > 5*slowCase || !t.corpus.offer(r) {
		return
	}
	t.quiet /= 2
	if agrees && !isForged {
		s.pool = append(s.pool, c)
	}
	for position, step := range c {
		if !isForged && hasWorked(old, position) {
			s.model.Donate(t.Kept, step)
		}
	}
	for _, hit := range now.Hits {
		if decl := s.entered[hit.Counter()]; decl != nil && !t.passed[decl] {
			t.passed[decl] = true
			t.Passed.Add(decl.Literals)
		}
	}
}
