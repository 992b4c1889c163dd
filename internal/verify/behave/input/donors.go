package input

import (
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// Donors are the values of other cases, by the place that they had. What one real call or one
// lucky case has built is then tried in all the others, and a constructor gets text that it accepts.
type Donors map[place][]wire.Value

// A place is a parameter of a function, or else any place of a type.
type place struct {
	name  string
	index int // -1 for a type
}

const mostDonated = 200 // values in one, with 16 bytes of text for a value

// Donate adds the arguments of a step, and their parts, as far as they stand by themselves.
func (m *Model) Donate(to Donors, step wire.Step) {
	in, _ := m.Signature(step)
	for i := range step.Args {
		if m.donate(to, &step.Args[i], in[i]) <= mostDonated && step.Op == wire.Call {
			to.add(place{step.Name, i}, step.Args[i])
		}
	}
}

// donate returns the size of a value, or more than any donor may have.
func (m *Model) donate(to Donors, v *wire.Value, placeType string) (size int) {
	if v.Form >= wire.Func {
		return mostDonated + 1
	}
	size = 1 + len(v.Text)/16
	for i := range v.Elems {
		size += m.donate(to, &v.Elems[i], placeOf(v, m.Types[v.Type], i))
	}
	if v.Form != wire.Pointer && m.isForged(v) {
		return mostDonated + 1
	} else if size <= mostDonated {
		to.add(place{placeType, -1}, *v)
	}
	return size
}

func (d Donors) add(at place, v wire.Value) {
	const most = 1000
	if len(d[at]) < most && !slices.ContainsFunc(d[at], func(other wire.Value) bool { return isEqual(&v, &other) }) {
		d[at] = append(d[at], v)
	}
}

func isEqual(a, b *wire.Value) bool {
	if a.Bits != b.Bits || a.Text != b.Text || a.Form != b.Form || len(a.Elems) != len(b.Elems) || a.Type != b.Type {
		return false
	}
	for i := range a.Elems {
		if !isEqual(&a.Elems[i], &b.Elems[i]) {
			return false
		}
	}
	return true
}

// donated returns a value that has been in a place, if there is any.
func (g *Generator) donated(at place) (wire.Value, bool) {
	options := g.Captured[at]
	if len(options) == 0 || len(g.Kept[at]) > 0 && g.chance(2) {
		options = g.Kept[at]
	}
	if len(options) == 0 || g.forced > 0 || g.alphabet > 0 {
		return wire.Value{}, false
	}
	v := renamed(pick(g, options).Clone(), "")
	g.spend(&v)
	return v, true
}

// argument makes a value for a parameter. Those of the target itself are the more often new.
func (g *Generator) argument(f *Func, i int) wire.Value {
	if (f == g.Target) == g.chance(4) {
		if v, ok := g.donated(place{f.Name, i}); ok {
			if g.chance(4) {
				g.mutate(&v, f.Type.In[i])
			}
			if v.Form == wire.Text || v.Form == wire.Number {
				g.recent[v.Type] = append(g.recent[v.Type], v)
			}
			return v
		}
	}
	return g.value(f.Type.In[i])
}
