package attribute

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/srcfile"
)

// A leaf is an instruction of the user's code on which CPU samples ended.
type leaf struct {
	line    *Site
	samples float64
}

// StallOn reports whether one instruction of a line has far more samples than those
// around it. It also returns the line of the instruction just before, if that has any.
func (l *Ledger) StallOn(line *Site) (before *Site, stalls bool) {
	const fewest, around, adjacent, farMore = 5, 64, 16, 3
	if len(l.leaves) == 0 { // a profile without addresses cannot rule it out
		return nil, true
	}
	var all float64
	var top uint64
	for address, at := range l.leaves {
		if at.line != line {
			continue
		}
		all += at.samples
		if cmp.Or(cmp.Compare(at.samples, l.leaves[top].samples), cmp.Compare(top, address)) > 0 {
			top = address
		}
	}
	peak := l.leaves[top].samples
	if peak < max(fewest, all/4) {
		return nil, false
	}
	var others, count float64
	for i := range uint64(2 * around) {
		address := top - around + i
		if at, ok := l.leaves[address]; ok && address != top {
			others, count = others+at.samples, count+1
			if address < top && top-address <= adjacent {
				before = at.line
			}
		}
	}
	return before, peak*count >= farMore*others
}

// A step is a simple statement, or the head of one that has a body.
type step struct {
	ast.Stmt
	first, last int
	isSlow      bool
}

// SlowStepsBefore returns the lines that run just before line and can stall.
func SlowStepsBefore(file *srcfile.File, line int) (earlier []int, isSlowItself bool) {
	const nearest = 3 // the compiler moves cheap instructions past each other
	steps := stepsAround(file, line)
	end := 0
	for i, s := range steps {
		if s.last < line {
			end = i + 1
		} else if s.first <= line {
			isSlowItself = isSlowItself || s.isSlow
		}
	}
	if end < len(steps) && steps[end].first <= line && facts.Body(steps[end].Stmt) != nil { // its head runs after the end of its body
		loop := steps[end]
		for end < len(steps) && steps[end].Pos() < loop.End() {
			end++
		}
	}
	for _, s := range steps[max(0, end-nearest):end] {
		if s.isSlow && (line < s.first || s.last < line) {
			earlier = append(earlier, s.first)
		}
	}
	return earlier, isSlowItself
}

// stepsAround lists the steps of the declaration that has a line, in the order of the source.
func stepsAround(file *srcfile.File, line int) (steps []step) {
	if file == nil {
		return nil
	}
	files, syntax := file.Syntax()
	if syntax == nil {
		return nil
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return spans(files, n, line)
		case *ast.BlockStmt, *ast.LabeledStmt:
		case ast.Stmt:
			s := step{Stmt: n, first: lineOf(files, n.Pos()), last: lineOf(files, n.Pos())}
			ast.Inspect(n, func(part ast.Node) bool {
				if _, isBody := part.(*ast.BlockStmt); isBody || part == nil {
					return false
				}
				s.last, s.isSlow = max(s.last, lineOf(files, part.Pos())), s.isSlow || canStall(part)
				_, isClause := part.(*ast.CaseClause)
				return !isClause
			})
			if last := len(steps) - 1; last < 0 || steps[last].last < s.first {
				steps = append(steps, s)
			} else {
				steps[last].isSlow = steps[last].isSlow || s.isSlow
			}
		}
		return true
	})
	return steps
}

// canStall reports whether a node may touch memory, divide, or be a call that was inlined.
func canStall(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IndexExpr, *ast.StarExpr, *ast.SelectorExpr:
		return true
	case *ast.RangeStmt:
		return n.Value != nil
	case *ast.BinaryExpr:
		return n.Op == token.QUO || n.Op == token.REM
	case *ast.AssignStmt:
		return n.Tok == token.QUO_ASSIGN || n.Tok == token.REM_ASSIGN
	case *ast.CallExpr:
		name := lastName(n.Fun)
		return types.Universe.Lookup(name) == nil || name == "append" || name == "copy"
	}
	return false
}
