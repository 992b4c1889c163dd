package input

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

func pick[T any](g *Generator, from []T) T { return from[g.random.IntN(len(from))] }

// chance is true once in n times.
func (g *Generator) chance(n int) bool { return g.random.IntN(n) == 0 }

// literals chooses among the dictionaries, mostly that of the changed code.
func (g *Generator) literals() *instrument.Literals {
	return pick(g, []*instrument.Literals{&g.Near, &g.Near, &g.Near, &g.Passed, &g.source.Literals, g.Tested})
}

func (g *Generator) number(t *wire.Type) uint64 {
	switch t.Kind {
	case reflect.Bool:
		return g.random.Uint64N(2)
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return math.Float64bits(g.float())
	}
	if named := g.source.Constants[t.Name]; named != nil && len(named.Ints) > 0 && !g.chance(5) {
		return uint64(pick(g, named.Ints))
	}
	if (t.Kind == reflect.Int32 || t.Kind == reflect.Uint8) && g.chance(2) {
		if text := []rune(g.token()); len(text) > 0 {
			return uint64(text[0])
		}
	}
	return g.tamed(uint64(g.integer(t.Bits)), t)
}

// tamed keeps most numbers small for a function that has been seen to take its time over large ones.
func (g *Generator) tamed(n uint64, t *wire.Type) uint64 {
	isSigned := t.Kind < reflect.Uint
	if g.chance(1<<min(g.Tameness, 12)) || t.Bits <= 16 {
		return n
	} else if isSigned {
		return uint64(int64(n) % 300)
	}
	return n % 300
}

func (g *Generator) integer(bits int) int64 {
	nudge := pick(g, []int64{0, 0, 1, -1})
	switch known := g.literals().Ints; g.random.IntN(12) {
	case 0, 1, 2:
		if len(known) > 0 {
			return pick(g, known) + nudge
		}
	case 3:
		return int64(g.theme) + nudge
	case 4:
		return g.random.Int64N(300) - 20
	case 5: // the ends of the range, signed or not
		return pick(g, []int64{1<<(bits-1) - 1, -1 << (bits - 1), -1}) + nudge
	case 6:
		power := pick(g, []int64{1 << g.random.IntN(bits), int64(math.Pow10(g.random.IntN(19)))})
		return pick(g, []int64{1, 1, -1}) * (power + nudge)
	case 7:
		return int64(g.random.Uint64()) >> g.random.IntN(64)
	}
	return g.random.Int64N(10) - 1
}

func (g *Generator) float() float64 {
	switch known := g.literals().Floats; g.random.IntN(16) {
	case 0, 1:
		if len(known) > 0 {
			return pick(g, known)
		}
	case 2:
		return pick(g, []float64{
			math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1),
			math.MaxFloat64, math.SmallestNonzeroFloat64, 1e21, 1e-7,
		})
	case 3, 4:
		return float64(g.integer(64))
	case 5, 6:
		return g.random.NormFloat64() * math.Pow10(g.random.IntN(30)-10)
	case 7, 8, 9:
		return float64(g.random.IntN(4000)-1000) / pick(g, []float64{2, 10, 100, 1000})
	}
	return float64(g.random.IntN(8) - 2)
}

// length is mostly short, and at times enough to leave a sort's insertion path or to pass a threshold of the code's.
func (g *Generator) length(most int) (n int) {
	switch known := g.Near.Ints; g.random.IntN(16) {
	case 0, 1:
		n = 13 + g.random.IntN(60)
	case 2:
		if len(known) > 0 {
			n = int(pick(g, known)) + g.random.IntN(3) - 1
		}
	case 3:
		n = 1<<g.random.IntN(1+g.random.IntN(18)) + g.random.IntN(3) - 1
	case 4, 5, 6, 7, 8, 9:
		n = g.theme
	default:
		n = g.random.IntN(5)
	}
	if n < 0 || n > most {
		return g.random.IntN(min(most, 8) + 1)
	}
	return n
}

const longestText = 1<<17 + 1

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
	switch g.random.IntN(14) {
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
	}
	return s[:i] + g.token() + s[j:]
}

// Learn adds the texts and numbers of a case to a dictionary.
func Learn(dictionary *instrument.Literals, c wire.Case) {
	const most = 5000
	c.Walk(func(v *wire.Value) {
		switch {
		case v.Form == wire.Text && len(dictionary.Strings) < most && len(v.Text) < most:
			if !slices.Contains(dictionary.Strings, v.Text) {
				dictionary.Strings = append(dictionary.Strings, v.Text)
			}
		case v.Form != wire.Number || len(dictionary.Ints)+len(dictionary.Floats) > most:
		case strings.HasPrefix(v.Type, "float"):
			dictionary.Floats = append(dictionary.Floats, math.Float64frombits(v.Bits))
		default:
			dictionary.Ints = append(dictionary.Ints, int64(v.Bits))
		}
	})
}
