package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"example.com/hotpath/internal/code"
)

const mostPooled = 64 << 10

// poolBuffer accepts a local variable that is declared as make([]T, n),
// make([]T, 0, n) or an empty bytes.Buffer, and that provably does not outlive
// its function (see lifetime). A slice is cleared and cut to the same capacity,
// so nothing can tell it from a new one. A buffer whose size varies is kept only up
// to mostPooled bytes, or one large input would hold its memory for ever.
func poolBuffer(d *draft, n ast.Node) {
	made := n.(ast.Expr)
	v := d.Var(made)
	if v == nil {
		v = d.AssignedTo(made, 0)
	}
	d.require(code.Within(made, d.definition(v)) && types.Identical(v.Type(), d.TypeOf(made)), "the buffer is not a local variable of its own")
	d.require(!hasGoto(d.Func(made)), "a goto might take one buffer after another")
	d.Summary = "take the buffer from a sync.Pool"
	switch {
	case d.IsBuiltin(made, "make") && d.Slice(made) != nil:
		poolSlice(d, code.AsCall(made), v)
	case code.TypeName(code.Deref(v.Type())) == "bytes.Buffer" && !d.Calls(made, "bytes.*"):
		poolBytesBuffer(d, made, v)
	default:
		d.refuse("only a slice from make and an empty bytes.Buffer are pooled")
	}
}

// borrow declares a pool of a type, and returns the statements that take from it for the
// rest of the function. The value goes back if a condition, which may be "", then holds.
func (d *draft) borrow(n ast.Node, name, spelled, condition string) string {
	pool, anything := d.globalName(n, nil, d.nameAfterFunc(n, "Pool")), "interface{}"
	if d.Allows(n, "go1.18") {
		anything = "any"
	}
	d.initialise(n, d.write(d.fileScope(n), "var %s = sync.Pool{New: func() "+anything+" { return new(%s) }}", pool, spelled))
	put := pool + ".Put(" + name + ")"
	if condition != "" {
		put = "func() {\nif " + condition + " {\n" + put + "\n}\n}()"
	}
	return name + " := " + pool + ".Get().(*" + spelled + ")\ndefer " + put
}

// outermostLoop returns the outermost loop around s in its function, or nil.
func (d *draft) outermostLoop(s ast.Node) (found ast.Stmt) {
	for loop := d.Loop(s); loop != nil; loop = d.Loop(loop) {
		found = loop
	}
	return found
}

func poolSlice(d *draft, made *ast.CallExpr, v *types.Var) {
	s, at, length, room := d.definition(v), made.Pos(), made.Args[1], made.Args[len(made.Args)-1]
	d.require(isInt(d.TypeOf(room)) && d.Effects(room).IsPure() && (length == room || d.Text(length) == "0" || d.IsConstant(length) && d.IsConstant(room)),
		"its size cannot be worked out twice")
	d.require(!code.Has(room, func(name *ast.Ident) bool { return name.Name == v.Name() }), "its size has the buffer's name")
	d.newLifetime(v, made).checkSlice(d.Trace(made, d.extended))

	pooled := d.localName(made, "pooled", v.Name()+"Pooled")
	text := d.borrow(made, pooled, d.copyTo(made.Args[0], d.fileScope(made)), "")
	if loop := d.outermostLoop(s); loop != nil {
		d.require(d.meansTheSameAt(made.Args[0], loop.Pos()), "its type is not known before the loop")
		d.insertBefore(loop, text)
		text = ""
	} else {
		text += "\n"
	}
	size, start, fresh := d.Text(room), d.Text(length), d.Text(made)
	if !d.IsConstant(room) && d.Var(room) == nil && !d.IsBuiltin(room, "len") {
		size = d.localName(made, "size", v.Name()+"Size")
		text += size + " := " + d.Text(room) + "\n"
		if fresh = d.write(at, "make(%s, 0, %s)", made.Args[0], size); length == room {
			start, fresh = size, d.write(at, "make(%s, %s)", made.Args[0], size)
		}
	}
	take := d.clearAndCut(made, pooled, size, fresh)
	cut := d.write(at, "(*%s)[:%s:%s]", pooled, start, size)
	if d.IsConstant(room) {
		d.replace(s, text+take+v.Name()+" := "+cut)
		return
	}
	d.replace(s, text+d.write(at, "var %[1]s %[2]s\nif %[3]s > %[4]d { // too large to keep\n%[1]s = %[5]s\n} else {\n%[6]s%[1]s = %[7]s\n}",
		v.Name(), made.Args[0], size, d.mostElements(mostPooled, d.Slice(made).Elem()), fresh, take, cut))
}

