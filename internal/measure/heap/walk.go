package heap

import (
	"context"
	"debug/dwarf"
	"math"
)

// unknown is the length of a slice whose length has been optimised away.
const unknown = math.MaxUint64

const tinySize = 16

// everything is more bytes than any array has.
const everything = 1 << 48

// A walker finds the graph, breadth first so that paths are short.
type walker struct {
	stacks
	layouts
	inference
	vertices []vertex
	marks    []mark
	edges    [][]edge

	ids     []uint32          // of vertices, by slot of a span
	outside map[uint64]uint32 // of vertices on stacks and in static data, by address
	// Vertices are walked by their types up to typed, and the rest of their pointers followed up to untyped.
	typed, untyped uint32
	firstOfKind    uint32 // the first vertex that the present kind of root has found
	lastFixed      uint32
	dropsWeak      bool
	successors     []uint32 // in a list or a tree, which is walked whole so that it gets one path
	views          []view

	closures        map[uint64]*goType
	types, typesEnd uint64 // the addresses of descriptors
	itabType        field
	channel         struct{ length, capacity, elemType field }
	// These slots are for pointers without a type, and for those in which one is recognised.
	anonymous, anonymousRoot, anonymousAny, anonymousInterface *slot
}

// A view is a further part of an object that has been found already, or the same under another type.
type view struct {
	vertex       uint32
	start, count uint64
	*layout
}

func newWalker(s *Snapshot) *walker {
	d, maps := s.info, newPointerMaps(s)
	const spare = 1 << 16
	w := &walker{
		stacks:   stacks{&maps, s.module("rodata"), map[uint64]*site{}},
		layouts:  layouts{info: d, known: map[layoutKey]*layout{}},
		vertices: large[vertex](s.slots + spare)[:1], marks: make([]mark, 1, s.slots+spare),
		ids: large[uint32](s.slots), outside: map[uint64]uint32{}, closures: map[uint64]*goType{},
		inference: inference{byShape: map[shape][]*goType{}, isSorted: map[uint64]bool{}, failures: map[shape]int{},
			retyped: map[retyping]*slot{}, inferred: map[*slot]*goType{}, maps: map[dwarf.Offset]*goType{}},
		typed: 1, untyped: 1, types: s.module("types"), typesEnd: s.module("etypes"),
		itabType: d.field("internal/abi.ITab", "Type"),
	}
	w.newSlot(slot{}) // of vertex 0
	w.anonymous, w.anonymousRoot = w.newSlot(slot{step: unknownStep, isUntyped: true}), w.newSlot(slot{isUntyped: true})
	w.anonymousAny, w.anonymousInterface = w.newSlot(slot{kind: toAny}), w.newSlot(slot{kind: toInterface})
	w.channel.length, w.channel.capacity = d.field("runtime.hchan", "qcount"), d.field("runtime.hchan", "dataqsiz")
	w.channel.elemType = d.field("runtime.hchan", "elemtype")
	return w
}

func (w *walker) addVertex(v vertex, m mark) uint32 {
	w.vertices, w.marks = append(w.vertices, v), append(w.marks, m)
	return uint32(len(w.vertices) - 1)
}

func (w *walker) addEdge(from, to uint32, s *slot) {
	const blockSize = 1 << 14
	e := edge{from, to, s.id}
	if to < w.firstOfKind {
		e.slot |= weakEdge
		if w.dropsWeak {
			return
		}
	}
	if last := len(w.edges) - 1; last < 0 || len(w.edges[last]) == blockSize {
		w.edges = append(w.edges, make([]edge, 0, blockSize))
	}
	w.edges[len(w.edges)-1] = append(w.edges[len(w.edges)-1], e)
}

// walkValues follows the pointers of count values from an address on.
func (w *walker) walkValues(from uint32, start, count uint64, l *layout) {
	if len(l.slots) == 0 {
		return
	}
	for i := range count {
		for _, s := range l.slots {
			at := start + i*l.size + s.offset
			if s.kind == inline {
				w.walkValues(from, at, s.count, s.target)
			} else if pointer := w.take(at); pointer != 0 {
				w.follow(from, s, at, pointer, w.word(at+s.besideOffset()))
			}
		}
	}
}

// besideOffset leads from a pointer to the word that goes with it.
func (s *slot) besideOffset() uint64 {
	if s.kind == toAny || s.kind == toInterface {
		return ^uint64(wordSize - 1)
	}
	return wordSize
}

