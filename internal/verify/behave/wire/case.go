// Package wire has the values that pass between hotpath and the harness. They name
// types, fields and functions by text, so that they mean the same to both versions
// of a package. Its source is added to the user's module.
package wire

import "slices"

// A Case is a small program with no branches. It is one input to both sides.
type Case []Step

// A Step is a statement. One that needs a value that is not there, such as
// the result of a call that failed, is skipped.
type Step struct {
	ID   int // for Refs; unlike its position, it stays as the case changes
	Op   Op
	Name string
	Args []Value
}

// An Op is a kind of step.
type Op uint8

// The kinds of step.
const (
	Call   Op = iota // the function Name; a method takes a pointer to its receiver first
	Method           // the method Name of the interface Args[0]
	Invoke           // the func Args[0]
	Fenced           // like Call, for a function that is not harmless, and may come to a fence
	Let              // has Args[0] as its result
	Set              // assigns Args[1] to the field Name of what Args[0] points to
	Switch           // assigns Args[0] to the package variable Name, until the case ends
	Clear            // clears the slice or map Args[0], as a caller that reuses it would
)

// Calls reports whether the step runs code.
func (s Step) Calls() bool { return s.Op <= Fenced }

// A Value is an expression.
type Value struct {
	Form  Form
	Type  string // in an interface, the type that it holds
	Field string // that it has in a struct
	Bits  uint64
	Index int
	Text  string
	Elems []Value
}

// A Form says how to read a Value.
type Form uint8

// The forms.
const (
	Zero    Form = iota
	Number       // Bits of a bool, an integer or a float64; of a complex number, the real part
	Text         // a string or a slice of bytes, with room for Index more
	List         // Elems of an array, a channel, or a slice with room for Index more
	Map          // keys and values take turns in Elems; of equal keys the first counts
	Struct       // Elems, each with its Field
	Pointer      // to Elems[0]
	Func         // a pure stand-in whose Role is in Index; it picks one of the Lists of results in Elems
	Ref          // result number Index of the step whose ID is in Bits
	Select       // the field Text of Elems[0], or else its element Index
	Global       // the package variable Text
	Hole         // captured, but not in a form that can be made again
)

// The roles of a Func. Those that compare do so by a key of Bits values, so that there are ties.
const (
	Pick = iota
	Less
	Equal
	Order
	Visit // like Pick, but each call of it counts
)

// Picks reports whether a Func takes its results from its Elems.
func (v Value) Picks() bool { return v.Index == Pick || v.Index == Visit }

// Clone returns a copy that shares nothing.
func (v Value) Clone() Value {
	v.Elems = cloneAll(v.Elems)
	return v
}

func cloneAll(values []Value) []Value {
	values = slices.Clone(values)
	for i := range values {
		values[i].Elems = cloneAll(values[i].Elems)
	}
	return values
}

// Clone returns a copy that shares nothing.
func (c Case) Clone() Case {
	c = slices.Clone(c)
	for i := range c {
		c[i].Args = cloneAll(c[i].Args)
	}
	return c
}

// Join returns a case that runs others one after the other.
func Join(cases ...Case) (joined Case) {
	for _, c := range cases {
		ids := map[uint64]uint64{}
		for _, step := range c.Clone() {
			Case{step}.Walk(func(v *Value) {
				if v.Form == Ref {
					v.Bits = ids[v.Bits]
				}
			})
			ids[uint64(step.ID)], step.ID = uint64(len(joined)), len(joined)
			joined = append(joined, step)
		}
	}
	return joined
}

// Walk visits v and all the values inside it, parents first.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for i := range v.Elems {
		v.Elems[i].Walk(visit)
	}
}

// Walk visits all the values of the case.
func (c Case) Walk(visit func(*Value)) {
	for _, step := range c {
		for i := range step.Args {
			step.Args[i].Walk(visit)
		}
	}
}

// Has reports whether some value of the case passes the test.
func (c Case) Has(test func(*Value) bool) (found bool) {
	c.Walk(func(v *Value) { found = found || test(v) })
	return found
}

// Calls reports whether some step calls a function.
func (c Case) Calls(name string) bool {
	return slices.ContainsFunc(c, func(step Step) bool { return step.Op == Call && step.Name == name })
}

// Source returns the position of the step that a Ref in the step at a position means, or -1.
func (c Case) Source(ref *Value, position int) int {
	for position--; position >= 0 && c[position].ID != int(ref.Bits); {
		position--
	}
	return position
}

// Library begins the name of a function that makes an argument out of the standard library.
const Library = "library:"

// ReadAll is the function that looks at a result that is an io.Reader.
const ReadAll = Library + "io.ReadAll(io.LimitReader($0, 1<<20))"

// Pinned begins the name of a function that stands for a Fenced step of the Setup. The rest is that step as Go.
const Pinned = "pinned:"
