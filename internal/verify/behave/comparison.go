package behave

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify/behave/input"
	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/spell"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A comparison is a Request under way.
type comparison struct {
	Request
	reporter notice.Reporter
	scratch  string
	warnings notice.Warnings

	sides    [2]*side
	model    *input.Model
	speller  *spell.Speller
	subjects map[string]*Subject
	changed  [2][]*instrument.Decl // on each side, those whose text the other lacks, and the subjects with lines
	belows   map[string][]string
	pinnable map[string]bool

	targets  []*target
	findings map[string]*finding // by subject
	calls    realCalls
}

const defaultBudget = time.Minute

// prepare builds the sides, and finds what they share.
func (c *comparison) prepare(ctx context.Context) error {
	c.reporter.Doing("building both versions of " + c.New.ImportPath)
	c.subjects, c.Budget = map[string]*Subject{}, cmp.Or(c.Budget, defaultBudget)
	c.calls.doubts = map[string]string{}
	c.belows, c.pinnable = map[string][]string{}, map[string]bool{}
	plan := instrument.Plan{Near: map[string]bool{}, Exits: c.Exits}
	for i, subject := range c.Subjects {
		c.subjects[subject.Name], plan.Near[subject.Name] = &c.Subjects[i], len(subject.Lines) > 0
		plan.Changed = append(plan.Changed, subject.Lines...)
	}
	var schemas [2]wire.Schema
	err := onBoth(func(i int) (err error) {
		if i == before {
			c.sides[i], err = buildSide(ctx, c.Old, instrument.Plan{Near: plan.Near, Exits: plan.Exits}, filepath.Join(c.scratch, "old"))
		} else {
			c.sides[i], err = buildSide(ctx, c.New, plan, filepath.Join(c.scratch, "new"))
		}
		if err == nil {
			limited, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			schemas[i], err = c.sides[i].describe(limited)
		}
		return err
	})
	if err != nil {
		return err
	}
	blocked := map[string]bool{}
	for name := range c.sides[before].Decls {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		blocked[name] = c.sides[after].Decls[name] != nil && c.Hazard(name) != ""
	}
	isHarmless := func(name string) bool { return c.sides[after].Decls[name] != nil && !blocked[name] }
	c.model = input.NewModel(c.New.ImportPath, schemas[before], schemas[after], c.sides[before].Package, isHarmless)
	c.speller = spell.New(&c.model.Schema, c.New.ImportPath, c.New.Name)
	for i, s := range c.sides {
		for _, name := range slices.Sorted(maps.Keys(s.Decls)) {
			if c.isEdited(name) || c.hasLines(name) {
				c.changed[i] = append(c.changed[i], s.Decls[name])
			}
		}
	}
	c.align()
	public, private := c.watchedVars()
	for _, s := range c.sides {
		s.setup.Visible, s.setup.Opaque, s.setup.Blocked = c.model.Visible(), c.model.Opaque, blocked
		s.setup.PublicVars, s.setup.PrivateVars, s.model = public, private, c.model
	}
	return nil
}

// align pairs the branches that both sides have.
func (c *comparison) align() {
	old, now := c.sides[before], c.sides[after]
	for place, counters := range old.Places {
		if twins := now.Places[place]; len(twins) == len(counters) {
			old.setup.Shared, now.setup.Shared = append(old.setup.Shared, counters...), append(now.setup.Shared, twins...)
		}
	}
}

func (c *comparison) isEdited(name string) bool {
	old, now := c.sides[before].Decls[name], c.sides[after].Decls[name]
	return (old == nil) != (now == nil) || old != nil && old.Text != now.Text
}

func (c *comparison) hasLines(name string) bool {
	return c.subjects[name] != nil && len(c.subjects[name].Lines) > 0
}

// changedBelow returns the changed functions of both sides that a subject may be or call.
func (c *comparison) changedBelow(name string) []*instrument.Decl {
	return slices.DeleteFunc(slices.Concat(c.changed[before], c.changed[after]), func(decl *instrument.Decl) bool {
		return c.subjects[decl.Name] != nil && !slices.Contains(c.below(name), decl.Name)
	})
}