// follow adds the edge for a pointer, and its vertex if that is new.
func (w *walker) follow(from uint32, s *slot, at, pointer, beside uint64) {
	for s.kind > inline {
		s = w.resolve(s, at, pointer, beside)
	}
	l := w.targetOf(s)
	o, inHeap := w.objectAt(pointer)
	count := w.count(s, beside, pointer, o)
	var to uint32
	if inHeap {
		to = w.ids[o.firstSlot+o.index]
	} else if to = w.outside[pointer]; to == 0 && !w.hasPointers(pointer, count, l) {
		return
	}
	switch {
	case to == 0:
		to = w.addVertex(vertex{bytes: pointer, parent: from, slot: s.id}, 0)
		if inHeap {
			w.ids[o.firstSlot+o.index] = to
			w.markObject(o)
		} else {
			w.outside[pointer] = to
		}
		if l != nil && s.kind == toValue && w.slots[w.vertices[from].slot].target == l {
			w.successors = append(w.successors, to)
		}
		w.describe(to, s, pointer, o)
	case to <= w.lastFixed && w.marks[to]&isFixed != 0:
		return
	default:
		// The allocator packs tiny values into one object, which makes them no more than neighbours.
		isNeighbour := inHeap && o.noScan && o.elemSize == tinySize && pointer != w.vertices[to].bytes
		if to != from && !isNeighbour {
			w.addEdge(from, to, s)
		}
		if w.hasPointers(pointer, count, l) {
			w.addView(to, s, pointer, count)
		}
		if inHeap && s.kind == toValue && l != nil && o.elemSize < 2*l.size {
			return // it is no array, and each look at a vertex is a cache miss
		}
	}
	w.cover(to, s, at, pointer, beside, o)
}

// count returns how many values a pointer leads to. o has no span outside the heap.
func (w *walker) count(s *slot, length, pointer uint64, o object) uint64 {
	if s.target == nil || s.target.size == 0 {
		return 0
	}
	room := uint64(1)
	if o.span != nil {
		room = (o.end() - pointer) / s.target.size
	} else if s.kind == toSlice && length != unknown {
		return min(length, 1<<24)
	}
	switch s.kind {
	case toArray:
		return room
	case toSlice:
		return min(room, length)
	}
	return min(room, 1)
}

// hasPointers reports whether some values have pointers that are yet to be followed.
// It looks only at both ends, as millions of slices may share one long array.
func (w *walker) hasPointers(start, count uint64, l *layout) bool {
	if count == 0 || len(l.slots) == 0 {
		return false
	}
	end, reach := start+count*l.size, min(count, 16)*l.size
	return w.nextPointer(start, start+reach) < start+reach || w.nextPointer(end-reach, end) < end
}

// addView queues what another pointer shows of an object, unless the first showed the same.
func (w *walker) addView(v uint32, s *slot, pointer, count uint64) {
	l, first := s.target, w.slots[w.vertices[v].slot]
	if isSame := first.target == l && w.vertices[v].bytes == pointer; isSame && (s.kind != toSlice || v >= w.typed) {
		return
	}
	if first.target != nil && first.target != l && s.kind == toValue && w.closures[w.word(pointer)] == nil {
		l = w.of(l.typ, ".("+w.info.short(l.typ.name)+")")
	}
	w.views = append(w.views, view{v, pointer, count, l})
}

// describe notes the length of a container.
func (w *walker) describe(v uint32, s *slot, pointer uint64, o object) {
	switch s.kind {
	case toMap:
		w.vertices[v].length = w.word(pointer)
	case toEntry:
		w.vertices[v].length = 1
	case toChannel:
		length := w.get(pointer, w.channel.length)
		w.vertices[v].length = length
		if length > 0 && length == w.get(pointer, w.channel.capacity) {
			w.marks[v] |= isFull
		}
		// Its other pointers lead to the goroutines that wait, and from those to their other channels.
		for at := pointer; o.span != nil && at < min(o.end(), pointer+s.target.size); at += wordSize {
			if at != pointer+s.target.slots[0].offset {
				w.take(at)
			}
		}
	}
}

