package facts

import (
	"go/ast"
	"go/token"
	"slices"

	"example.com/hotpath/internal/gocode/gotool"
)

// compiler joins the compiler's notes to the syntax that they are about.
type compiler struct {
	callGraph
	notes map[fileLine][]gotool.Note
}

type fileLine struct {
	file string
	line int
}

// Notes returns the compiler's notes on a line.
func (p *compiler) Notes(file string, line int) []gotool.Note { return p.notes[fileLine{file, line}] }

// HasNotes reports whether the compiler was asked, and had anything to say.
func (p *compiler) HasNotes() bool { return len(p.notes) > 0 }

// notesIn returns the compiler's notes on n and its parts.
func (p *compiler) notesIn(n ast.Node) (notes []gotool.Note) {
	start, end := p.Fset.Position(n.Pos()), p.Fset.Position(n.End())
	for line := start.Line; line <= end.Line; line++ {
		for _, note := range p.Notes(start.Filename, line) {
			if (line > start.Line || note.Column >= start.Column) && (line < end.Line || note.Column < end.Column) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// OnHeap reports whether the compiler says that n, or a part of it, goes to the heap.
func (p *compiler) OnHeap(n ast.Node) bool {
	return slices.ContainsFunc(p.notesIn(n), func(note gotool.Note) bool {
		return note.Kind == gotool.Escapes || note.Kind == gotool.Moved
	})
}

// nodeAt returns the node that the compiler gives a position to, or nil.
func (p *compiler) nodeAt(at gotool.Place) (found ast.Node) {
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
