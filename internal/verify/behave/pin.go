package behave

import (
	"context"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A constructor that can open a file gets no made-up input, and its type's harmless methods would then have
// no receiver. But most calls that the tests make of it stay inside the process. Those are pinned: each becomes
// a function with no parameters. The harness ends before any function that has a way out can begin.

// mayPin reports whether the calls of a function that is not harmless are worth capturing.
func (c *comparison) mayPin(name string) bool {
	may, isKnown := c.pinnable[name]
	if decl := c.sides[after].Decls[name]; !isKnown && decl != nil && c.IsFenced != nil {
		may = c.model.Constructs(decl.Func) && c.IsFenced(name)
		c.pinnable[name] = may
	}
	return may
}

// pin puts pinned calls in place of the records' own, where both sides make them without coming to a fence.
func (c *comparison) pin(ctx context.Context, records []wire.Record) {
	const mostTries, mostFailures, longest = 60, 2, 4 << 10
	p := &pair{sides: c.sides}
	defer p.stop()
	isPinned, failures := map[string]bool{}, map[string]int{}
	for _, record := range records {
		isPartial := func(v *wire.Value) bool { return v.Form >= wire.Ref }
		if !record.Outer || len(record.Steps) != 1 || record.Steps.Has(isPartial) {
			continue
		}
		step := &record.Steps[0]
		if c.model.Func(step.Name) != nil || !c.model.HasTypes(record.Steps) || !c.mayPin(record.Name) {
			continue
		} else if len(c.model.Undeclared([]wire.Case{record.Steps})) > 0 {
			continue
		}
		code := c.speller.Case(record.Steps, wire.Key{})
		name := wire.Pinned + strings.Join(code.Statements, "")
		kind := step.Name // a file's name is of another type than its content
		record.Steps.Walk(func(v *wire.Value) { kind += v.Type })
		_, isTried := isPinned[name]
		if !isTried && len(isPinned) < mostTries && failures[kind] < mostFailures && len(name) < longest && code.IsExact {
			if isPinned[name] = c.tryPinned(ctx, p, name, *step); !isPinned[name] {
				failures[kind]++
			}
		}
		if isPinned[name] {
			step.Name, step.Args = name, nil
		}
	}
}

func (c *comparison) tryPinned(ctx context.Context, p *pair, name string, step wire.Step) bool {
	pinned := wire.Step{Op: wire.Fenced, Name: step.Name, Args: step.Args}
	outcomes, err := p.run(ctx, wire.Batch{Cases: []wire.Case{{pinned}}, Limit: stepLimit})
	if err != nil || slices.ContainsFunc(outcomes[:], func(o []wire.Outcome) bool { return o[0].Died != "" }) {
		return false
	}
	for _, s := range c.sides {
		s.setup.Pinned[name] = &pinned
	}
	c.model.Pin(name, step.Name, hasWorked(&outcomes[before][0], 0))
	return true
}

func hasPinned(c wire.Case) bool {
	return slices.ContainsFunc(c, func(step wire.Step) bool { return strings.HasPrefix(step.Name, wire.Pinned) })
}
