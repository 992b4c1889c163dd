package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Origins follows e back through variables, fields, parameters, results and
// collections, and returns the expressions that make its values. Where it can
// go no further, as at a loop's counter or at a parameter that callers outside
// the program set, the name itself is among them. It may miss some, so it serves
// advice and no proof.
func (p *Program) Origins(e ast.Expr) []ast.Expr {
	s := searcher{Program: p, seen: map[step]bool{}}
	s.back(e, 0, 0)
	return s.found
}

type searcher struct {
	*Program
	found []ast.Expr
	seen  map[step]bool
}

func (s *searcher) back(e ast.Expr, result, depth int) {
	const mostSteps = 500
	e = ast.Unparen(e)
	if s.seen[step{e, result, depth}] || depth > deepest || len(s.seen) > mostSteps {
		return
	}
	s.seen[step{e, result, depth}] = true
	switch e := e.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		if v := s.Var(e); v != nil && s.Name(v) != nil {
			s.backFromVar(v, depth)
			return
		}
	case *ast.IndexExpr:
		if Element(s.TypeOf(e.X)) != nil && result == 0 {
			s.back(e.X, 0, depth+1)
			return
		}
	case *ast.SliceExpr:
		s.back(e.X, 0, depth)
		return
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			s.back(e.X, 0, depth+1)
			return
		}
	case *ast.CompositeLit:
		if depth > 0 {
			for _, element := range e.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					element = pair.Value
				}
				s.back(element, 0, depth-1)
			}
			return
		}
	case *ast.CallExpr:
		if s.backFromCall(e, result, depth) {
			return
		}
	}
	s.found = append(s.found, e)
}

func (s *searcher) backFromCall(call *ast.CallExpr, result, depth int) (followed bool) {
	switch name, args := s.Builtin(call); {
	case name == "append":
		s.back(args[0], 0, depth)
		for _, arg := range args[1:] {
			if depth > 0 && call.Ellipsis.IsValid() {
				s.back(arg, 0, depth)
			} else if depth > 0 {
				s.back(arg, 0, depth-1)
			}
		}
	case name == "make" && depth > 0:
	case s.Target(call) != nil:
		for _, r := range s.Returns(s.Target(call)) {
			switch results := s.Signature(s.Target(call)).Results(); len(r.Results) {
			case 0:
				s.backFromVar(results.At(result), depth)
			case results.Len():
				s.back(r.Results[result], 0, depth)
			default:
				s.back(r.Results[0], result, depth)
			}
		}
	default:
		return false
	}
	return true
}

func (s *searcher) backFromVar(v *types.Var, depth int) {
	if s.seen[step{v, 0, depth}] {
		return
	}
	s.seen[step{v, 0, depth}] = true
	for _, w := range s.Writes(v) {
		loop, isRanged := s.Parent(w.At).(*ast.RangeStmt)
		switch {
		case w.Value != nil:
			s.back(w.Value, w.Result, depth)
		case isRanged && Element(s.TypeOf(loop.X)) != nil && (loop.Value == w.At || Is[*types.Chan](Core(s.TypeOf(loop.X)))):
			s.back(loop.X, 0, depth+1)
		case depth == 0 && !Is[*ast.ValueSpec](s.Parent(w.At)):
			s.found = append(s.found, w.At)
		}
	}
	if depth > 0 {
		s.backFromElements(v, depth-1)
	}
	if kind := v.Kind(); (kind == types.ParamVar || kind == types.RecvVar) && s.Func(s.Name(v)) != nil {
		s.backFromCallers(v, depth)
	}
}

func (s *searcher) backFromElements(collection *types.Var, depth int) {
	for _, ref := range s.Refs(collection) {
		switch parent := s.Parent(ref).(type) {
		case *ast.SendStmt:
			if ast.Unparen(parent.Chan) == ref {
				s.back(parent.Value, 0, depth)
			}
		case *ast.IndexExpr:
			if ast.Unparen(parent.X) == ref && s.Access(parent) == Set {
				if value, result := s.Assigned(parent); value != nil {
					s.back(value, result, depth)
				}
			}
		}
	}
}

func (s *searcher) backFromCallers(parameter *types.Var, depth int) {
	function := s.Func(s.Name(parameter))
	calls, all := s.Callers(function)
	for _, call := range calls {
		if parameter.Kind() == types.RecvVar {
			s.back(s.Receiver(call), 0, depth)
		}
		for i, arg := range call.Args {
			if s.Parameter(call, i) == parameter {
				s.back(arg, 0, depth)
			}
		}
	}
	if !all || !slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return !s.File(call).IsTest() }) {
		s.found = append(s.found, s.Name(parameter))
	}
}
