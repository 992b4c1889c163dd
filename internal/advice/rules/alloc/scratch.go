package alloc

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

const slicePoolSource = `// A %[1]s keeps slices between calls. The collector takes those that lie unused.
type %[1]s[T any] struct{ pool sync.Pool }

// get returns n zero values, or panics as make does.
// It drops a slice that is far too large, or that would stay for ever.
func (p *%[1]s[T]) get(length, n int) *[]T {
	if s, ok := p.pool.Get().(*[]T); ok && n <= cap(*s) && n > cap(*s)/4 {
		*s = (*s)[:n]
		return s
	}
	s := make([]T, length, n)[:n]
	return &s
}

func (p *%[1]s[T]) put(s *[]T) {
	clear(*s)
	p.pool.Put(s)
}`

// keepScratch accepts a make that was measured to be large, of a slice that ends with its call.
// That is a local variable, or a field in the literal of a struct which ends with the call too.
func keepScratch(d *edit.Draft, made ast.Expr) {
	v, call, s := d.AssignedTo(made, 0), facts.AsCall(made), d.Stmt(made)
	d.Require(v != nil && d.IsBuiltin(made, "make") && d.Slice(made) != nil, "only a slice from make is kept")
	d.Require(d.Allows(made, "go1.21"), "the pool needs Go 1.21")
	d.Require(d.Loop(made) == nil, "a loop makes it, and all would be held until the call ends")
	d.Require(facts.Is[*ast.AssignStmt](s) || facts.Is[*ast.DeclStmt](s), "its statement is no plain declaration")

	length, room := call.Args[1], call.Args[len(call.Args)-1]
	d.Require(facts.IsInt(d.TypeOf(room)) && d.IsSteady(room) && (d.Same(length, room) || d.IsZero(length)),
		"its size cannot be worked out before its statement")
	d.Require(d.Definition(v) == ast.Node(s) || !mayBeNegative(d, d.Resolve(room)),
		"a negative size would panic earlier")

	life := newLifetime(d, v, made)
	trail := d.Trace(made, func(use ast.Expr) ast.Expr { return extended(d, use) })
	if v.IsField() {
		trail = life.inTemporaryStruct(made, trail)
	}
	life.checkSlice(trail)

	d.Summary = "keep the scratch slice between calls"
	d.Provided("the program can spare the memory of its scratch slices between calls")
	element := elementType(d, call.Args[0])
	d.Require(d.MeansTheSameAt(element, d.FileScope(made)), "the type of its elements is local")
	pool := d.GlobalName(made, nil, v.Name()+"Pool", d.NameAfterFunc(made, edit.Capitalised(v.Name())+"Pool"))
	d.Declare(made, "var "+pool+" "+d.Instance(made, "slicePool", slicePoolSource, element))
	d.RequireNoInitialiserWaits(made)

	pooled := d.LocalName(made, "pooled"+edit.Capitalised(v.Name()))
	sizes := d.CopyTo(length, s.Pos()) + ", " + d.CopyTo(room, s.Pos())
	d.MoveBefore(s, pooled+" := "+pool+".get("+sizes+")\ndefer "+pool+".put("+pooled+")")
	d.Replace(made, "(*"+pooled+")[:"+d.Program.Text(length)+":"+d.Program.Text(room)+"]")
}

// inTemporaryStruct refuses unless the literal that has a slice for a field ends with the call.
// It returns the slice's trail without that store.
func (l lifetime) inTemporaryStruct(made ast.Expr, trail facts.Trail) facts.Trail {
	pair, ok := l.Parent(made).(*ast.KeyValueExpr)
	l.Require(ok && len(trail.Stores) == 1, "the buffer is kept in a field")
	literal := l.Parent(pair).(*ast.CompositeLit)
	owner, isAddress := l.Parent(literal).(*ast.UnaryExpr)
	l.Require(isAddress && l.Definition(l.AssignedTo(owner, 0)) != nil &&
		facts.Is[*types.Struct](facts.Core(l.TypeOf(literal))), "the buffer is kept in a field")

	pointers := l.Trace(owner, nil)
	l.checkHolders(pointers)
	for _, use := range pointers.Uses {
		if !l.selectsField(use) {
			l.RefuseAt(use, "the buffer may outlive the call: its struct is handed on")
		}
	}
	trail.Stores = nil
	return trail
}
