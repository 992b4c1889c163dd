package input

import (
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// A Generator makes cases that call one function. The same calls of it give the same cases.
type Generator struct {
	*Model
	Target *Func

	Near   instrument.Literals  // of the changed code
	Passed instrument.Literals  // of the functions that have run on the way to it
	Tested *instrument.Literals // of the tests, and from their calls

	Captured, Kept Donors // of the real calls, and of the cases that have done well
	// Neighbours are functions that share package variables with the changed code.
	Neighbours []*Func
	Options    []string // exported variables of type bool
	Tameness   int      // how often large input has cost too much time
	Forgery    int      // one case in so many has forged values even where there is another way; or 0

	random    *rand.Rand
	patterns  map[string]*syntax.Regexp
	holdables map[string][]string
	distances map[string]int

	// Of the case under way:
	steps                 wire.Case
	recent                map[string][]wire.Value // by type
	theme                 int                     // a length that many of its values share
	forced                int                     // if it is not 0, the length of every argument
	alphabet              int                     // if it is not 0, how many distinct values of a simple type there are
	depth, nested, budget int
	isForging             bool
}

const mostSteps = 300

// NewGenerator returns a generator for a function.
func NewGenerator(m *Model, target *Func, tested *instrument.Literals) *Generator {
	return &Generator{
		Model: m, Target: target, Tested: tested,
		patterns: map[string]*syntax.Regexp{}, holdables: map[string][]string{}, recent: map[string][]wire.Value{},
		random: rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(target.Name))), 0)),
	}
}

// begin starts on a case that has some steps already.
func (g *Generator) begin(steps wire.Case) {
	g.steps, g.budget, g.theme = slices.Clip(steps), 100, g.random.IntN(pick(g, []int{3, 6, 20}))
	// Most of the time should go into many small cases.
	for g.budget < mostValues && g.chance(6) {
		g.budget *= 3
	}
	g.isForging, g.alphabet = g.Forgery > 0 && g.chance(g.Forgery), 0
	clear(g.recent)
	steps.Walk(func(v *wire.Value) {
		if v.Form == wire.Text || v.Form == wire.Number {
			g.recent[v.Type] = append(g.recent[v.Type], wire.Value{Form: v.Form, Type: v.Type, Text: v.Text, Bits: v.Bits})
			if v.Form == wire.Text && g.chance(8) {
				g.theme = min(len(v.Text), 100)
			}
		}
	})
}

// After makes a case that begins with some steps, or none, and may use what they make.
func (g *Generator) After(steps wire.Case) wire.Case {
	g.begin(steps)
	if len(steps) == 0 && len(g.Options) > 0 && g.chance(3) {
		g.add(wire.Step{Op: wire.Switch, Name: pick(g, g.Options), Args: []wire.Value{g.value("bool")}})
	}
	g.call(g.Target, -1, wire.Value{})
	if g.forced > 0 || g.chance(5) && g.converse() {
		return g.steps
	}
	for n := pick(g, []int{0, 1, 2, 4, 8}); n > 0; n-- {
		g.extend()
	}
	return g.steps
}

// converse adds a long run of calls on the object that the last step used or made. They
// have only a few values among them, so that what one puts in, another asks for.
func (g *Generator) converse() bool {
	last := g.steps[len(g.steps)-1]
	object := g.variable(last)
	if g.Target.isMethod() {
		object = last.Args[0]
	}
	if object.Form < wire.Ref || len(g.users[g.Base(object.Type).Name]) == 0 {
		return false
	}
	g.alphabet, g.budget = 2+g.random.IntN(6), g.budget+100
	users, few := g.allowed(g.users[g.Base(object.Type).Name]), []port{}
	for n := 2 + g.random.IntN(4); n > 0 && len(users) > 0; n-- {
		few = append(few, pick(g, users))
	}
	if g.Target.isMethod() {
		few = append(few, port{g.Target, 0})
	}
	for n := 5 + g.random.IntN(35); n > 0 && len(few) > 0 && g.budget > 0; n-- {
		user := pick(g, few)
		g.call(user.Func, user.index, object)
	}
	return true
}

