package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner writes the function that matches some runs. Each step is a call of a closure that moves s on.
type scanner struct {
	runs
	closures map[string]bool // those that it has called
}

// function returns the source of MatchString, or of FindStringSubmatch if there are groups, for Draft.Function.
func (r runs) function(source string) string {
	s := scanner{r, map[string]bool{}}
	steps := r.steps
	if r.groups > 0 {
		steps = []step{{ways: [][]step{steps}}}
	}
	test := s.spell(steps)
	if r.atEnd {
		test += " &&\ns == \"\""
	}
	if r.groups == 0 {
		return matcher(source, s.declarations()+"return "+test)
	}
	return functionFor(source, "returns the match of %#q in s and its groups, or nil", "(s string) []string",
		fmt.Sprintf("var groups [%d]string\n%sif %s {\nfound := groups // only a match allocates\nreturn found[:]\n}\nreturn nil",
			r.groups, s.declarations(), test))
}

func (s scanner) call(closure, arguments string, values ...any) string {
	s.closures[closure] = true
	return closure + "(" + fmt.Sprintf(arguments, values...) + ")"
}

func (s scanner) spell(steps []step) string {
	var calls []string
	for len(steps) > 0 {
		var text []rune
		for ; len(steps) > 0 && steps[0].isCharacter(); steps = steps[1:] {
			text = append(text, steps[0].class[0])
		}
		if text != nil {
			calls = append(calls, s.call("skip", "%q", string(text)))
			continue
		}
		one := steps[0]
		for steps = steps[1:]; len(steps) > 0 && one.isContinuedBy(steps[0].run); steps = steps[1:] { // as in \d\d
			one.fewest, one.most = one.fewest+steps[0].fewest, one.most+steps[0].most
		}
		calls = append(calls, s.spellStep(one))
	}
	if calls == nil {
		return "true"
	}
	return strings.Join(calls, " &&\n")
}

func (r run) isCharacter() bool {
	return r.fewest == 1 && r.most == 1 && len(r.class) == 2 && r.class[0] == r.class[1]
}

func (r run) isContinuedBy(next run) bool {
	return r.class != nil && slices.Equal(r.class, next.class) && r.fewest == r.most && next.fewest == next.most
}

func (s scanner) spellStep(one step) string {
	switch len(one.ways) {
	case 0:
		return s.call("take", "%d, %d, func(c byte) bool { return %s }", one.fewest, one.most, classTest("c", one.class))
	case 1:
		return s.call("begin", "%d", one.group) + " && " + s.spell(one.ways[0]) + " && " + s.call("end", "%d", one.group)
	}
	var ways []string
	last := len(one.ways) - 1
	for _, way := range one.ways[:last] {
		ways = append(ways, s.call("try", "func() bool {\nreturn %s\n}", s.spell(way)))
	}
	return "(" + strings.Join(append(ways, s.spell(one.ways[last])), " || ") + ")"
}

func (s scanner) declarations() (text string) {
	saved, state := "rest", "s"
	if s.groups > 0 {
		saved, state = "rest, found", "s, groups"
	}
	for _, closure := range []string{
		`take := func(fewest, most int, isInClass func(byte) bool) bool { // most is -1 for any number
			n := 0
			for n < len(s) && n != most && isInClass(s[n]) {
				n++
			}
			s = s[n:]
			return n >= fewest
		}`,
		`skip := func(text string) bool {
			ok := strings.HasPrefix(s, text)
			s = strings.TrimPrefix(s, text)
			return ok
		}`,
		`try := func(matches func() bool) bool {
			` + saved + ` := ` + state + `
			ok := matches()
			if !ok {
				` + state + ` = ` + saved + `
			}
			return ok
		}`,
		`begin := func(i int) bool { groups[i] = s; return true }`,
		`end := func(i int) bool { groups[i] = groups[i][:len(groups[i])-len(s)]; return true }`,
	} {
		if name, _, _ := strings.Cut(closure, " "); s.closures[name] {
			text += closure + "\n"
		}
	}
	return text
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
