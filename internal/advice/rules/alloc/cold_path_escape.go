package alloc

import (
	"go/ast"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// ColdPathEscape returns the rule cold-path-escape.
func ColdPathEscape() rule.Rule {
	return rule.Rule{
		Name:    "cold-path-escape",
		Family:  rule.Alloc,
		Fix:     rule.SafeFix,
		Summary: "A value is on the heap for every call, because of a path that only errors take",
		Doc: `The compiler decides once for each variable. If one branch hands its address to fmt.Errorf or keeps it in an error,
the variable is allocated on every call, also when that branch does not run.

	if !ok {
		bad := header // only this copy escapes
		return fmt.Errorf("bad header %v", &bad)
	}

For a buffer, pass string(buf[:n]). The error then has a copy, and does not see later changes.`,
		Find: func(p *rule.Pass) {
			for e := range rule.Each[ast.Expr](p) {
				trail, size, ok := addressesOf(p, e)
				if !ok {
					continue
				}
				leaks := slices.Concat(trail.Exits, trail.Stores)
				for _, use := range trail.Uses {
					if facts.IsInterface(p.Wanted(use)) || isDynamicArgument(p, use) {
						leaks = append(leaks, use)
					}
				}
				found := escape{value: e}
				for _, leak := range leaks {
					found.branches = append(found.branches, seldomBranch(p, leak, e))
				}
				if len(leaks) == 0 || slices.Contains(found.branches, nil) {
					continue
				}
				name := p.HolderName(e, p.Show(e))
				rewrite, claims := edit.With(copyInBranches, found), []rule.Claim{p.Claim(e, rule.Making().Sized(size))}
				p.Report(rule.Match{Node: e, Rewrite: rewrite, Claims: claims, Judge: rule.Say(
					name+" is allocated on every call at "+p.Where(e)+", only because the path at "+p.Where(leaks[0])+
						" lets it escape.",
					"Give that path a copy, made inside the branch: of the value, or string(b) of bytes. "+name+" can then stay on the stack.")}, leaks[0], e)
			}
		},
	}
}

// addressesOf follows the pointers to a variable, or to a new value, that the compiler puts on the heap.
func addressesOf(p *rule.Pass, e ast.Expr) (trail facts.Trail, size int64, ok bool) {
	name, isName := e.(*ast.Ident)

	switch {
	case isName && p.Defs[name] != nil && p.Local(e) != nil && (p.OnHeap(e) || !p.HasNotes()):
		for _, w := range p.Writes(p.Local(e)) {
			if w.Access != facts.Address {
				continue
			}
			switch pointer := addressAround(p.Program, w.At); {
			case p.Target(pointer) != nil:
				trail.Join(p.TraceVar(p.Signature(p.Target(pointer)).Recv(), nil))
			case !facts.Is[*ast.CallExpr](pointer):
				trail.Join(p.Trace(pointer, nil))
			}
		}
		return trail, p.Size(p.TypeOf(e)), !p.IsCaptured(p.Local(e))
	case facts.Is[*ast.CompositeLit](facts.AddressOf(e)), p.IsBuiltin(e, "new"):
		return p.Trace(e, nil), p.Size(facts.Deref(p.TypeOf(e))), p.OnHeap(e)
	case p.IsBuiltin(e, "make") && p.Slice(e) != nil && p.IsConstant(facts.AsCall(e).Args[len(facts.AsCall(e).Args)-1]):
		return p.Trace(e, nil), 0, p.OnHeap(e)
	}
	return trail, 0, false
}

// addressAround returns the &x.f, x[:] or x.m() that takes the address of x.
func addressAround(p *facts.Program, x ast.Expr) ast.Expr {
	for {
		x = p.Parent(x).(ast.Expr)
		switch e := x.(type) {
		case *ast.UnaryExpr, *ast.SliceExpr:
			return x
		case *ast.SelectorExpr:
			if call := p.MethodCall(e.X); call != nil {
				return call
			} else if p.Var(e) == nil {
				return x
			}
		}
	}
}

// isDynamicArgument reports whether e goes to a function value or an interface's method, which the compiler cannot see into.
func isDynamicArgument(p *rule.Pass, e ast.Expr) bool {
	call, _ := p.Argument(e)
	if name, _ := p.Builtin(call); call == nil || name != "" || p.Converted(call) != nil {
		return false
	}
	return p.Callee(call) == nil || p.Receiver(call) != nil && facts.IsInterface(p.TypeOf(p.Receiver(call))) ||
		p.Calls(call, "io.*", "encoding/binary.Read")
}

// seldomBranch returns an error path around n, or for a variable the outermost branch without samples.
// It does not hold value.
func seldomBranch(p *rule.Pass, n, value ast.Node) (found ast.Node) {
	if cold := coldBranch(p, n); cold != nil && !facts.Within(value, cold) {
		return cold
	}
	if !facts.Is[*ast.Ident](value) {
		return nil
	}
	for around := range p.Ancestors(n) {
		isBranch := facts.Is[*ast.CaseClause](around) || facts.Is[*ast.IfStmt](p.Parent(around))
		if isBranch && statementsOf(around) != nil && !facts.Within(value, around) && !hasSamples(p, statementsOf(around)) {
			found = around
		}
	}
	return found
}

// coldBranch returns the block around n that ends in an error or a panic, or nil.
func coldBranch(p *rule.Pass, n ast.Node) ast.Node {
	for ancestor := range p.Ancestors(n) {
		list := statementsOf(ancestor)
		if facts.Is[*ast.BlockStmt](ancestor) && !facts.Is[*ast.IfStmt](p.Parent(ancestor)) {
			continue
		}
		if len(list) > 0 && (fails(p, list[len(list)-1]) || logs(p, ancestor) && !p.IsHot(ancestor)) {
			return ancestor
		}
	}
	// After a test that returns on success, the rest of a function is the error path.
	if r := facts.Enclosing[*ast.ReturnStmt](p.Program, n); r != nil && fails(p, r) && !p.IsHot(r) {
		return r
	}
	return nil
}

func logs(p *rule.Pass, n ast.Node) bool { return facts.Has(n, p.IsLogging) }

func fails(p *rule.Pass, s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return len(s.Results) > 0 && facts.HasMethod(p.TypeOf(s.Results[len(s.Results)-1]), "Error")
	case *ast.ExprStmt:
		return p.IsBuiltin(s.X, "panic") || p.Calls(s.X, "log.Fatal*", "log.Panic*", "os.Exit")
	}
	return false
}