// CanUse reports whether a case makes an object that the target takes.
func (g *Generator) CanUse(c wire.Case) bool {
	g.steps = c
	return slices.ContainsFunc(g.Target.Type.In, func(in string) bool {
		_, exists := g.existing(g.Base(in))
		return exists && g.Base(in).Package == g.Package
	})
}

// extend adds a step that follows on from the earlier ones.
func (g *Generator) extend() {
	switch {
	case len(g.Neighbours) > 0 && g.chance(4):
		g.call(pick(g, g.Neighbours), -1, wire.Value{})
	case len(g.steps) > 0 && !g.chance(4) && g.use(g.variable(g.lateStep())):
	case g.Target.isMethod() || g.chance(3):
		g.call(g.Target, -1, wire.Value{})
	}
}

func (g *Generator) add(step wire.Step) wire.Value {
	g.lastID++
	step.ID = g.lastID
	g.steps = append(g.steps, step)
	return wire.Value{Form: wire.Ref, Bits: uint64(step.ID)}
}

// let gives a value a variable of its own.
func (g *Generator) let(v wire.Value) wire.Value {
	ref := g.add(wire.Step{Op: wire.Let, Args: []wire.Value{v}})
	ref.Type = v.Type
	return ref
}

// call adds a call, with a given value as one of its arguments.
func (g *Generator) call(f *Func, index int, given wire.Value) wire.Value {
	depth := g.depth
	g.depth, g.nested = 0, g.nested+1
	defer func() { g.depth, g.nested = depth, g.nested-1 }()
	step := wire.Step{Name: f.Name}
	for i, in := range f.Type.In {
		var arg wire.Value
		switch {
		case i == index:
			arg, arg.Type = given, in
		case i == 0 && f == g.Target && f.Decl.TakesNil && g.chance(10):
			arg.Type = in
		case i == 0 && f.fills() && g.chance(2):
			arg, arg.Type = g.let(wire.Value{Type: g.Base(in).Name}), in
		case i == 0 && f.isMethod():
			arg, arg.Type = g.receiver(g.Base(in)), in
		case g.Types[in].Kind == reflect.Func && len(g.makers[in]) == 0 && f.Decl != nil:
			arg = g.function(g.Types[in], f.Decl.Params[i])
		default:
			arg = g.argument(f, i)
		}
		step.Args = append(step.Args, arg)
	}
	return g.add(step)
}

func (g *Generator) receiver(t *wire.Type) wire.Value {
	if v, ok := g.existing(t); ok && !g.chance(8) {
		return v
	}
	v := g.newValue(t)
	if v.Form < wire.Ref {
		v = g.let(v)
		g.exercise(v)
	}
	return v
}

func (g *Generator) lateStep() wire.Step {
	return g.steps[len(g.steps)-1-g.random.IntN(1+g.random.IntN(len(g.steps)))]
}

// variable returns a result of a step, or what it was called on. It has no Type if there is neither.
func (g *Generator) variable(step wire.Step) wire.Value {
	if strings.HasPrefix(step.Name, wire.Library) {
		return wire.Value{}
	}
	_, out := g.Signature(step)
	var options []wire.Value
	for i, t := range out {
		if t != "error" {
			options = append(options, wire.Value{Form: wire.Ref, Type: t, Bits: uint64(step.ID), Index: i})
		}
	}
	if len(step.Args) > 0 && step.Args[0].Form == wire.Ref && g.Base(step.Args[0].Type).Package == g.Package {
		options = append(options, step.Args[0])
	}
	if options == nil {
		return wire.Value{}
	}
	return pick(g, options)
}

