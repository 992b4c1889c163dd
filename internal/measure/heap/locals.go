package heap

import (
	"debug/dwarf"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
)

// A local is a variable of a function, as it is stored at one address of the code.
type local struct {
	function, name string
	line           int
	typ            *goType
	pieces         []piece
	captured       uint64 // its offset in the closure, or 0
}

// A piece is a part of a variable that is on the stack.
type piece struct {
	offset, size uint64
	at           int64 // from the top of the frame
}

// address returns where the byte at an offset of the variable is, or 0 if it is not on the stack.
func (v *local) address(frameTop, offset uint64) uint64 {
	for _, p := range v.pieces {
		if offset-p.offset < p.size {
			return frameTop + uint64(p.at) + offset - p.offset
		}
	}
	return 0
}

// locals returns the variables of the function at entry that are in scope at pc. Those of inlined calls come last.
func (d *debugInfo) locals(entry, pc uint64) (list []local) {
	var read func(scope *dwarf.Entry, function string)
	e, r := d.entryAt(d.functions[entry])
	read = func(scope *dwarf.Entry, function string) {
		if !scope.Children {
			return
		}
		if scope.Tag != dwarf.TagLexDwarfBlock {
			function = attribute[string](d.declaration(scope), dwarf.AttrName)
		}
		for e := next(r); e.Tag != 0; e = next(r) {
			switch {
			case e.Tag == dwarf.TagVariable, e.Tag == dwarf.TagFormalParameter:
				declared := d.declaration(e)
				v := local{
					function: function, name: strings.TrimPrefix(attribute[string](declared, dwarf.AttrName), "&"),
					line:     int(attribute[int64](declared, dwarf.AttrDeclLine)),
					typ:      d.typeAt(attribute[dwarf.Offset](declared, dwarf.AttrType)),
					captured: uint64(attribute[int64](e, attrClosureOffset)),
				}
				v.pieces = stackPieces(d.location(e, pc-entry), unsplitSize(e, v.typ))
				list = append(list, v)
			case d.covers(e, pc):
				read(e, function)
			default:
				r.SkipChildren()
			}
		}
	}
	read(e, "")
	for i := range list {
		d.rejoin(&list[i], list)
	}
	return list
}

// unsplitSize returns how much of a variable lies at a location that has no pieces. Of one that the compiler
// has split into words, a list may track only one, and does not say so. What lies beside it is then another's.
func unsplitSize(variable *dwarf.Entry, t *goType) uint64 {
	_, isList := variable.Val(dwarf.AttrLocation).(int64)
	if isList && (t.kind == reflect.Slice || t.kind == reflect.String || t.kind == reflect.Interface) {
		return wordSize
	}
	return t.size
}

// rejoin restores a slice, a string or an interface that the compiler describes only as its words, such as x.ptr.
func (d *debugInfo) rejoin(v *local, all []local) {
	dot := strings.LastIndexByte(v.name, '.')
	if dot <= 0 || len(v.pieces) != 1 || v.typ.kind != reflect.Pointer {
		return
	}
	name, part := v.name[:dot], v.name[dot:]
	// sibling adds another word of the variable to it.
	sibling := func(part string, offset uint64) bool {
		i := slices.IndexFunc(all, func(o local) bool {
			return o.name == name+part && o.function == v.function && o.line == v.line
		})
		if i >= 0 && len(all[i].pieces) == 1 {
			v.pieces = append(v.pieces, piece{offset, wordSize, all[i].pieces[0].at})
		}
		return i >= 0
	}
	switch {
	case part == ".ptr" && v.typ.elem != 0 && sibling(".len", wordSize):
		elem := d.typeAt(v.typ.elem)
		slice := &goType{name: "[]" + elem.name, kind: reflect.Slice, size: 3 * wordSize, elem: v.typ.elem}
		if d.typeNames[slice.name] != 0 {
			slice = d.typeNamed(slice.name)
		}
		v.name, v.typ = name, slice
		if !sibling(".cap", 2*wordSize) && elem.name == "uint8" {
			v.typ = d.typeNamed("string")
		}
	case part == ".data" && sibling(".type", 0):
		v.name, v.typ, v.pieces[0].offset = name, d.typeNamed("interface {}"), wordSize
	case part == ".data" && sibling(".itab", 0):
		v.name, v.pieces[0].offset = name, wordSize
		v.typ = &goType{name: "interface", kind: reflect.Interface, size: 2 * wordSize}
	}
}

// declaration returns the entry that has the name and type of something that was inlined.
func (d *debugInfo) declaration(e *dwarf.Entry) *dwarf.Entry {
	if origin := attribute[dwarf.Offset](e, dwarf.AttrAbstractOrigin); origin != 0 {
		e, _ = d.entryAt(origin)
	}
	return e
}

func (d *debugInfo) covers(scope *dwarf.Entry, pc uint64) bool {
	ranges, _ := d.data.Ranges(scope)
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= pc-d.bias && pc-d.bias < r[1] })
}

// The parts of DWARF's location lists and expressions that Go uses.
const (
	listBaseIndex, listOffsetPair = 1, 4

	opAddress, opRegister0, opRegister31, opRegisterX = 0x03, 0x50, 0x6f, 0x90
	opFrameOffset, opPiece, opFrameTop                = 0x91, 0x93, 0x9c
)

// A cursor reads the numbers of DWARF.
type cursor []byte

func (c *cursor) take(n uint64) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) unsigned() uint64 {
	value, n := binary.Uvarint(*c)
	c.take(uint64(n))
	return value
}

func (c *cursor) signed() int64 {
	before := len(*c)
	value := c.unsigned()
	unused := max(0, 64-7*(before-len(*c)))
	return int64(value) << unused >> unused
}

// location returns the expression that says where a variable is, at an offset into its function.
func (d *debugInfo) location(variable *dwarf.Entry, offset uint64) cursor {
	start, isList := variable.Val(dwarf.AttrLocation).(int64)
	if !isList || d.locations == nil {
		return attribute[[]byte](variable, dwarf.AttrLocation)
	}
	for list := cursor(d.locations[start:]); ; {
		switch list.take(1)[0] {
		case listBaseIndex: // always of the function's entry
			list.unsigned()
		case listOffsetPair:
			from, to := list.unsigned(), list.unsigned()
			if expression := list.take(list.unsigned()); from <= offset && offset < to {
				return expression
			}
		default:
			return nil
		}
	}
}

func stackPieces(expression cursor, size uint64) (pieces []piece) {
	p, onStack := piece{}, false
	for len(expression) > 0 {
		switch op := expression.take(1)[0]; {
		case op == opFrameTop:
			p.at, onStack = 0, true
		case op == opFrameOffset:
			p.at, onStack = expression.signed(), true
		case op == opRegisterX:
			expression.unsigned()
		case op == opPiece:
			p.size = expression.unsigned()
			if onStack {
				pieces = append(pieces, p)
			}
			p, onStack = piece{offset: p.offset + p.size}, false
		case op < opRegister0 || op > opRegister31:
			return nil
		}
	}
	if onStack {
		pieces = append(pieces, piece{0, size, p.at})
	}
	return pieces
}
