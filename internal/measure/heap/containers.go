package heap

import (
	"reflect"
	"strings"
)

const trieNode = "internal/sync.node["

// flattenContainer is flatten for the structs behind Go's containers. They hide their types behind
// unsafe.Pointer, and their fields are no part of the paths that a user knows.
func (l *layouts) flattenContainer(slots []*slot, t *goType, s slot) (_ []*slot, is bool) {
	d := l.info
	// pointer adds a field as a pointer of some kind, and value adds it as the type that it has.
	pointer := func(selector string, kind slotKind, typ *goType) {
		p := s
		p.offset, p.kind, p.typ = s.offset+d.fieldOf(t, selector).offset, kind, typ
		slots = append(slots, l.newSlot(p))
	}
	value := func(selector, step string) {
		f, v := d.fieldOf(t, selector), s
		v.offset, v.step = s.offset+f.offset, s.step+step
		if step != "" {
			v.declared = nil
		}
		slots = l.flatten(slots, f.goType, v)
	}
	values := func(selector, step string) {
		f := d.fieldOf(t, selector)
		slots = l.flattenArray(slots, f.goType, slot{offset: s.offset + f.offset, step: s.step}, step)
	}

	name := strings.TrimPrefix(t.name, "noalg.")
	if end := strings.IndexAny(name, "[<"); end >= 0 {
		name = name[:end]
	}
	switch name {
	case "sync/atomic.Pointer", "internal/runtime/atomic.Pointer":
		if marker := d.typeAt(t.members[0].typ); marker.kind == reflect.Array { // _ [0]*T
			return l.flatten(slots, d.typeAt(marker.elem), s), true
		}
		return slots, false
	case "sync/atomic.Value":
		value("v", "")

	case "map":
		pointer("dirPtr", toDirectory, d.typeAt(d.fieldOf(t, "dirPtr").elem))
	case "table":
		pointer("groups.data", toArray, d.typeAt(d.fieldOf(t, "groups.data").elem))
	case "map.group":
		if t.members[1].name != "slots" {
			values("keys", keyStep)
			values("elems", elementStep)
			break
		}
		array := d.fieldOf(t, "slots")
		pair := *d.typeAt(array.elem)
		pair.name = "map.slot"
		if inner := l.flatten(nil, &pair, slot{step: s.step}); len(inner) > 0 {
			slots = append(slots, &slot{offset: s.offset + array.offset, kind: inline, count: array.size / pair.size,
				target: &layout{&pair, pair.size, inner}})
		}
	case "map.slot":
		value("key", keyStep)
		value("elem", elementStep)

	case "runtime.hchan":
		pointer("buf", toBuffer, nil)

	case "sync.Map":
		value("m.root", "")
	case "internal/sync.HashTrieMap":
		value("root", "")
	case "internal/sync.indirect":
		value("parent", "")
		values("children", "")
	case "internal/sync.entry":
		pointer("overflow", toEntry, t)
		value("key", keyStep)
		value("value", elementStep)

	case "sync.Pool":
		pointer("local", toArray, d.typeNamed("sync.poolLocal"))
		pointer("victim", toArray, d.typeNamed("sync.poolLocal"))
		value("New", ".New")
	case "sync.poolLocal":
		value("poolLocalInternal.private", elementStep)
		value("poolLocalInternal.shared.head", "")
		value("poolLocalInternal.shared.tail", "")
	case "sync.poolChainElt":
		pointer("poolDequeue.vals", toArray, d.typeNamed("sync.eface"))
		value("next", "")
		value("prev", "")
	case "sync.eface":
		s.step += elementStep
		pointer("val", toAny, nil)

	default:
		return slots, false
	}
	return slots, true
}

// resolve returns the slot that s stands for, given where it is and what it points to.
// beside is the word that goes with the pointer: its type, its itab or its length.
func (w *walker) resolve(s *slot, at, pointer, beside uint64) *slot {
	key := beside
	switch s.kind {
	case toClosure:
		key = w.word(pointer)
	case toDirectory:
		key = min(beside, 1)
	case toTrieNode:
		key = w.word(pointer) & 1 // isEntry
	case toBuffer:
		key = w.get(at-s.offset, w.channel.elemType)
	}
	if s.variants[key] == nil {
		if s.variants == nil {
			s.variants = map[uint64]*slot{}
		}
		s.variants[key] = w.newSlot(w.variant(*s, key))
	}
	return s.variants[key]
}

func (w *walker) variant(s slot, key uint64) slot {
	d, kind := w.info, s.kind
	s.kind = toValue
	switch kind {
	case toInterface:
		return w.dynamic(s, w.describedType(w.get(key, w.itabType)))
	case toAny:
		return w.dynamic(s, w.describedType(key))
	case toClosure:
		if s.typ = w.closureType(key); s.typ != nil {
			s.step += ".(" + d.short(s.typ.name) + ")"
		}
	case toDirectory:
		s.kind = toArray
		if key == 0 {
			s.typ = d.typeAt(d.fieldOf(d.typeAt(s.typ.elem), "groups.data").elem)
		}
	case toTrieNode:
		name := "internal/sync.indirect["
		if key == 1 {
			s.kind, name = toEntry, "internal/sync.entry["
		}
		arguments := strings.TrimPrefix(s.typ.name, trieNode)
		if s.typ = d.typeNamed(name + arguments); s.typ.size == 0 {
			s.typ = d.typeNamed(name + strings.ReplaceAll(arguments, "interface {}", "go.shape.interface {}"))
		}
	case toBuffer:
		s.kind, s.typ, s.prefix = toArray, w.describedType(key), elementStep
	}
	return s
}

// dynamic returns the slot of an interface that holds a value of type t.
func (w *walker) dynamic(s slot, t *goType) slot {
	if t == nil {
		return s
	}
	s.step, s.declared, s.typ = s.step+".("+w.info.short(t.name)+")", nil, t
	if inner := w.of(t, "").slots; t.size == wordSize && len(inner) == 1 { // the word is the value itself
		direct := inner[0]
		for direct.kind == inline {
			direct = direct.target.slots[0]
		}
		s.kind, s.typ, s.prefix, s.step = direct.kind, direct.typ, direct.prefix, s.step+direct.step
	}
	return s
}

// closureType returns a struct of the variables that the function at entry has captured, or nil.
func (w *walker) closureType(entry uint64) *goType {
	if t, known := w.closures[entry]; known {
		return t
	}
	f, found := w.program.Funcs.Lookup(entry - w.program.Bias)
	if !found {
		return nil
	}
	d, t := w.info, &goType{name: f.Name(), kind: reflect.Func}
	var slots []*slot
	capture := func(name string, offset uint64, typ *goType) {
		slots, t.size = w.flatten(slots, typ, slot{offset: offset, step: name}), max(t.size, offset+typ.size)
	}
	if method, isMethod := strings.CutSuffix(t.name, "-fm"); isMethod {
		receiver := method[:strings.LastIndexByte(method, '.')]
		if pkg, name, isPointer := strings.Cut(receiver, ".(*"); isPointer {
			receiver = "*" + pkg + "." + strings.TrimSuffix(name, ")")
		}
		t.name = method
		capture("", wordSize, d.typeNamed(receiver))
	}
	for _, v := range d.locals(entry, entry) {
		if v.captured != 0 {
			capture("."+v.name, v.captured, v.typ)
		}
	}
	w.closures[entry], w.known[layoutKey{t, ""}] = t, &layout{t, t.size, slots}
	return t
}
