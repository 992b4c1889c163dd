package input

import (
	"math"
	"reflect"
	"slices"
	"strings"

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
