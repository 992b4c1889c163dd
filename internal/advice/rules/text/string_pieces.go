package text

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
)

// StringPieces returns the rule string-pieces.
func StringPieces() rule.Rule {
	return rule.Rule{
		Name:    "string-pieces",
		Family:  rule.Text,
		Fix:     rule.SafeFix,
		Summary: "One text is made by way of several strings that are thrown away",
		Doc: `Each concatenation, strings.Join and conversion to bytes allocates its result. When only the last result is written or
returned, the others are garbage at once.

	buf = append(buf, "host: "...)
	buf = append(buf, host...)
	w.Write(buf)

A buffer that goes to an io.Writer is on the heap, so take it from a sync.Pool. One buffer that all goroutines share is
a data race, and nothing may use a pooled buffer after Put.`,
		Find: func(p *rule.Pass) {
			for call := range rule.Each[*ast.CallExpr](p) {
				if text := textWritten(p, call); text != nil {
					reportPieces(p, text, "Append the parts to one buffer, and write that. Take the buffer from a sync.Pool: "+
						"one that all goroutines share is a data race, and nothing may use it after Put.", 1)
				}
			}
			for r := range rule.Each[*ast.ReturnStmt](p) {
				if len(r.Results) > 0 && (p.IsString(r.Results[0]) || p.Converted(r.Results[0]) != nil) {
					reportPieces(p, r.Results[0],
						"Join the parts in one expression, or write them to a strings.Builder that is grown to size first.", 2)
				}
			}
		},
	}
}

// textWritten returns what a call of Write or WriteString is given, or nil.
func textWritten(p *rule.Pass, call *ast.CallExpr) ast.Expr {
	callee := p.Callee(call)
	if callee != nil && len(call.Args) > 0 && (callee.Name() == "Write" || callee.Name() == "WriteString") &&
		(p.Receiver(call) != nil || p.Calls(call, "io.*")) {
		return call.Args[len(call.Args)-1]
	}
	return nil
}

func reportPieces(p *rule.Pass, text ast.Expr, advice string, fewest int) {
	var steps []ast.Node
	collectSteps(p, text, &steps, map[ast.Node]bool{})
	if len(steps) < fewest || len(steps) == 1 && p.Converted(steps[0]) != nil ||
		slices.ContainsFunc(steps, func(step ast.Node) bool { return p.Loop(step) != p.Loop(text) }) {
		return
	}
	var claims []rule.Claim
	for _, step := range steps {
		claims = append(claims,
			p.Claim(step, rule.Either(rule.Allocating("concat", "stringtoslice", "growslice"), rule.Directly("strings.Join"))))
	}
	why := "The text is joined into a new string, only to be copied again."
	if len(steps) > 1 {
		why = fmt.Sprintf("The text is made in %d steps, and each copies what the last one made.", len(steps))
	} else if call, _ := p.Argument(text); p.Calls(call, "strings.Builder.*", "bytes.Buffer.*", "bufio.Writer.*") {
		advice = "Write each part by itself: the buffer joins them anyway."
	}
	first := slices.MinFunc(steps, func(a, b ast.Node) int { return int(a.Pos() - b.Pos()) })
	p.Report(rule.Match{
		Node: text, Rewrite: edit.With(joinPieces, text), Group: p.Func(text), Claims: claims, Judge: rule.Say(why, advice),
	}, first, text)
}

// collectSteps finds the operations that allocate on the way to a text, within its function.
func collectSteps(p *rule.Pass, e ast.Expr, steps *[]ast.Node, seen map[ast.Node]bool) {
	e = ast.Unparen(e)
	if seen[e] || p.IsConstant(e) {
		return
	}
	seen[e] = true
	var parts []ast.Expr
	switch name, args := p.Builtin(e); {
	case p.IsString(e) && facts.Is[*ast.BinaryExpr](e):
		*steps, parts = append(*steps, e), facts.Operands(e, token.ADD)
	case p.Calls(e, "strings.Join"):
		*steps, parts = append(*steps, e), facts.AsCall(e).Args[:1]
	case p.Converted(e) != nil && p.IsString(p.Converted(e)) && p.Slice(e) != nil:
		*steps, parts = append(*steps, e), []ast.Expr{p.Converted(e)}
		if p.Allows(e, "go1.24") { // which joins strings straight into bytes
			parts = facts.Operands(parts[0], token.ADD)
		}
	case name == "append" && facts.IsBasic(facts.Element(p.TypeOf(e)), types.IsString):
		parts = args
	case facts.Is[*ast.CompositeLit](e) && p.Slice(e) != nil:
		parts = e.(*ast.CompositeLit).Elts
	case p.Local(e) != nil:
		for _, w := range p.Writes(p.Local(e)) {
			assign, ok := p.Parent(w.At).(*ast.AssignStmt)
			switch {
			case w.At.Pos() > e.Pos() || seen[w.At]:
			case w.Value != nil && len(p.Writes(p.Local(e))) > 1 &&
				p.Stmt(w.At) != p.Stmt(p.Name(p.Local(e))) && !p.Mentions(w.Value, p.Local(e)):
				// One of several alternatives: no step on the way to another.
			case w.Value != nil:
				parts = append(parts, w.Value)
			case ok && assign.Tok == token.ADD_ASSIGN:
				seen[w.At], *steps = true, append(*steps, assign)
				parts = append(parts, facts.Operands(assign.Rhs[0], token.ADD)...)
			}
		}
	}
	for _, part := range parts {
		collectSteps(p, part, steps, seen)
	}
}
