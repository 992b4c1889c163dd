package heap

import (
	"context"
	"math"
	"reflect"
	"slices"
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

	last *goroutine // that was counted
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
	for _, g := range goroutines {
		r.addUntyped(g)
	}
	nextKind()

	w.firstOfKind = math.MaxUint32 // nor is it news what the runtime shares with itself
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
		if r.follow(from, s, 0, address, unknown); int(v) < len(r.vertices) {
			r.marks[v] |= isFixed
			fixed = append(fixed, v)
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

// start returns the function that a goroutine runs.
func (r *roots) start(g *goroutine) symbol.Call {
	for _, f := range slices.Backward(g.frames) {
		for _, call := range slices.Backward(f.calls) {
			if !call.IsWrapper && call.Function != "runtime.main" {
				return call
			}
		}
	}
	return symbol.Call{Frame: symbol.Frame{Function: "runtime"}}
}

// variable returns the vertex for a variable of all the goroutines that run the same function as g.
// What the frames of those share with one another is no news, so they have a vertex in common.
func (r *roots) variable(g *goroutine, function, name string, t *goType, file string, line int) uint32 {
	if g.group == 0 {
		start := r.start(g).Function
		if r.groups[start] == 0 {
			r.groups[start] = r.addVertex(vertex{}, isRoot)
		}
		var calls []symbol.Call
		for _, f := range g.frames[:min(len(g.frames), 64)] {
			calls = append(calls, f.calls...)
		}
		g.group, g.line = r.groups[start], r.blame(calls)
	}
	s := r.slot(function, name, t)
	if root := s.root; root.last != g {
		if root.last == nil {
			root.File, root.Line, root.Parked = file, line, map[Wait]int64{}
		}
		root.last, root.Goroutines, root.StackBytes = g, root.Goroutines+1, root.StackBytes+int64(g.high-g.low)
		if g.waitsFor != "" {
			root.Parked[Wait{g.line, g.waitsFor}]++
		}
	}
	return r.vertex(g.group, s)
}

// addVariables takes the outermost frame first, as a caller has the better name for what it passes on.
func (r *roots) addVariables(g *goroutine) {
	d := r.info
	pointers := append(slices.Clone(g.registers),
		r.get(g.record, d.field("runtime.g", "_panic")), r.get(g.record, d.field("runtime.g", "sched.ctxt")))
	call, link := d.field("runtime._defer", "fn"), d.field("runtime._defer", "link")
	for at, n := r.get(g.record, d.field("runtime.g", "_defer")), g.high-g.low; at != 0 && n > 0; at, n = r.get(at, link), n-1 {
		if g.low <= at && at < g.high { // the maps leave these out
			r.mark(at + call.offset)
			r.mark(at + link.offset)
		}
		pointers = append(pointers, r.get(at, call))
	}
	r.markStack(g, pointers)
	for _, f := range slices.Backward(g.frames) {
		if !isRuntime(origin.PackageOf(f.name)) {
			r.addLocals(g, f, func(v *local) uint32 {
				in := max(0, slices.IndexFunc(f.calls, func(c symbol.Call) bool { return c.Function == v.function }))
				return r.variable(g, v.function, v.name, v.typ, f.calls[in].File, v.line)
			})
		}
	}
}

func (r *roots) addLocals(g *goroutine, f frame, root func(*local) uint32) {
	for i := range f.locals {
		v := &f.locals[i]
		if len(v.pieces) == 0 {
			continue
		}
		for _, s := range r.of(v.typ, "").slots {
			at := v.address(f.top, s.offset)
			if at < g.sp {
				continue
			}
			if s.kind == inline {
				r.walkValues(root(v), at, s.count, s.target)
			} else if pointer := r.take(at); pointer != 0 {
				beside := uint64(unknown)
				if address := v.address(f.top, s.offset+s.besideOffset()); address != 0 {
					beside = r.word(address)
				}
				r.follow(root(v), s, 0, pointer, beside)
			}
		}
	}
}

// temporary returns the vertex for something without a name in a frame. Those of the runtime count
// for the function that the goroutine stands in.
func (r *roots) temporary(g *goroutine, f frame, name string, t *goType) uint32 {
	in := g.line
	if len(f.calls) > 0 && !isRuntime(origin.PackageOf(f.name)) {
		in = r.blame(f.calls)
	}
	return r.variable(g, in.Function, name, t, in.File, in.Line)
}

// addTyped adds what has no name on a stack, but a type that is known or can be inferred. That is then its name.
func (r *roots) addTyped(g *goroutine) {
	d := r.info
	if g.waitsFor == "chan send" {
		waiting := r.get(g.record, d.field("runtime.g", "waiting"))
		channel := r.get(waiting, d.field("runtime.sudog", "c.maybeTraceablePtr.vu"))
		if t := r.describedType(r.get(channel, r.channel.elemType)); t != nil {
			value := r.get(waiting, d.field("runtime.sudog", "elem.vu"))
			r.walkValues(r.temporary(g, frame{site: new(site)}, sentName, t), value, 1, r.of(t, ""))
		}
	}
	for _, f := range slices.Backward(g.frames) {
		r.addLocals(g, f, func(*local) uint32 { return r.temporary(g, f, temporaryName, nil) })
		if isRuntime(origin.PackageOf(f.name)) {
			continue
		}
		add := func(address, size uint64) bool {
			t := r.infer(address, size)
			if t == nil {
				return false
			}
			name := d.short(t.name)
			if t.kind != reflect.Map {
				name = "*" + name
			}
			r.follow(r.temporary(g, f, "("+name+")", nil), r.slotTo(t, r.anonymous, false), 0, address, unknown)
			return true
		}
		start := f.sp
		for _, o := range append(slices.Clip(g.objects), stackObject{address: f.top}) {
			if o.address < f.sp || o.address > f.top || o.address == f.top && o.size > 0 {
				continue
			}
			for at := r.nextPointer(start, o.address); at < o.address; at = r.nextPointer(at+wordSize, o.address) {
				to, inHeap := r.objectAt(r.word(at))
				isNew := inHeap && r.ids[to.firstSlot+to.index] == 0 && r.word(at) == to.base()
				if isNew && !to.noScan && to.elemSize <= largestInferred && add(to.base(), to.elemSize) {
					r.take(at)
				}
			}
			if start = o.address + o.size; r.nextPointer(o.address, start) < start && r.outside[o.address] == 0 {
				add(o.address, o.size)
			}
		}
	}
}

// addUntyped adds the pointers that are left on a stack and in the registers.
func (r *roots) addUntyped(g *goroutine) {
	whole := frame{site: new(site), sp: g.sp, top: g.high} // for arguments beyond the last frame
	for _, f := range append(slices.Clip(g.frames), whole) {
		for at := r.nextPointer(f.sp, f.top); at < f.top; at = r.nextPointer(at+wordSize, f.top) {
			if _, inHeap := r.objectAt(r.word(at)); inHeap {
				r.walkWords(r.temporary(g, f, temporaryName, nil), f.sp, f.top, r.anonymousRoot)
			}
		}
	}
	for _, word := range g.registers {
		if r.isAllocated(word) {
			r.follow(r.temporary(g, whole, temporaryName, nil), r.anonymousRoot, 0, word, unknown)
		}
	}
}

// specials calls visit for the runtime's notes on objects that are of one kind.
func (w *walker) specials(kind string, visit func(record, object uint64)) {
	d, wanted := w.info, w.info.constant("runtime._KindSpecial"+kind)
	first, link := d.field("runtime.mspan", "specials"), d.field("runtime.special", "next")
	kindOf, offset := d.field("runtime.special", "kind"), d.field("runtime.special", "offset")
	for _, n := range w.spans {
		// The list may have been caught in the middle of a change.
		for at, left := w.get(n.record, first), 1<<20; at != 0 && left > 0; at, left = w.get(at, link), left-1 {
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
