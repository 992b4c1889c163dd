package code

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/gotool"
)

// Where returns "file.go:12" for a node.
func (p *Program) Where(n ast.Node) string {
	at := p.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// FuncAt returns the declaration of the function at a place, or nil.
func (p *Program) FuncAt(path string, line int) *ast.FuncDecl {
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

// FuncName names the declaration that n is or is in, as a profile would.
func (p *Program) FuncName(n ast.Node) string {
	decl, ok := n.(*ast.FuncDecl)
	if !ok {
		decl = Enclosing[*ast.FuncDecl](p, n)
	}
	path := p.File(n).Package.PkgPath
	if decl == nil {
		return path + ".init"
	}
	receiver := p.Signature(decl).Recv()
	if receiver == nil {
		return path + "." + decl.Name.Name
	}
	name := strings.TrimPrefix(TypeName(Deref(receiver.Type())), path+".")
	if Is[*types.Pointer](receiver.Type()) {
		name = "(*" + name + ")"
	}
	return path + "." + name + "." + decl.Name.Name
}

// nodeAt returns the node that the compiler gives a position to, or nil.
func (p *Program) nodeAt(at gotool.Place) (found ast.Node) {
	decl := p.FuncAt(at.File, at.Line)
	if decl == nil {
		return nil
	}
	ast.Inspect(decl, func(n ast.Node) bool {
		if n == nil || p.Line(n.Pos()) > at.Line || p.Line(n.End()) < at.Line {
			return false
		}
		if position := p.Fset.Position(compilerPos(n)); position.Line == at.Line && position.Column == at.Column {
			found = n
		}
		return true
	})
	return found
}

// compilerPos returns the position of a node's operator, or else its start.
func compilerPos(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr:
		return n.Lparen
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.AssignStmt:
		return n.TokPos
	case *ast.SendStmt:
		return n.Arrow
	case *ast.CompositeLit:
		return n.Lbrace
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	case *ast.SelectorExpr:
		return n.X.End()
	}
	return n.Pos()
}
