package facts

import (
	"fmt"
	"go/ast"
	"go/token"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A tree answers what syntax alone can: what is around a node, and where it stands.
type tree struct {
	Fset  *token.FileSet
	Files []*File

	files   map[*token.File]*File
	parents map[ast.Node]ast.Node
}

// Parent returns the node around n, looking past parentheses.
func (p *tree) Parent(n ast.Node) ast.Node {
	for n = p.parents[n]; Is[*ast.ParenExpr](n); {
		n = p.parents[n]
	}
	return n
}

// Ancestors yields the nodes around n, from the inside out.
func (p *tree) Ancestors(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n := p.parents[n]; n != nil && yield(n); {
			n = p.parents[n]
		}
	}
}

// Enclosing returns the innermost N around n, or nil.
func Enclosing[N ast.Node](p interface {
	Ancestors(ast.Node) iter.Seq[ast.Node]
}, n ast.Node) (none N) {
	for ancestor := range p.Ancestors(n) {
		if found, ok := ancestor.(N); ok {
			return found
		}
	}
	return none
}

// TopLevel returns the package-level declaration that n is or is in.
func (p *tree) TopLevel(n ast.Node) ast.Node {
	for ancestor := range p.Ancestors(n) {
		if !Is[*ast.File](ancestor) {
			n = ancestor
		}
	}
	return n
}

// Func returns the declaration or literal of the function that n is in, or nil.
func (p *tree) Func(n ast.Node) ast.Node {
	for ancestor := range p.Ancestors(n) {
		if Is[*ast.FuncDecl](ancestor) || Is[*ast.FuncLit](ancestor) {
			return ancestor
		}
	}
	return nil
}

// Loop returns the innermost loop of n's function that repeats n, or nil.
func (p *tree) Loop(n ast.Node) ast.Stmt {
	for ancestor := range p.Ancestors(n) {
		switch a := ancestor.(type) {
		case *ast.FuncLit:
			return nil
		case *ast.ForStmt:
			if !Within(n, a.Init) {
				return a
			}
		case *ast.RangeStmt:
			if Within(n, a.Body) {
				return a
			}
		}
	}
	return nil
}

// Stmt returns n if it is a statement, or else the innermost one around it, or nil.
func (p *tree) Stmt(n ast.Node) ast.Stmt {
	if s, ok := n.(ast.Stmt); ok {
		return s
	}
	return Enclosing[ast.Stmt](p, n)
}

// Siblings returns the list of statements that s is in, and its index there, or -1.
func (p *tree) Siblings(s ast.Stmt) (list []ast.Stmt, index int) {
	switch parent := p.parents[s].(type) {
	case *ast.BlockStmt:
		list = parent.List
	case *ast.CaseClause:
		list = parent.Body
	case *ast.CommClause:
		list = parent.Body
	}
	for i := range list {
		if list[i] == s {
			return list, i
		}
	}
	return nil, -1
}

// A File is a source file of a Program.
type File struct {
	Path    string
	Text    []byte
	Syntax  *ast.File
	Package *packages.Package
	// IsExcluded marks a file of another build. It has no Text and no types, and is not among the Files.
	IsExcluded bool
}

// File returns the file that n is in.
func (p *tree) File(n ast.Node) *File { return p.files[p.Fset.File(n.Pos())] }

// IsTest reports whether only tests are built with the file.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Path, "_test.go") }

// Text returns n as it is written.
func (p *tree) Text(n ast.Node) string {
	positions := p.Fset.File(n.Pos())
	return string(p.files[positions].Text[positions.Offset(n.Pos()):positions.Offset(n.End())])
}

// Line returns the line of a position, as a profile would give it.
func (p *tree) Line(pos token.Pos) int { return p.Fset.Position(pos).Line }

// Where returns "file.go:12" for a node.
func (p *tree) Where(n ast.Node) string {
	at := p.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// FuncAt returns the declaration of the function at a place, or nil.
func (p *tree) FuncAt(path string, line int) *ast.FuncDecl {
	for _, file := range p.Files {
		if p.Fset.Position(file.Syntax.Package).Filename != path {
			continue
		}
		for _, decl := range file.Syntax.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && p.Line(decl.Pos()) <= line && line <= p.Line(decl.End()) {
				return decl
			}
		}
	}
	return nil
}

// IsDelayed reports whether a call is that of a go or defer statement.
func (p *tree) IsDelayed(call *ast.CallExpr) bool {
	return Is[*ast.GoStmt](p.Parent(call)) || Is[*ast.DeferStmt](p.Parent(call))
}

// Argument returns the call of which e is an argument, and its index there.
func (p *tree) Argument(e ast.Expr) (*ast.CallExpr, int) {
	if call, ok := p.Parent(e).(*ast.CallExpr); ok {
		if i := indexOf(call.Args, e); i >= 0 {
			return call, i
		}
	}
	return nil, -1
}

// Returns lists the return statements of a function, without those of its literals.
func (p *tree) Returns(function ast.Node) (returns []*ast.ReturnStmt) {
	for r := range All[*ast.ReturnStmt](Body(function)) {
		if p.Func(r) == function {
			returns = append(returns, r)
		}
	}
	return returns
}

// Assigned returns the expression that is assigned to target, and which of its results.
func (p *tree) Assigned(target ast.Expr) (value ast.Expr, result int) {
	var values []ast.Expr
	var index, targets int
	switch parent := p.Parent(target).(type) {
	case *ast.AssignStmt:
		values, index, targets = parent.Rhs, indexOf(parent.Lhs, target), len(parent.Lhs)
	case *ast.ValueSpec:
		values, index, targets = parent.Values, slices.Index(parent.Names, target.(*ast.Ident)), len(parent.Names)
	case *ast.KeyValueExpr:
		return ast.Unparen(parent.Value), 0
	}
	switch {
	case len(values) == 0 || index < 0:
		return nil, 0
	case len(values) < targets:
		return ast.Unparen(values[0]), index
	}
	return ast.Unparen(values[index]), 0
}

// Destination returns what a result of e is assigned to, or nil.
func (p *tree) Destination(e ast.Expr, result int) ast.Expr {
	switch parent := p.Parent(e).(type) {
	case *ast.AssignStmt:
		if i := indexOf(parent.Rhs, e); i >= 0 && i+result < len(parent.Lhs) && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			return ast.Unparen(parent.Lhs[i+result])
		}
	case *ast.ValueSpec:
		if i := indexOf(parent.Values, e); i >= 0 && i+result < len(parent.Names) {
			return parent.Names[i+result]
		}
	}
	return nil
}
