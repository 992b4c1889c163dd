package heap

import (
	"cmp"
	"debug/dwarf"
	"reflect"
	"slices"
	"strings"
)

// Some values have no type in DWARF: a local map or struct that does not escape, a pointer in generic code,
// and whatever is behind unsafe.Pointer. Their type is inferred if only one of the program's fits their
// size, their pointers and what those point to. That decides names, and never sizes.

// largestInferred is the size up to which a mask of pointers fits in a word. Larger objects have a header.
const largestInferred = 64 * wordSize

// A shape is a size as the allocator rounds it, and a mask of the pointers in the first 64 words.
type shape struct{ size, mask uint64 }

func roundSize(size uint64) uint64 {
	step := uint64(wordSize)
	if size > 256 {
		step = 32
	} else if size > 32 {
		step = 16
	}
	return (size + step - 1) / step * step
}

// inference has the types that may be inferred, and what has been found.
type inference struct {
	byShape  map[shape][]*goType
	isSorted map[uint64]bool // the types of a size are in byShape
	failures map[shape]int
	retyped  map[retyping]*slot
	inferred map[*slot]*goType        // the latest
	maps     map[dwarf.Offset]*goType // by their group
}

func (d *debugInfo) pointerMask(t *goType) (mask uint64) {
	switch t.kind {
	case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func, reflect.Slice, reflect.String:
		return 1
	case reflect.Interface:
		return 2
	case reflect.Struct:
		for _, m := range t.members {
			mask |= d.pointerMask(d.typeAt(m.typ)) << (m.offset / wordSize)
		}
	case reflect.Array:
		elem := d.typeAt(t.elem)
		inner := d.pointerMask(elem)
		for offset := uint64(0); inner != 0 && offset < min(t.size, largestInferred); offset += elem.size {
			mask |= inner << (offset / wordSize)
		}
	}
	return mask
}

func (w *walker) shapeOfType(t *goType) shape {
	return shape{roundSize(w.storage(t).size), w.info.pointerMask(w.storage(t))}
}

func (w *walker) shapeOf(address, size uint64) shape {
	s, end := shape{size: roundSize(size)}, address+min(size, largestInferred)
	for at := w.nextPointer(address, end); at < end; at = w.nextPointer(at+wordSize, end) {
		s.mask |= 1 << ((at - address) / wordSize)
	}
	return s
}

// infer returns the only type that fits some memory whose pointers are all yet to be followed, or nil.
// The header of a map gives the type of the map.
func (w *walker) infer(address, size uint64) *goType {
	const mostFailures = 100 // or else millions of objects could each try hundreds of types
	key := w.shapeOf(address, size)
	if anyMap := w.mapOf(0); key == w.shapeOfType(anyMap) && w.isMap(address, w.storage(anyMap), 0) {
		groups, _ := w.groupsOf(address, w.storage(anyMap))
		if o, inHeap := w.objectAt(groups); inHeap {
			if group, _ := w.header(o); w.described(group) != 0 {
				return w.mapOf(w.described(group))
			}
		}
		if w.failures[key] > mostFailures {
			return anyMap
		}
		var fitting []*goType
		for _, group := range w.info.groups {
			if t := w.mapOf(group); w.isMap(address, w.storage(t), 3) {
				fitting = append(fitting, t)
			}
		}
		return cmp.Or(w.choose(key, fitting), anyMap)
	}
	if w.failures[key] > mostFailures {
		return nil
	}
	if !w.isSorted[key.size] {
		w.isSorted[key.size] = true
		for _, offset := range w.info.inferable[key.size] {
			t := w.info.typeAt(offset)
			w.byShape[w.shapeOfType(t)] = append(w.byShape[w.shapeOfType(t)], t)
		}
	}
	return w.choose(key, slices.DeleteFunc(slices.Clone(w.byShape[key]), func(t *goType) bool {
		return t.size > size || !w.fits(address, w.of(t, ""), 2)
	}))
}

// choose returns the only type, or else the only one of the user's.
func (w *walker) choose(key shape, fitting []*goType) *goType {
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(t *goType) bool {
			elem := t.name
			for strings.HasPrefix(elem, "map[") || strings.HasPrefix(elem, "[") {
				_, elem, _ = strings.Cut(elem, "]")
				elem = strings.TrimLeft(elem, "*")
			}
			pkg, name := splitName(elem)
			return name == "" || !w.isOwn(pkg)
		})
	}
	if len(fitting) != 1 {
		w.failures[key]++
		return nil
	}
	return fitting[0]
}

// storage returns the header of a map, and any other type itself.
func (w *walker) storage(t *goType) *goType {
	if t.kind == reflect.Map {
		return w.info.typeAt(w.info.typeAt(t.elem).elem)
	}
	return t
}

func (w *walker) tableOf(header *goType) *goType {
	d := w.info
	return d.typeAt(d.typeAt(d.fieldOf(header, "dirPtr").elem).elem)
}

func (w *walker) groupOf(header *goType) *goType {
	return w.info.typeAt(w.info.fieldOf(w.tableOf(header), "groups.data").elem)
}

// fits reports whether the memory at an address could have a layout, looking some pointers deep.
func (w *walker) fits(address uint64, l *layout, depth int) bool {
	isUnfit := func(s *slot) bool { return !w.fitsSlot(address+s.offset, s, depth) }
	return depth == 0 || !slices.ContainsFunc(l.slots, isUnfit)
}

