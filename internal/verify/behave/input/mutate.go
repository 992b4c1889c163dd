package input

import (
	"math"
	"reflect"
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// Mutate returns a case that is much like c.
func (g *Generator) Mutate(c wire.Case) wire.Case {
	c = c.Clone()
	for n := pick(g, []int{1, 1, 1, 2, 2, 4}); n > 0; n-- {
		position := g.random.IntN(len(c))
		step, rest := c[position], c[position+1:]
		g.begin(c[:position])
		switch choice := g.random.IntN(20); {
		case len(c) > mostSteps || choice > 6:
			g.steps = append(g.steps, g.vary(step))
		case choice == 0 && len(c) > 1 && step.Name != g.Target.Name && !refersTo(rest, step.ID):
		case choice == 1 && step.Calls():
			g.repeat(step)
		case choice <= 3 && step.Calls() && g.reuseSlice(step):
			g.begin(slices.Concat(g.steps, rest))
			g.alphabet, rest = 1, nil // ask for what was there
			for range 3 {
				g.use(g.variable(step))
			}
		case choice == 4:
			g.begin(c)
			g.extend()
			rest = nil
		default:
			g.begin(c[:position+1])
			g.extend()
		}
		c = slices.Concat(g.steps, rest)
	}
	return c
}

// Vary returns a case whose last step has other arguments, as far as that can be.
func (g *Generator) Vary(c wire.Case) wire.Case {
	c = c.Clone()
	last := c[len(c)-1]
	g.begin(c[:len(c)-1])
	for range 2 + len(last.Args) {
		last = g.vary(last)
	}
	return append(g.steps, last)
}

// Trim returns a case with some steps, or a part of a value, left out.
func (g *Generator) Trim(c wire.Case) wire.Case {
	part := func(n int) (from, to int) {
		size := 1 + g.random.IntN(max(n>>g.random.IntN(3), 1))
		from = min(max(g.random.IntN(n+size)-size, 0), n-size) // often at an end
		return from, from + size
	}
	c = c.Clone()
	if len(c) > 1 && !g.chance(len(c)) {
		from, to := part(len(c))
		if rest := withoutDependents(slices.Concat(c[:from], c[to:])); rest.Calls(g.Target.Name) {
			return rest
		}
	}
	var largest *wire.Value
	weight := func(v *wire.Value) int { return (len(v.Text) + 8*len(v.Elems)) * (1 + g.random.IntN(4)) }
	hasFunc := c.Has(func(v *wire.Value) bool { return v.Form == wire.Func }) // whose rows must stay whole
	c.Walk(func(v *wire.Value) {
		isSequence := v.Form == wire.Text || v.Form == wire.Map || v.Form == wire.List && !hasFunc
		if isSequence && weight(v) > 0 && (largest == nil || weight(v) > weight(largest)) {
			largest = v
		}
	})
	switch {
	case largest == nil:
	case largest.Form == wire.Text:
		from, to := part(len(largest.Text))
		largest.Text = largest.Text[:from] + largest.Text[to:]
	case largest.Form == wire.Map:
		from, to := part(len(largest.Elems) / 2)
		largest.Elems = slices.Delete(largest.Elems, 2*from, 2*to)
	default:
		from, to := part(len(largest.Elems))
		largest.Elems = slices.Delete(largest.Elems, from, to)
	}
	return c
}

func refersTo(c wire.Case, id int) bool {
	return c.Has(func(v *wire.Value) bool { return v.Form == wire.Ref && int(v.Bits) == id })
}

// vary changes an argument of a step in place.
func (g *Generator) vary(step wire.Step) wire.Step {
	in, _ := g.Signature(step)
	if len(in) == 0 {
		return step
	}
	i := g.random.IntN(len(in))
	// A step stays with the object that it acts on.
	isFixed := step.Args[0].Form >= wire.Ref || step.Op == wire.Call && g.Func(step.Name).isMethod()
	if isFixed && len(in) > 1 {
		i = 1 + g.random.IntN(len(in)-1)
	}
	if !isFixed || i > 0 {
		before := step.Args[i].Clone()
		if step.Op == wire.Call && g.chance(6) {
			step.Args[i] = g.argument(g.Func(step.Name), i)
		} else {
			g.mutate(&step.Args[i], in[i])
		}
		if step.Op == wire.Let && (step.Args[i].Type != before.Type || step.Args[i].Form >= wire.Ref) {
			step.Args[i] = before
		}
	}
	return step
}

// repeat adds a call several times with small changes: that fills a container,
// and tries a cache with keys that are nearly the same.
func (g *Generator) repeat(step wire.Step) {
	g.steps = append(g.steps, step)
	for n := pick(g, []int{1, 1 + g.random.IntN(20), 1 + g.length(mostSteps/2)}); n > 0 && g.budget > 0; n-- {
		again := wire.Case{step}.Clone()[0]
		g.spend(&wire.Value{Elems: again.Args})
		if !g.chance(4) {
			again = g.vary(again)
		}
		g.add(again)
	}
}

// reuseSlice adds a call after which its caller clears an argument or a result, as it may if that is its own.
func (g *Generator) reuseSlice(step wire.Step) bool {
	in, out := g.Signature(step)
	all, options := slices.Concat(in, out), []int{}
	for i, name := range all {
		if t := g.Types[name]; (t.Kind == reflect.Slice || t.Kind == reflect.Map) && !g.isGuarded(t) {
			options = append(options, i)
		}
	}
	if len(options) == 0 {
		return false
	}
	i := pick(g, options)
	ref := wire.Value{Form: wire.Ref, Type: all[i], Bits: uint64(step.ID), Index: i - len(in)}
	if i < len(in) {
		if step.Args[i].Form >= wire.Ref {
			return false
		}
		ref = g.let(step.Args[i])
		step.Args[i] = ref
	}
	g.steps = append(g.steps, step)
	g.add(wire.Step{Op: wire.Clear, Args: []wire.Value{ref}})
	if i >= len(in) {
		g.add(wire.Case{step}.Clone()[0])
	}
	return true
}

// mutate changes a value in a place of the named type.
func (g *Generator) mutate(v *wire.Value, placeType string) {
	t := g.Types[v.Type]
	switch {
	case v.Form == wire.Func:
		if len(v.Elems) > 0 {
			*v = renamed(g.function(t, ""), v.Field)
		}
	case placeType == "interface {}" && g.depth == 0 && g.source.Reflects && g.chance(2):
		g.retype(v)
	case g.chance(10):
		*v = renamed(g.value(placeType), v.Field)
	case v.Form == wire.Text:
		if v.Text = g.mutateText(v.Text); len(v.Text) > longestText {
			v.Text = v.Text[:longestText]
		}
	case v.Form == wire.Number && t.Kind != reflect.Bool && g.chance(2):
		v.Bits = g.nudged(v.Bits, t)
	case len(v.Elems) > 0 && v.Form < wire.Func && (v.Form == wire.Pointer || !g.chance(3)):
		i := g.random.IntN(len(v.Elems))
		g.depth++
		g.mutate(&v.Elems[i], placeOf(v, t, i))
		g.depth--
	case v.Form == wire.List && t.Kind == reflect.Slice:
		g.mutateList(v, t)
	case v.Form == wire.Map && len(v.Elems) > 0 && g.chance(3):
		i := g.random.IntN(len(v.Elems)) &^ 1
		v.Elems = slices.Delete(v.Elems, i, i+2)
	case v.Form == wire.Map:
		v.Elems = append(v.Elems, g.key(t.Key), g.value(t.Elem))
	case v.Form == wire.Struct && len(t.Fields) > 0:
		if f := pick(g, t.Fields); g.maySet(t, f) {
			v.Elems = append(slices.DeleteFunc(v.Elems, func(e wire.Value) bool { return e.Field == f.Name }), g.field(f))
		}
	default:
		*v = renamed(g.value(placeType), v.Field)
	}
}

func renamed(v wire.Value, field string) wire.Value {
	v.Field = field
	return v
}

// placeOf returns the type that an element of a value must have.
func placeOf(v *wire.Value, t *wire.Type, i int) string {
	switch {
	case v.Form == wire.Struct:
		return t.Field(v.Elems[i].Field).Type
	case v.Form == wire.Map && i%2 == 0:
		return v.Elems[i].Type // not any type that an interface can hold is a key
	}
	return t.Elem
}

func (g *Generator) nudged(bits uint64, t *wire.Type) uint64 {
	if t.Kind >= reflect.Float32 {
		x := math.Float64frombits(bits)
		near := []float64{x + 1, x - 1, -x, x * 10, x / 2, math.Nextafter(x, 0), math.Round(x) + 0.5}
		return math.Float64bits(pick(g, near))
	}
	flipped := bits ^ 1<<g.random.IntN(t.Bits)
	return g.tamed(pick(g, []uint64{bits + 1, bits + 1, bits - 1, bits - 1, -bits, bits * 2, bits / 2, flipped}), t)
}

func (g *Generator) mutateList(v *wire.Value, t *wire.Type) {
	n := len(v.Elems)
	g.depth++
	defer func() { g.depth-- }()
	switch i, choice := g.random.IntN(n+1), g.random.IntN(6); {
	case i == n || choice == 0:
		v.Elems = slices.Insert(v.Elems, i, g.value(t.Elem))
	case choice == 1:
		v.Elems = slices.Delete(v.Elems, i, pick(g, []int{i + 1, i + 1, n}))
	case choice == 2:
		j := g.random.IntN(n)
		v.Elems[i], v.Elems[j] = v.Elems[j], v.Elems[i]
	case choice == 3:
		g.sort(v.Elems)
		if g.chance(3) {
			slices.Reverse(v.Elems)
		}
	default: // copies that differ a little, so that there are ties which can be told apart
		for more := max(g.count()-n, 1); more > 0 && g.budget > 0 && n < mostValues; more-- {
			twin := pick(g, v.Elems).Clone()
			g.spend(&twin)
			if !g.chance(3) {
				g.mutate(&twin, t.Elem)
			}
			v.Elems = slices.Insert(v.Elems, g.random.IntN(len(v.Elems)+1), twin)
		}
	}
}

// Sweep returns a case for each literal of the changed code, which has that literal wherever it fits.
func (g *Generator) Sweep() (cases []wire.Case) {
	const most = 150
	numbers := slices.Compact(slices.Sorted(slices.Values(g.Near.Ints)))
	texts := slices.Compact(slices.Sorted(slices.Values(g.Near.Strings)))
	numbers, texts = numbers[:min(len(numbers), most)], texts[:min(len(texts), most)]
	for i := range len(numbers) + len(texts) {
		c := g.After(nil)
		c.Walk(func(v *wire.Value) {
			switch {
			case v.Form == wire.Text && i < len(numbers):
				v.Text = string(rune(numbers[i]))
			case v.Form == wire.Text:
				v.Text = texts[i-len(numbers)]
			case v.Form == wire.Number && i < len(numbers) && g.Types[v.Type].Kind < reflect.Float32 && !g.chance(3):
				v.Bits = uint64(numbers[i])
			}
		})
		cases = append(cases, c)
	}
	// A number may also be the length at which the code takes another way.
	lengths := slices.DeleteFunc(numbers, func(n int64) bool { return n < 8 || n >= longestText })
	for _, n := range lengths[max(len(lengths)-12, 0):] {
		for _, length := range []int64{n - 1, n, n + 1, n + 1, 2*n + 1} {
			g.forced = int(length)
			cases = append(cases, g.After(nil))
		}
	}
	g.forced = 0
	return cases
}

// Complete makes up what could not be captured of a case.
func (g *Generator) Complete(c wire.Case) wire.Case {
	g.begin(nil)
	g.isForging = false
	for _, step := range c.Clone() {
		wire.Case{step}.Walk(func(v *wire.Value) {
			if v.Form == wire.Hole {
				*v = renamed(g.value(v.Type), v.Field)
			}
		})
		g.steps = append(g.steps, step)
	}
	return g.steps
}
