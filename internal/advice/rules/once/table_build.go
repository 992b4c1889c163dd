package once

import (
	"go/ast"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// TableBuild returns the rule table-build.
func TableBuild() rule.Rule {
	return rule.Rule{
		Name:    "table-build",
		Family:  rule.Once,
		Fix:     rule.ConditionalFix,
		Summary: "A table that never changes is built on every call",
		Doc: `A map, slice or array inside a function is built each time the function runs, even if all of it is constant. The rule
knows literals, and tables that a loop or a helper fills from constants. It is silent if the table is changed later.

	var units = map[string]int{"kB": 1e3, "MB": 1e6, "GB": 1e9}

All callers then share the table, so none may write to it. For a few keys, a switch is faster still.`,
		Find: func(p *rule.Pass) {
			for literal := range rule.Each[*ast.CompositeLit](p) {
				if isTable(p, literal) && isConstantLiteral(p, literal) && (isReadTable(p, literal) || isWrittenOut(p.Program, literal)) {
					reportTable(p, literal, p.HolderName(literal, "This table"), literal, literal)
				}
			}
			for name := range rule.Each[*ast.Ident](p) {
				if v := p.Local(name); v != nil && p.Defs[name] != nil && v.Kind() == types.LocalVar && isTable(p, name) {
					if last := filledFromConstants(p, v); last != nil {
						reportTable(p, name, v.Name(), p.Stmt(name), last)
					}
				}
			}
		},
	}
}

func isTable(p *rule.Pass, e ast.Expr) bool {
	return facts.Element(p.TypeOf(e)) != nil && !facts.Is[*types.Chan](facts.Core(p.TypeOf(e)))
}

func isReadTable(p *rule.Pass, literal *ast.CompositeLit) bool {
	const fewest = 3
	return len(literal.Elts) >= fewest && isOnlyRead(p.Program, p.Trace(literal, nil), literal)
}

// isWrittenOut reports whether some bytes go only to a Write, which promises to leave them as they are.
func isWrittenOut(p *facts.Program, literal *ast.CompositeLit) bool {
	trail, written := p.Trace(literal, nil), false
	for _, use := range trail.Uses {
		call, _ := p.Argument(use)
		if isWrite(p, call) {
			written = true
		} else if !p.IsBuiltin(call, "len") && !p.Calls(call, "bytes.Equal", "regexp.Regexp.ReplaceAll") {
			return false
		}
	}
	return written && p.Slice(literal) != nil && len(trail.Exits)+len(trail.Stores) == 0
}

// isWrite accepts a call of the method of io.Writer.
func isWrite(p *facts.Program, call *ast.CallExpr) bool {
	callee := p.Callee(call)
	if callee == nil || callee.Name() != "Write" || p.Receiver(call) == nil {
		return false
	}
	params, results := callee.Signature().Params(), callee.Signature().Results()
	return params.Len() == 1 && facts.IsKind(facts.Element(params.At(0).Type()), types.Byte) &&
		results.Len() == 2 && facts.IsInt(results.At(0).Type()) && facts.TypeName(results.At(1).Type()) == "error"
}

func reportTable(p *rule.Pass, n ast.Node, name string, first, last ast.Node) {
	if !p.RunsOnce(n) {
		p.Report(rule.Match{
			Node: n, Rewrite: edit.With(hoistTable, n),
			Claims: []rule.Claim{{Span: p.Between(first.Pos(), last.End()), Test: rule.Test(rule.Anything).Unless(rule.Under("runtime.mapaccess")), Deep: true}},
			Judge: rule.Say(name+" comes out the same every time, and is built again on each call.",
				"Build it once, in a package-level variable. All callers then share it, so none may write to it."),
		}, first, last)
	}
}

// filledFromConstants returns the last of the statements that declare and fill
// a table, if they depend on nothing else and it is only read after them.
func filledFromConstants(p *rule.Pass, table *types.Var) (last ast.Stmt) {
	list, start := p.Siblings(p.Stmt(p.Name(table)))
	if start < 0 {
		return nil
	}
	works := false
	for _, s := range list[start:] {
		run := facts.Stretch(list[start].Pos(), s.End())
		if !p.Mentions(s, table) && s != list[start] || !isClosed(p, s, run) {
			break
		}
		last = s
		works = works || facts.Body(s) != nil || facts.Has(s, func(call *ast.CallExpr) bool {
			return p.Target(call) != nil && facts.SoleResult(p.Target(call)) == nil ||
				p.Calls(call, "hash/crc32.MakeTable", "hash/crc64.MakeTable", "strings.Split", "strings.Fields")
		})
	}
	if !works || !isOnlyRead(p.Program, p.TraceVar(table, nil), facts.Stretch(list[start].Pos(), last.End())) {
		return nil
	}
	return last
}

// isClosed reports whether n reads only constants and the variables of a run of statements.
func isClosed(p *rule.Pass, n, run ast.Node) bool {
	return !facts.Has(n, func(part ast.Node) bool {
		switch part := part.(type) {
		case *ast.ReturnStmt:
			return !facts.Is[*ast.FuncDecl](run)
		case *ast.Ident:
			v := p.Var(part)
			return v != nil && !v.IsField() && !facts.DeclaredIn(v, run) && !isConstantLiteral(p, p.Resolve(part))
		case *ast.CallExpr:
			if helper, ok := p.Target(part).(*ast.FuncDecl); ok {
				return p.Effects(helper).Opaque || !isClosed(p, helper, helper) // a recursive one is opaque
			}
			return p.Effects(part).Opaque && !p.Calls(part, "hash/crc32.MakeTable", "hash/crc64.MakeTable")
		}
		return false
	})
}

// isOnlyRead reports whether a table is left as it is outside the code that builds it.
func isOnlyRead(p *facts.Program, trail facts.Trail, builder ast.Node) bool {
	uses := slices.DeleteFunc(trail.Uses, func(use ast.Expr) bool { return facts.Within(use, builder) && use != builder })
	return len(trail.Exits) == 0 && len(uses) > 0 && !slices.ContainsFunc(uses, func(use ast.Expr) bool {
		switch parent := p.Parent(use).(type) {
		case *ast.IndexExpr:
			return p.Access(parent) != facts.Read
		case *ast.CallExpr:
			return !p.IsBuiltin(parent, "len") &&
				!p.Calls(parent, "slices.Contains*", "slices.Index*", "slices.BinarySearch*", "sort.Search*",
					"strings.Join", "bytes.Contains*", "bytes.Index*", "hash/crc32.*", "hash/crc64.*")
		}
		return !facts.Is[*ast.RangeStmt](p.Parent(use))
	})
}
