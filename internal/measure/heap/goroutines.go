package heap

import (
	"cmp"
	"reflect"
	"slices"
	"sort"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile/symbol"
)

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
	if root := s.root; !slices.Contains(g.roots, root) {
		if root.Goroutines == 0 {
			root.File, root.Line, root.Parked = file, line, map[Wait]int64{}
		}
		g.roots = append(g.roots, root)
		root.Goroutines, root.StackBytes = root.Goroutines+1, root.StackBytes+int64(g.high-g.low)
		if g.waitsFor != "" {
			root.Parked[Wait{g.line, g.waitsFor}]++
		}
	}
	return r.vertex(g.group, s)
}

// addVariables takes the outermost frame first, as a caller has the better name for what it passes on.
func (r *roots) addVariables(g *goroutine) {
	get := func(selector string) uint64 { return r.get(g.record, r.info.field("runtime.g", selector)) }
	pointers := append(slices.Clone(g.registers), get("_panic"), get("sched.ctxt"))
	call, link := r.info.field("runtime._defer", "fn"), r.info.field("runtime._defer", "link")
	for at, left := get("_defer"), longestList; at != 0 && left > 0; at, left = r.get(at, link), left-1 {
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
				line := cmp.Or(v.line, f.calls[in].StartLine) // an inlined parameter has none
				return r.variable(g, v.function, v.name, v.typ, f.calls[in].File, line)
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
		// index returns that of the first object from an address on.
		index := func(address uint64) int {
			return sort.Search(len(g.objects), func(i int) bool { return g.objects[i].address >= address })
		}
		start := f.sp
		for _, o := range append(slices.Clone(g.objects[index(f.sp):index(f.top)]), stackObject{address: f.top}) {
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
