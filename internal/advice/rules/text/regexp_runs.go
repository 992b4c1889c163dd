package text

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A run is some characters of one class.
type run struct {
	class        []rune // the first and the last of each range
	fewest, most int    // most is -1 for any number
}

// A step of a pattern is a run, or else the first of some ways that matches. An optional part has an empty last way.
type step struct {
	run
	ways  [][]step
	group int // the number under which it is captured, or 0
}

// runs is a pattern that begins with ^, and that matches without going back: each
// run takes all that it can, and the next character decides each choice.
type runs struct {
	steps  []step
	atEnd  bool
	groups int // how many are captured, with the whole match, or 0
}

func readRuns(source string, captures bool) (r runs, ok bool) {
	const mostSteps = 64
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return r, false
	}
	if captures {
		r.groups = tree.MaxCap() + 1
	}
	parts := tree.Sub[1:]
	if r.atEnd = parts[len(parts)-1].Op == syntax.OpEndText; r.atEnd {
		parts = parts[:len(parts)-1]
	}
	if r.steps, ok = r.read(parts...); ok {
		_, ok = follow(r.steps, nil)
	}
	return r, ok && len(r.steps) > 0 && len(r.steps) <= mostSteps
}

// read returns the steps of some parts that come one after another.
func (r runs) read(parts ...*syntax.Regexp) (steps []step, ok bool) {
	for _, part := range parts {
		more, ok := r.readPart(part)
		if !ok {
			return nil, false
		}
		steps = append(steps, more...)
	}
	return steps, true
}

func (r runs) readPart(part *syntax.Regexp) (steps []step, ok bool) {
	switch part.Op {
	case syntax.OpEmptyMatch, syntax.OpConcat:
		return r.read(part.Sub...)
	case syntax.OpCapture:
		if steps, ok = r.read(part.Sub...); r.groups == 0 {
			return steps, ok
		}
		return []step{{ways: [][]step{steps}, group: part.Cap}}, ok
	case syntax.OpAlternate:
		var choice step
		for _, sub := range part.Sub {
			if steps, ok = r.read(sub); !ok {
				return nil, false
			}
			choice.ways = append(choice.ways, steps)
		}
		return []step{choice}, true
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return r.readRepeat(part)
	case syntax.OpLiteral:
		for _, c := range part.Rune {
			one := &syntax.Regexp{Op: syntax.OpLiteral, Flags: part.Flags, Rune: []rune{c}}
			steps = append(steps, step{run: run{classOf(one), 1, 1}})
		}
		return steps, true
	}
	return []step{{run: run{classOf(part), 1, 1}}}, len(classOf(part)) > 0
}

func (r runs) readRepeat(part *syntax.Regexp) (steps []step, ok bool) {
	bounds := map[syntax.Op][2]int{
		syntax.OpStar: {0, -1}, syntax.OpPlus: {1, -1}, syntax.OpQuest: {0, 1}, syntax.OpRepeat: {part.Min, part.Max},
	}[part.Op]
	steps, ok = r.read(part.Sub...)
	switch {
	case !ok, r.groups > 0 && part.Flags&syntax.NonGreedy != 0: // only the groups show how much was taken
		return nil, false
	case len(steps) == 1 && steps[0].fewest == 1 && steps[0].most == 1:
		return []step{{run: run{steps[0].class, bounds[0], bounds[1]}}}, true
	}
	return []step{{ways: [][]step{steps, nil}}}, bounds == [2]int{0, 1}
}

// classOf returns the ranges of a class in order, or those of the first character of a literal.
func classOf(part *syntax.Regexp) (class []rune) {
	switch part.Op {
	case syntax.OpCharClass:
		return part.Rune
	case syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}
	case syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case syntax.OpLiteral:
		first := part.Rune[0]
		class = []rune{first, first}
		for r := unicode.SimpleFold(first); r != first && part.Flags&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
			class = append(class, r, r)
		}
		slices.Sort(class)
	}
	return class
}

// follow reports whether some steps can be matched without going back. The open runs are those that could have taken
// the next character, so no step may begin with one of theirs. It returns those that are open after the steps.
func follow(steps []step, open []run) (_ []run, ok bool) {
	for _, s := range steps {
		if s.ways != nil {
			if open, ok = followWays(s.ways, open); !ok {
				return nil, false
			}
			continue
		}
		if !s.isBytewise() || slices.ContainsFunc(open, s.overlaps) {
			return nil, false
		}
		if s.fewest > 0 {
			open = nil
		}
		if s.fewest != s.most {
			open = append(slices.Clip(open), s.run)
		}
	}
	return open, true
}

func followWays(ways [][]step, open []run) (after []run, ok bool) {
	for i, way := range ways {
		rest, ok := follow(way, open)
		first, isSure := firstRuns(way)
		if !ok || !isSure && i < len(ways)-1 {
			return nil, false
		}
		after, open = append(after, rest...), slices.Concat(open, first)
	}
	return after, true
}

// firstRuns returns the runs with one of which some steps surely begin.
func firstRuns(steps []step) (first []run, isSure bool) {
	if len(steps) == 0 {
		return nil, false
	} else if steps[0].ways == nil {
		return []run{steps[0].run}, steps[0].fewest > 0
	}
	for _, way := range steps[0].ways {
		more, isSure := firstRuns(way)
		if !isSure {
			return nil, false
		}
		first = append(first, more...)
	}
	return first, true
}

// isBytewise accepts a class within ASCII, or one that has all the rest and is not counted.
func (r run) isBytewise() bool {
	const mostRanges = 12
	from, to := r.class[len(r.class)-2], r.class[len(r.class)-1]
	hasRest := from <= utf8.RuneSelf && to == unicode.MaxRune
	return len(r.class) <= 2*mostRanges && (to < utf8.RuneSelf || hasRest && r.fewest <= 1 && r.most < 0)
}

func (r run) overlaps(other run) bool {
	for a := range slices.Chunk(r.class, 2) {
		for b := range slices.Chunk(other.class, 2) {
			if a[0] <= b[1] && b[0] <= a[1] {
				return true
			}
		}
	}
	return false
}
