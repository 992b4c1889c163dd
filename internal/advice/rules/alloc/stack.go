package alloc

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

const mostOnStack = 2 << 10 // bytes, all of which each call clears

// putOnStack gives a buffer a constant capacity to start with. The compiler keeps that on
// the stack if it sees that nothing holds on to it, so this looks for what would hide that.
func putOnStack(d *edit.Draft, made ast.Expr, v *types.Var) {
	var element types.Type = types.Typ[types.Byte]
	if slice := d.Slice(made); slice != nil {
		element = slice.Elem()
	}
	d.Require(d.HasFixedSize(element) && d.Size(element) > 0, "the size of its elements is not known")
	room := d.RoomOnStack(d.Size(element))
	d.Require(room > 0 && room*d.Size(element) <= mostOnStack, "it is not known to be small")
	d.Summary = "keep the buffer on the stack while it is small"

	var uses []ast.Expr
	switch at := made.Pos(); {
	case isBytesBuffer(d, made):
		uses = pointToBuffer(d, made, v)
		d.Replace(d.Definition(v), d.Code(at, "%s := bytes.NewBuffer(make([]byte, 0, %d))", v.Name(), room))
	case d.Slice(made) == nil:
		d.Refuse("it is neither a slice nor a bytes.Buffer")
	case !startsWithoutRoom(d, made):
		uses = checkMade(d, facts.AsCall(made), v)
		d.Replace(d.Definition(v), madeIfLarge(d, facts.AsCall(made), v, room))
	default:
		uses = requireOnlyGrown(d, made, v)
		empty := d.Code(at, "make(%s, 0, %d)", d.TypeText(v.Type(), at), room)
		d.Replace(d.Definition(v), v.Name()+" := "+filled(d, made, empty))
	}
	d.Require(!slices.ContainsFunc(uses, func(use ast.Expr) bool {
		return escapes(d.Program, use)
	}), "it would be on the heap all the same")
}

// escapes reports whether a use that keeps nothing would still make the compiler think so.
func escapes(p *facts.Program, use ast.Expr) bool {
	if method := p.MethodCall(use); method != nil {
		return p.Calls(method, "bytes.Buffer.WriteRune")
	}
	call, _ := p.Argument(use)
	if call == nil {
		return false
	}
	receiver := p.Receiver(call)
	return facts.IsInterface(p.Wanted(use)) || receiver != nil && facts.IsInterface(p.TypeOf(receiver)) ||
		p.Calls(call, "io.*", "hash/crc32.*")
}

// madeIfLarge spells the declaration of a slice with the same length and capacity as that from a make.
func madeIfLarge(d *edit.Draft, made *ast.CallExpr, v *types.Var, room int64) string {
	at, spelled, size := made.Pos(), made.Args[0], made.Args[len(made.Args)-1]
	d.Require(!d.IsConstant(size), "its size is a constant already")
	head, name := "", d.Text(size)
	if d.Var(size) == nil && !d.IsBuiltin(size, "len") {
		name = d.LocalName(made, "n", "size")
		head = name + " := " + d.Text(size) + "; "
	}
	test, length, sizes := d.Code(at, "%s <= %d", name, room), name, name
	if mayBeNegative(d, size) {
		test = "0 <= " + name + " && " + test // for make to panic as it did
	}
	if len(made.Args) > 2 {
		length, sizes = "0", "0, "+name
	}
	return d.Code(at, `var %[1]s %[2]s
		if %[3]s {
			%[1]s = make(%[2]s, %[4]d)[:%[5]s:%[6]s] // stays on the stack
		} else {
			%[1]s = make(%[2]s, %[7]s)
		}`, v.Name(), spelled, head+test, room, length, name, sizes)
}