func (w *walker) fitsSlot(at uint64, s *slot, depth int) bool {
	pointer, beside := w.word(at), w.word(at+s.besideOffset())
	o, inHeap := w.objectAt(pointer)
	switch s.kind {
	case inline:
		for i := range min(s.count, 8) {
			if !w.fits(at+i*s.target.size, s.target, depth) {
				return false
			}
		}
	case toString:
		return pointer == 0 && beside == 0 || pointer != 0 && (!inHeap || o.noScan && beside <= o.end()-pointer)
	case toSlice:
		capacity := w.word(at + 2*wordSize)
		if pointer == 0 || beside > capacity {
			return beside == 0 && capacity == 0
		}
		return capacity == 0 || w.holds(pointer, capacity, s.typ, depth)
	case toValue:
		isLost := inHeap && s.typ != nil && pointer == o.base() && o.elemSize > 2*max(16, s.typ.size)
		return s.typ == nil || !isLost && w.holds(pointer, 1, s.typ, depth)
	case toMap:
		return pointer == 0 || w.isMap(pointer, s.typ, depth)
	case toChannel:
		return !inHeap || o.elemSize >= s.typ.size
	case toAny:
		return beside == 0 && pointer == 0 || w.runtimeType(beside) != nil
	case toInterface:
		return beside == 0 && pointer == 0 || w.isItab(beside)
	case toClosure:
		return !inHeap || o.noScan || w.closureType(w.word(pointer)) != nil
	}
	return true
}

// holds reports whether a pointer could lead to count values of a type.
func (w *walker) holds(pointer, count uint64, t *goType, depth int) bool {
	o, inHeap := w.objectAt(pointer)
	if !inHeap || t.size == 0 {
		return true
	}
	l := w.of(t, "")
	if count > (o.end()-pointer)/t.size || o.noScan && len(l.slots) > 0 {
		return false
	}
	if header, start := w.header(o); w.runtimeType(header) != nil && pointer == start && count > 1 {
		return w.runtimeType(header) == t
	}
	return (o.noScan || len(l.slots) > 0 || pointer != o.base()) && w.fits(pointer, l, depth-1)
}

// groupsOf returns the first array of groups of the map at an address, and its length. That is 0 if it is no map.
func (w *walker) groupsOf(address uint64, header *goType) (groups, count uint64) {
	const groupSlots = 8
	d := w.info
	get := func(selector string) uint64 { return w.get(address, d.fieldOf(header, selector)) }
	switch tables := get("dirLen"); {
	case get("seed") < 1<<47: // it is random, and so no pointer or count
	case tables == 0 && get("used") <= groupSlots:
		return get("dirPtr"), 1
	case tables == 1<<get("globalDepth"):
		table, first := w.tableOf(header), w.word(get("dirPtr"))
		return w.get(first, d.fieldOf(table, "groups.data")), w.get(first, d.fieldOf(table, "groups.lengthMask")) + 1
	}
	return 0, 0
}

// isMap reports whether a map with some type of header could be at an address.
func (w *walker) isMap(address uint64, header *goType, depth int) bool {
	group := w.groupOf(header)
	groups, count := w.groupsOf(address, header)
	if count == 0 || group.size == 0 {
		return count > 0
	}
	if o, inHeap := w.objectAt(groups); inHeap && o.elemSize > count*group.size*5/4+2*wordSize {
		return false
	}
	return w.holds(groups, count, group, depth) && w.fits(groups, w.of(group, ""), depth)
}

// slotTo returns the slot for a value of an inferred type, in place of s. isNamed puts the type in its step.
func (w *walker) slotTo(t *goType, s *slot, isNamed bool) *slot {
	key := retyping{s, t, isNamed}
	if w.retyped[key] == nil {
		typed := slot{typ: w.storage(t)}
		if isNamed {
			typed.step = strings.TrimSuffix(s.step, unknownStep) + ".(" + w.info.short(t.name) + "?)"
		}
		if t.kind == reflect.Map {
			typed.kind = toMap
		}
		w.retyped[key] = w.newSlot(typed)
		w.targetOf(w.retyped[key])
	}
	return w.retyped[key]
}

type retyping struct {
	from    *slot
	to      *goType
	isNamed bool
}

// retype gives an object the type that is inferred for it, if the pointer to it had none with pointers.
func (w *walker) retype(id uint32, o object) {
	v := &w.vertices[id]
	s := w.slots[v.slot]
	hasType := s.target != nil && len(s.target.slots) > 0
	if s.kind != toValue || hasType || v.bytes != o.base() || o.elemSize > largestInferred {
		return
	}
	// What one field points to is mostly of one type, which is far quicker to check than to infer.
	t := w.inferred[s]
	isAlike := t != nil && t.kind != reflect.Map && w.shapeOf(o.base(), o.elemSize) == w.shapeOfType(t)
	if !isAlike || !w.fits(o.base(), w.of(t, ""), 1) {
		t = w.infer(o.base(), o.elemSize)
	}
	if t != nil {
		if !s.isUntyped {
			w.inferred[s] = t
		}
		typed := w.slotTo(t, s, true)
		v.slot = typed.id
		w.describe(id, typed, o.base(), o)
		w.walkTyped(id)
	}
}
