package behave

import (
	"math"
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A mismatch is a facet on which two outcomes of a case disagree. Either may lack it.
type mismatch struct {
	wire.Key
	facets [2]*wire.Facet
}

// isReordering reports whether the sides have the same things in another order.
func (m mismatch) isReordering() bool {
	a, b := m.facets[before], m.facets[after]
	return a != nil && b != nil && a.Bag == b.Bag && m.Part != wire.Private
}

func isSameFacet(a, b wire.Facet) bool { return a.Key == b.Key && a.Sum == b.Sum }

func isPanic(part wire.Part) bool {
	return part == wire.Panic || part == wire.Fault || part == wire.Misuse
}

// atEnd reports whether a part is observed when the case has ended.
func atEnd(part wire.Part) bool {
	return part == wire.Final || part == wire.Variable || part == wire.Later || part == wire.Private
}

// facetOf finds a facet. All kinds of panic go by the part Panic.
func facetOf(outcome *wire.Outcome, key wire.Key) *wire.Facet {
	for i := range outcome.Facets {
		if normal(outcome.Facets[i].Key) == key {
			return &outcome.Facets[i]
		}
	}
	return nil
}

func normal(key wire.Key) wire.Key {
	if isPanic(key.Part) {
		key.Part = wire.Panic
	}
	return key
}

func hasPart(outcome *wire.Outcome, parts ...wire.Part) bool {
	return slices.ContainsFunc(outcome.Facets, func(f wire.Facet) bool { return slices.Contains(parts, f.Part) })
}

// mismatches compares two outcomes, in the order of the steps. It is not whole if it had to stop at
// a point after which the sides cannot be expected to agree.
func mismatches(old, now *wire.Outcome) (found []mismatch, isWhole bool) {
	switch {
	case old.Died != "", now.Died == wire.Escapes, now.Died != "" && hasPart(old, wire.Panic, wire.Fault, wire.Misuse):
		return nil, false
	case now.Died != "":
		death := &wire.Facet{Key: wire.Key{Part: wire.Death}, Text: now.Died}
		return []mismatch{{death.Key, [2]*wire.Facet{after: death}}}, false
	case slices.EqualFunc(old.Facets, now.Facets, isSameFacet):
		return nil, true
	}
	pairs := pairFacets(old, now)
	horizon := math.MaxInt // the first step that tells nothing but what is found here
	for i, m := range pairs {
		if m.Step > horizon || atEnd(m.Part) && horizon != math.MaxInt {
			continue
		}
		a, b := m.facets[before], m.facets[after]
		switch {
		case m.Part == wire.Skipped && (a == nil || b == nil):
			horizon = m.Step
		case m.Part == wire.Panic && (a == nil || b == nil):
			// What the old code cannot take at all is no input.
			horizon = m.Step
			if a == nil || a.Part != wire.Misuse {
				found = append(found, m)
			}
		case m.Part == wire.Panic && a.Part != wire.Panic: // the words of the runtime are no promise
		case m.Part == wire.Full && m.Step < horizon:
			horizon = m.Step
			found = append(found, lostErrors(pairs[i:], m.Step)...)
		case m.Step == horizon:
		case m.Part == wire.Later || m.Part == wire.Spare: // to share less memory is no fault
			if a == nil {
				found = append(found, m)
			}
		case a == nil || b == nil || a.Sum != b.Sum:
			found = append(found, m)
		}
	}
	return found, horizon == math.MaxInt
}

// lostErrors compares a step in which a writer failed. How far each side got depends on the size of its writes.
func lostErrors(pairs []mismatch, step int) (found []mismatch) {
	for _, m := range pairs {
		a, b := m.facets[before], m.facets[after]
		if m.Step == step && m.Part == wire.Error && a != nil && b != nil && a.Sum != 0 && b.Sum == 0 {
			found = append(found, m)
		}
	}
	return found
}

func pairFacets(old, now *wire.Outcome) (pairs []mismatch) {
	places := map[wire.Key]int{}
	for side, outcome := range []*wire.Outcome{old, now} {
		for i := range outcome.Facets {
			key := normal(outcome.Facets[i].Key)
			if _, ok := places[key]; !ok {
				places[key], pairs = len(pairs), append(pairs, mismatch{Key: key})
			}
			pairs[places[key]].facets[side] = &outcome.Facets[i]
		}
	}
	rank := func(m mismatch) int {
		if atEnd(m.Part) {
			return math.MaxInt32 + int(m.Part)
		}
		return m.Step<<8 + int(m.Part)
	}
	slices.SortStableFunc(pairs, func(a, b mismatch) int { return rank(a) - rank(b) })
	return pairs
}

// hasWorked reports whether a step ran to its end with no error.
func hasWorked(outcome *wire.Outcome, position int) bool {
	return !slices.ContainsFunc(outcome.Facets, func(f wire.Facet) bool {
		isFailure := f.Part == wire.Skipped || isPanic(f.Part) || f.Part == wire.Error && f.Sum != 0
		return f.Step == position && isFailure
	})
}
