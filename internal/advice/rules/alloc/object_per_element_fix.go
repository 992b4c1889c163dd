package alloc

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
)

const slabSource = `// A %[1]s hands out objects from blocks, with one allocation for up to 128 of them.
type %[1]s[T any] []T

func (s *%[1]s[T]) add(value T) *T {
	if len(*s) == cap(*s) {
		size := 2*cap(*s) + 1
		if size > 128 {
			size = 128
		}
		*s = make([]T, 0, size)
	}
	*s = append(*s, value)
	return &(*s)[len(*s)-1]
}`

// takeFromBlocks accepts &T{…} and new(T). The blocks belong to the call if a loop makes the
// objects, and otherwise to a receiver that the method changes anyway. No object is ever reused.
func takeFromBlocks(d *edit.Draft, s newStruct) {
	const largest = 512
	e := s.pointer
	d.Require(s.made == e, "the object is a variable")
	d.Require(d.HasFixedSize(s.of) && d.Size(s.of) > 0 && d.Size(s.of) <= largest, "the objects may be large")
	d.Require(!facts.Holds(s.of, isNeverCopied), "the objects must not be copied")
	d.Require(!d.NeedsAlignment(s.of), "a field may have to be aligned for package atomic")
	d.Require(d.IsAlone(e), "a call in the same statement might change what %s reads", e)
	for _, file := range d.Files {
		for name := range facts.All[*ast.Ident](file.Syntax) {
			if used := d.Uses[name]; used != nil && watchesCollection(used) {
				d.RefuseAt(name, "the program watches for objects to be collected")
			}
		}
	}
	spelled, value := spellObject(d, e)
	kind := s.of.String()[strings.LastIndex(s.of.String(), ".")+1:]
	d.Require(facts.TypeName(s.of) != "" && !strings.Contains(s.of.String(), "["), "the objects' type has no plain name")
	d.Summary = "take each " + kind + " from a block"
	d.Provided("each %s lives about as long as its neighbours, as one that is kept holds its whole block", kind)

	slab, name := d.Instance(e, "slab", slabSource, spelled), strings.ToLower(kind[:1])+kind[1:]+"Slab"
	if loop := d.OutermostLoop(e); loop != nil {
		name = d.LocalName(e, name)
		d.Require(d.MeansTheSameAt(spelled, loop.Pos()), "the objects' type is not known before the loop")
		d.InsertBefore(loop, "var "+name+" "+slab)
	} else {
		name = addToReceiver(d, e, name, slab, spelled)
	}
	d.Replace(e, name+".add("+value+")")
}

func spellObject(d *edit.Draft, e ast.Expr) (spelled ast.Expr, value string) {
	if literal, ok := facts.AddressOf(e).(*ast.CompositeLit); ok {
		return literal.Type, d.Text(literal)
	}
	spelled = facts.AsCall(e).Args[0]
	d.Require(d.Types[spelled].IsType(), "new has a value")
	return spelled, d.Text(spelled) + "{}"
}

// isNeverCopied knows the types that go vet would remark on, and those that point to themselves.
func isNeverCopied(t types.Type) bool {
	return funcname.HasPrefix(facts.TypeName(t), "sync.", "sync/atomic.", "strings.Builder") ||
		facts.HasMethod(types.NewPointer(t), "Lock")
}

func watchesCollection(used types.Object) bool {
	return used.Pkg() != nil && (used.Pkg().Path() == "weak" ||
		used.Pkg().Path() == "runtime" && (used.Name() == "SetFinalizer" || used.Name() == "AddCleanup"))
}

// addToReceiver gives the receiver of the method around e a field for the blocks, and spells that.
func addToReceiver(d *edit.Draft, e ast.Expr, name, slab string, spelled ast.Expr) string {
	method, ok := d.Func(e).(*ast.FuncDecl)
	d.Require(ok && method.Recv != nil, "no loop or receiver is there to keep the blocks")
	receiver := d.Signature(method).Recv()
	owner, isNamed := types.Unalias(facts.Deref(receiver.Type())).(*types.Named)
	d.Require(isNamed && facts.Is[*types.Struct](owner.Underlying()) && owner.TypeParams().Len() == 0 &&
		!d.MayBeCopied(owner), "the receiver may be copied, and two copies would hand out one object")
	d.Require(d.IsUnaliased(receiver) && len(d.Writes(receiver)) == 0 && d.LookUp(e.Pos(), receiver.Name()) == receiver,
		"the receiver's name may mean something else")
	d.Require(ownsReceiver(d, method, d.Stmt(e)), "several goroutines may call the method on one receiver")
	fields, ok := d.Parent(d.Name(owner.Obj())).(*ast.TypeSpec).Type.(*ast.StructType)
	d.Require(ok && d.MeansTheSameAt(spelled, fields.Pos()), "the receiver's type cannot get a field")
	d.Require(d.File(fields) == d.File(e) || d.File(e).IsAlwaysBuilt(), "the method is in a file that some builds lack")
	d.Require(!d.HasFixedFields(owner), "a literal or a conversion relies on the receiver's fields")
	d.Provided("no two goroutines call %s on one receiver at once", method.Name.Name)
	d.RequireUnreflected(owner)
	name = d.GlobalName(e, nil, name)
	separator := ""
	if d.Line(fields.Fields.Opening) == d.Line(fields.Fields.Closing) {
		separator = "\n"
	}
	d.Splice(fields.Fields.Closing, fields.Fields.Closing, separator+name+" "+slab+"\n")
	return receiver.Name() + "." + name
}

// ownsReceiver reports whether s runs together with a change to a field of the receiver, or to
// a package's variable, under no lock of its own. Two calls at once would then be a data race.
func ownsReceiver(d *edit.Draft, method *ast.FuncDecl, s ast.Stmt) bool {
	isField := func(e ast.Expr) bool {
		field, ok := e.(*ast.SelectorExpr)
		return ok && d.Var(field.X) == d.Signature(method).Recv()
	}
	isShared := func(target ast.Expr) bool {
		if index, ok := target.(*ast.IndexExpr); ok && d.Map(index.X) != nil {
			target = index.X
		}
		return isField(target) || d.Var(target) != nil && d.Var(target).Kind() == types.PackageVar
	}
	isChange := func(other ast.Stmt) bool {
		switch other := other.(type) {
		case *ast.AssignStmt:
			return isShared(other.Lhs[0])
		case *ast.IncDecStmt:
			return isShared(other.X)
		case *ast.ExprStmt:
			call := facts.AsCall(other.X)
			return call != nil && isField(d.Receiver(call)) &&
				slices.ContainsFunc(d.Effects(call).Stores, func(e ast.Expr) bool { return d.Var(e) != nil })
		}
		return false
	}
	mayPart := func(s ast.Stmt) bool { return d.Effects(s).Opaque || facts.Contains[*ast.BlockStmt](s) }
	list, index := d.Siblings(s)
	for i, other := range list {
		if isChange(other) && !slices.ContainsFunc(list[min(i, index):max(i, index)+1], mayPart) {
			return true
		}
	}
	return false
}
