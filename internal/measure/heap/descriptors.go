package heap

import (
	"debug/dwarf"
	"math"
	"reflect"
	"slices"
	"strings"
)

// DWARF has only the types of variables. The runtime's descriptors have the others, such as the groups of a local map.

// runtimeType returns the type in DWARF whose descriptor is at an address, or nil. The address may be any word.
func (w *walker) runtimeType(address uint64) *goType {
	if offset, found := w.info.runtimeTypes[address-w.types]; found {
		return w.info.typeAt(offset)
	}
	return nil
}

// describedType is runtimeType for what is known to be a descriptor or nil. It gives nil for one that reflect has made.
func (w *walker) describedType(address uint64) *goType {
	if w.described(address) == 0 {
		return nil
	}
	return w.runtimeType(address)
}

func (w *walker) described(address uint64) dwarf.Offset {
	const kindMask, extraStar = 1<<5 - 1, 1 << 1
	d := w.info
	if offset, found := d.runtimeTypes[address-w.types]; found || address <= w.types || address >= w.typesEnd {
		return offset
	}
	get := func(selector string) uint64 { return w.get(address, d.field("internal/abi.Type", selector)) }
	offset := d.define(goType{
		name: w.nameAt(w.types + get("Str")), size: get("Size_"),
		kind: reflect.Kind(get("Kind_") & kindMask),
	})
	d.runtimeTypes[address-w.types] = offset
	t := d.typeAt(offset)
	if get("TFlag")&extraStar != 0 {
		t.name = strings.TrimPrefix(t.name, "*")
	}
	// What a kind adds to a descriptor follows its common part.
	more := address + d.typeNamed("internal/abi.Type").size
	switch t.kind {
	case reflect.UnsafePointer:
		t.kind = reflect.Pointer
	case reflect.Pointer, reflect.Slice, reflect.Array:
		t.elem = w.described(w.word(more))
	case reflect.Map: // its key, its element and its group
		t.elem = w.mapOf(w.described(w.word(more + 2*wordSize))).elem
	case reflect.Interface: // its package and its methods
		if w.word(more+2*wordSize) == 0 {
			t.elem = d.typeNames["runtime.eface"]
		}
	case reflect.Struct: // its package and its fields, each a name, a type and an offset
		for i := range w.word(more + 2*wordSize) {
			at := w.word(more+wordSize) + i*3*wordSize
			m := member{w.nameAt(w.word(at)), w.word(at + 2*wordSize), w.described(w.word(at + wordSize))}
			t.members = append(t.members, m)
		}
	}
	return offset
}

// nameAt reads one of the runtime's, which begins with flags and a length.
func (w *walker) nameAt(address uint64) string {
	head := cursor(w.bytes(address+1, 3))
	length := head.unsigned()
	return string(w.bytes(address+4-uint64(len(head)), length))
}

// define adds a type, at an offset at which DWARF has none.
func (d *debugInfo) define(t goType) dwarf.Offset {
	offset := math.MaxUint32 - dwarf.Offset(len(d.types))
	d.types[offset] = &t
	return offset
}

// mapOf describes the map with some type of group as the linker would have. With 0, it is any map.
func (w *walker) mapOf(group dwarf.Offset) *goType {
	if t := w.maps[group]; t != nil {
		return t
	}
	d := w.info
	pointer := func(to dwarf.Offset) dwarf.Offset {
		return d.define(goType{kind: reflect.Pointer, size: wordSize, elem: to})
	}
	with := func(generic, name, fieldName string, typ dwarf.Offset) dwarf.Offset {
		t := *d.typeNamed("internal/runtime/maps." + generic)
		t.name, t.members = name, slices.Clone(t.members)
		t.members[slices.IndexFunc(t.members, func(m member) bool { return m.name == fieldName })].typ = typ
		return d.define(t)
	}
	table := with("table", "table<>", "groups", with("groupsReference", "", "data", pointer(group)))
	header := with("Map", "map<>", "dirPtr", pointer(pointer(table)))
	_, arguments, _ := strings.Cut(d.typeAt(group).name, "map.group")
	w.maps[group] = &goType{name: "map" + arguments, kind: reflect.Map, size: wordSize, elem: pointer(header)}
	return w.maps[group]
}
