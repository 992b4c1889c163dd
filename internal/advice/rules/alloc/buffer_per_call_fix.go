package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

const mostPooled = 64 << 10

// reuseBuffer accepts a local variable that is declared as make([]T, n), make([]T, 0, n), an empty
// slice, a copy of one, or an empty bytes.Buffer. If it was measured to be small, it goes on the stack,
// and else before its loop or in a pool. For one that is too large for that, see keepScratch.
func reuseBuffer(d *edit.Draft, made ast.Expr) {
	d.Require(!facts.HasGoto(d.Func(made)), "a goto might take one buffer after another")
	d.Require(!d.MayRecurse(made), "the function may call itself, and each call would hold a buffer")
	name, args := d.Builtin(made)
	if d.ObjectSize > mostPooled && name == "make" && len(args) > 1 && !d.IsConstant(args[len(args)-1]) {
		keepScratch(d, made)
		return
	}
	v := d.Var(made)
	if v == nil {
		v = d.AssignedTo(made, 0)
	}
	d.Require(facts.Within(made, d.Definition(v)) && types.Identical(v.Type(), d.TypeOf(made)),
		"the buffer is not a local variable of its own")
	if d.Loop(made) != nil && startsWithoutRoom(d, made) {
		d.FirstOf(func() { putOnStack(d, made, v) }, func() { reuseAcrossPasses(d, made, v) })
		return
	}
	d.FirstOf(func() { putOnStack(d, made, v) }, func() { poolBuffer(d, made, v) })
}

// poolBuffer accepts a buffer that provably does not outlive
// its function (see lifetime). A slice is cleared and cut to the same capacity,
// so nothing can tell it from a new one. A buffer whose size varies is kept only up
// to mostPooled bytes, or one large input would hold its memory for ever.
func poolBuffer(d *edit.Draft, made ast.Expr, v *types.Var) {
	d.Summary = "take the buffer from a sync.Pool"
	switch {
	case d.IsBuiltin(made, "make") && d.Slice(made) != nil:
		poolSlice(d, facts.AsCall(made), v)
	case isBytesBuffer(d, made):
		poolBytesBuffer(d, made, v)
	default:
		d.Refuse("only a slice from make and an empty bytes.Buffer are pooled")
	}
}

func isBytesBuffer(d *edit.Draft, made ast.Expr) bool {
	return facts.TypeName(facts.Deref(d.TypeOf(made))) == "bytes.Buffer" && !d.Calls(made, "bytes.*")
}

// requireShortHold refuses if code that may wait runs while a large buffer is borrowed and not in use. The
// collector could free it then.
func requireShortHold(d *edit.Draft, v *types.Var) {
	definition := d.Definition(v)
	start, end := definition.End(), definition.End()
	for _, ref := range d.Refs(v) {
		var use ast.Node = d.Stmt(ref)
		if facts.Has(use, func(block *ast.BlockStmt) bool {
			return block.Pos() > ref.End()
		}) { // the head of an if or a switch
			use = ref
		}
		for loop := d.Loop(ref); loop != nil && !facts.DeclaredIn(v, loop); loop = d.Loop(loop) {
			use = loop
		}
		end = max(end, use.End())
	}
	if loop := d.OutermostLoop(definition); loop != nil {
		start = loop.Pos()
	}
	for s := range facts.All[ast.Stmt](facts.Body(d.Func(definition))) {
		isBefore := start <= s.Pos() && s.End() <= definition.Pos()
		if (isBefore || s.Pos() >= end) && d.Effects(s).Opaque {
			d.RefuseAt(s, "a large buffer would be held, unused, during the code")
		}
	}
}

