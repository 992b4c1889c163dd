package input

import (
	"regexp/syntax"
	"strings"
	"unicode"
)

// pattern returns a literal as a regular expression, or nil if it does not look like one.
// To match by hand what a regular expression matched is a common way to gain speed, and to lose a case.
func (g *Generator) pattern(literal string) *syntax.Regexp {
	re, ok := g.patterns[literal]
	if !ok && strings.ContainsAny(literal, `[\(|^`) && strings.ContainsAny(literal, "+*?{$|") {
		re, _ = syntax.Parse(literal, syntax.Perl)
		g.patterns[literal] = re
	}
	return re
}

// match writes text that a regular expression matches, or at times just fails to.
func (g *Generator) match(text *strings.Builder, re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if re.Flags&syntax.FoldCase != 0 && g.chance(2) {
				r = unicode.SimpleFold(r)
			}
			text.WriteRune(r)
		}
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			i := g.random.IntN(len(re.Rune)) &^ 1
			low, high := re.Rune[i], re.Rune[i+1]
			if g.chance(30) {
				low, high = low-1, high+1
			}
			text.WriteRune(pick(g, []rune{low, high, low + g.random.Int32N(min(high-low, 100)+1)}))
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteString(pick(g, []string{"a", "1", " ", ".", "é", "\n"}))
	case syntax.OpAlternate:
		g.match(text, pick(g, re.Sub))
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			g.match(text, sub)
		}
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		for n := g.repeats(re); n > 0 && text.Len() < 2000; n-- {
			g.match(text, re.Sub[0])
		}
	}
}

func (g *Generator) repeats(re *syntax.Regexp) int {
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpQuest:
		most = 1
	case syntax.OpStar:
		most = 3
	case syntax.OpPlus:
		least, most = 1, 3
	}
	if most < least {
		most = least + 2
	}
	if g.chance(12) {
		return pick(g, []int{least - 1, most + 1, most + 1, most + 20})
	}
	return least + g.random.IntN(most-least+1)
}