// cover adds up how much of an array its slices and strings use.
func (w *walker) cover(v uint32, s *slot, at, pointer, length uint64, o object) {
	if first := w.slots[w.vertices[v].slot]; first.kind != toSlice && first.kind != toString {
		return
	}
	bytes, isCutOff := uint64(everything), false // all of it, for all that is known
	switch {
	case length == unknown:
	case s.kind == toString:
		bytes, isCutOff = length, true
	case s.kind == toSlice:
		bytes = length * s.target.size
		if o.span != nil && at != 0 { // on a stack, the capacity may be anywhere
			isCutOff = w.word(at+2*wordSize)*s.target.size < o.elemSize/2
		}
	}
	if array := &w.vertices[v]; pointer == array.bytes {
		array.length = max(array.length, bytes)
	} else {
		array.length, w.marks[v] = min(array.length+bytes, everything), w.marks[v]|isSplit
	}
	if isCutOff {
		w.marks[v] |= isCut
	}
}

// walk follows all that the vertices so far lead to. A pointer without a type waits until no other is left.
func (w *walker) walk(ctx context.Context) {
	for turn := 0; turn%4096 != 0 || ctx.Err() == nil; turn++ {
		switch found := uint32(len(w.vertices)); {
		case len(w.successors) > 0:
			v := w.successors[len(w.successors)-1]
			w.successors = w.successors[:len(w.successors)-1]
			w.walkTyped(v)
		case w.typed < found:
			w.typed++
			w.walkTyped(w.typed - 1)
		case len(w.views) > 0:
			v := w.views[0]
			w.views = w.views[1:]
			w.walkValues(v.vertex, v.start, v.count, v.layout)
		case w.untyped < found:
			if w.untyped++; w.marks[w.untyped-1]&isFixed == 0 {
				w.walkUntyped(w.untyped - 1)
			}
		default:
			return
		}
	}
}

func (w *walker) walkTyped(id uint32) {
	v := w.vertices[id]
	s := w.slots[v.slot]
	if w.marks[id]&(isRoot|isFixed) != 0 || s.target == nil || len(s.target.slots) == 0 {
		return
	}
	length := uint64(unknown)
	if s.kind == toSlice && v.length < everything {
		length = v.length / s.target.size
	}
	o, _ := w.objectAt(v.bytes)
	w.walkValues(id, v.bytes, w.count(s, length, v.bytes, o), s.target)
}

// walkUntyped follows the pointers that the types have left in an object. A larger one knows its own type.
func (w *walker) walkUntyped(id uint32) {
	o, inHeap := w.objectAt(w.vertices[id].bytes)
	if !inHeap || o.noScan || w.nextPointer(o.base(), o.end()) == o.end() {
		return
	}
	typ, start := w.header(o)
	if t := w.describedType(typ); t != nil && t.size > 0 {
		prefix, count := "", (o.end()-start)/t.size
		if l := w.slots[w.vertices[id].slot].target; l != nil && l.typ != t {
			prefix = ".(" + w.info.short(t.name) + ")"
		}
		if count > 1 {
			prefix = elementStep
		}
		w.walkValues(id, start, count, w.of(t, prefix))
	} else if t := w.closureType(w.word(start)); t != nil && t.size <= o.elemSize {
		w.walkValues(id, start, 1, w.of(t, ""))
	} else if w.firstOfKind != allKinds {
		w.retype(id, o)
	}
	w.walkWords(id, o.base(), o.end(), w.anonymous)
}

// walkWords follows the pointers in a range of addresses as s, except those that look like an interface.
func (w *walker) walkWords(from uint32, start, end uint64, s *slot) {
	for at := w.nextPointer(start, end); at < end; at = w.nextPointer(at+wordSize, end) {
		pointer, before := w.take(at), w.word(at-wordSize)
		switch {
		case pointer == 0:
		case at > start && w.runtimeType(before) != nil:
			w.follow(from, w.anonymousAny, at, pointer, before)
		case at > start && w.isItab(before):
			w.follow(from, w.anonymousInterface, at, pointer, before)
		default:
			w.follow(from, s, at, pointer, unknown)
		}
	}
}

func (w *walker) isItab(address uint64) bool {
	_, inHeap := w.objectAt(address)
	return !inHeap && w.runtimeType(w.word(address)) != nil && w.runtimeType(w.get(address, w.itabType)) != nil
}

// finish returns the graph, which needs the snapshot no longer.
func (w *walker) finish() *graph {
	for i := range w.vertices {
		v := &w.vertices[i]
		o, inHeap := w.objectAt(v.bytes)
		v.bytes = 0
		if inHeap {
			v.bytes = o.elemSize
		}
	}
	return &graph{w.vertices, w.marks, w.edges, w.slots}
}
