package main

import "fmt"

type function struct {
	name, file string
	line       int
	inlined    bool // always inlined into its callers
	first, n   int  // its call sites are sites[first:first+n]
	id         int  // id in the profile, 0 until first used
}

// A site is a source line in fn. It calls callee, unless it ends a stack.
type site struct {
	fn, callee, line int
	loc              int // id of the location holding only this site, 0 until first used
}

// zipf returns k in [0, n) with a Zipf-like skew: small k are far more likely.
// It uses only integer arithmetic, so every platform agrees on the result.
func (g *generator) zipf(n int) int {
	bound := g.rng.IntN(n) + 1
	return g.rng.IntN(g.rng.IntN(bound) + 1)
}

func (g *generator) pick(s ...string) string { return s[g.rng.IntN(len(s))] }

func mix(h uint64, v int) uint64 {
	h = (h ^ uint64(v+1)) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// newFunction names function i: plain, method, closure or generic.
func (g *generator) newFunction(i int) function {
	areas := []string{"server", "store", "codec", "query", "cache", "auth", "index", "rpc"}
	p := i / 60
	pkg := fmt.Sprintf("example.com/app/internal/%s%d", areas[p%len(areas)], p/len(areas))
	typ := g.pick("Reader", "Writer", "Conn", "Table", "Planner", "Decoder", "Pool", "Tree")
	name := fmt.Sprint(g.pick("read", "Write", "parse", "Lookup", "flush", "Encode", "visit"), typ, i)
	switch r := g.rng.IntN(100); {
	case r < 45:
		name = "(*" + typ + ")." + name
	case r < 55:
		name += ".func1"
	case r < 60:
		name += "[go.shape.[]uint8,go.shape.struct { Key string; Next *" + pkg + "." + typ + " }]"
	case r < 65:
		name = "(*" + typ + "[go.shape.int64])." + name
	}
	file := fmt.Sprintf("%s/file%d.go", pkg, i%60/12)
	return function{name: pkg + "." + name, file: file, line: 10 + i%12*100, inlined: g.rng.IntN(100) < 15}
}

// buildProgram makes the call graph. Most calls go a short way "down" the
// function list; a few go up (recursion) or to shared helpers at its end.
func (g *generator) buildProgram() {
	n := g.functions
	stride := max(2, 2*n/g.depth)
	for i := range n {
		f := g.newFunction(i)
		f.first, f.n = len(g.sites), 2+g.zipf(24)
		if i == 0 {
			f = function{name: "main.main", file: "example.com/app/main.go", line: 10, n: 16}
		} else if f.inlined {
			f.n = 1 + g.rng.IntN(2)
		}
		for k := range f.n {
			callee := i + 1 + g.rng.IntN(stride)
			switch r := g.rng.IntN(100); {
			case r < 8 && i > 0 && k > 0 && !f.inlined:
				callee = max(1, i-g.rng.IntN(4)*g.rng.IntN(2))
			case r < 12 && i > n/2 || callee >= n:
				callee = n - 1 - g.zipf(n/20)
			}
			g.sites = append(g.sites, site{fn: i, callee: callee, line: f.line + 1 + 3*k})
		}
		g.funcs = append(g.funcs, f)
	}
}

// walk returns a stack, root first: most of an earlier stack, then new calls.
func (g *generator) walk(stack []int) []int {
	fn := 0
	if len(g.pool) > 0 && g.rng.IntN(100) > 0 {
		old := g.pool[g.zipf(len(g.pool))]
		keep := len(old) - 1 - g.zipf(len(old))
		stack, fn = append(stack, old[:keep]...), g.sites[old[keep]].fn
	}
	want := g.depth/2 + g.rng.IntN(g.depth)
	for want = min(max(want, len(stack)+2), 2*g.depth); len(stack) < want; {
		s := g.funcs[fn].first + g.zipf(g.funcs[fn].n)
		stack, fn = append(stack, s), g.sites[s].callee
	}
	return stack
}

// remember keeps a copy of stack in a bounded pool whose front stays hot.
func (g *generator) remember(stack []int) {
	const size = 1 << 14
	if len(g.pool) < size {
		g.pool = append(g.pool, append([]int(nil), stack...))
	} else if i := g.rng.IntN(size); i >= size/64 {
		g.pool[i] = append(g.pool[i][:0], stack...)
	}
}
