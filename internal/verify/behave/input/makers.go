package input

import (
	"slices"

	"example.com/hotpath/internal/verify/behave/wire"
)

// A record counts the calls of a function, and those that gave a result with no error.
type record struct{ calls, worked int }

// Note tells the model how a call went, so that it can prefer the constructors that work.
func (m *Model) Note(function string, hasWorked bool) {
	if f := m.callable[function]; f != nil {
		f.calls++
		if hasWorked {
			f.worked++
		}
	}
}

func (r record) luck() float64 { return float64(r.worked+1) / float64(r.calls+2) }

// obtain comes by a value of a type, or a pointer to one, as a caller would.
func (g *Generator) obtain(t *wire.Type) (wire.Value, bool) {
	isOwn, isDeep := t.Package == g.Package, g.nested > 3 || g.budget < 0 || len(g.steps) > mostSteps/3
	if v, ok := g.existing(t); ok && isOwn && (isDeep || g.chance(3)) {
		return v, true
	}
	makers, globals := g.allowed(g.makersOf(t)), g.globals[t.Name]
	if isDeep || g.chance(2) {
		makers = g.nearest(t, makers)
	}
	switch {
	case g.nested > 8, isOwn && g.isForging && g.chance(2):
		return wire.Value{}, false
	case len(globals) > 0 && g.random.IntN(len(globals)+3*len(makers)) < len(globals):
		return wire.Value{Form: wire.Global, Text: pick(g, globals)}, true
	case len(makers) == 0 || isOwn && g.isGuarded(t) && g.mayBeLiteral(t) && g.chance(3):
		return wire.Value{}, false
	}
	maker := pick(g, makers)
	if other := pick(g, makers); other.luck() > maker.luck() {
		maker = other
	}
	v := g.call(maker.Func, -1, wire.Value{})
	v.Type, v.Index = maker.Type.Out[maker.index], maker.index
	if isOwn && !isDeep {
		g.exercise(v)
	}
	return v, true
}

// nearest returns the makers that need only values which are easier to come by than their result.
func (g *Generator) nearest(t *wire.Type, makers []port) []port {
	return slices.DeleteFunc(slices.Clone(makers), func(p port) bool { return g.remoteness(p.Func) >= g.distanceOf(t) })
}

const unreachable = 100

// remoteness is the longest chain of calls that it takes to make an argument of f.
func (g *Generator) remoteness(f *Func) (longest int) {
	for _, in := range f.Type.In {
		if t := g.Base(in); t.Package == g.Package && g.isGuarded(t) {
			longest = max(longest, g.distanceOf(t))
		}
	}
	return longest
}

// distanceOf is the length of the shortest chain of calls that makes a value of a type.
func (g *Generator) distanceOf(t *wire.Type) int {
	if g.distances == nil {
		g.distances = map[string]int{}
		for distance := 1; distance < 6; distance++ {
			for name, makers := range g.makers {
				isNear := func(p port) bool { return g.remoteness(p.Func) < distance && g.isAllowed(p) }
				if g.distances[name] == 0 && slices.ContainsFunc(makers, isNear) {
					g.distances[name] = distance
				}
			}
		}
	}
	if distance := g.distances[t.Name]; distance > 0 {
		return distance
	}
	return unreachable
}

// makersOf falls back on the functions that return the type inside an interface.
func (g *Generator) makersOf(t *wire.Type) []port {
	if makers := g.makers[t.Name]; makers != nil || t.Package != g.Package {
		return makers
	}
	for _, f := range g.all {
		for i, out := range f.Type.Out {
			if face := g.Types[out]; len(face.Methods) > 0 && out != "error" && slices.Contains(face.Holds, "*"+t.Name) {
				g.makers[t.Name] = append(g.makers[t.Name], port{f, i})
			}
		}
	}
	g.makers[t.Name] = append([]port{}, g.makers[t.Name]...)
	return g.makers[t.Name]
}

// allowed keeps the callers of an exported function to what is exported.
func (g *Generator) allowed(ports []port) []port {
	if !g.Target.IsExported() || g.isForging {
		return ports
	}
	return slices.DeleteFunc(slices.Clone(ports), func(p port) bool { return !g.isAllowed(p) })
}

func (g *Generator) isAllowed(p port) bool { return p.IsExported() || !g.Target.IsExported() }
