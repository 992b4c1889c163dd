package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"example.com/hotpath/internal/code"
)

// A pass is the state of applying the rules to a program.
type pass struct {
	*code.Program
	isHot func(Span) bool
	nodes []ast.Node // of the declarations that the rules look at
	maps  []*mapValue

	rule       Rule
	precedence int
	matches    []Match
}

func newPass(program *code.Program, isHot func(Span) bool) *pass {
	p := &pass{Program: program, isHot: isHot}
	decls := p.hotDecls()
	// A constructor may have no samples of its own, though what it makes has many.
	for call := range code.All[*ast.CallExpr](decls...) {
		if callee, ok := p.Target(call).(*ast.FuncDecl); ok && !slices.Contains(decls, ast.Node(callee)) {
			decls = append(decls, callee)
		}
	}
	p.nodes = slices.Collect(code.All[ast.Node](decls...))
	p.maps = p.findMaps()
	return p
}

func (p *pass) hotDecls() (decls []ast.Node) {
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			if p.hot(decl) {
				decls = append(decls, decl)
			}
		}
	}
	return decls
}

// each yields the nodes of one kind that the rules look at.
func each[N ast.Node](p *pass) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, n := range p.nodes {
			if n, ok := n.(N); ok && !yield(n) {
				return
			}
		}
	}
}

// calls yields the calls of some functions, named as for code.Program.Calls.
func (p *pass) calls(names ...string) iter.Seq[*ast.CallExpr] {
	return func(yield func(*ast.CallExpr) bool) {
		for call := range each[*ast.CallExpr](p) {
			if p.Calls(call, names...) && !yield(call) {
				return
			}
		}
	}
}

func (p *pass) hot(n ast.Node) bool {
	if n == nil {
		return false
	}
	// After a //line directive, its lines may be anywhere.
	isScattered := p.Fset.Position(n.End()) != p.Fset.PositionFor(n.End(), false)
	return p.isHot(p.lines(n)) || isScattered && code.Has(n, func(s ast.Stmt) bool { return p.isHot(p.head(s)) })
}

// report adds a match that points at the code from the first of some nodes to the last.
func (p *pass) report(m Match, at ...ast.Node) {
	m.Rule, m.Precedence = p.rule, p.precedence
	if len(at) > 0 {
		m.At, m.Function = p.statement(at[0]), p.FuncName(at[0])
		last := p.statement(at[len(at)-1])
		if first, end := min(m.At.First, last.First), max(m.At.Last, last.Last); last.File == m.At.File && end-first < LongestSpan &&
			p.FuncName(at[len(at)-1]) == m.Function {
			m.At.First, m.At.Last = first, end
		}
	}
	p.matches = append(p.matches, m)
}

func (p *pass) between(start, end token.Pos) Span {
	first, last := p.Fset.Position(start), p.Fset.Position(end)
	written := p.Fset.PositionFor(end, false).Line - p.Fset.PositionFor(start, false).Line
	if last.Filename != first.Filename || last.Line < first.Line || last.Line > first.Line+written { // a //line directive lies between
		return Span{first.Filename, first.Line, first.Line}
	}
	return Span{first.Filename, first.Line, last.Line}
}

func (p *pass) lines(n ast.Node) Span { return p.between(n.Pos(), n.End()) }

// head returns the lines of a node without those of its body.
func (p *pass) head(n ast.Node) Span {
	end := n.End()
	switch n := n.(type) {
	case *ast.IfStmt:
		end = n.Body.Lbrace
	case *ast.SwitchStmt:
		end = n.Body.Lbrace
	case *ast.TypeSwitchStmt:
		end = n.Body.Lbrace
	case *ast.SelectStmt:
		end = n.Body.Lbrace
	case *ast.CaseClause:
		end = n.Colon
	case *ast.FuncDecl, *ast.ForStmt, *ast.RangeStmt:
		end = code.Body(n).Lbrace
	}
	return p.between(n.Pos(), end)
}

// statement returns the lines that a finding shows for a node.
func (p *pass) statement(n ast.Node) Span {
	span := p.head(n)
	if pair, ok := p.Parent(n).(*ast.KeyValueExpr); ok && p.Line(p.Parent(pair).Pos()) < p.Line(pair.Pos()) {
		span = p.lines(pair) // a field on a line of its own
	} else if s := p.Stmt(n); s != nil && !code.Is[*ast.BlockStmt](s) && p.head(s).Last-p.head(s).First < LongestSpan {
		span = p.head(s)
	}
	span.Last = min(span.Last, span.First+LongestSpan-1)
	return span
}

func (p *pass) claim(n ast.Node, test Test) Claim {
	return Claim{Span: p.head(n), Test: func(s Sample) bool {
		s.isForeign = s.Allocator != nil && !s.Allocator.isPartOf(p, n)
		return test(s)
	}}
}

// show returns an expression as a sentence can quote it.
func (p *pass) show(e ast.Expr) string {
	const longest = 48
	text := []rune(types.ExprString(e))
	if len(text) > longest {
		return string(text[:longest-1]) + "…"
	}
	return string(text)
}

// showType spells a type as the package of n would.
func (p *pass) showType(t types.Type, n ast.Node) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == p.File(n).Package.PkgPath {
			return ""
		}
		return pkg.Name()
	})
}

// calleeName returns "json.Marshal" or "Encoder.Encode" for a call.
func (p *pass) calleeName(call *ast.CallExpr) string {
	name := p.CalleeName(call)
	name = name[strings.LastIndex(name, "/")+1:]
	if strings.Count(name, ".") > 1 {
		_, name, _ = strings.Cut(name, ".")
	}
	return name
}

// since picks the advice that the Go version of n's file allows.
func (p *pass) since(goVersion string, n ast.Node, current, older string) string {
	if p.Allows(n, goVersion) {
		return current
	}
	return older
}

// holderName returns the name by which the source knows the value of e.
func (p *pass) holderName(e ast.Expr, otherwise string) string {
	if v := p.AssignedTo(e, 0); v != nil {
		return v.Name()
	}
	if index, ok := p.Destination(e, 0).(*ast.IndexExpr); ok {
		return p.show(index)
	}
	return otherwise
}
