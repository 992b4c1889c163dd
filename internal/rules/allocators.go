package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/code"
	"example.com/hotpath/internal/gotool"
)

// An Allocator is a part of a line that can put objects on the heap. A line may
// have several, as in append(all, make([]byte, n)), and a profile names only the line.
type Allocator struct {
	What  string // as a sentence can name it
	Grows bool   // its objects are those that a slice grows into

	node    ast.Node // nil if only the profile knows of it
	entries []string // how the names start of the runtime's functions that it may call; the usual one first
	fit     func(Call) fit
}

// isPartOf leaves out an append among the arguments of another, which grows another slice.
func (a *Allocator) isPartOf(p *pass, n ast.Node) bool {
	return a.node == nil || a.node == n || code.Within(a.node, n) && !(p.IsBuiltin(a.node, "append") && p.IsBuiltin(n, "append"))
}

// Allocators lists those of each line that isHot accepts.
func Allocators(program *code.Program, isHot func(Span) bool) (byLine map[Span][]*Allocator, err error) {
	p, byLine := &pass{Program: program, isHot: isHot}, map[Span][]*Allocator{}
	err = code.Guard("finding what allocates", func() {
		for n := range code.All[ast.Node](p.hotDecls()...) {
			for _, a := range p.allocatorsAt(n) {
				lines := p.between(n.Pos(), opening(n))
				for line := lines.First; line <= lines.Last; line++ {
					if key := (Span{lines.File, line, line}); isHot(key) {
						byLine[key] = append(byLine[key], a)
					}
				}
			}
		}
	})
	return byLine, err
}

// opening returns the last position that the compiler may give to a node's own instructions.
func opening(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr:
		return n.Lparen
	case *ast.CompositeLit:
		return n.Lbrace
	case *ast.FuncLit:
		return n.Body.Lbrace
	case *ast.UnaryExpr:
		return opening(ast.Unparen(n.X))
	}
	return n.End()
}

