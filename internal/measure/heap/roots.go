package heap

import (
	"context"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile/symbol"
)

// A Root is where paths begin: a package variable, or a variable of some goroutines.
type Root struct {
	File string // of a goroutine's variable
	Line int
	// Goroutines is how many have the variable, and StackBytes the size of their stacks.
	Goroutines, StackBytes int64
	Parked                 map[Wait]int64
}

// A Wait is where and why goroutines are parked.
type Wait struct {
	symbol.Frame
	Reason string
}

// The names of roots that are no variables.
const (
	goroutineName = "(goroutine)" // the runtime's record of one
	temporaryName = "(temporary)"
	sentName      = "(value being sent)"
)

// roots adds the three kinds of root in turn: package variables, goroutines, and the runtime's books.
// What one kind holds is not shared with a later one. Otherwise a request that is using a cache would
// make that nobody's, and the runtime would share everything.
type roots struct {
	*walker
	named     map[rootKey]*slot
	owners    map[string]rootKey // of each name
	instances map[[2]uint32]uint32
	groups    map[string]uint32 // of goroutines, by the function that they run
}

type rootKey struct{ owner, name string }

func (w *walker) walkRoots(ctx context.Context) {
	r := roots{w, map[rootKey]*slot{}, map[string]rootKey{}, map[[2]uint32]uint32{}, map[string]uint32{}}
	goroutines := w.goroutines()
	fixed := r.addFixed(goroutines)
	nextKind := func() {
		w.walk(ctx)
		w.firstOfKind = uint32(len(w.vertices))
	}

	r.addGlobals(w.isOwn)
	r.addGlobals(func(pkg string) bool { return !w.isOwn(pkg) && !isRuntime(pkg) })
	nextKind()

	for _, g := range goroutines {
		r.addVariables(g)
	}
	nextKind()

	w.dropsWeak = true
	for _, g := range goroutines {
		r.addTyped(g)
	}
	nextKind()

	w.firstOfKind = allKinds // nor is it news what the runtime shares with itself
	for _, v := range fixed {
		w.walkValues(v, w.vertices[v].bytes, 1, w.slots[w.vertices[v].slot].target)
	}
	r.addGlobals(isRuntime)
	w.walk(ctx)
	for _, v := range fixed {
		w.walkUntyped(v)
	}
	for _, part := range []string{"data", "bss"} {
		w.walkWords(r.vertex(0, r.slot("", "(static data)", nil)), w.module(part), w.module("e"+part), w.anonymous)
	}
	nextKind()

	for _, g := range goroutines {
		r.addUntyped(g)
	}
	nextKind()
	r.addSpecials()
	nextKind()
}

// slot returns the one for a name in a package or a function.
func (r *roots) slot(owner, name string, t *goType) *slot {
	key := rootKey{owner, name}
	if r.named[key] == nil {
		step := name
		if owner != "" {
			step = r.info.short(withoutTypeArguments(owner) + "." + name)
		}
		if other, taken := r.owners[step]; taken && origin.PackageOf(other.owner+".x") != origin.PackageOf(owner+".x") {
			step = owner + "." + name // two packages have one name
		}
		r.owners[step], r.named[key] = key, r.newSlot(slot{step: step, declared: t, decl: Decl{Name: name}, root: new(Root)})
	}
	return r.named[key]
}

func withoutTypeArguments(function string) string {
	if first, last := strings.Index(function, "["), strings.LastIndex(function, "]"); 0 <= first && first < last {
		return function[:first] + function[last+1:]
	}
	return function
}

func (r *roots) vertex(group uint32, s *slot) uint32 {
	key := [2]uint32{group, s.id}
	if r.instances[key] == 0 {
		r.instances[key] = r.addVertex(vertex{parent: group, slot: s.id}, isRoot)
	}
	return r.instances[key]
}

func (r *roots) addGlobals(accepts func(pkg string) bool) {
	for _, g := range r.info.globals {
		pkg, name := splitName(g.name)
		if !accepts(pkg) {
			continue
		}
		if t := r.info.typeAt(g.typ); r.nextPointer(g.address, g.address+t.size) < g.address+t.size {
			s := r.slot(g.name[:len(g.name)-len(name)-1], name, t)
			s.decl.Package = pkg
			r.walkValues(r.vertex(0, s), g.address, 1, r.of(t, ""))
		}
	}
}

// addFixed finds the records of goroutines and processors before any other pointer can.
func (r *roots) addFixed(goroutines []*goroutine) (fixed []uint32) {
	add := func(from uint32, s *slot, address uint64) {
		v := uint32(len(r.vertices))
		r.follow(from, s, 0, address, unknown)
		if int(v) < len(r.vertices) {
			r.marks[v] |= isFixed
			fixed, r.lastFixed = append(fixed, v), v
		}
	}
	toG := r.newSlot(slot{typ: r.info.typeNamed("runtime.g")})
	for _, g := range goroutines {
		start := r.start(g)
		add(r.variable(g, start.Function, goroutineName, nil, start.File, start.StartLine), toG, g.record)
	}
	toP := r.newSlot(slot{step: elementStep, typ: r.info.typeNamed("runtime.p")})
	for _, p := range r.elements(0, r.info.global("runtime.allp", "")) {
		add(r.vertex(0, r.slot("runtime", "allp", nil)), toP, p)
	}
	return fixed
}

// longestList bounds one of the runtime's, which may have been caught in the middle of a change.
const longestList = 1 << 24

// specials calls visit for the runtime's notes on objects that are of one kind.
func (w *walker) specials(kind string, visit func(record, object uint64)) {
	d, wanted := w.info, w.info.constant("runtime._KindSpecial"+kind)
	first, link := d.field("runtime.mspan", "specials"), d.field("runtime.special", "next")
	kindOf, offset := d.field("runtime.special", "kind"), d.field("runtime.special", "offset")
	for _, n := range w.spans {
		for at, left := w.get(n.record, first), longestList; at != 0 && left > 0; at, left = w.get(at, link), left-1 {
			if w.get(at, kindOf) == wanted {
				visit(at, n.start+w.get(at, offset))
			}
		}
	}
}

// addSpecials adds what finalizers, cleanups and weak pointers keep.
func (r *roots) addSpecials() {
	root := r.vertex(0, r.slot("", "(finalizers and cleanups)", nil))
	for _, kind := range [][2]string{{"Finalizer", "finalizer"}, {"Cleanup", "Cleanup"}, {"WeakHandle", "WeakHandle"}} {
		size := r.info.typeNamed("runtime.special" + kind[1]).size
		r.specials(kind[0], func(record, object uint64) {
			for at := record; at < record+size; at += wordSize {
				if r.isAllocated(r.word(at)) {
					r.follow(root, r.anonymousRoot, 0, r.word(at), unknown)
				}
			}
			if kind[0] == "Finalizer" { // it will be given the object
				r.follow(root, r.anonymousRoot, 0, object, unknown)
			}
		})
	}
}