// borrow declares a pool of a type, and returns the statements that take from it for the
// rest of the function. The value goes back if a condition, which may be "", then holds.
func borrow(d *edit.Draft, n ast.Node, name, spelled, condition string) string {
	pool, anything := d.GlobalName(n, nil, d.NameAfterFunc(n, "Pool")), "interface{}"
	if d.Allows(n, "go1.18") {
		anything = "any"
	}
	d.Initialise(n,
		d.Code(d.FileScope(n), "var %s = sync.Pool{New: func() "+anything+" { return new(%s) }}", pool, spelled))
	put := pool + ".Put(" + name + ")"
	if condition != "" {
		put = "func() {\nif " + condition + " {\n" + put + "\n}\n}()"
	}
	return name + " := " + pool + ".Get().(*" + spelled + ")\ndefer " + put
}

// checkMade refuses a slice whose size cannot be worked out apart from its make, or that may outlive the
// call. It returns its uses.
func checkMade(d *edit.Draft, made *ast.CallExpr, v *types.Var) []ast.Expr {
	length, room := made.Args[1], made.Args[len(made.Args)-1]
	surelyFits := length == room || d.IsZero(length) || d.IsConstant(length) && d.IsConstant(room)
	d.Require(facts.IsInt(d.TypeOf(room)) && d.Effects(room).IsPure() &&
		surelyFits, "its size cannot be worked out twice")
	d.Require(!facts.Has(made, func(name *ast.Ident) bool { return name.Name == v.Name() }),
		"its size has the buffer's name")
	d.Require(!facts.Contains[*ast.CompositeLit](room), "a literal in its size cannot stand in the head of an if")
	trail := d.Trace(made, func(use ast.Expr) ast.Expr { return extended(d, use) })
	newLifetime(d, v, made).checkSlice(trail)
	return trail.Uses
}

func poolSlice(d *edit.Draft, made *ast.CallExpr, v *types.Var) {
	s, at, length, room := d.Definition(v), made.Pos(), made.Args[1], made.Args[len(made.Args)-1]
	isEscaping := slices.ContainsFunc(checkMade(d, made, v), func(use ast.Expr) bool { return escapes(d.Program, use) })
	count, isFixed := d.PortableInt(room)
	d.Require(isEscaping || !isFixed || !d.IsZero(length) || count*d.Size(d.Slice(made).Elem()) > mostOnStack,
		"it starts on the stack already")

	pooled := d.LocalName(made, "pooled", v.Name()+"Pooled")
	text := borrow(d, made, pooled, d.CopyTo(made.Args[0], d.FileScope(made)), "")
	if loop := d.OutermostLoop(s); loop != nil {
		d.Require(d.MeansTheSameAt(made.Args[0], loop.Pos()), "its type is not known before the loop")
		d.InsertBefore(loop, text)
		text = ""
	} else {
		text += "\n"
	}
	size, start, fresh := d.Text(room), d.Text(length), d.Text(made)
	if !d.IsConstant(room) && d.Var(room) == nil && !d.IsBuiltin(room, "len") {
		size = d.LocalName(made, "size", v.Name()+"Size")
		text += size + " := " + d.Text(room) + "\n"
		fresh = d.Code(at, "make(%s, 0, %s)", made.Args[0], size)
		if length == room {
			start, fresh = size, d.Code(at, "make(%s, %s)", made.Args[0], size)
		}
	}
	element, take := d.Slice(made).Elem(), clearAndCut(d, made, pooled, size, fresh)
	cut := d.Code(at, "(*%s)[:%s:%s]", pooled, start, size)
	if isFixed && d.HasFixedSize(element) {
		if count*d.Size(element) > mostPooled {
			requireShortHold(d, v)
		}
		d.Replace(s, text+take+v.Name()+" := "+cut)
		return
	}
	d.Replace(s, text+d.Code(at, "var %[1]s %[2]s\nif %[3]s > %[4]d { // too large to keep\n%[1]s = %[5]s\n} else {\n%[6]s%[1]s = %[7]s\n}",
		v.Name(), made.Args[0], size, d.MostElements(mostPooled, element), fresh, take, cut))
}

