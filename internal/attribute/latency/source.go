package latency

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/pprof/report"
)

// This file reads what a stack does not show from the syntax, where the source is at hand.

// A Place is a line of the user's code. It is empty if the time has none.
type Place struct {
	File     string `json:"file"` // as in a finding
	Line     int    `json:"line"`
	Function string `json:"function"`

	Frame trace.Frame `json:"-"` // as in the trace
}

// Node returns the place as a line of a profile.
func (p Place) Node() report.Node { return nodeOf(p.Frame) }

func nodeOf(f trace.Frame) (n report.Node) {
	n.Name, n.File, n.Line = f.Function, f.File, int64(f.Line)
	return n
}

func (a *Analysis) placeOf(f trace.Frame) Place {
	p, known := a.places[f]
	if !known && f.File != "" {
		p = Place{f.File, f.Line, f.Function, f}
		if file, err := a.sources.Open(nodeOf(f)); err == nil {
			p.File = file.Path
		}
		p.File = finding.DisplayPath(p.File)
		a.places[f] = p
	}
	return p
}

// Source returns the file of a place, or nil if that is missing or has changed.
func (a *Analysis) Source(p Place) *srcfile.File {
	if p.File == "" {
		return nil
	}
	return a.sources.StatementAt(p.Node()).File
}

// A scope is the syntax around a line.
type scope struct {
	files     *token.FileSet
	functions []function // the outermost first
	calls     []*ast.CallExpr
	inLoop    bool // of the innermost function
}

type function struct {
	parameters []string // with the receiver last
	body       *ast.BlockStmt
}

// scopeOf returns no functions if the source is missing or has changed.
func (a *Analysis) scopeOf(f trace.Frame) *scope {
	if s := a.scopes[f]; s != nil {
		return s
	}
	s := new(scope)
	a.scopes[f] = s
	file := a.sources.StatementAt(nodeOf(f)).File
	if file == nil {
		return s
	}
	var syntax *ast.File
	if s.files, syntax = file.Syntax(); syntax == nil {
		return s
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		if n == nil || f.Line < s.line(n.Pos()) || s.line(n.End()) < f.Line {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			s.enter(n.Body, n.Type.Params, n.Recv)
		case *ast.FuncLit:
			// The line that opens a literal is as a rule the call that takes it.
			if s.line(n.Pos()) == f.Line && !origin.IsClosure(f.Function) {
				return false
			}
			s.enter(n.Body, n.Type.Params)
		case *ast.ForStmt, *ast.RangeStmt:
			s.inLoop = true
		case *ast.CallExpr:
			if s.line(n.Lparen) == f.Line {
				s.calls = append(s.calls, n)
			}
		}
		return true
	})
	return s
}

func (s *scope) line(pos token.Pos) int { return s.files.Position(pos).Line }

func (s *scope) enter(body *ast.BlockStmt, lists ...*ast.FieldList) {
	if body == nil {
		return
	}
	f := function{body: body}
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			for _, name := range list.List[i].Names {
				f.parameters = append(f.parameters, name.Name)
			}
		}
	}
	s.functions, s.calls, s.inLoop = append(s.functions, f), nil, false
}

func (s *scope) innermost() function { return s.functions[len(s.functions)-1] }

// callsParameter reports whether a call is of a function that was given to one around it, as in next(w, r).
func (s *scope) callsParameter(call *ast.CallExpr) bool {
	name, ok := call.Fun.(*ast.Ident)
	return ok && len(call.Args) > 0 &&
		slices.ContainsFunc(s.functions, func(f function) bool { return slices.Contains(f.parameters, name.Name) })
}

// forwards reports whether a call begins with the function's own first two parameters, as in f(w, r).
func (s *scope) forwards(call *ast.CallExpr) bool {
	parameters := s.innermost().parameters
	return len(parameters) >= 2 && len(call.Args) >= 2 &&
		nameOf(call.Args[0]) == parameters[0] && nameOf(call.Args[1]) == parameters[1]
}

// isRequest reports whether an argument is one of the function's own parameters, if only with another context.
func (s *scope) isRequest(argument ast.Expr) bool {
	if call, ok := argument.(*ast.CallExpr); ok {
		return nameOf(call.Fun) == "WithContext"
	}
	name, ok := argument.(*ast.Ident)
	return ok && slices.Contains(s.innermost().parameters, name.Name)
}

func nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// passesOn reports whether a frame hands its request to the callee. Without source, that shows only
// where one line leads to several handlers.
func (a *Analysis) passesOn(f, callee trace.Frame, forks map[line]bool) bool {
	s := a.scopeOf(f)
	if s.functions == nil {
		return forks[line{f.File, f.Line}]
	}
	name := strings.TrimSuffix(callee.Function, "[...]")
	name = name[strings.LastIndexByte(name, '.')+1:]
	if i := slices.IndexFunc(s.calls, func(c *ast.CallExpr) bool { return nameOf(c.Fun) == name }); i >= 0 {
		isRouter := strings.HasSuffix(f.Function, ".ServeHTTP") && len(s.calls[i].Args) == 2
		isAdapter := origin.IsClosure(f.Function) && len(s.innermost().body.List) == 1
		return name == "ServeHTTP" || s.forwards(s.calls[i]) && a.isOwn(callee) && (isRouter || isAdapter)
	}
	// A handler too may call a function that it was given, but not with its own parameters.
	isAdapter := forks[line{f.File, f.Line}] || strings.Contains(f.Function, "[")
	return slices.ContainsFunc(s.calls, func(c *ast.CallExpr) bool {
		return s.callsParameter(c) && (isAdapter || slices.ContainsFunc(c.Args, s.isRequest)) ||
			s.forwards(c) && a.isOwn(callee)
	})
}

// isMiddleware reports whether a frame's function passes its request on, anywhere in its body.
func (a *Analysis) isMiddleware(f trace.Frame) bool {
	s := a.scopeOf(f)
	if s.functions == nil {
		return false
	}
	parameters := s.innermost().parameters
	for n := range ast.Preorder(s.innermost().body) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(parameters) == 0 {
			continue
		}
		method, _ := call.Fun.(*ast.SelectorExpr)
		switch {
		case method != nil && method.Sel.Name == "ServeHTTP":
			return true
		case method != nil && method.Sel.Name == "Next" && nameOf(method.X) == parameters[0]:
			return true
		case s.callsParameter(call) && nameOf(call.Args[0]) == parameters[0]:
			return true
		}
	}
	return false
}

// startOf returns the first line of a frame's function, or without its source no line.
func (a *Analysis) startOf(f trace.Frame) Place {
	if f.File == "" {
		return Place{}
	}
	s := a.scopeOf(f)
	f.Line = 0
	if s.functions != nil {
		f.Line = s.line(s.innermost().body.Pos())
	}
	return a.placeOf(f)
}
