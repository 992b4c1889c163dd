package heap

import (
	"cmp"
	"net/url"
	"reflect"
	"strings"
)

// A layout lists the pointers in a value of some type.
type layout struct {
	typ   *goType
	size  uint64
	slots []*slot
}

// A slot is a pointer in a layout. It is the label of an edge in the graph.
type slot struct {
	id     uint32
	offset uint64
	kind   slotKind
	// step is what the path grows by, such as ".items" or "[*].name". It is empty within a container.
	step     string
	declared *goType // as the source has it; nil within a container
	decl     Decl    // the field, if it is one
	// The pointer leads to values of typ, whose steps begin with prefix.
	typ    *goType
	prefix string
	target *layout // their layout, once it has been needed

	count     uint64           // of an inline array
	variants  map[uint64]*slot // by the dynamic type, the function or the like
	root      *Root
	isUntyped bool // no type has this pointer
}

type slotKind uint8

const (
	toValue   slotKind = iota // one value, of an unknown type if typ is nil
	toArray                   // as many values as the object has room for
	toSlice                   // the length is in the next word
	toString                  // likewise
	toMap                     // the header of one
	toChannel                 // likewise
	toEntry                   // of a sync.Map
	inline                    // no pointer, but an array of count values

	// These become one of the above when the memory is read.
	toAny       // the type is in the word before
	toInterface // the itab is in the word before
	toClosure
	toDirectory // of a map, or its only group
	toTrieNode
	toBuffer // of a channel
)

// The steps that are not Go's own syntax.
const (
	elementStep = "[*]"
	keyStep     = "[key]"
	unknownStep = ".?"
)

// A Decl names a variable, or a field of a named struct. A local variable has no package.
type Decl struct {
	Package, Type, Name string
}

// splitName divides the name of a variable or a type, and drops the type arguments.
func splitName(name string) (pkg, rest string) {
	name, _, _ = strings.Cut(name, "[")
	slash := strings.LastIndexByte(name, '/') + 1
	last, rest, _ := strings.Cut(name[slash:], ".")
	pkg, _ = url.PathUnescape(name[:slash] + last)
	return pkg, rest
}

// layouts makes each layout and slot once.
type layouts struct {
	info  *debugInfo
	slots []*slot // by id
	known map[layoutKey]*layout
}

type layoutKey struct {
	typ    *goType
	prefix string
}

func (l *layouts) newSlot(s slot) *slot {
	s.id, s.target, s.variants = uint32(len(l.slots)), nil, nil
	l.slots = append(l.slots, &s)
	return &s
}

func (l *layouts) of(t *goType, prefix string) *layout {
	key := layoutKey{t, prefix}
	if l.known[key] == nil {
		l.known[key] = &layout{t, t.size, l.flatten(nil, t, slot{step: prefix})}
	}
	return l.known[key]
}

// targetOf returns the layout of what s leads to, or nil if that is not known.
func (l *layouts) targetOf(s *slot) *layout {
	if s.target == nil && s.typ != nil {
		s.target = l.of(s.typ, s.prefix)
	}
	return s.target
}

// flatten appends the slots of a value of type t, whose offset, step and declaration are those of s.
func (l *layouts) flatten(slots []*slot, t *goType, s slot) []*slot {
	d := l.info
	s.declared = cmp.Or(s.declared, t)
	switch t.kind {
	case reflect.Pointer:
		if t.elem != 0 {
			s.typ = d.typeAt(t.elem)
		}
		if s.typ != nil && strings.HasPrefix(s.typ.name, trieNode) {
			s.kind = toTrieNode
		} else if s.typ != nil && s.typ.name == "runtime.hchan" {
			s.kind = toChannel
		}
	case reflect.String:
		s.kind = toString
	case reflect.Slice:
		s.kind, s.typ, s.prefix = toSlice, d.typeAt(t.elem), elementStep
	case reflect.Map:
		s.kind, s.typ = toMap, d.typeAt(d.typeAt(t.elem).elem)
	case reflect.Chan:
		s.kind, s.typ = toChannel, d.typeNamed("runtime.hchan")
	case reflect.Func:
		s.kind = toClosure
	case reflect.Interface:
		s.kind, s.offset = toInterface, s.offset+wordSize
		if d.typeAt(t.elem).name == "runtime.eface" {
			s.kind = toAny
		}
	case reflect.Array:
		return l.flattenArray(slots, t, s, elementStep)
	case reflect.Struct:
		return l.flattenStruct(slots, t, s)
	default:
		return slots
	}
	return append(slots, l.newSlot(s))
}

func (l *layouts) flattenArray(slots []*slot, t *goType, s slot, step string) []*slot {
	if t.size == 0 {
		return slots
	}
	elem := l.info.typeAt(t.elem)
	inner := l.flatten(nil, elem, slot{step: s.step + step, decl: s.decl})
	if len(inner) == 0 {
		return slots
	}
	return append(slots, &slot{offset: s.offset, kind: inline, count: t.size / elem.size,
		target: &layout{elem, elem.size, inner}})
}

func (l *layouts) flattenStruct(slots []*slot, t *goType, s slot) []*slot {
	if special, is := l.flattenContainer(slots, t, s); is {
		return special
	}
	pkg, name := splitName(t.name)
	for _, m := range t.members {
		inner := slot{offset: s.offset + m.offset, step: s.step + "." + m.name, decl: Decl{pkg, name, m.name}}
		slots = l.flatten(slots, l.info.typeAt(m.typ), inner)
	}
	return slots
}
