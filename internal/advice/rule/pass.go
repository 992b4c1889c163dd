package rule

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/facts"
)

// A Pass is the state of applying the rules to a program.
type Pass struct {
	*facts.Program
	IsHotSpan func(Span) bool
	nodes     []ast.Node // of the declarations that the rules look at
	Maps      []*MapValue

	rule       Rule
	precedence int
	matches    []Match
}

// Run applies rules to the functions that isHot accepts, and to those that they call. A sample that
// several explain goes to the first. If a rule fails, the matches of the others come with the error.
func Run(rules []Rule, program *facts.Program, isHot func(Span) bool) ([]Match, error) {
	p := &Pass{Program: program, IsHotSpan: isHot}
	err := facts.Guard("following the maps", p.prepare)
	if err != nil {
		return nil, err
	}
	for i, r := range rules {
		if r.Find != nil {
			p.rule, p.precedence = r, 2*i // leaves a rule room to put one match before its others
			err = errors.Join(err, facts.Guard("the rule "+r.Name, func() { r.Find(p) }))
		}
	}
	return p.matches, err
}

func (p *Pass) prepare() {
	decls := p.HotDecls()
	// A constructor may have no samples of its own, though what it makes has many.
	for call := range facts.All[*ast.CallExpr](decls...) {
		if callee, ok := p.Target(call).(*ast.FuncDecl); ok && !slices.Contains(decls, ast.Node(callee)) {
			decls = append(decls, callee)
		}
	}
	p.nodes = slices.Collect(facts.All[ast.Node](decls...))
	p.Maps = p.findMaps()
}

// HotDecls returns the declarations that have a line on a measured stack.
func (p *Pass) HotDecls() (decls []ast.Node) {
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			if p.IsHot(decl) {
				decls = append(decls, decl)
			}
		}
	}
	return decls
}

// Each yields the nodes of one kind that the rules look at.
func Each[N ast.Node](p *Pass) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, n := range p.nodes {
			if n, ok := n.(N); ok && !yield(n) {
				return
			}
		}
	}
}

// EachCall yields the calls of some functions, named as for code.Program.Calls.
func (p *Pass) EachCall(names ...string) iter.Seq[*ast.CallExpr] {
	return func(yield func(*ast.CallExpr) bool) {
		for call := range Each[*ast.CallExpr](p) {
			if p.Calls(call, names...) && !yield(call) {
				return
			}
		}
	}
}

// IsHot reports whether n has a line on a measured stack.
func (p *Pass) IsHot(n ast.Node) bool {
	if n == nil {
		return false
	}
	// After a //line directive, its lines may be anywhere.
	isScattered := p.Fset.Position(n.End()) != p.Fset.PositionFor(n.End(), false)
	return p.IsHotSpan(p.lines(n)) || isScattered && facts.Has(n, func(s ast.Stmt) bool { return p.IsHotSpan(p.Head(s)) })
}

// Report adds a match that points at the code from the first of some nodes to the last.
func (p *Pass) Report(m Match, at ...ast.Node) {
	m.Rule, m.Precedence = p.rule, m.Precedence+p.precedence
	if len(at) > 0 {
		m.At, m.Function = p.StatementSpan(at[0]), p.FuncName(at[0])
		last := p.StatementSpan(at[len(at)-1])
		if first, end := min(m.At.First, last.First), max(m.At.Last, last.Last); last.File == m.At.File && end-first < LongestSpan &&
			p.FuncName(at[len(at)-1]) == m.Function {
			m.At.First, m.At.Last = first, end
		}
	}
	p.matches = append(p.matches, m)
}

// Between returns the lines from one position to another.
func (p *Pass) Between(start, end token.Pos) Span {
	first, last := p.Fset.Position(start), p.Fset.Position(end)
	written := p.Fset.PositionFor(end, false).Line - p.Fset.PositionFor(start, false).Line
	if last.Filename != first.Filename || last.Line < first.Line || last.Line > first.Line+written { // a //line directive lies between
		return Span{first.Filename, first.Line, first.Line}
	}
	return Span{first.Filename, first.Line, last.Line}
}

func (p *Pass) lines(n ast.Node) Span { return p.Between(n.Pos(), n.End()) }

// Head returns the lines of a node without those of its body.
func (p *Pass) Head(n ast.Node) Span {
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
		end = facts.Body(n).Lbrace
	}
	return p.Between(n.Pos(), end)
}

// StatementSpan returns the lines that a finding shows for a node.
func (p *Pass) StatementSpan(n ast.Node) Span {
	span := p.Head(n)
	if pair, ok := p.Parent(n).(*ast.KeyValueExpr); ok && p.Line(p.Parent(pair).Pos()) < p.Line(pair.Pos()) {
		span = p.lines(pair) // a field on a line of its own
	} else if s := p.Stmt(n); s != nil && !facts.Is[*ast.BlockStmt](s) && p.Head(s).Last-p.Head(s).First < LongestSpan {
		span = p.Head(s)
	}
	span.Last = min(span.Last, span.First+LongestSpan-1)
	return span
}

// Claim claims the samples that a test picks on the lines of n, without those of its body.
func (p *Pass) Claim(n ast.Node, test Test) Claim {
	return Claim{Span: p.Head(n), Test: func(s Sample) bool {
		s.isForeign = s.Allocator != nil && !s.Allocator.isPartOf(p, n)
		return test(s)
	}}
}

// Into picks the samples below the function that a call names.
func (p *Pass) Into(call *ast.CallExpr) Test {
	suffix := "." + p.Callee(call).Name()
	return func(s Sample) bool {
		return len(s.Calls) > 0 && strings.HasSuffix(strings.TrimSuffix(s.Calls[0], "[...]"), suffix)
	}
}

// Show returns an expression as a sentence can quote it.
func (p *Pass) Show(e ast.Expr) string {
	const longest = 48
	text := []rune(types.ExprString(e))
	if len(text) > longest {
		return string(text[:longest-1]) + "…"
	}
	return string(text)
}

// ShowType spells a type as the package of n would.
func (p *Pass) ShowType(t types.Type, n ast.Node) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == p.File(n).Package.PkgPath {
			return ""
		}
		return pkg.Name()
	})
}

// ShowCallee returns "json.Marshal" or "Encoder.Encode" for a call.
func (p *Pass) ShowCallee(call *ast.CallExpr) string {
	name := p.CalleeName(call)
	name = name[strings.LastIndex(name, "/")+1:]
	if strings.Count(name, ".") > 1 {
		_, name, _ = strings.Cut(name, ".")
	}
	return name
}

// Since picks the advice that the Go version of n's file allows.
func (p *Pass) Since(goVersion string, n ast.Node, current, older string) string {
	if p.Allows(n, goVersion) {
		return current
	}
	return older
}

// HolderName returns the name by which the source knows the value of e.
func (p *Pass) HolderName(e ast.Expr, otherwise string) string {
	if v := p.AssignedTo(e, 0); v != nil {
		return v.Name()
	}
	if index, ok := p.Destination(e, 0).(*ast.IndexExpr); ok {
		return p.Show(index)
	}
	return otherwise
}
