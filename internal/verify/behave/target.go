package behave

import (
	"go/token"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/hotpath/internal/verify/behave/input"
	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A target is a subject that is called with made-up input, and what that has shown.
type target struct {
	*input.Generator
	name   string
	random *rand.Rand

	corpus       *corpus
	passed       map[*instrument.Decl]bool
	waiting      []trial     // captured calls, and cases that have to be run again
	real         []wire.Case // the seeds that ran a changed line, with the same outcome
	tried, quiet int         // cases: in all, and since one found something new
	batchSize    int
	spent        time.Duration

	// agreed counts, for each counter, the cases that moved it and on which the sides agreed.
	agreed, agreedForged []int
	// How often a case told nothing: as the old code did not finish, was not the same from run to run,
	// or differed from the new in a way that could not be repeated.
	failed, unsteady, unrepeatable int

	isCutShort bool // time ran out over a mismatch

	examined map[symptom]*tally
	deferred []suspect
}

// A trial is a case to run. It is real if a test or the program made just those calls.
type trial struct {
	wire.Case
	isReal bool
	parent *entry // that it was mutated from, or nil
}

func (c *comparison) addTargets() {
	const mostGuesses = 50 // real calls with a made-up part, which seldom fits the rest
	tested := &c.sides[after].TestLiterals
	captured, kept := input.Donors{}, input.Donors{}
	for _, seed := range c.calls.seeds {
		input.Learn(tested, seed)
		c.model.Donate(captured, seed[len(seed)-1])
	}
	for _, subject := range c.Subjects {
		for _, f := range c.model.Instances(subject.Name) {
			if c.model.Obstacle(f) != "" {
				continue
			}
			t := &target{
				Generator: input.NewGenerator(c.model, f, tested), name: subject.Name, batchSize: 16,
				random: rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(f.Name))), 1)),
				corpus: newCorpus(c.sides), passed: map[*instrument.Decl]bool{}, examined: map[symptom]*tally{},
				agreed: make([]int, c.sides[after].Counters), agreedForged: make([]int, c.sides[after].Counters),
			}
			t.Captured, t.Kept = captured, kept
			t.Near.Add(f.Decl.Literals)
			t.Near.Add(c.sides[after].ChangedElsewhere)
			for _, decl := range c.changedBelow(subject.Name) {
				t.Near.Add(decl.Literals)
			}
			t.Neighbours = c.neighbours(f)
			for _, name := range slices.Sorted(maps.Keys(c.model.Vars)) {
				if token.IsExported(name) && c.model.Vars[name] == "bool" {
					t.Options = append(t.Options, name)
				}
			}
			for _, seed := range c.calls.seeds {
				if seed[len(seed)-1].Name == f.Name {
					isReal := !seed.Has(func(v *wire.Value) bool { return v.Form == wire.Hole })
					t.waiting = append(t.waiting, trial{Case: t.Complete(seed), isReal: isReal})
				}
			}
			// Some real calls come first, so that many of them cannot crowd out the literals.
			t.random.Shuffle(len(t.waiting), func(i, j int) { t.waiting[i], t.waiting[j] = t.waiting[j], t.waiting[i] })
			guesses := 0
			t.waiting = slices.DeleteFunc(t.waiting, func(seed trial) bool {
				if !seed.isReal {
					guesses++
				}
				return !seed.isReal && guesses > mostGuesses
			})
			for _, swept := range t.Sweep() {
				t.waiting = slices.Insert(t.waiting, min(len(t.waiting), fewestCases/4), trial{Case: swept})
			}
			c.targets = append(c.targets, t)
		}
	}
}

// neighbours returns the functions through which a caller of f may see or change the same package variables.
func (c *comparison) neighbours(f *input.Func) (funcs []*input.Func) {
	vars := c.varsOf(c.changedBelow(f.Decl.Name))
	shares := func(name string) bool { return slices.Contains(vars, name) }
	for _, other := range c.model.All() {
		if other.Decl == nil || f.IsExported() && !other.IsExported() || c.model.Obstacle(other) != "" {
			continue
		}
		if slices.ContainsFunc(slices.Concat(other.Decl.Vars, c.sides[after].Decls[other.Decl.Name].Vars), shares) {
			funcs = append(funcs, other)
		}
	}
	return funcs
}

func (s *searcher) nextTrial(t *target) trial {
	switch choice := t.random.IntN(20); {
	case choice == 0 && len(s.pool) > 0:
		if c := s.pool[t.random.IntN(len(s.pool))]; len(c) < 10 && t.CanUse(c) {
			return trial{Case: t.After(t.Complete(c))}
		}
	case choice > 3:
		e := t.corpus.pick(t.random, t.Forgery > 0 && t.random.IntN(t.Forgery) == 0)
		if e == nil {
			break
		}
		// A new entry is first made small, which makes every later mutation quicker and more likely to matter.
		if t.random.IntN(e.turns+3) < min(e.size/25, 12) && t.random.IntN(4) > 0 {
			return trial{Case: t.Trim(e.Case), parent: e}
		}
		return trial{Case: t.Mutate(e.Case), parent: e}
	}
	return trial{Case: t.After(nil)}
}
