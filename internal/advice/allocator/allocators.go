// Package allocator tells which part of a line made an allocation. A profile names only the
// line, but it has the sizes of the objects, and on the CPU the function of the runtime.
package allocator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// Find lists those of each line that isHot accepts.
func Find(program *facts.Program, isHot func(rule.Span) bool) (byLine map[rule.Span][]*rule.Allocator, err error) {
	p, byLine := &rule.Pass{Program: program, IsHotSpan: isHot}, map[rule.Span][]*rule.Allocator{}
	err = facts.Guard("finding what allocates", func() {
		for n := range facts.All[ast.Node](p.HotDecls()...) {
			for _, a := range allocatorsAt(p, n) {
				lines := p.Between(n.Pos(), opening(n))
				for line := lines.First; line <= lines.Last; line++ {
					if key := (rule.Span{File: lines.File, First: line, Last: line}); isHot(key) {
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

func allocatorsAt(p *rule.Pass, n ast.Node) (list []*rule.Allocator) {
	add := func(what string, fit func(rule.Call) rule.Fit, entries ...string) {
		list = append(list, &rule.Allocator{What: what, Node: n, Entries: entries, Fit: fit})
	}
	object := func(what string, bytes int64) { add(what, ofSize(bytes), "newobject", "mallocgc") }

	if assign, ok := n.(*ast.AssignStmt); ok && assign.Tok == token.ADD_ASSIGN && p.IsString(assign.Lhs[0]) {
		add("the addition to "+p.Show(assign.Lhs[0]), ofAnySize, "concatstring")
	}
	e, ok := n.(ast.Expr)
	if !ok || facts.Is[*ast.ParenExpr](e) || p.TypeOf(e) == nil || p.IsConstant(e) || p.Types[e].IsType() {
		return list
	}
	switch e := e.(type) {
	case *ast.Ident:
		if p.Defs[e] != nil && p.Local(e) != nil && p.OnHeap(e) {
			object("the variable "+e.Name, p.Size(p.TypeOf(e)))
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND && facts.Is[*ast.CompositeLit](ast.Unparen(e.X)) && !staysOnStack(p, e) {
			object(p.Show(e), p.Size(p.TypeOf(e.X)))
		}
	case *ast.CompositeLit:
		switch t := facts.Core(p.TypeOf(e)).(type) {
		case *types.Map:
			add(p.Show(e), ofAnySize, "makemap", "mapassign", "newobject", "mallocgc")
		case *types.Pointer: // an element without its &T
			object("&"+p.ShowType(t.Elem(), e)+"{…}", p.Size(t.Elem()))
		case *types.Slice:
			if len(e.Elts) > 0 && !staysOnStack(p, e) {
				object(p.Show(e), p.Size(t.Elem())*int64(len(e.Elts)))
			}
		}
	case *ast.FuncLit:
		if !staysOnStack(p, e) {
			object("the closure", 0)
		}
	case *ast.BinaryExpr:
		if isConcatenation(p, e) && !isConcatenation(p, p.Parent(e)) {
			add(p.Show(e), ofAnySize, "concatstring", "concatbyte")
		}
	case *ast.IndexExpr:
		if m := p.Map(e.X); m != nil && p.Access(e) != facts.Read {
			add("the growth of "+p.Show(e.X), ofTables(p, m), "mapassign")
		}
	case *ast.CallExpr:
		if a := allocatorOfCall(p, e); a != nil {
			list = append(list, a)
		}
	}
	if t := p.TypeOf(e); p.Types[e].IsValue() && p.NeedsBox(t) && facts.IsInterface(p.Wanted(e)) && p.OnHeap(e) {
		add("the copy of "+p.Show(e)+" in an interface", ofSize(p.Size(t)), "convT")
	}
	return list
}

func allocatorOfCall(p *rule.Pass, call *ast.CallExpr) *rule.Allocator {
	found := func(fit func(rule.Call) rule.Fit, entries ...string) *rule.Allocator {
		return &rule.Allocator{What: p.Show(call), Node: call, Entries: entries, Fit: fit}
	}
	name, args := p.Builtin(call)
	switch from := p.Converted(call); {
	case name == "append" && (p.Converted(args[0]) != nil || facts.Is[*ast.CompositeLit](args[0]) || p.Clipped(args[0]) != nil): // a copy
		return found(ofAnySize, "growslice")
	case name == "append":
		a := found(ofSteps(p, call), "growslice")
		a.What, a.Grows = "the growth of "+p.Show(args[0]), true
		return a
	case name == "new" && !staysOnStack(p, call):
		return found(ofSize(p.Size(facts.Deref(p.TypeOf(call)))), "newobject", "mallocgc")
	case name == "make" && p.Slice(call) != nil:
		length, isConstant := p.Int(args[len(args)-1])
		outer, position := p.Argument(call)
		switch {
		case position == 1 && p.IsBuiltin(outer, "append") && outer.Ellipsis.IsValid(): // the compiler only extends the slice
		case !isConstant:
			return found(ofAnySize, "makeslice", "mallocgc")
		case length > 0 && !staysOnStack(p, call):
			return found(ofSize(length*p.Size(p.Slice(call).Elem())), "makeslice", "mallocgc", "newobject")
		}
	case name == "make" && p.Map(call) != nil:
		return found(ofAnySize, "makemap", "newobject", "mallocgc")
	case name == "make":
		return found(ofAnySize, "makechan")
	case from != nil:
		if entry := conversionEntry(p, call, from); entry != "" && !p.IsFreeConversion(call) {
			return found(ofAnySize, entry)
		}
	case hasNote(p, call, gotool.Escapes, func(subject string) bool { return subject == "... argument" }):
		a := found(ofSize(0), "newobject", "mallocgc")
		a.What = "the arguments of " + p.Show(call.Fun)
		return a
	}
	return nil
}

// conversionEntry names the runtime's function for a conversion that copies, or is "".
func conversionEntry(p *rule.Pass, to, from ast.Expr) string {
	switch {
	case p.IsString(from) && p.Slice(to) != nil:
		return "stringtoslice"
	case p.IsString(to) && p.Slice(from) != nil && facts.IsKind(p.Slice(from).Elem(), types.Rune):
		return "slicerunetostring"
	case p.IsString(to) && p.Slice(from) != nil:
		return "slicebytetostring"
	case p.IsString(to) && !p.IsString(from):
		return "intstring"
	}
	return ""
}

func isConcatenation(p *rule.Pass, n ast.Node) bool {
	if assign, ok := n.(*ast.AssignStmt); ok {
		return assign.Tok == token.ADD_ASSIGN
	}
	sum, ok := n.(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && p.IsString(sum)
}

// staysOnStack errs towards the heap, as some code has no notes.
func staysOnStack(p *rule.Pass, n ast.Node) bool {
	return !p.OnHeap(n) && hasNote(p, n, gotool.Stays, func(string) bool { return true })
}

func hasNote(p *rule.Pass, n ast.Node, kind gotool.NoteKind, about func(subject string) bool) bool {
	start, end := p.Fset.Position(n.Pos()), p.Fset.Position(opening(n))
	return slices.ContainsFunc(p.Notes(start.Filename, start.Line), func(note gotool.Note) bool {
		return note.Kind == kind && about(note.Subject) && start.Column <= note.Column &&
			(note.Column <= end.Column || start.Line < end.Line)
	})
}