// clearAndCut spells the statements that leave a pooled slice with a size, and all zero. They clear
// what its last user had, so that no pointer stays in a part which later users do not reach.
func (d *draft) clearAndCut(made *ast.CallExpr, pooled, size, fresh string) string {
	at := made.Pos()
	var text string
	if d.Allows(made, "go1.21") {
		text = d.write(at, "clear(*%s)\n", pooled)
	} else {
		zero := d.zero(d.Slice(made).Elem(), d.elementType(made.Args[0]), at)
		text = d.write(at, "for %[1]s := range *%[2]s {\n(*%[2]s)[%[1]s] = %[3]s\n}\n", d.localName(made, "i", "j", "index"), pooled, zero)
	}
	lacks := d.write(at, "cap(*%s) < %s", pooled, size)
	if d.mayBeNegative(made.Args[len(made.Args)-1]) {
		lacks = size + " < 0 || " + lacks // for make to panic as it did
	}
	return text + d.write(at, "if %[1]s {\n*%[2]s = %[3]s\n}\n*%[2]s = (*%[2]s)[:%[4]s]\n", lacks, pooled, fresh, size)
}

// mayBeNegative is false for a constant, and for a sum of lengths and of constants that are not negative.
func (d *draft) mayBeNegative(size ast.Expr) bool {
	return !d.IsConstant(size) && slices.ContainsFunc(code.Operands(size, token.ADD), func(term ast.Expr) bool {
		value, isConstant := d.PortableInt(term)
		return (!isConstant || value < 0) && !d.IsBuiltin(term, "len")
	})
}

func (d *draft) elementType(slice ast.Expr) ast.Expr {
	spelled, ok := slice.(*ast.ArrayType)
	d.require(ok, "the slice has a type of its own")
	return spelled.Elt
}

func poolBytesBuffer(d *draft, made ast.Expr, v *types.Var) {
	s := d.definition(v)
	d.require(!code.Has(s, func(literal *ast.CompositeLit) bool { return len(literal.Elts) > 0 }) && !code.Has(s, func(call *ast.CallExpr) bool {
		return !d.IsBuiltin(call, "new") || !d.Types[call.Args[0]].IsType()
	}), "the buffer does not start empty")
	life := d.newLifetime(v, made)
	if code.Is[*types.Pointer](v.Type()) {
		d.require(d.Value(v) != nil, "%s is assigned again", d.Name(v))
		life.checkBuffer(d.Trace(made, nil))
	} else {
		whole := code.Trail{Holders: []*types.Var{v}}
		for _, ref := range d.Refs(v) {
			if address, ok := d.Parent(ref).(*ast.UnaryExpr); ok && address.Op == token.AND {
				whole.Join(d.Trace(address, nil))
				d.replace(address, v.Name())
			} else {
				whole.Uses = append(whole.Uses, ref)
			}
		}
		life.checkBuffer(whole)
	}

	spelled, most := d.write(d.fileScope(made), "bytes.Buffer"), strconv.Itoa(mostPooled>>10)+"<<10"
	d.require(d.write(made.Pos(), "bytes.Buffer") == spelled, "the name bytes means something else here")
	loop := d.outermostLoop(s)
	if loop == nil {
		d.replace(s, d.borrow(made, v.Name(), spelled, v.Name()+".Cap() <= "+most)+"\n"+v.Name()+".Reset()")
		return
	}
	pooled := d.localName(made, "pooled", v.Name()+"Pooled")
	d.insertBefore(loop, d.borrow(made, pooled, spelled, pooled+".Cap() <= "+most))
	d.replace(s, d.write(made.Pos(), "if %[1]s.Cap() > %[2]s { // too large to keep\n*%[1]s = bytes.Buffer{}\n}\n%[3]s := %[1]s\n%[3]s.Reset()", pooled, most, v.Name()))
}