func (g *Generator) existing(t *wire.Type) (wire.Value, bool) {
	var options []wire.Value
	for _, step := range g.steps[max(len(g.steps)-30, 0):] {
		_, out := g.Signature(step)
		for i, name := range out {
			if g.Base(name) == t {
				options = append(options, wire.Value{Form: wire.Ref, Type: name, Bits: uint64(step.ID), Index: i})
			}
		}
	}
	if options == nil {
		return wire.Value{}, false
	}
	return pick(g, options), true
}

// exercise gives a new object a history.
func (g *Generator) exercise(v wire.Value) {
	for n := pick(g, []int{0, 0, 1, 2, 5}); n > 0 && g.nested < 3; n-- {
		g.use(v)
	}
}

// use adds a step that does something with a value, or with one inside it, and reports whether there was any.
func (g *Generator) use(v wire.Value) bool {
	for range 4 {
		if v.Type == "" {
			break
		}
		t := g.Base(v.Type)
		users, isInterface := g.allowed(g.users[t.Name]), len(t.Methods) > 0 && t.Name == v.Type
		switch {
		case t.Kind == reflect.Func && t.Name == v.Type:
			g.invoke(wire.Step{Op: wire.Invoke, Args: []wire.Value{v}})
		case v.Type == "io.Reader", isInterface && slices.Contains(g.Types["io.Reader"].Holds, t.Name):
			// How much one Read gives is no promise.
			g.call(g.Func(wire.ReadAll), 0, v)
		case isInterface && t.Name != "error" && (users == nil || !g.chance(3)):
			g.invoke(wire.Step{Op: wire.Method, Name: pick(g, t.Methods).Name, Args: []wire.Value{v}})
		case v.Form == wire.Ref && g.chance(6) && g.setOption(v, t):
		case len(users) > 0 && !g.chance(8):
			user := pick(g, users)
			if !user.isMethod() {
				user = pick(g, users)
			}
			g.call(user.Func, user.index, v)
		default:
			v = g.inside(v, t)
			continue
		}
		return true
	}
	return false
}

func (g *Generator) invoke(step wire.Step) {
	g.nested++
	for _, in := range g.Callee(step).In {
		step.Args = append(step.Args, g.value(in))
	}
	g.nested--
	g.add(step)
}

// setOption assigns to an exported field that nothing else in the value has to agree with.
func (g *Generator) setOption(v wire.Value, t *wire.Type) bool {
	if len(t.Fields) == 0 || t.Package != g.Package {
		return false
	}
	f := pick(g, t.Fields)
	exposesStructure := slices.ContainsFunc(t.Fields, func(f wire.Field) bool {
		return f.Exported && g.hasStructure(g.Types[f.Type])
	})
	// After a call, the object may have worked something out from the field.
	wasCalled := slices.ContainsFunc(g.steps, func(s wire.Step) bool {
		return s.Calls() && refersTo(wire.Case{s}, int(v.Bits))
	})
	if !f.Exported || wasCalled {
		return false
	}
	isScalar := g.Types[f.Type].Kind <= reflect.Float64 || f.Type == "string"
	if f.Type != "bool" && (exposesStructure || !isScalar) {
		return false
	}
	v.Type = "*" + t.Name
	g.add(wire.Step{Op: wire.Set, Name: f.Name, Args: []wire.Value{v, g.value(f.Type)}})
	return true
}

// inside selects an element or an exported field. The result has no Type if there is none.
func (g *Generator) inside(v wire.Value, t *wire.Type) wire.Value {
	part := wire.Value{Form: wire.Select, Elems: []wire.Value{v}}
	if t.Kind == reflect.Slice || t.Kind == reflect.Array {
		part.Type, part.Index = t.Elem, pick(g, []int{0, 0, 1, 2})
	} else if len(t.Fields) > 0 && !strings.HasPrefix(t.Name, "harness.") {
		if f := pick(g, t.Fields); f.Exported {
			part.Type, part.Text = f.Type, f.Name
		}
	}
	return part
}