// varsOf returns the package variables that some functions mention, or that their callees
// assign to, other than errors.
func (c *comparison) varsOf(decls []*instrument.Decl) (names []string) {
	for _, decl := range decls {
		names = append(names, decl.Vars...)
	}
	reached := map[string]bool{}
	for queue := slices.Clone(decls); len(queue) > 0; queue = queue[1:] {
		names = append(names, queue[0].Writes...)
		for _, name := range queue[0].Calls {
			if callee := c.sides[after].Decls[name]; callee != nil && !reached[name] {
				reached[name], queue = true, append(queue, callee)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.model.Vars[name] == "error" })
}

// watchedVars chooses the variables to compare. What only changed functions use is their own affair, such as a cache.
func (c *comparison) watchedVars() (public, private []string) {
	changed := slices.Concat(c.changed[before], c.changed[after])
	for _, name := range c.varsOf(changed) {
		t := c.model.Types[c.model.Vars[name]]
		// A callee's own variable may count its calls, which is just what a faster caller changes.
		isMentioned := slices.ContainsFunc(changed, func(d *instrument.Decl) bool { return slices.Contains(d.Vars, name) })
		isReadUnseen := false
		for _, decl := range c.sides[after].Decls {
			if slices.Contains(decl.Vars, name) && !slices.Contains(c.changed[after], decl) && isMentioned {
				isReadUnseen = isReadUnseen || c.model.Func(decl.Func) == nil
			}
		}
		switch {
		case t == nil:
		case token.IsExported(name), isReadUnseen && (t.Kind <= reflect.Complex128 || t.Kind == reflect.String):
			public = append(public, name)
		case isReadUnseen:
			private = append(private, name)
		}
	}
	return public, private
}

// run compares the sides. The budget ends the search; what is under way then has some time to finish.
func (c *comparison) run(ctx context.Context) (_ *Result, err error) {
	// The user's types are endless in variety. One that is not provided for should cost a verdict, and not the job.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in hotpath: %v", fault)
		}
	}()
	if err := c.captureProgram(ctx); err != nil {
		c.warnings.Add("no-capture", "no calls were captured from %s: %s", c.Program.ImportPath, firstLines(err))
	}
	c.reporter.Doing("capturing the calls that the tests make")
	if err := c.captureTests(ctx); err != nil {
		return nil, err
	}
	c.addTargets()
	if err := c.search(ctx, time.Now().Add(max(c.Budget-c.calls.elapsed, c.Budget/2))); err != nil {
		return nil, err
	}
	if err := c.compareRealCalls(ctx); err != nil {
		return nil, err
	}
	if err := c.compareRaces(ctx); err != nil {
		c.warnings.Add("no-race-check", "%s was not checked for new data races: %s", c.New.ImportPath, firstLines(err))
	}
	result := &Result{Functions: c.verdicts()}
	if !c.NoReplay {
		if result.Caches, err = c.findCaches(ctx); err != nil {
			return nil, err
		}
		result.Replay, result.NoReplay = c.replay(ctx, result.Caches)
	}
	result.Warnings = c.warnings
	return result, nil
}

// giveUp answers a request for which the harness does not work.
func (c *comparison) giveUp(err error) *Result {
	reason := "it cannot be called: " + firstLines(err)
	result := &Result{NoReplay: "no calls were captured"}
	for _, subject := range c.Subjects {
		if lines := subject.Lines; len(lines) > 0 {
			f := Function{Name: subject.Name, File: lines[0].File, Line: lines[0].Line, Verdict: Unchecked, Reason: reason}
			f.LinesChanged, f.NotRun = len(lines), lines
			result.Functions = append(result.Functions, f)
		}
	}
	return result
}

// firstLines shortens the complaint of a build.
func firstLines(err error) string {
	isHeading := func(line string) bool { return strings.HasPrefix(strings.TrimPrefix(line, "-: "), "#") }
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), isHeading)
	return strings.Join(lines[:min(len(lines), 2)], "; ")
}
