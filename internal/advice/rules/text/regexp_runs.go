package text

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A run is some characters of one class.
type run struct {
	class        []rune // the first and the last of each range
	fewest, most int    // most is -1 for any number
}

// runs is a pattern that begins with ^, and that matches without going back: each run takes all that it can.
type runs struct {
	list  []run
	atEnd bool
}

func readRuns(source string) (r runs, ok bool) {
	const mostRuns = 12
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return r, false
	}
	parts := sequence(tree)
	if len(parts) < 2 || parts[0].Op != syntax.OpBeginText {
		return r, false
	}
	parts = parts[1:]
	if r.atEnd = parts[len(parts)-1].Op == syntax.OpEndText; r.atEnd {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts {
		next, ok := readRun(part)
		if !ok || !r.mayBeFollowedBy(next) {
			return r, false
		}
		r.list = append(r.list, next)
	}
	return r, len(r.list) > 0 && len(r.list) <= mostRuns
}

// sequence returns what a pattern matches one after another, without its groups, and a literal by the character.
func sequence(tree *syntax.Regexp) (parts []*syntax.Regexp) {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range tree.Sub {
			parts = append(parts, sequence(sub)...)
		}
	case syntax.OpLiteral:
		for _, r := range tree.Rune {
			parts = append(parts, &syntax.Regexp{Op: syntax.OpLiteral, Flags: tree.Flags, Rune: []rune{r}})
		}
	default:
		parts = append(parts, tree)
	}
	return parts
}

// readRun accepts what can be matched by the byte: a class within ASCII, or one that has all the rest and is not counted.
func readRun(part *syntax.Regexp) (r run, ok bool) {
	const mostRanges = 12
	bounds := map[syntax.Op][2]int{
		syntax.OpStar: {0, -1}, syntax.OpPlus: {1, -1}, syntax.OpQuest: {0, 1}, syntax.OpRepeat: {part.Min, part.Max},
	}
	r.fewest, r.most = 1, 1
	if count, isRepeated := bounds[part.Op]; isRepeated {
		repeated := sequence(part.Sub[0])
		if len(repeated) != 1 {
			return r, false
		}
		r.fewest, r.most, part = count[0], count[1], repeated[0]
	}
	if r.class = classOf(part); len(r.class) == 0 || len(r.class) > 2*mostRanges {
		return r, false
	}
	from, to := r.class[len(r.class)-2], r.class[len(r.class)-1]
	return r, to < utf8.RuneSelf || from <= utf8.RuneSelf && to == unicode.MaxRune && r.fewest <= 1 && r.most < 0
}

// classOf returns the ranges of a pattern of one character in order, or nil for any other pattern.
func classOf(part *syntax.Regexp) (class []rune) {
	switch part.Op {
	case syntax.OpCharClass:
		return part.Rune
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

// mayBeFollowedBy reports whether no run whose length varies could take what the next one needs.
func (r runs) mayBeFollowedBy(next run) bool {
	for _, earlier := range slices.Backward(r.list) {
		if earlier.fewest != earlier.most && earlier.overlaps(next) {
			return false
		} else if earlier.fewest > 0 {
			break
		}
	}
	return true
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

// function returns the source of a matcher, for Draft.Function.
func (r runs) function(source string) string {
	var steps []string
	for _, run := range r.list {
		steps = append(steps, fmt.Sprintf("take(%d, %d, func(c byte) bool { return %s })",
			run.fewest, run.most, classTest("c", run.class)))
	}
	if r.atEnd {
		steps = append(steps, `s == ""`)
	}
	return matcher(source, `take := func(fewest, most int, isInClass func(byte) bool) bool { // most is -1 for any number
		n := 0
		for n < len(s) && n != most && isInClass(s[n]) {
			n++
		}
		s = s[n:]
		return n >= fewest
	}
	return `+strings.Join(steps, " &&\n"))
}

// classTest spells the test of whether a variable is in a class.
func classTest(name string, class []rune) string {
	if last := len(class) - 1; last > 1 && class[0] == 0 && class[last] == unicode.MaxRune { // as in [^a-z]
		var gaps []rune
		for gap := range slices.Chunk(class[1:last], 2) {
			gaps = append(gaps, gap[0]+1, gap[1]-1)
		}
		return opposite(classTest(name, gaps))
	}
	bound := func(r rune) string {
		if !utf8.ValidRune(r) {
			return fmt.Sprintf("%#x", r)
		}
		return strconv.QuoteRune(r)
	}
	var ranges []string
	for pair := range slices.Chunk(class, 2) {
		switch pair[1] {
		case pair[0]:
			ranges = append(ranges, name+" == "+bound(pair[0]))
		case unicode.MaxRune:
			ranges = append(ranges, name+" >= "+bound(pair[0]))
		default:
			ranges = append(ranges, bound(pair[0])+" <= "+name+" && "+name+" <= "+bound(pair[1]))
		}
	}
	return strings.Join(ranges, " || ")
}

// opposite negates what classTest has spelled.
func opposite(test string) string {
	if inner, ok := strings.CutPrefix(test, "!("); ok {
		return strings.TrimSuffix(inner, ")")
	}
	return "!(" + test + ")"
}