func (p *pass) allocatorsAt(n ast.Node) (list []*Allocator) {
	add := func(what string, fit func(Call) fit, entries ...string) {
		list = append(list, &Allocator{What: what, node: n, entries: entries, fit: fit})
	}
	object := func(what string, bytes int64) { add(what, ofSize(bytes), "newobject", "mallocgc") }

	if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.ADD_ASSIGN && p.IsString(assign.Lhs[0]) {
		add("the addition to "+p.show(assign.Lhs[0]), ofAnySize, "concatstring")
	}
	e, ok := n.(ast.Expr)
	if !ok || code.Is[*ast.ParenExpr](e) || p.TypeOf(e) == nil || p.IsConstant(e) || p.Types[e].IsType() {
		return list
	}
	switch e := e.(type) {
	case *ast.Ident:
		if p.Defs[e] != nil && p.Local(e) != nil && p.OnHeap(e) {
			object("the variable "+e.Name, p.Size(p.TypeOf(e)))
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND && code.Is[*ast.CompositeLit](ast.Unparen(e.X)) && !p.staysOnStack(e) {
			object(p.show(e), p.Size(p.TypeOf(e.X)))
		}
	case *ast.CompositeLit:
		switch t := code.Core(p.TypeOf(e)).(type) {
		case *types.Map:
			add(p.show(e), ofAnySize, "makemap", "mapassign", "newobject", "mallocgc")
		case *types.Pointer: // an element without its &T
			object("&"+p.showType(t.Elem(), e)+"{…}", p.Size(t.Elem()))
		case *types.Slice:
			if len(e.Elts) > 0 && !p.staysOnStack(e) {
				object(p.show(e), p.Size(t.Elem())*int64(len(e.Elts)))
			}
		}
	case *ast.FuncLit:
		if !p.staysOnStack(e) {
			object("the closure", 0)
		}
	case *ast.BinaryExpr:
		if p.isConcatenation(e) && !p.isConcatenation(p.Parent(e)) {
			add(p.show(e), ofAnySize, "concatstring", "concatbyte")
		}
	case *ast.IndexExpr:
		if m := p.Map(e.X); m != nil && p.Access(e) != code.Read {
			add("the growth of "+p.show(e.X), p.ofTables(m), "mapassign")
		}
	case *ast.CallExpr:
		if a := p.allocatorOfCall(e); a != nil {
			list = append(list, a)
		}
	}
	if t := p.TypeOf(e); p.Types[e].IsValue() && p.needsBox(t) && code.IsInterface(p.Wanted(e)) && p.OnHeap(e) {
		add("the copy of "+p.show(e)+" in an interface", ofSize(p.Size(t)), "convT")
	}
	return list
}

func (p *pass) allocatorOfCall(call *ast.CallExpr) *Allocator {
	found := func(fit func(Call) fit, entries ...string) *Allocator {
		return &Allocator{What: p.show(call), node: call, entries: entries, fit: fit}
	}
	name, args := p.Builtin(call)
	switch from := p.Converted(call); {
	case name == "append" && (p.Converted(args[0]) != nil || code.Is[*ast.CompositeLit](args[0]) || p.clipped(args[0]) != nil): // a copy
		return found(ofAnySize, "growslice")
	case name == "append":
		a := found(p.ofSteps(call), "growslice")
		a.What, a.Grows = "the growth of "+p.show(args[0]), true
		return a
	case name == "new" && !p.staysOnStack(call):
		return found(ofSize(p.Size(code.Deref(p.TypeOf(call)))), "newobject", "mallocgc")
	case name == "make" && p.Slice(call) != nil:
		length, isConstant := p.Int(args[len(args)-1])
		outer, position := p.Argument(call)
		switch {
		case position == 1 && p.IsBuiltin(outer, "append") && outer.Ellipsis.IsValid(): // the compiler only extends the slice
		case !isConstant:
			return found(ofAnySize, "makeslice", "mallocgc")
		case length > 0 && !p.staysOnStack(call):
			return found(ofSize(length*p.Size(p.Slice(call).Elem())), "makeslice", "mallocgc", "newobject")
		}
	case name == "make" && p.Map(call) != nil:
		return found(ofAnySize, "makemap", "newobject", "mallocgc")
	case name == "make":
		return found(ofAnySize, "makechan")
	case from != nil:
		if entry := p.conversionEntry(call, from); entry != "" && !p.isFreeConversion(call) {
			return found(ofAnySize, entry)
		}
	case p.hasNote(call, gotool.Escapes, func(subject string) bool { return subject == "... argument" }):
		a := found(ofSize(0), "newobject", "mallocgc")
		a.What = "the arguments of " + p.show(call.Fun)
		return a
	}
	return nil
}

// conversionEntry names the runtime's function for a conversion that copies, or is "".
func (p *pass) conversionEntry(to, from ast.Expr) string {
	switch {
	case p.IsString(from) && p.Slice(to) != nil:
		return "stringtoslice"
	case p.IsString(to) && p.Slice(from) != nil && code.IsKind(p.Slice(from).Elem(), types.Rune):
		return "slicerunetostring"
	case p.IsString(to) && p.Slice(from) != nil:
		return "slicebytetostring"
	case p.IsString(to) && !p.IsString(from):
		return "intstring"
	}
	return ""
}

func (p *pass) isConcatenation(n ast.Node) bool {
	if assign, ok := n.(*ast.AssignStmt); ok {
		return assign.Tok == token.ADD_ASSIGN
	}
	sum, ok := n.(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && p.IsString(sum)
}

// staysOnStack errs towards the heap, as some code has no notes.
func (p *pass) staysOnStack(n ast.Node) bool {
	return !p.OnHeap(n) && p.hasNote(n, gotool.Stays, func(string) bool { return true })
}

func (p *pass) hasNote(n ast.Node, kind gotool.NoteKind, about func(subject string) bool) bool {
	start, end := p.Fset.Position(n.Pos()), p.Fset.Position(opening(n))
	return slices.ContainsFunc(p.Notes(start.Filename, start.Line), func(note gotool.Note) bool {
		return note.Kind == kind && about(note.Subject) && start.Column <= note.Column && (note.Column <= end.Column || start.Line < end.Line)
	})
}
