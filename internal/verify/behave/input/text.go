package input

import (
	"strconv"
	"strings"
	"unicode"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// token returns a small piece of text.
func (g *Generator) token() string {
	switch known := g.literals(); g.random.IntN(16) {
	case 0, 1, 2, 3, 4:
		if len(known.Strings) > 0 {
			return g.instance(pick(g, known.Strings))
		}
	case 5, 6, 7:
		if len(known.Ints) > 0 {
			n := pick(g, known.Ints) + pick(g, []int64{0, 0, 0, 0, 1, -1})
			if n > 0x7f && n <= 0xff && g.chance(2) {
				return string([]byte{byte(n)})
			}
			return string(rune(n))
		}
	case 8:
		// Letters whose cases differ in length or fold to ASCII, digits and spaces beyond ASCII, and invalid UTF-8.
		return pick(g, []string{
			"é", "É", "ß", "世", "😀", "İ", "ı", "\u212a", "ſ", "ǅ", "Σ", "ς", "Ⱥ", "e\u0301", "٣", "\u00a0", "\u0085", "\u2003",
			"\u2028", "\ufeff", "\ufffd", "\xff", "\x80", "\xc3", "\xe4\xb8", "\xed\xa0\x80", "\x00", "\x7f", "\v", "\f",
		})
	case 9:
		return pick(g, []string{
			" ", " ", "\n", "\n", "\t", "\r\n", "\r", "  ", ",", ".", "-", "+", "/", "_", "=", ":", `"`, `\`, "%",
		})
	case 10:
		return g.numeral()
	case 11:
		return string(rune(g.random.IntN(128)))
	case 12:
		return pick(g, []string{"A", "B", "Z", "z", "Ab", "aB", "0", "1", "9"})
	}
	return pick(g, []string{"a", "a", "b", "c", "ab", "foo"})
}

// instance returns what a string literal may stand for: itself, itself in another case, or a match of it.
func (g *Generator) instance(literal string) string {
	if re := g.pattern(literal); re != nil && !g.chance(8) {
		var text strings.Builder
		g.match(&text, re)
		return text.String()
	} else if g.chance(10) {
		return pick(g, []func(string) string{strings.ToUpper, strings.ToLower})(literal)
	}
	return literal
}

func (g *Generator) numeral() string {
	switch g.random.IntN(6) {
	case 0:
		return strings.Repeat(pick(g, []string{"9", "0", "1"}), 1+g.random.IntN(40))
	case 1:
		return strconv.FormatUint(uint64(g.integer(pick(g, []int{32, 64}))), 10)
	case 2:
		return strconv.FormatFloat(g.float(), 'g', -1, 64)
	case 3:
		return pick(g, []string{"18446744073709551616", "18446744073709551617", "007", "0x1F", "1_000", "1e3", "-0", "+1"})
	}
	return strconv.FormatInt(g.integer(64), 10)
}

func (g *Generator) text(t *wire.Type) string {
	if named := g.source.Constants[t.Name]; named != nil && len(named.Strings) > 0 && !g.chance(4) {
		return pick(g, named.Strings)
	}
	if tested := g.Tested.Strings; len(tested) > 0 && g.chance(5) {
		return pick(g, tested)
	}
	if g.forced > 0 && g.depth == 0 {
		token := g.token() + "a"
		return strings.Repeat(token, g.forced/len(token)+1)[:g.forced]
	} else if near := g.Near.Strings; len(near) > 0 && g.chance(4) {
		return g.instance(pick(g, near))
	}
	// A few tokens, used again and again, give text that has a structure.
	tokens := make([]string, 1+g.random.IntN(6))
	for i := range tokens {
		tokens[i] = g.token()
	}
	if g.chance(3) {
		return strings.Join(tokens[:min(len(tokens), 1+g.random.IntN(3))], "")
	}
	var text strings.Builder
	for n := g.length(g.longest()); n > 0 && text.Len() < g.longest(); n-- {
		text.WriteString(pick(g, tokens))
	}
	return text.String()
}

// longest bounds a text by what is left of the case's size.
func (g *Generator) longest() int {
	if g.depth > 1 || g.budget < 200 || !g.chance(1<<min(g.Tameness, 6)) {
		return 300 >> min(g.depth, 4)
	}
	return longestText
}

func (g *Generator) mutateText(s string) string {
	i := g.random.IntN(len(s) + 1)
	j := i + g.random.IntN(min(len(s)-i, pick(g, []int{1, 2, 8, 1000}))+1)
	switch g.random.IntN(17) {
	case 0, 1:
		return s[:i] + s[j:]
	case 2:
		return pick(g, []string{s[:i], s[i:], s[i:j]})
	case 3:
		return s[:i] + strings.Repeat(s[i:j], 2+g.length(g.longest()/(j-i+1))) + s[j:]
	case 4:
		if g.chance(2) {
			i, j = 0, len(s)
		}
		return s[:i] + pick(g, []func(string) string{strings.ToUpper, strings.ToLower})(s[i:j]) + s[j:]
	case 5:
		return pick(g, []string{s + g.token(), g.token() + s})
	case 6: // another number, where there is one
		if at := strings.IndexAny(s[i:], "0123456789"); at >= 0 {
			return strings.TrimRight(s[:i+at], "0123456789") + g.numeral() + strings.TrimLeft(s[i+at:], "0123456789")
		}
	case 7: // a piece of this text or of one that the tests have
		other := s
		if tested := g.Tested.Strings; len(tested) > 0 && g.chance(2) {
			other = pick(g, tested)
		} else if v, ok := g.donated(place{"string", -1}); ok && g.chance(2) {
			other = v.Text
		}
		from := g.random.IntN(len(other) + 1)
		return s[:i] + other[from:from+g.random.IntN(min(len(other)-from, 200)+1)] + s[i:]
	case 8: // to a length that the code mentions
		if n := g.length(g.longest()); len(s) > 0 {
			return strings.Repeat(s, n/len(s)+1)[:n]
		}
	case 9:
		return s[:i] + g.token() + s[i:]
	case 10, 11: // another word, name or number
		isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' }
		i, j = len(strings.TrimRightFunc(s[:i], isInWord)), len(s)-len(strings.TrimLeftFunc(s[i:], isInWord))
		if near := g.Near.Strings; len(near) > 0 && g.chance(2) {
			return s[:i] + g.instance(pick(g, near)) + s[j:]
		}
	case 12, 13, 14:
		if swapped, ok := g.swapLiteral(s, i); ok {
			return swapped
		}
	}
	return s[:i] + g.token() + s[j:]
}

// swapLiteral replaces a literal of the code that a text has with one that stands near it in the source,
// as the cases of a switch do. It looks from a position on, and then from the start.
func (g *Generator) swapLiteral(s string, from int) (string, bool) {
	const tries, reach = 16, 8
	known := pick(g, []*instrument.Literals{&g.Near, &g.Near, &g.Passed})
	count, literal := len(known.Strings), func(i int) string { return known.Strings[i] }
	if g.chance(3) {
		count, literal = len(known.Ints), func(i int) string { return string(rune(known.Ints[i])) }
	}
	for range min(tries, count) {
		i := g.random.IntN(count)
		old, other := literal(i), literal(min(max(i+g.random.IntN(2*reach+1)-reach, 0), count-1))
		switch {
		case old == "" || old == other:
		case strings.Contains(s[from:], old):
			return s[:from] + strings.Replace(s[from:], old, other, 1), true
		case strings.Contains(s, old):
			return strings.Replace(s, old, other, 1), true
		}
	}
	return "", false
}
