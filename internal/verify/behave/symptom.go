package behave

import (
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A symptom is what mismatches of one cause have in common.
type symptom struct {
	callee                             string
	part                               wire.Part
	name                               string
	isReordering, isForged, afterClear bool
}

// A tally counts the mismatches that have a symptom.
type tally struct {
	count   int
	isNoise bool
}

// A suspect is a mismatch that is yet to be confirmed.
type suspect struct {
	wire.Case
	symptom
	isReal bool
}

func symptomOf(c wire.Case, m mismatch, isForged bool) symptom {
	s := symptom{part: m.Part, name: m.Name, isReordering: m.isReordering(), isForged: isForged}
	earlier := c
	if m.Step < len(c) && m.Part != wire.Death {
		s.callee = c[m.Step].Name
	}
	if !atEnd(m.Part) && m.Part != wire.Death {
		earlier = c[:m.Step]
	}
	s.afterClear = slices.ContainsFunc(earlier, isClear) && (m.Part != wire.Later || m.Name == "")
	return s
}

func isClear(step wire.Step) bool { return step.Op == wire.Clear }

func sharing(c wire.Case, key wire.Key) symptom {
	afterClear := key.Part == wire.Later && key.Name == "" && slices.ContainsFunc(c, isClear)
	return symptom{callee: c[key.Step].Name, part: key.Part, name: key.Name, afterClear: afterClear}
}

// sharesToo reports whether the old code was seen to share memory as the new does in a case, on whatever
// input. A caller then cannot count on the contrary: just when append copies, say, is no promise.
func (s *searcher) sharesToo(suspect suspect) bool {
	if suspect.part == wire.Later || suspect.part == wire.Spare {
		afterClear := suspect.afterClear && suspect.part == wire.Later
		return s.shares[symptom{callee: suspect.callee, part: suspect.part, name: suspect.name, afterClear: afterClear}]
	}
	return suspect.afterClear && slices.ContainsFunc(suspect.Case, func(step wire.Step) bool {
		return step.Calls() && s.shares[symptom{callee: step.Name, part: wire.Later, afterClear: true}]
	})
}