// clearAndCut spells the statements that leave a pooled slice with a size, and all zero. They clear
// what its last user had, so that no pointer stays in a part which later users do not reach.
func clearAndCut(d *edit.Draft, made *ast.CallExpr, pooled, size, fresh string) string {
	at := made.Pos()
	var text string
	if d.Allows(made, "go1.21") {
		text = d.Code(at, "clear(*%s)\n", pooled)
	} else {
		zero := d.Zero(d.Slice(made).Elem(), elementType(d, made.Args[0]), at)
		text = d.Code(at, "for %[1]s := range *%[2]s {\n(*%[2]s)[%[1]s] = %[3]s\n}\n",
			d.LocalName(made, "i", "j", "index"), pooled, zero)
	}
	lacks := d.Code(at, "cap(*%s) < %s", pooled, size)
	if mayBeNegative(d, made.Args[len(made.Args)-1]) {
		lacks = size + " < 0 || " + lacks // for make to panic as it did
	}
	return text + d.Code(at, "if %[1]s {\n*%[2]s = %[3]s\n}\n*%[2]s = (*%[2]s)[:%[4]s]\n", lacks, pooled, fresh, size)
}

// mayBeNegative is false for a constant, and for a sum of lengths and of constants that are not negative.
func mayBeNegative(d *edit.Draft, size ast.Expr) bool {
	return !d.IsConstant(size) && slices.ContainsFunc(facts.Operands(size, token.ADD), func(term ast.Expr) bool {
		value, isConstant := d.PortableInt(term)
		return (!isConstant || value < 0) && !d.IsBuiltin(term, "len")
	})
}

func elementType(d *edit.Draft, slice ast.Expr) ast.Expr {
	spelled, ok := slice.(*ast.ArrayType)
	d.Require(ok, "the slice has a type of its own")
	return spelled.Elt
}

// pointToBuffer checks the uses of an empty bytes.Buffer, and mends them for a variable that is a pointer. It
// returns them.
func pointToBuffer(d *edit.Draft, made ast.Expr, v *types.Var) []ast.Expr {
	s := d.Definition(v)
	d.Require(!facts.Has(s, func(literal *ast.CompositeLit) bool {
		return len(literal.Elts) > 0
	}) && !facts.Has(s, func(call *ast.CallExpr) bool {
		return !d.IsBuiltin(call, "new") || !d.Types[call.Args[0]].IsType()
	}), "the buffer does not start empty")
	trail := facts.Trail{Holders: []*types.Var{v}}
	if facts.Is[*types.Pointer](v.Type()) {
		d.Require(d.Value(v) != nil, "%s is assigned again", d.Name(v))
		trail = d.Trace(made, nil)
	} else {
		for _, ref := range d.Refs(v) {
			if address, ok := d.Parent(ref).(*ast.UnaryExpr); ok && address.Op == token.AND {
				trail.Join(d.Trace(address, nil))
				d.Replace(address, v.Name())
			} else {
				trail.Uses = append(trail.Uses, ref)
			}
		}
	}
	newLifetime(d, v, made).checkBuffer(trail)
	return trail.Uses
}

func poolBytesBuffer(d *edit.Draft, made ast.Expr, v *types.Var) {
	s := d.Definition(v)
	pointToBuffer(d, made, v)
	requireShortHold(d, v)
	spelled, most := d.Code(d.FileScope(made), "bytes.Buffer"), strconv.Itoa(mostPooled>>10)+"<<10"
	d.Require(d.Code(made.Pos(), "bytes.Buffer") == spelled, "the name bytes means something else here")
	loop := d.OutermostLoop(s)
	if loop == nil {
		d.Replace(s, borrow(d, made, v.Name(), spelled, v.Name()+".Cap() <= "+most)+"\n"+v.Name()+".Reset()")
		return
	}
	pooled := d.LocalName(made, "pooled", v.Name()+"Pooled")
	d.InsertBefore(loop, borrow(d, made, pooled, spelled, pooled+".Cap() <= "+most))
	d.Replace(s, d.Code(made.Pos(),
		"if %[1]s.Cap() > %[2]s { // too large to keep\n*%[1]s = bytes.Buffer{}\n}\n%[3]s := %[1]s\n%[3]s.Reset()",
		pooled, most, v.Name()))
}
